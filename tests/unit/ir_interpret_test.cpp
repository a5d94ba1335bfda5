#include "ir/interpret.h"
#include "ir/target.h"
#include "ir/traverse.h"
#include "tests/unit/frontend_source.h"

namespace lw::ir {
namespace {

Kernel read(const std::string& body) {
  return frontend::testing::Source{"void f(int n, int* a) {" + body + "}"}.read();
}

/// `a` holds 0, 1, 2, 3.
Execution run(const Kernel& kernel, int n = 4) {
  return interpret(kernel, {{{.value = {n}}, {.end = 4}}, {{0}, {1}, {2}, {3}}}, 1000);
}

Ending ending_on_threads(const std::string& body, bool is_atomic = false) {
  Kernel kernel = read("for (int i = 0; i < n; ++i) {" + body + "}");
  kernel.body = transform_stmts(kernel.body, [&](const Stmt& stmt) {
    StmtKind node = stmt->node;
    if (auto* loop = std::get_if<For>(&node)) loop->level = Level::Threads;
    if (auto* assign = std::get_if<Assign>(&node)) assign->is_atomic = is_atomic;
    return with_node(stmt, node);
  });
  return run(kernel).ending;
}

TEST_CASE("the interpreter computes, and records what is touched") {
  const Execution done = run(read("for (int i = 1; i < n; ++i) a[i] = a[i - 1] - 7 / (i + 1);"), 3);
  REQUIRE(done.ending == Ending::Returned);
  CHECK(done.memory[1].bits == -3);
  CHECK(done.memory[2].bits == -5);
  CHECK((done.memory[0].was_accessed() && !done.memory[0].was_written()));
  CHECK(done.memory[2].was_written());
  CHECK(!done.memory[3].was_accessed());
}

TEST_CASE("the interpreter stops at undefined behaviour, and only there") {
  const auto [body, ending] = GENERATE(table<std::string, Ending>({
      {"a[n] = 0;", Ending::OutOfBounds},
      {"int t[2][2] = {}; a[0] = t[0][n / 2];", Ending::OutOfBounds},
      {"int t[2]; t[0] = 1; a[0] = t[1];", Ending::Uninitialised},
      {"for (int i = 0; i < n; ++i) { int t; if (i == 0) t = 1; a[i] = t; }",
       Ending::Uninitialised},
      {"a[0] = a[2] * 1500000000;", Ending::Arithmetic},
      {"a[0] = 1 / a[0];", Ending::Arithmetic},
      {"a[0] = 1 << (a[2] * 16);", Ending::Arithmetic},
      {"a[0] = int(a[1] * 1e20f);", Ending::Arithmetic},
      {"for (int i = 0; i < 5000; ++i) a[0] = i;", Ending::GaveUp},
      {"a[0] = a[3] * 1500000000u;", Ending::Returned},
      {"a[0] = n < 4 && a[n] > 0 ? a[n] : 0;", Ending::Returned},
  }));
  INFO(body);
  CHECK(run(read(body)).ending == ending);
}

TEST_CASE("the interpreter finds races") {
  CHECK(ending_on_threads("int t = a[i]; a[i] = t + 1;") == Ending::Returned);
  CHECK(ending_on_threads("if (i > 0) a[i] = a[0];") == Ending::Returned);
  CHECK(ending_on_threads("a[0] = 1;") == Ending::Race);
  CHECK(ending_on_threads("if (i > 0) a[i] = a[i - 1];") == Ending::Race);
  CHECK(ending_on_threads("a[i] = a[3];") == Ending::Race);
  CHECK(ending_on_threads("a[0] += a[1];", true) == Ending::Returned);
  CHECK(ending_on_threads("a[0] += a[i];", true) == Ending::Race);
}

TEST_CASE("an instruction's result is stored after its operands are read") {
  const auto row = [](const char* name) {
    return make_symbol({.name = name, .role = Role::Array, .type = Type::I32, .shape = {4}});
  };
  const Sym in = row("in");
  const Sym out = row("out");
  const Sym lane = make_counter("l");
  const Stmt move = make_stmt(1, {}, Assign{out, {var(lane)}, load(in, {3 - var(lane)})});
  Instruction reverse{.name = "reverse", .parameters = {in, out}, .returns = true};
  reverse.body = {make_stmt(2, {}, For{lane, 0, 4, {move}})};

  Kernel kernel = read("a[0] = 0;");
  const auto run_at = [&](int offset) {
    const Expr a = load(kernel.parameters[1], {offset});
    kernel.body = {make_stmt(1, {}, Call{std::make_shared<Instruction>(reverse), {a, a}})};
    return run(kernel);
  };
  CHECK(run_at(0).memory[3].bits == 0);
  CHECK(run_at(1).ending == Ending::OutOfBounds);
  reverse.preconditions = {boolean(false)};
  CHECK(run_at(0).ending == Ending::Precondition);
}

}  // namespace
}  // namespace lw::ir
