// The final proof is a second line of defence, so no schedule leads to most of its refusals.
#include "checker/prepare.h"
#include "checker/program.h"
#include "ir/target.h"
#include "ir/traverse.h"
#include "tests/unit/frontend_source.h"

namespace lw::checker {
namespace {

/// A kernel whose locals count as made by a rewrite.
struct Program {
  explicit Program(const std::string& body)
      : kernel(prepare(frontend::testing::Source{"void f(int n, int* a) {" + body + "}"}.read(),
                       solver)) {
    ir::walk(ir::Block(kernel.body), [&](const ir::Stmt& stmt) {
      const auto* alloc = ir::as<ir::Alloc>(stmt);
      if (alloc == nullptr) return;
      ir::Symbol scratch = *alloc->buffer;
      scratch.is_scratch = true;
      kernel.body = ir::redirect(kernel.body, alloc->buffer, ir::make_symbol(scratch),
                                 [](const std::vector<ir::Expr>& index) { return index; });
    });
  }

  /// Empty if it is proved.
  std::string broken_rule() { return well_formed(Context(kernel, solver), kernel.body).rule; }

  Solver solver;
  ir::Kernel kernel;
};

TEST_CASE("the final proof finds scratch that is left or unset", "[refusals]") {
  const auto [body, rule] = GENERATE(table<std::string, std::string>({
      {"int t[4]; for (int i = 0; i < 4; ++i) t[i] = i; a[0] = t[3];", ""},
      {"int t[4]; for (int i = 0; i < n; ++i) t[i] = i;", "bounds"},
      {"int t[4]; for (int i = 0; i < 3; ++i) t[i] = i; a[0] = t[3];", "initialisation"},
      {"int t[4]; for (int i = 0; i < 4; ++i) { t[i] = i; if (i > 0) a[i] = t[i - 1]; }", ""},
      {"int t[5]; for (int i = 0; i < 4; ++i) { t[i + 1] = i; a[i] = t[i]; }", "initialisation"},
      {"int t; for (int i = 0; i < n; ++i) t = i; a[0] = t;", "initialisation"},
      {"int t; for (int i = 0; i < n; ++i) if (i > 2) t = i; a[0] = t;", "initialisation"},
  }));
  INFO(body);
  CHECK(Program(body).broken_rule() == rule);
}

TEST_CASE("the final proof knows that an instruction's arguments come first", "[refusals]") {
  // for (l = 0; l < count; ++l) p[l] = value;
  const ir::Sym p = ir::make_symbol(
      {.name = "p", .role = ir::Role::Array, .type = ir::Type::I32, .shape = {ir::Expr()}});
  const ir::Sym value = ir::make_symbol({.name = "value", .type = ir::Type::I32});
  const ir::Sym lane = ir::make_counter("l");
  Program program("int t[1]; t[0] = 1; a[0] = 0;");
  const ir::Expr a = ir::load(program.kernel.parameters[1], {0});
  const ir::Expr t = ir::expressions(program.kernel.body[1])[0];
  const auto rule_of = [&](std::int64_t count, const ir::Expr& argument) {
    const ir::Stmt store = ir::make_stmt(1, {}, ir::Assign{p, {ir::var(lane)}, ir::var(value)});
    const ir::Instruction fill{.name = "fill",
                               .parameters = {p, value},
                               .body = {ir::make_stmt(2, {}, ir::For{lane, 0, count, {store}})}};
    program.kernel.body.back() =
        ir::with_node(program.kernel.body.back(),
                      ir::Call{std::make_shared<ir::Instruction>(fill), {a, argument}});
    return program.broken_rule();
  };
  CHECK(rule_of(4, t).empty());
  CHECK(rule_of(0, t) == "trap");
  CHECK(rule_of(4, a) == "dependence");
}

}  // namespace
}  // namespace lw::checker
