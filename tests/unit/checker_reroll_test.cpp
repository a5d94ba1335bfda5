#include <random>
#include <set>

#include "checker/reroll.h"
#include "ir/simplify.h"
#include "ir/traverse.h"
#include "tests/unit/catch.h"

namespace lw::checker {
namespace {

using ir::Expr;
using Element = std::pair<std::int64_t, std::int64_t>;

void add_elements(const Access& write, std::size_t depth, ir::Substitution at,
                  std::set<Element>& elements) {
  const auto value = [&](const Expr& index) {
    return ir::constant(ir::simplify(ir::substitute(index, at))).value();
  };
  if (depth == write.path.size()) {
    elements.emplace(value(write.index[0]), value(write.index[1]));
    return;
  }
  const ir::For& loop = *ir::as<ir::For>(write.path[depth].owner);
  const std::int64_t upper = value(loop.upper);
  at.emplace_back(loop.counter, 0);
  for (std::int64_t counter = 0; counter < upper; ++counter) {
    at.back().second = counter;
    add_elements(write, depth + 1, at, elements);
  }
}

std::set<Element> written(const std::vector<Access>& uses) {
  std::set<Element> elements;
  for (const Access& use : uses) {
    if (use.is_write) add_elements(use, 0, {}, elements);
  }
  return elements;
}

/// `for i { t[stride * i + row][column + lane] = 0; ... }`
struct Tile {
  ir::Stmt make(ir::StmtKind node) { return ir::make_stmt(++ids, {}, std::move(node)); }

  void store(std::int64_t row, std::int64_t column, std::int64_t lanes) {
    const ir::Sym lane = ir::make_counter("lane");
    const std::vector<Expr> index = {ir::var(i) * stride + row, ir::var(lane) + column};
    body.push_back(make(ir::For{lane, 0, lanes, {make(ir::Assign{t, index, zero})}}));
  }

  void read() { body.push_back(make(ir::Assign{other, {}, ir::load(t, {0, 0})})); }

  std::vector<Access> uses() { return accesses_to({make(ir::For{i, 0, 3, body})}, t); }

  std::int64_t stride = 2;
  ir::StmtId ids = 0;
  ir::Block body;
  ir::Sym i = ir::make_counter("i");
  ir::Sym t = ir::make_symbol({.name = "t", .type = ir::Type::I32, .shape = {16, 16}});
  ir::Sym other = ir::make_symbol({.name = "other", .type = ir::Type::I32});
  Expr zero = ir::integer(ir::Type::I32, 0);
};

TEST_CASE("a tile's stores become one write, which stays in its loop if that reads") {
  Tile tile;
  for (const int row : {0, 1}) {
    for (const int column : {0, 4}) tile.store(row, column, 4);
  }
  REQUIRE(rerolled(tile.uses()).size() == 1);
  CHECK(rerolled(tile.uses())[0].path.size() == 2);
  tile.read();
  tile.store(2, 0, 8);
  REQUIRE(rerolled(tile.uses()).size() == 3);
  CHECK(rerolled(tile.uses())[0].path.size() == 3);
}

TEST_CASE("rerolled stores cover just what they did, gaps and overlaps included") {
  std::mt19937 random(1);
  const auto below = [&](unsigned limit) { return static_cast<std::int64_t>(random() % limit); };
  int merged = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    Tile tile;
    tile.stride = below(4);
    for (std::int64_t count = 2 + below(4); count > 0; --count)
      tile.store(below(3), 2 * below(3), 1 + below(3));
    const std::vector<Access> uses = tile.uses();
    merged += rerolled(uses).size() < uses.size();
    REQUIRE(written(rerolled(uses)) == written(uses));
  }
  CHECK(merged > 100);
}

}  // namespace
}  // namespace lw::checker
