#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "checker/stored_range.h"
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
      return ir::cast(old->type, ir::load(next, element->index));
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
  const Expr value = widen(store.value);
  store.value = next->type == Type::F32 ? narrowed(value) : ir::cast(next->type, value);
  return ir::with_node(stmt, std::move(store));
}

Type named_type(const std::string& name) {
  constexpr std::array kTypes = {Type::F32, Type::F16, Type::I8,  Type::I16,
                                 Type::I32, Type::U8,  Type::U16, Type::U32};
  std::vector<std::string_view> names;
  for (const Type type : kTypes) {
    if (ir::name(type) == name) return type;
    names.push_back(ir::name(type));
  }
  fail(Problem::BadInput,
       fmt::format("there is no narrower format '{}'; there are {}", name, fmt::join(names, ", ")));
}

List set_precision(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["local"]);
  const ir::Stmt& alloc = site.stmt();
  const Type type = named_type(args.text("type"));
  rw.intend(fmt::format("keep {} as {}", quoted(alloc), args.text("type")));
  const Scoped scoped = scope_of(site);
  const Type old = scoped.buffer->type;
  if (ir::is_float(old) != ir::is_float(type) || old == Type::Index ||
      ir::bytes(old) <= ir::bytes(type))
    rw.unsupported(fmt::format("that is no narrower form of {}", ir::name(old)), alloc);
  if (scoped.buffer->memory || is_operand(scoped.block, scoped.buffer)) {
    rw.unsupported("instructions rely on its present type", alloc,
                   "choose the precision before set_memory, replace and vectorize");
  }
  if (ir::is_float(type) && !rw.kernel().allows(ir::OptIn::Precision)) {
    rw.require(checker::refuted({"rounding", "its values would be rounded", alloc->origin.where},
                                "k:allow(\"precision\") permits this, and may change the result"));
  }
  if (!ir::is_float(type) &&
      !checker::stored_range(rw.context(site), scoped.block, scoped.buffer).fits(type)) {
    rw.require(checker::refuted({"range", "a value might not fit", alloc->origin.where},
                                "k:range bounds an array's elements, and k:assume a sum's length"));
  }

  ir::Symbol symbol = *scoped.buffer;
  symbol.type = type;
  symbol.spelling.clear();
  const ir::Sym next = ir::make_symbol(std::move(symbol));
  const auto retype = [&](const ir::Stmt& stmt) { return retyped(stmt, scoped.buffer, next); };
  rw.replace(site, ir::transform_stmts(scoped.block, retype), scoped.block.size());
  return {};
}

}  // namespace

Primitive set_precision_primitive() {
  return Primitive{"set_precision", set_precision,
                   "Keep a local in a narrower type. An integer's values must be proved to fit, "
                   "from the ranges and a sum's length. A floating-point local needs `precision`, "
                   "and each store rounds. The arithmetic around it keeps its results."}
      .param("local", Kind::Local, "of numbers")
      .param("type", Kind::Name, "`f32`, `f16`, or one of `i8` to `u32`");
}

}  // namespace lw::rewrites
