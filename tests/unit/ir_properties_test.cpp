#include <algorithm>

#include "ir/index_form.h"
#include "ir/interval.h"
#include "ir/polynomial.h"
#include "ir/print.h"
#include "ir/simplify.h"
#include "tests/unit/catch.h"
#include "tests/unit/random_expressions.h"

namespace lw::ir {
namespace {

using testing::value_at;

struct Space {
  std::vector<Sym> symbols = {make_counter("i"), make_counter("j"), testing::size_parameter("n")};
  std::vector<Valuation> points = testing::box(symbols, 3);
  testing::RandomExpressions random{symbols};

  bool agree(const Expr& a, const Expr& b) const {
    return std::ranges::all_of(
        points, [&](const Valuation& point) { return value_at(a, point) == value_at(b, point); });
  }
};

TEST_CASE_METHOD(Space, "simplify keeps every value") {
  for (int round = 0; round < 2000; ++round) {
    const Expr expr = round % 2 == 0 ? random.index(3, true) : random.condition(2, true);
    INFO(to_string(expr) << " became " << to_string(simplify(expr)));
    REQUIRE(agree(expr, simplify(expr)));
  }
}

TEST_CASE_METHOD(Space, "an interval holds every value") {
  const auto known = [](const Sym&) { return Interval{-3, 3}; };
  for (int round = 0; round < 2000; ++round) {
    const Expr expr = random.index(3, true);
    INFO(to_string(expr));
    for (const Interval& range : {interval(expr), interval(expr, known)}) {
      REQUIRE(std::ranges::all_of(points, [&](const Valuation& point) {
        return range.low <= value_at(expr, point) && value_at(expr, point) <= range.high;
      }));
    }
  }
}

TEST_CASE_METHOD(Space, "a polynomial's parts add up to it") {
  for (int round = 0; round < 500; ++round) {
    const Expr expr = random.index(2, true) * random.index(1, false) + random.index(1, false);
    const Expr divisor = random.index(1, false);
    INFO(to_string(expr) << " and " << to_string(divisor));
    const auto [quotient, remainder] = Polynomial(expr).divide(Polynomial(divisor));
    REQUIRE(agree(expr, quotient.expr() * divisor + remainder.expr()));
    if (const auto parts = Polynomial(expr).linear_in(symbols[0]))
      REQUIRE(agree(expr, parts->slope.expr() * var(symbols[0]) + parts->rest.expr()));
  }
}

TEST_CASE_METHOD(Space, "C's arithmetic keeps its value as an index, wherever it is defined") {
  const std::vector types = {Type::I32, Type::U32, Type::I64, Type::U8, Type::I16};
  const std::vector kinds = {OpKind::Add, OpKind::Sub, OpKind::Mul, OpKind::Div,    OpKind::Rem,
                             OpKind::Min, OpKind::Shl, OpKind::Shr, OpKind::BitAnd, OpKind::Max};
  const auto any = [&](const auto& items) {
    return items[static_cast<std::size_t>(random.between(0, std::ssize(items) - 1))];
  };
  for (int round = 0; round < 2000; ++round) {
    Expr expr = var(symbols[2]);
    for (int depth = 0; depth < 3; ++depth) {
      const Type type = any(types);
      const Expr other = random.between(0, 2) == 0 ? cast(type, var(any(symbols)))
                                                   : integer(type, random.between(1, 7));
      expr = op(any(kinds), {cast(type, expr), other});
    }
    const Expr index = simplify(as_index(expr));
    INFO(to_string(expr) << " became " << to_string(index));
    REQUIRE(std::ranges::all_of(points, [&](const Valuation& point) {
      return !evaluate(expr, point) || value_at(expr, point) == value_at(index, point);
    }));
  }
}

}  // namespace
}  // namespace lw::ir
