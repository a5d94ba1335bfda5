#include "frontend/straight_line.h"

#include <algorithm>
#include <map>

#include "ir/traverse.h"

namespace lw::frontend {
namespace {

/// In nodes. Each use of a local repeats its value.
constexpr int kLargestExpression = 200;

/// For each declared scalar, its value; null until it has one.
using Values = std::map<ir::Sym, ir::Expr>;

bool is_small(const ir::Expr& expr) {
  int nodes = 0;
  return !ir::contains(expr, [&](const ir::Expr&) { return ++nodes > kLargestExpression; });
}

ir::Expr evaluate(const ir::Expr& expr, const Values& values) {
  bool is_set = true;
  const ir::Expr result = ir::transform(expr, [&](const ir::Expr& part) {
    const auto* element = part.as<ir::Load>();
    const auto found = element != nullptr ? values.find(element->buffer) : values.end();
    if (found == values.end()) return part;
    is_set = is_set && found->second;
    return found->second ? found->second : part;
  });
  return is_set && is_small(result) ? result : ir::Expr();
}

bool run(const ir::Block& block, Values& values);

bool run_branches(const ir::If& branch, Values& values) {
  const ir::Expr condition = evaluate(branch.condition, values);
  Values then = values;
  Values otherwise = values;
  if (!condition || !run(branch.then, then) || !run(branch.otherwise, otherwise)) return false;
  for (auto& [local, value] : values) {
    const ir::Expr& a = then.at(local);
    const ir::Expr& b = otherwise.at(local);
    // A defined program reads a local only after the branch that sets it.
    value = !a ? b : !b || a.get() == b.get() ? a : ir::select(condition, a, b);
    if (value && !is_small(value)) return false;
  }
  return true;
}

bool run(const ir::Block& block, Values& values) {
  return std::ranges::all_of(block, [&](const ir::Stmt& stmt) {
    if (const auto* branch = ir::as<ir::If>(stmt)) return run_branches(*branch, values);
    if (const auto* alloc = ir::as<ir::Alloc>(stmt)) {
      values[alloc->buffer] = {};
      return alloc->buffer->rank() == 0;
    }
    const auto* assign = ir::as<ir::Assign>(stmt);
    if (assign == nullptr || !values.contains(assign->buffer)) return false;
    return static_cast<bool>(values[assign->buffer] = evaluate(assign->value, values));
  });
}

}  // namespace

ir::Expr as_expression(const ir::Block& block, const ir::Sym& result) {
  Values values;
  return run(block, values) ? values[result] : ir::Expr();
}

}  // namespace lw::frontend
