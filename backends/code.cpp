#include "backends/code.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "ir/print.h"

namespace lw::backends {
namespace {

using ir::OpKind;
using ir::Type;

Binding binding_of(OpKind kind) {
  switch (kind) {
    case OpKind::Mul:
    case OpKind::Div:
    case OpKind::Rem: return Binding::Product;
    case OpKind::Add:
    case OpKind::Sub: return Binding::Sum;
    case OpKind::Shl:
    case OpKind::Shr: return Binding::Shift;
    case OpKind::Eq:
    case OpKind::Ne: return Binding::Equality;
    case OpKind::BitAnd: return Binding::BitAnd;
    case OpKind::BitXor: return Binding::BitXor;
    case OpKind::BitOr: return Binding::BitOr;
    case OpKind::And: return Binding::And;
    case OpKind::Or: return Binding::Or;
    default: return Binding::Relation;
  }
}

/// The loosest operand, other than a chain of the same operator, that needs no parentheses.
Binding loosest_operand(Binding parent) {
  switch (parent) {
    case Binding::Or:
    case Binding::And: return Binding::Equality;
    case Binding::Equality:
    case Binding::Relation: return Binding::Sum;
    case Binding::Sum: return Binding::Product;
    default: return Binding::Prefix;
  }
}

}  // namespace

std::string Code::at(Binding needed) const { return binding < needed ? "(" + text + ")" : text; }

Code infix(const Code& a, OpKind kind, const Code& b, Type result) {
  const Binding binding = binding_of(kind);
  const Binding needed = loosest_operand(binding);
  const bool compares = ir::is_comparison(kind);
  std::string left = a.binding == binding && !compares ? a.text : a.at(needed);
  if (compares && left.starts_with('!')) left = "(" + left + ")";
  const bool regroups = b.binding == binding && (kind == OpKind::And || kind == OpKind::Or);
  return {fmt::format("{} {} {}", left, ir::spelling(kind), regroups ? b.text : b.at(needed)),
          result, binding};
}

Code prefix(std::string_view symbol, const Code& operand, Type result) {
  const bool would_merge = symbol == "-" && operand.text.starts_with('-');
  return {fmt::format("{}{}", symbol,
                      would_merge ? "(" + operand.text + ")" : operand.at(Binding::Prefix)),
          result, Binding::Prefix};
}

Type promoted(Type type) {
  if (ir::is_half(type)) return Type::F32;
  return ir::bytes(type) < 4 ? Type::I32 : type;
}

Type common_type(Type a, Type b) {
  const auto rank = [](Type type) {
    constexpr std::array kOrder = {Type::I32, Type::U32, Type::Index, Type::I64,
                                   Type::U64, Type::F32, Type::F64};
    return std::ranges::find(kOrder, type) - kOrder.begin();
  };
  return std::ranges::max(promoted(a), promoted(b), {}, rank);
}

bool holds(Type to, Type from) {
  if (ir::is_half(to) || ir::is_half(from)) return to == from;
  if (ir::is_float(to)) return to == from || ir::bytes(from) < ir::bytes(to);
  return !ir::is_float(from) && ir::lowest(to) <= ir::lowest(from) &&
         ir::highest(from) <= ir::highest(to);
}

}  // namespace lw::backends
