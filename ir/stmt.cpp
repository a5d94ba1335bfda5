#include "ir/stmt.h"

namespace lw::ir {

Stmt make_stmt(StmtId id, Origin origin, StmtKind node) {
  return std::make_shared<const StmtNode>(StmtNode{id, std::move(origin), std::move(node)});
}

Stmt with_node(const Stmt& stmt, StmtKind node) {
  return make_stmt(stmt->id, stmt->origin, std::move(node));
}

Stmt with_body(const Stmt& loop, Block body) {
  For changed = *as<For>(loop);
  changed.body = std::move(body);
  return with_node(loop, std::move(changed));
}

Stmt with_comments(const Stmt& stmt, Comments comments) {
  Origin origin = stmt->origin;
  origin.comments = std::move(comments);
  return make_stmt(stmt->id, std::move(origin), stmt->node);
}

}  // namespace lw::ir
