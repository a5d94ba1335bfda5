// Random index expressions and conditions, and every point of a small box to try them on.
#pragma once

#include <vector>

#include "ir/interpret.h"
#include "runner/random.h"

namespace lw::testing {

class RandomExpressions {
 public:
  explicit RandomExpressions(std::vector<ir::Sym> symbols) : symbols_(std::move(symbols)) {}

  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(random_.below(static_cast<std::size_t>(high - low + 1)));
  }

  /// Linear, with division by constants, min, max and ?:. If `is_wild`, also with products and with
  /// arithmetic that wraps. It is defined at every point.
  ir::Expr index(int depth, bool is_wild) {
    if (depth == 0) {
      if (random_.one_in(4)) return between(-5, 5);
      return ir::cast(ir::Type::Index, ir::var(random_.pick(symbols_)));
    }
    const ir::Expr a = index(depth - 1, is_wild);
    const ir::Expr b = index(static_cast<int>(between(0, depth - 1)), is_wild);
    switch (between(0, is_wild ? 13 : 9)) {
      case 0:
      case 1: return a + b;
      case 2: return a - b;
      case 3: return a * between(-3, 4);
      case 4: return a / between(1, 4);
      case 5: return a % between(1, 4);
      case 6: return ir::min(a, b);
      case 7: return ir::max(a, b);
      case 8: return ir::op(ir::OpKind::Neg, {a});
      case 9: return ir::select(condition(0, is_wild), a, b);
      case 10: return a * b;
      case 11: return random_.one_in(2) ? a / -2 : a % -3;
      case 12: return ir::cast(ir::Type::Index, ir::cast(ir::Type::I8, a * 50));
      default:
        return ir::cast(ir::Type::Index, ir::cast(ir::Type::U32, a) - ir::cast(ir::Type::U32, b)) %
               1000;
    }
  }

  ir::Expr condition(int depth, bool is_wild) {
    if (depth == 0 || random_.one_in(2)) {
      const auto kind = static_cast<ir::OpKind>(
          between(static_cast<int>(ir::OpKind::Lt), static_cast<int>(ir::OpKind::Ne)));
      return ir::op(kind, {index(depth, is_wild), index(std::min(depth, 1), is_wild)});
    }
    const std::vector<ir::Expr> parts = {condition(depth - 1, is_wild),
                                         condition(depth - 1, is_wild)};
    if (random_.one_in(4)) return ir::negation(parts[0]);
    return random_.one_in(2) ? ir::all_of(parts) : ir::any_of(parts);
  }

 private:
  std::vector<ir::Sym> symbols_;
  runner::Random random_;
};

/// Each way to give the symbols values in [-reach, reach].
inline std::vector<ir::Valuation> box(const std::vector<ir::Sym>& symbols, int reach) {
  std::vector<ir::Valuation> points = {{}};
  for (const ir::Sym& symbol : symbols) {
    std::vector<ir::Valuation> longer;
    for (const ir::Valuation& point : points) {
      for (int value = -reach; value <= reach; ++value)
        longer.emplace_back(point).emplace_back(symbol, ir::Scalar{value});
    }
    points = std::move(longer);
  }
  return points;
}

inline std::int64_t value_at(const ir::Expr& expr, const ir::Valuation& point) {
  return static_cast<std::int64_t>(ir::evaluate(expr, point).value().integer);
}

inline ir::Sym size_parameter(std::string name) {
  return ir::make_symbol({.name = std::move(name), .type = ir::Type::I32});
}

}  // namespace lw::testing
