#include "rewrites/loops.h"

#include <fmt/core.h>

#include "ir/simplify.h"
#include "rewrites/parse.h"

namespace lw::rewrites {

ir::Expr parse_about(const ir::For& loop, std::string_view text, std::vector<ir::Sym> scope) {
  const ir::Substitution ends = {{ir::make_counter("_first"), loop.lower},
                                 {ir::make_counter("_last"), loop.upper - 1}};
  for (const auto& [name, value] : ends) scope.push_back(name);
  return ir::simplify(ir::substitute(parse(text, scope, ir::Type::Index), ends));
}

ir::Stmt with_range(const ir::Stmt& loop, const ir::Expr& lower, const ir::Expr& upper) {
  ir::For changed = loop_of(loop);
  changed.lower = lower;
  changed.upper = upper;
  return ir::with_node(loop, std::move(changed));
}

ir::Stmt plain_copy(Rewrite& rw, const ir::Stmt& stmt) {
  const auto plain = [](const ir::Stmt& part) {
    ir::StmtKind node = part->node;
    if (auto* loop = std::get_if<ir::For>(&node)) {
      loop->label.clear();
      loop->function.clear();
    }
    return ir::with_comments(ir::with_node(part, std::move(node)), {});
  };
  return rw.copy(ir::transform_stmts({stmt}, plain)).front();
}

void require_neighbours(const Rewrite& rw, const ir::Site& first, const ir::Stmt& second) {
  if (first.after().empty() || first.after().front() != second)
    rw.unsupported("this loop does not directly follow the other", second);
  const ir::For& a = loop_of(first.stmt());
  const ir::For& b = loop_of(second);
  for (const ir::Sym& buffer : ir::written_buffers({first.stmt(), second})) {
    if (ir::mentions(a.upper - a.lower + b.upper - b.lower, buffer))
      rw.unsupported(
          fmt::format("one loop writes '{}', which a bound of the other reads", buffer->name),
          second);
  }
}

void require_early_bounds(const Rewrite& rw, const checker::Context& context, const ir::For& outer,
                          const ir::Stmt& inner) {
  if (!ir::can_trap(loop_of(inner).lower) && !ir::can_trap(loop_of(inner).upper)) return;
  rw.require(
      checker::holds(context, outer.lower < outer.upper,
                     {"trap", "its bounds would be evaluated even when the outer loop is empty",
                      inner->origin.where}));
}

ir::Expr is_below(const ir::Expr& value, const ir::Expr& end) {
  const ir::Op* least = ir::as_op(end, ir::OpKind::Min);
  if (least == nullptr) return value < end;
  return ir::all_of({is_below(value, least->operands[0]), is_below(value, least->operands[1])});
}

}  // namespace lw::rewrites
