#include <fmt/core.h>

#include <algorithm>

#include "checker/affine.h"
#include "checker/bounds.h"
#include "checker/simplify.h"
#include "checker/z3_solver.h"
#include "ir/print.h"
#include "ir/traverse.h"
#include "tests/unit/catch.h"
#include "tests/unit/random_expressions.h"

namespace lw::checker {
namespace {

using ir::Expr;
using ir::Valuation;
using testing::value_at;

constexpr int kReach = 4;

struct Space {
  std::vector<ir::Sym> symbols = {ir::make_counter("i"), ir::make_counter("j"),
                                  testing::size_parameter("n")};
  std::vector<Valuation> points = testing::box(symbols, kReach);
  testing::RandomExpressions random{symbols};
  ir::Kernel kernel;
  Solver solver;

  std::vector<Expr> unknowns() const {
    std::vector<Expr> all;
    for (const ir::Sym& symbol : symbols) all.push_back(ir::cast(ir::Type::Index, ir::var(symbol)));
    return all;
  }

  /// Three random conditions, within the box so that brute force is complete.
  Expr question(bool is_wild) {
    std::vector<Expr> parts;
    for (const Expr& unknown : unknowns())
      parts.push_back(ir::all_of({unknown >= -kReach, unknown <= kReach}));
    for (int i = 0; i < 3; ++i) parts.push_back(random.condition(2, is_wild));
    return ir::all_of(parts);
  }

  bool holds_everywhere(const Expr& condition) const {
    return std::ranges::all_of(points,
                               [&](const Valuation& at) { return value_at(condition, at); });
  }

  /// False if the answer is "unknown". A "no" must be right, and a witness must be real.
  bool check(const Answer& answer, const Expr& question) const {
    INFO(ir::to_string(question));
    if (answer.satisfiable == Satisfiable::No) REQUIRE(holds_everywhere(ir::negation(question)));
    if (answer.satisfiable == Satisfiable::Yes) {
      Valuation witness;
      for (std::size_t i = 0; i < symbols.size(); ++i)
        witness.emplace_back(symbols[i], ir::Scalar{answer.values.at(i)});
      REQUIRE(value_at(question, witness) == 1);
    }
    return answer.satisfiable != Satisfiable::Unknown;
  }

  /// j in random bounds, inside i in random bounds.
  ir::Path nest() {
    const Expr n = unknowns()[2];
    const Expr i = unknowns()[0];
    const auto bound = [&](const Expr& for_i) {
      return ir::substitute(random.index(1, false), {{symbols[0], for_i}, {symbols[1], n}});
    };
    return {{ir::make_stmt(1, {}, ir::For{symbols[0], bound(0), bound(n)})},
            {ir::make_stmt(2, {}, ir::For{symbols[1], bound(i), bound(i) + 2})}};
  }
};

Expr outside(const ir::Path& path) {
  return ir::negation(ir::all_of({condition_inside(path[0]), condition_inside(path[1])}));
}

TEST_CASE_METHOD(Space, "the fast path agrees with brute force") {
  constexpr int kRounds = 3000;
  int decided = 0;
  int refuted = 0;
  for (int round = 0; round < kRounds; ++round) {
    const Expr asked = question(false);
    const auto [answer, is_exact] = solve_affine({asked}, unknowns());
    decided += check(answer, asked) && is_exact ? 1 : 0;
    refuted += answer.satisfiable == Satisfiable::No ? 1 : 0;
  }
  fmt::print("fast path: {} of {} decided, {} as impossible\n", decided, kRounds, refuted);
  CHECK(decided > kRounds * 98 / 100);
  CHECK(refuted > kRounds / 10);
}

TEST_CASE_METHOD(Space, "on products and wrapping, the fast path errs only towards yes") {
  for (int round = 0; round < 2000; ++round) {
    const Expr asked = question(true);
    const auto [answer, is_exact] = solve_affine({asked}, unknowns());
    if (is_exact || answer.satisfiable == Satisfiable::No) check(answer, asked);
  }
}

TEST_CASE_METHOD(Space, "Z3 agrees with brute force and with the fast path") {
  constexpr int kRounds = 200;
  int decided = 0;
  for (int round = 0; round < kRounds; ++round) {
    const Expr asked = question(round % 2 == 0);
    const Answer answer = solve_with_z3({asked}, unknowns());
    if (!check(answer, asked)) continue;
    ++decided;
    const AffineAnswer fast = solve_affine({asked}, {});
    if (fast.is_exact) REQUIRE(fast.answer.satisfiable == answer.satisfiable);
  }
  fmt::print("Z3: {} of {} decided\n", decided, kRounds);
  CHECK(decided > kRounds * 9 / 10);
}

TEST_CASE("the cache serves a question again under other names, and no other question") {
  Solver solver;
  const auto ask = [&](bool is_alone, std::int64_t quotient) {
    const Expr x = ir::var(ir::make_counter("x"));
    const Expr y = is_alone ? x : ir::var(ir::make_counter("x"));
    return solver.solve({x > 0, x < 9, y > 0, y < 9, ir::eq(x / y, quotient)}).satisfiable;
  };
  CHECK(ask(false, 6) == Satisfiable::Yes);
  CHECK(ask(false, 6) == Satisfiable::Yes);
  CHECK(solver.statistics().cache_hits == 1);
  CHECK(ask(true, 6) == Satisfiable::No);
  CHECK(ask(false, 11) == Satisfiable::No);
  CHECK(solver.statistics().cache_hits == 1);
  CHECK(solver.statistics().z3 == 3);
}

TEST_CASE_METHOD(Space, "simplifying in a loop keeps the value in every iteration") {
  for (int round = 0; round < 1000; ++round) {
    const ir::Path path = nest();
    const Expr index = random.index(3, round % 4 == 0);
    const Expr simple = simplify(Context(kernel, solver).inside(path), index);
    INFO(ir::to_string(index) << " became " << ir::to_string(simple));
    REQUIRE(holds_everywhere(ir::any_of({outside(path), ir::eq(index, simple)})));
  }
}

TEST_CASE_METHOD(Space, "bounds over a nest hold in every iteration") {
  int found = 0;
  for (int round = 0; round < 1000; ++round) {
    const ir::Path path = nest();
    const Expr index = random.index(2, round % 4 == 0);
    const Context entry(kernel, solver);
    const auto [low, high] = bounds_over(entry, path, index);
    INFO(ir::to_string(index) << " unless " << ir::to_string(outside(path)));
    for (const Expr& end : {low, high})
      REQUIRE((!end || !(ir::mentions(end, symbols[0]) || ir::mentions(end, symbols[1]))));
    if (low) REQUIRE(holds_everywhere(ir::any_of({outside(path), low <= index})));
    if (high) REQUIRE(holds_everywhere(ir::any_of({outside(path), index <= high})));
    if (const auto most = largest_value(entry.inside(path), index, 100))
      REQUIRE(holds_everywhere(ir::any_of({outside(path), index <= *most})));
    found += low && high ? 1 : 0;
  }
  CHECK(found > 700);
}

}  // namespace
}  // namespace lw::checker
