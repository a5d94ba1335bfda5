#include "rewrites/part.h"

#include <fmt/core.h>

#include "ir/print.h"
#include "ir/traverse.h"
#include "rewrites/tokens.h"
#include "support/diagnostic.h"

namespace lw::rewrites {
namespace {

using checker::Guards;
using ir::Expr;

ir::Stmt map_values(const ir::Stmt& stmt, const Guards& guards,
                    const std::function<Expr(const Expr&, const Guards&)>& change) {
  if (const auto* assign = ir::as<ir::Assign>(stmt)) {
    ir::Assign next = *assign;
    next.value = change(assign->value, guards);
    return ir::with_node(stmt, std::move(next));
  }
  const auto* branch = ir::as<ir::If>(stmt);
  if (branch == nullptr) return stmt;
  ir::If next = *branch;
  next.condition = change(branch->condition, guards);
  if (next.then.size() == 1 && ir::as<ir::Assign>(next.then[0]) != nullptr)
    next.then[0] = map_values(next.then[0], {branch->condition}, change);
  return ir::with_node(stmt, std::move(next));
}

Expr replaced(const Expr& expr, const Guards& guards, const Part& part, const Expr& replacement) {
  if (ir::same(expr, part.value) && checker::are_among(part.guards, guards)) return replacement;
  std::size_t child = 0;
  return ir::map_children(expr, [&](const Expr& inner) {
    return replaced(inner, checker::guards_of_child(expr, child++, guards), part, replacement);
  });
}

}  // namespace

Part find_part(const ir::Stmt& stmt, const std::string& pattern) {
  const Tokens tokens = tokenize(pattern);
  Part found;
  const auto consider = [&](const Expr& part, const Guards& guards) {
    const bool is_better =
        found.value
            ? guards.size() < found.guards.size() && ir::same(part, found.value)
            : part.type() != ir::Type::Index && matches(tokens, tokenize(ir::to_string(part)));
    if (is_better) found = {part, guards};
  };
  map_values(stmt, {}, [&](const Expr& value, const Guards& guards) {
    checker::walk_guarded(value, guards, consider);
    return value;
  });
  if (!found.value)
    fail(Problem::BadInput, fmt::format("\"{}\" is no part of '{}'", pattern, ir::headline(stmt)));
  return found;
}

ir::Stmt with_part(const ir::Stmt& stmt, const Part& part, const Expr& replacement) {
  return map_values(stmt, {}, [&](const Expr& value, const Guards& guards) {
    return replaced(value, guards, part, replacement);
  });
}

}  // namespace lw::rewrites
