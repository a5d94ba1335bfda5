#include <fmt/core.h>

#include <algorithm>

#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"
#include "rewrites/storage.h"

namespace lw::rewrites {
namespace {

using ir::Expr;
using ir::OpKind;
using ir::Type;

/// The float that a double was widened from, or that equals a constant; else null.
Expr exactly_narrowed(const Expr& value) {
  if (const auto* number = value.as<ir::Real>()) {
    return static_cast<float>(number->value) == number->value ? ir::real(Type::F32, number->value)
                                                              : Expr();
  }
  const ir::Op* widening = ir::as_op(value, OpKind::Cast);
  return widening != nullptr && widening->operands[0].type() == Type::F32 ? widening->operands[0]
                                                                          : Expr();
}

/// The double `value` rounded to a float. One + - * or / of floats is done in float: a double has
/// over twice the digits, so rounding twice gives the same bits.
Expr narrowed(const Expr& value) {
  if (Expr exact = exactly_narrowed(value)) return exact;
  const auto* operation = value.as<ir::Op>();
  if (operation != nullptr && operation->kind <= OpKind::Div) {
    std::vector<Expr> operands;
    std::ranges::transform(operation->operands, std::back_inserter(operands), exactly_narrowed);
    if (std::ranges::all_of(operands, &Expr::operator bool))
      return ir::op(operation->kind, std::move(operands));
  }
  return ir::cast(Type::F32, value);
}

ir::Stmt retyped(const ir::Stmt& stmt, const ir::Sym& old, const ir::Sym& next) {
  if (const auto* alloc = ir::as<ir::Alloc>(stmt))
    return alloc->buffer == old ? ir::with_node(stmt, ir::Alloc{next}) : stmt;
  const ir::ExprMap widen = [&](const Expr& expr) {
    if (!ir::mentions(expr, old)) return expr;
    const Expr part = ir::map_children(expr, widen);
    if (const auto* element = part.as<ir::Load>(); element != nullptr && element->buffer == old)
      return ir::cast(Type::F64, ir::load(next, element->index));
    const ir::Op* conversion = ir::as_op(part, OpKind::Cast);
    const bool rounds = conversion != nullptr && part.type() == Type::F32 &&
                        conversion->operands[0].type() == Type::F64;
    return rounds ? narrowed(conversion->operands[0]) : part;
  };
  const auto* assign = ir::as<ir::Assign>(stmt);
  if (assign == nullptr || assign->buffer != old) return ir::map_expressions(stmt, widen);
  ir::Assign store = *assign;
  store.buffer = next;
  std::ranges::transform(store.index, store.index.begin(), widen);
  store.value = narrowed(widen(store.value));
  return ir::with_node(stmt, std::move(store));
}

List set_precision(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["local"]);
  const ir::Stmt& alloc = site.stmt();
  if (args.text("type") != ir::name(Type::F32))
    fail(Problem::BadInput,
         fmt::format("there is no narrower format '{}'; there is f32", args.text("type")));
  rw.intend(fmt::format("keep {} as {}", quoted(alloc), args.text("type")));
  const Scoped scoped = scope_of(site);
  if (scoped.buffer->type != Type::F64) rw.unsupported("it does not hold doubles", alloc);
  if (scoped.buffer->memory || is_operand(scoped.block, scoped.buffer)) {
    rw.unsupported("instructions rely on its present type", alloc,
                   "choose the precision before set_memory, replace and vectorize");
  }
  if (!rw.kernel().allows(ir::OptIn::Precision)) {
    rw.require(checker::refuted({"rounding", "its values would be rounded", alloc->origin.where},
                                "k:allow(\"precision\") permits this, and may change the result"));
  }

  ir::Symbol symbol = *scoped.buffer;
  symbol.type = Type::F32;
  symbol.spelling.clear();
  const ir::Sym next = ir::make_symbol(std::move(symbol));
  const auto retype = [&](const ir::Stmt& stmt) { return retyped(stmt, scoped.buffer, next); };
  rw.replace(site, ir::transform_stmts(scoped.block, retype), scoped.block.size());
  return {};
}

}  // namespace

Primitive set_precision_primitive() {
  return Primitive{"set_precision", set_precision,
                   "Keep a local in a narrower format, under `precision`. Each store rounds; the "
                   "arithmetic around it keeps its results."}
      .param("local", Kind::Local, "of doubles")
      .param("type", Kind::Name, "`f32`");
}

}  // namespace lw::rewrites
