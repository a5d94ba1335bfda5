// Hand-built kernels and texts for the runner's tests, which need no front end or back end.
#pragma once

#include <functional>
#include <string>

#include "runner/subject.h"
#include "support/diagnostic.h"

namespace lw::runner::testing {

inline ir::Sym scalar(std::string name, ir::Type type = ir::Type::I32) {
  return ir::make_symbol({.name = std::move(name), .type = type});
}

inline ir::Sym array(std::string name, ir::Type type = ir::Type::F32, bool is_restrict = true,
                     std::vector<ir::Expr> shape = {ir::Expr()}) {
  return ir::make_symbol({.name = std::move(name),
                          .role = ir::Role::Array,
                          .type = type,
                          .shape = std::move(shape),
                          .is_restrict = is_restrict});
}

inline ir::Expr index(const ir::Sym& symbol) { return ir::cast(ir::Type::Index, ir::var(symbol)); }
inline ir::Stmt stmt(ir::StmtKind node) { return ir::make_stmt(1, {}, std::move(node)); }

inline ir::Stmt loop(const ir::Expr& upper, const std::function<ir::Stmt(ir::Expr)>& body) {
  const ir::Sym counter = ir::make_counter("i");
  return stmt(ir::For{counter, 0, upper, {body(ir::var(counter))}});
}

/// `for i < n: y[i] += x[i] * x[i]`, and after it the same in tiles of `tile`.
inline KernelPair squares(std::int64_t tile = 8, bool is_restrict = true) {
  const ir::Sym n = scalar("n");
  const ir::Sym x = array("x", ir::Type::F32, is_restrict);
  const ir::Sym y = array("y", ir::Type::F32, is_restrict);
  const auto update = [&](const ir::Expr& i) {
    return stmt(ir::Assign{y, {i}, ir::load(y, {i}) + ir::load(x, {i}) * ir::load(x, {i})});
  };
  KernelPair pair;
  pair.before = {.name = "f", .parameters = {n, x, y}, .body = {loop(index(n), update)}};
  pair.after = pair.before;
  pair.after.body = {loop((index(n) + (tile - 1)) / tile, [&](const ir::Expr& io) {
    return loop(ir::min(tile, index(n) - io * tile),
                [&](const ir::Expr& ii) { return update(io * tile + ii); });
  })};
  return pair;
}

constexpr std::string_view kSquaresLoop = "for (int i = 0; i < n; ++i) y[i] += x[i] * x[i];";

/// `squares` as text, with this body on the scheduled side.
inline Subject squares_subject(const KernelPair& kernel, const std::string& scheduled_body) {
  const auto text = [](std::string_view body) {
    return "void f(int n, const float* x, float* y) {" + std::string(body) + "}";
  };
  return {.original = std::make_shared<SourceFile>(SourceFile{"f.cpp", text(kSquaresLoop)}),
          .scheduled = text(scheduled_body),
          .kernels = {kernel}};
}

/// The rendered failure, or "" if there is none.
inline std::string failure_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Failure& failure) {
    return render(failure.diagnostic);
  }
  return "";
}

}  // namespace lw::runner::testing
