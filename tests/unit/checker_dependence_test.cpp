#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <regex>

#include "checker/dependence.h"
#include "checker/solver.h"
#include "ir/print.h"
#include "tests/unit/catch.h"
#include "tests/unit/random_expressions.h"

namespace lw::checker {
namespace {

using ir::Expr;
using testing::value_at;

constexpr int kLargestSize = 6;
constexpr int kRounds = 1000;

/// One access in one iteration.
struct Touch {
  std::int64_t i;
  std::int64_t j;
  bool is_write;
};

/// `for i, for j: if (condition) a[..][..] = -a[..][..]`, for sizes that brute force can cover.
struct Nests {
  ir::Sym n = testing::size_parameter("n");
  ir::Sym i = ir::make_counter("i");
  ir::Sym j = ir::make_counter("j");
  ir::Sym a = ir::make_symbol(
      {.name = "a", .role = ir::Role::Array, .type = ir::Type::F32, .shape = {Expr(), 100}});
  Expr size = ir::cast(ir::Type::Index, ir::var(n));
  ir::Kernel kernel{.parameters = {n, a}, .declared = {{size <= kLargestSize}}};
  testing::RandomExpressions random{{i, j, i, j, n}};
  Solver solver;

  Expr first;
  Expr last;
  Expr condition;
  std::vector<Expr> written;
  std::vector<Expr> read;

  ir::Stmt draw() {
    const auto near = [&](const ir::Sym& counter) {
      return random.between(0, 3) == 0 ? random.index(2, false)
                                       : ir::var(counter) + random.between(-1, 2) / 2;
    };
    first = random.between(0, 2) == 0 ? ir::var(i) : Expr(0);
    last = random.between(0, 2) == 0 ? ir::min(size, ir::var(i) + 3) : size;
    condition = random.between(0, 2) == 0 ? random.condition(1, false) : ir::boolean(true);
    written = {near(i), near(j)};
    read = {near(i), near(j)};
    const Expr value = ir::op(ir::OpKind::Neg, {ir::load(a, read)});
    ir::Stmt stmt = ir::make_stmt(1, {}, ir::Assign{a, written, value});
    stmt = ir::make_stmt(2, {}, ir::If{condition, {stmt}});
    stmt = ir::make_stmt(3, {}, ir::For{j, first, last, {stmt}});
    return ir::make_stmt(4, {}, ir::For{i, 0, size, {stmt}});
  }

  using Touches = std::map<std::pair<std::int64_t, std::int64_t>, std::vector<Touch>>;

  Touches touches(std::int64_t rows) const {
    Touches found;
    for (std::int64_t row = 0; row < rows; ++row) {
      ir::Valuation at = {{n, {rows}}, {i, {row}}, {j, {}}};
      for (std::int64_t column = value_at(first, at); column < value_at(last, at); ++column) {
        at.back().second.integer = column;
        if (value_at(condition, at) == 0) continue;
        for (const bool is_write : {false, true}) {
          const std::vector<Expr>& index = is_write ? written : read;
          found[{value_at(index[0], at), value_at(index[1], at)}].push_back(
              {row, column, is_write});
        }
      }
    }
    return found;
  }

  using Chosen = bool (*)(const Touch&, const Touch&);

  bool has_conflict(Chosen chosen) const {
    for (int rows = 0; rows <= kLargestSize; ++rows) {
      for (const auto& [element, all] : touches(rows)) {
        for (const Touch& x : all) {
          const auto conflicts = [&](const Touch& y) {
            return (x.is_write || y.is_write) && chosen(x, y);
          };
          if (std::ranges::any_of(all, conflicts)) return true;
        }
      }
    }
    return false;
  }

  /// The message's two accesses really happen, to one element, and are a chosen pair.
  void check_witness(const std::vector<std::string>& lines, Chosen chosen) const {
    static const std::regex kLine(
        R"((?:with n = (\d+):)? *i = (\d+), j = (\d+) (writes|reads ) a\[(-?\d+)\]\[(-?\d+)\])");
    REQUIRE(lines.size() == 2);
    std::smatch parts[2];
    std::vector<Touch> pair;
    for (std::size_t side = 0; side < 2; ++side) {
      REQUIRE(std::regex_match(lines[side], parts[side], kLine));
      const Touch said{std::stoi(parts[side][2]), std::stoi(parts[side][3]),
                       parts[side][4] == "writes"};
      Touches real = touches(std::stoi(parts[0][1]));
      REQUIRE(std::ranges::any_of(
          real[{std::stoi(parts[0][5]), std::stoi(parts[0][6])}], [&](const Touch& touch) {
            return touch.i == said.i && touch.j == said.j && touch.is_write == said.is_write;
          }));
      pair.push_back(said);
    }
    REQUIRE(chosen(pair[0], pair[1]));
  }

  template <class Ask>
  void compare(const char* what, Chosen chosen, const Ask& ask) {
    int safe = 0;
    int false_refusals = 0;
    for (int round = 0; round < kRounds; ++round) {
      const ir::Stmt nest = draw();
      INFO(ir::to_string(ir::Block{nest}));
      const Verdict verdict = ask(Context(kernel, solver), nest);
      if (verdict.kind == Verdict::Kind::Refuted) check_witness(verdict.note.details, chosen);
      if (has_conflict(chosen)) {
        REQUIRE(!verdict);
      } else {
        ++safe;
        false_refusals += verdict ? 0 : 1;
      }
    }
    fmt::print("{}: {} of {} safe, {} of those refused\n", what, safe, kRounds, false_refusals);
    CHECK(safe > kRounds / 10);
    CHECK(safe < kRounds * 9 / 10);
    CHECK(false_refusals == 0);
  }
};

TEST_CASE_METHOD(Nests, "an interchange is proved exactly when brute force finds no conflict") {
  compare(
      "interchange", [](const Touch& x, const Touch& y) { return x.i < y.i && x.j > y.j; },
      [&](const Context& context, const ir::Stmt& nest) {
        const auto swapped = [&](const Instance& x, const Instance& y) {
          return ir::all_of({x[i]<y[i], x[j]> y[j]});
        };
        return commute(context, {nest}, {nest}, swapped).verdict;
      });
}

TEST_CASE_METHOD(Nests, "threads are proved safe exactly when brute force finds no conflict") {
  compare(
      "threads", [](const Touch& x, const Touch& y) { return x.i < y.i; },
      [](const Context& context, const ir::Stmt& nest) { return independent(context, nest); });
}

}  // namespace
}  // namespace lw::checker
