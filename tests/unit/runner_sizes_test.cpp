#include <algorithm>

#include "runner/reference.h"
#include "runner/sizes.h"
#include "tests/unit/catch.h"
#include "tests/unit/runner_kernels.h"

namespace lw::runner::testing {
namespace {

/// `for i < m, j < n, p < k: c[i][j] += 1`, where the rows of `c` are `ldc` apart.
struct Nest {
  ir::Sym m = scalar("m");
  ir::Sym n = scalar("n");
  ir::Sym k = scalar("k", ir::Type::U64);
  ir::Sym ldc = scalar("ldc");
  ir::Sym c = array("c", ir::Type::F32, true, {ir::Expr(), index(ldc)});
  ir::Stmt body = loop(index(m), [&](const ir::Expr& i) {
    return loop(index(n), [&](const ir::Expr& j) {
      return loop(index(k), [&](const ir::Expr&) {
        return stmt(ir::Assign{c, {i, j}, ir::load(c, {i, j}) + ir::real(ir::Type::F32, 1)});
      });
    });
  });
  ir::Kernel before{.name = "f", .parameters = {m, n, k, ldc, c}, .body = {body}};
  ir::Kernel after = before;

  std::vector<Sizes> plan() const { return plan_sizes({before, after}, Outline(after.body)).sizes; }
  double share(const std::vector<Sizes>& all, const ir::Expr& condition) const {
    const auto holds = [&](const Sizes& s) { return Scope(before, s.arguments).holds(condition); };
    return static_cast<double>(std::ranges::count_if(all, holds)) / static_cast<double>(all.size());
  }
};

TEST_CASE("sizes include the degenerate ones and each tile's edges") {
  const KernelPair kernel = squares(256);
  const SizePlan plan = plan_sizes(kernel, Outline(kernel.after.body));
  for (const double n : {-1, 0, 1, 7, 255, 256, 257, 513}) {
    CAPTURE(n);
    CHECK(std::ranges::any_of(plan.sizes, [&](const Sizes& s) { return s.arguments[0] == n; }));
  }
}

TEST_CASE("sizes keep declared facts, and fall on both sides of guarded ones") {
  Nest nest;
  const ir::Expr promised = ir::all_of({ir::eq(index(nest.n) % 96, 0), index(nest.m) >= 200});
  const ir::Expr covers_row = index(nest.ldc) >= index(nest.n);
  nest.after.declared = {{promised, {}}};
  nest.after.guarded = {{covers_row, {}}};
  const std::vector<Sizes> all = nest.plan();
  REQUIRE(all.size() > 50);
  CHECK(nest.share(all, promised) == 1);
  CHECK(nest.share(all, covers_row) > 0.5);
  CHECK(nest.share(all, covers_row) < 1);
  CHECK(nest.share(all, ir::eq(index(nest.ldc), index(nest.n))) > 0);
  CHECK(nest.share(all, index(nest.ldc) > index(nest.n)) > 0);
  CHECK(std::ranges::all_of(all, [](const Sizes& s) { return s.arguments[2] >= 0; }));
}

TEST_CASE("sizes enter branches behind a threshold on a product, at a bounded cost") {
  Nest nest;
  const ir::Expr volume = index(nest.m) * index(nest.n) * index(nest.k);
  const ir::Expr rare = ir::all_of({ir::eq(index(nest.n) % 16, 1), index(nest.k) > 700});
  nest.after.body = {stmt(
      ir::If{volume < 2'000'000, {nest.body}, {stmt(ir::If{rare, {nest.body}, {nest.body}})}})};
  const std::vector<Sizes> all = nest.plan();
  CHECK(nest.share(all, ir::all_of({volume >= 2'000'000, rare})) > 0);
  CHECK(nest.share(all, ir::all_of({volume >= 2'000'000, volume < 2'100'000})) > 0);
  CHECK(nest.share(all, ir::all_of({volume > 1'900'000, volume < 2'000'000})) > 0);
  double work = 0;
  for (const Sizes& sizes : all) work += sizes.work;
  CHECK(work < 3e7);
}

std::optional<Reference> reference_of(const ir::Kernel& kernel, const Arguments& arguments) {
  return run_reference(kernel, to_bytecode(kernel), arguments, contents_of(kernel, arguments, {}),
                       false);
}

TEST_CASE("an array's extent is what the kernel touches, even with a negative stride") {
  const Nest nest;
  const Arguments arguments = {3, 4, 1, -10, 0};
  const Extent touched = reference_of(nest.before, arguments).value_or(Reference{}).extents.at(4);
  CHECK(touched.first == -20);
  CHECK(touched.end == 4);
  const Extent estimated =
      estimate_extents(nest.before, arguments).value_or(std::vector<Extent>{}).at(4);
  CHECK(estimated.first == -20);
  CHECK(estimated.end == 4);
}

TEST_CASE("an input that overruns a local array has no reference") {
  const ir::Sym n = scalar("n");
  const ir::Sym t =
      ir::make_symbol({.name = "t", .role = ir::Role::Local, .type = ir::Type::F32, .shape = {4}});
  const ir::Kernel kernel{.parameters = {n},
                          .body = {stmt(ir::Alloc{t}), loop(index(n), [&](const ir::Expr& i) {
                                     return stmt(ir::Assign{t, {i}, ir::real(ir::Type::F32, 0)});
                                   })}};
  CHECK(reference_of(kernel, {4}));
  CHECK_FALSE(reference_of(kernel, {5}));
}

}  // namespace
}  // namespace lw::runner::testing
