#include "rewrites/atomic.h"

#include "checker/reduction.h"
#include "checker/update.h"
#include "rewrites/tokens.h"

namespace lw::rewrites {
namespace {

ir::Block with_atomic(const Rewrite& rw, const ir::Block& body, std::string_view name) {
  bool is_found = false;
  ir::Block result = ir::transform_stmts(body, [&](const ir::Stmt& stmt) {
    const auto* assign = ir::as<ir::Assign>(stmt);
    if (assign == nullptr || assign->buffer->name != name) return stmt;
    is_found = true;
    const ir::Assign atomic{assign->buffer, assign->index,
                            checker::wrapping(checker::with_extreme(assign->value)), true};
    rw.require(checker::may_be_atomic(rw.kernel(), atomic, stmt->origin.where));
    return ir::with_node(stmt, atomic);
  });
  if (!is_found) fail(Problem::BadInput, "the loop assigns nothing to '" + std::string(name) + "'");
  return result;
}

}  // namespace

ir::Block with_atomic_updates(const Rewrite& rw, ir::Block body, const std::string& names) {
  for (const std::string_view name : tokenize(names)) {
    if (name != ",") body = with_atomic(rw, body, name);
  }
  return body;
}

}  // namespace lw::rewrites
