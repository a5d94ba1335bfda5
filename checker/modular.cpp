#include "checker/modular.h"

#include "ir/index_form.h"
#include "ir/traverse.h"

namespace lw::checker {

using ir::Expr;
using ir::OpKind;

bool is_modular(OpKind kind) {
  return kind <= OpKind::Mul || (kind >= OpKind::BitNot && kind <= OpKind::Shl);
}

Expr congruent_index(const Expr& value) {
  if (!is_c_integer(value.type()) || ir::reads_memory(value)) return {};
  const auto* operation = value.as<ir::Op>();
  if (operation == nullptr) return ir::as_index(value);
  if (operation->kind != OpKind::Cast && operation->kind != OpKind::Narrow) return {};
  const Expr& operand = operation->operands[0];
  return ir::is_integer(operand.type()) ? ir::as_index(operand) : Expr();
}

Expr unwidened(Expr value) {
  while (const ir::Op* conversion = ir::as_op(value, OpKind::Cast)) {
    const ir::Type from = conversion->operands[0].type();
    const ir::Type to = value.type();
    if (!is_c_integer(from) || !is_c_integer(to) || ir::lowest(from) < ir::lowest(to) ||
        ir::highest(from) > ir::highest(to))
      break;
    value = Expr(conversion->operands[0]);
  }
  return value;
}

}  // namespace lw::checker
