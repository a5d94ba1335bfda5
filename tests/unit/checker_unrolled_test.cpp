#include <cmath>
#include <random>

#include "checker/solver.h"
#include "checker/unrolled/same_effect.h"
#include "ir/interpret.h"
#include "ir/print.h"
#include "ir/traverse.h"
#include "tests/unit/catch.h"

namespace lw::checker::unrolled {
namespace {

using ir::Expr;
using ir::OpKind;
using ir::Type;

constexpr std::array kTypes = {Type::I8,  Type::U8,  Type::I16, Type::U16, Type::I32,
                               Type::U32, Type::I64, Type::U64, Type::F32};
constexpr std::array<std::int64_t, 22> kNumbers = {
    0,   1,     2,      3,     4,     7,     8,         15,        16,  -1,  -4,
    255, 21846, -32768, 32767, 65535, 65280, INT32_MAX, INT32_MIN, 127, 128, -128};

/// Expressions that convert, shift, mask and choose, as vector code does.
class Bench {
 public:
  Bench() {
    for (const Type type : kTypes) {
      for (const char* name : {"a_", "b_"}) {
        kernel_.parameters.push_back(
            ir::make_symbol({.name = name + std::string(ir::name(type)), .type = type}));
      }
    }
    for (int point = 0; point < 24; ++point) {
      ir::Valuation& values = points_.emplace_back();
      for (const ir::Sym& parameter : kernel_.parameters)
        values.emplace_back(parameter, sample(parameter->type));
    }
  }

  std::size_t below(std::size_t limit) { return random_() % limit; }
  Type any_type() { return kTypes.at(below(kTypes.size())); }

  Expr value(Type type, int depth) {
    if (depth == 0) return leaf(type);
    const auto operand = [&] { return value(type, below(3) == 0 ? 0 : depth - 1); };
    const std::size_t choice = below(12);
    if (choice < 3) return ir::cast(type, value(any_type(), depth - 1));
    if (choice == 3) {
      const Expr test = condition(depth - 1);
      return below(2) == 0 ? ir::select(test, constant(type), constant(type))
                           : ir::op(OpKind::Select, {test, operand(), operand()});
    }
    if (choice == 4 && ir::bytes(type) == 4)
      return ir::bitcast(type, value(type == Type::F32 ? Type::U32 : Type::F32, depth - 1));
    if (type == Type::F32 && choice == 5)
      return ir::op(OpKind::Fma, {operand(), operand(), operand()});
    if (type != Type::F32 && choice < 7) {
      const auto distance = static_cast<std::int64_t>(below(2) == 0 ? 8 * below(4) : below(18));
      return ir::op(below(2) == 0 ? OpKind::Shl : OpKind::Shr,
                    {operand(), ir::integer(Type::I32, distance)});
    }
    auto op = static_cast<OpKind>(below(type == Type::F32 ? 8 : 13));
    if (op == OpKind::Shl || (type == Type::F32 && op == OpKind::Rem)) op = OpKind::Abs;
    if (op == OpKind::Neg || op == OpKind::BitNot || op == OpKind::Abs)
      return ir::op(op, {operand()});
    const Expr first = operand();
    return ir::op(op, {first, below(5) == 0 ? mutated(first) : operand()});
  }

  /// With one part changed, or its operands swapped.
  Expr mutated(const Expr& expr) {
    std::vector<Expr> parts = ir::children(expr);
    if (expr.type() == Type::Index) return expr;
    if (parts.empty() || below(5) == 0)
      return expr.type() == Type::Bool ? ir::negation(expr) : leaf(expr.type());
    const OpKind op = expr.as<ir::Op>()->kind;
    if (parts.size() == 2 && parts[0].type() == parts[1].type() && op != OpKind::Shl &&
        below(3) == 0) {
      std::swap(parts[0], parts[1]);
    } else {
      Expr& part = parts[below(parts.size())];
      part = mutated(part);
    }
    return ir::with_operands(expr, parts);
  }

  /// The simplified form, after checking its range.
  Expr simplified(const Expr& expr) {
    Terms terms(context_);
    const Term term = Evaluation(terms, nothing_).value(expr);
    REQUIRE(term->type == expr.type());
    REQUIRE(std::ranges::all_of(points_, [&](const ir::Valuation& point) {
      const auto value = ir::evaluate(expr, point);
      return !value || term->type == Type::F32 ||
             (term->range.low <= value->integer && value->integer <= term->range.high);
    }));
    return expression(term);
  }

  bool is_proved(const Expr& old, const Expr& next) {
    Terms terms(context_);
    Evaluation before(terms, nothing_);
    Evaluation after(terms, nothing_);
    before.run(ir::Block{ir::make_stmt(1, {}, ir::Return{old})});
    return has_same_effect(before, after, {ir::make_stmt(2, {}, ir::Return{next})}, {});
  }

  /// Wherever `old` is defined. The bits of a NaN that arithmetic made are open.
  bool agree(const Expr& old, const Expr& next, bool must_be_defined) const {
    return std::ranges::all_of(points_, [&](const ir::Valuation& point) {
      const auto a = ir::evaluate(old, point);
      const auto b = ir::evaluate(next, point);
      if (!a || shows_a_nan(old, point)) return true;
      if (!b) return !must_be_defined;
      return (std::isnan(a->real) && std::isnan(b->real)) ||
             ir::to_bits(*a, old.type()) == ir::to_bits(*b, old.type());
    });
  }

 private:
  static bool shows_a_nan(const Expr& expr, const ir::Valuation& point) {
    return ir::contains(expr, [&](const Expr& part) {
      const ir::Op* cast = ir::as_op(part, OpKind::Bitcast);
      if (cast == nullptr || cast->operands[0].as<ir::Var>() != nullptr) return false;
      const auto value = ir::evaluate(cast->operands[0], point);
      return value && std::isnan(value->real);
    });
  }

  ir::Scalar sample(Type type) {
    constexpr std::array kReals = {0.0, -0.0, 1.0, -1.0, 0.375, 1e6, -3.5, HUGE_VAL};
    if (type == Type::F32) return {.real = below(9) == 0 ? std::nan("") : kReals.at(below(8))};
    const auto bits =
        below(2) == 0 ? kNumbers.at(below(kNumbers.size())) : static_cast<std::int64_t>(random_());
    return ir::from_bits(bits, type);
  }

  Expr constant(Type type) {
    const ir::Scalar value = ir::from_bits(kNumbers.at(below(kNumbers.size())), type);
    return type == Type::F32 ? ir::real(type, sample(type).real)
                             : ir::integer(type, static_cast<std::int64_t>(value.integer));
  }

  Expr leaf(Type type) {
    const std::size_t choice = below(8);
    if (choice < 3) return constant(type);
    const Expr variable = ir::var(kernel_.parameters[below(choice < 6 ? 6 : 16)]);
    if (choice == 5) return ir::cast(type, ir::cast(Type::Index, variable) * 4 + 3);
    if (type != Type::F32 || choice == 3) return ir::cast(type, variable);
    return ir::var(kernel_.parameters[16 + below(2)]);
  }

  Expr condition(int depth) {
    const Type type = any_type();
    const std::vector<Expr> operands = {value(type, depth), value(type, 0)};
    const auto compared = [&] {
      return ir::op(static_cast<OpKind>(static_cast<std::size_t>(OpKind::Lt) + below(6)), operands);
    };
    return below(3) == 0
               ? ir::op(below(2) == 0 ? OpKind::And : OpKind::Or, {compared(), compared()})
               : compared();
  }

  std::mt19937_64 random_{7};
  ir::Kernel kernel_;
  Solver solver_;
  Context context_{kernel_, solver_};
  Known nothing_;
  std::vector<ir::Valuation> points_;
};

TEST_CASE_METHOD(Bench, "terms keep every value, and what is proved of them holds") {
  constexpr int kRounds = 4000;
  int restated = 0;
  int mutants = 0;
  for (int round = 0; round < kRounds; ++round) {
    const Expr expr = value(any_type(), 1 + round % 4);
    INFO(ir::to_string(expr));
    try {
      const Expr simple = simplified(expr);
      const bool is_restated = is_proved(expr, simple);
      INFO("became " << ir::to_string(simple));
      REQUIRE(agree(expr, simple, is_restated));
      restated += is_restated ? 1 : 0;
      const Expr mutant = mutated(expr);
      INFO("is not " << ir::to_string(mutant));
      if (!is_proved(expr, mutant)) continue;
      REQUIRE(agree(expr, mutant, true));
      ++mutants;
    } catch (const Stuck&) {
      continue;
    }
  }
  CHECK(restated > kRounds * 9 / 10);
  CHECK(mutants > kRounds / 10);
  CHECK(mutants < kRounds * 3 / 4);
}

}  // namespace
}  // namespace lw::checker::unrolled
