#include "frontend/side_effects.h"

#include "frontend/expressions.h"
#include "frontend/halves.h"
#include "frontend/places.h"
#include "frontend/progression.h"
#include "frontend/statements.h"
#include "frontend/syntax.h"
#include "frontend/types.h"
#include "frontend/variables.h"
#include "frontend/vectors/storage.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

using ir::Expr;

/// Whether only its name reaches it.
bool is_private(const Reading& reading, Variable variable) {
  return variable != nullptr && variable->hasLocalStorage() &&
         variable->getType()->isScalarType() && !reading.flow.escaped.contains(variable);
}

/// What evaluating an expression touches. Everything that is not private is "memory".
struct Touches {
  std::set<Variable> named;
  std::set<Variable> changed;
  bool uses_memory = false;
  bool changes_memory = false;
  bool calls = false;
  bool is_sequenced = false;  ///< Some part of it is sure to see the effects of another.
};

/// Stores run first, in the order in which they are read, and all loads after them. That is right
/// wherever C leaves the order open, since a defined program then does not depend on it.
class OrderCheck {
 public:
  explicit OrderCheck(const Reading& reading) : reading_(reading) {}

  Touches visit(const clang::Stmt* node) const {
    Touches all;
    if (node == nullptr) return all;
    const auto* binary = dyn_cast<clang::BinaryOperator>(node);
    const bool is_in_order = isa<clang::ConditionalOperator, clang::DeclStmt>(node) ||
                             (binary != nullptr && (binary->isLogicalOp() || binary->isCommaOp()));
    all.is_sequenced = is_in_order;
    for (const clang::Stmt* child : node->children()) {
      const Touches part = visit(child);
      if (!is_in_order) {
        check(node, all, part);
        check(node, part, all);
      }
      all.named.insert(part.named.begin(), part.named.end());
      all.changed.insert(part.changed.begin(), part.changed.end());
      all.uses_memory |= part.uses_memory;
      all.changes_memory |= part.changes_memory;
      all.calls |= part.calls;
      all.is_sequenced |= part.is_sequenced;
    }
    add_own(node, all);
    return all;
  }

 private:
  void add_own(const clang::Stmt* node, Touches& all) const {
    if (const clang::Expr* target = store_target(node)) {
      const Variable variable = named_variable(target);
      if (is_private(reading_, variable)) all.changed.insert(variable);
      all.changes_memory |= !is_private(reading_, variable);
    }
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(node)) {
      const Variable variable = named_variable(name);
      if (is_private(reading_, variable)) all.named.insert(variable);
      all.uses_memory |= variable != nullptr && !is_private(reading_, variable) &&
                         !variable->getType()->isArrayType();
    }
    const auto* unary = dyn_cast<clang::UnaryOperator>(node);
    all.calls |= isa<clang::CallExpr>(node);
    all.uses_memory |= isa<clang::ArraySubscriptExpr, clang::MemberExpr, clang::CallExpr>(node) ||
                       (unary != nullptr && unary->getOpcode() == clang::UO_Deref);
  }

  void check(const clang::Stmt* node, const Touches& a, const Touches& b) const {
    const char* help = "give each change a statement of its own";
    const auto both = llvm::find_if(a.changed, [&](Variable v) { return b.named.contains(v); });
    if (both != a.changed.end()) {
      reading_.parsed.refuse(node, "an expression that changes a variable and also uses it", help);
    }
    // C++ orders the operands of shifts, subscripts and calls.
    const auto* binary = dyn_cast<clang::BinaryOperator>(node);
    const bool is_open = binary != nullptr && !binary->isShiftOp();
    if (a.changes_memory && (b.changes_memory || b.calls || (b.uses_memory && !is_open)))
      reading_.parsed.refuse(node, "an expression that may depend on the order of its stores",
                             help);
  }

  const Reading& reading_;
};

ir::Block& prefix_for(const Reading& reading, const clang::Expr* effect) {
  if (!reading.flow.may_store) reading.parsed.refuse(effect, describe(effect));
  if (reading.prefix == nullptr) {
    reading.parsed.refuse(effect, "a side effect that '?:', '&&' or '||' may skip",
                          "put it in an 'if'");
  }
  return *reading.prefix;
}

bool is_postfix(const clang::Expr* store) {
  const auto* unary = dyn_cast<clang::UnaryOperator>(store);
  return unary != nullptr && unary->isPostfix();
}

const clang::Expr* plain_right_side(const clang::Expr* store) {
  const auto* binary = dyn_cast<clang::BinaryOperator>(store);
  return binary != nullptr && binary->getOpcode() == clang::BO_Assign ? binary->getRHS() : nullptr;
}

/// What `+=` and its kin, `++` or `--` make of `old`.
Expr updated(Reading& reading, const clang::Expr* store, const Expr& old) {
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(store)) {
    const ir::Type type = promoted(old.type());
    return convert(old.type(), ir::op(unary->isIncrementOp() ? ir::OpKind::Add : ir::OpKind::Sub,
                                      {convert(type, old), number(type, 1)}));
  }
  const auto* update = llvm::cast<clang::CompoundAssignOperator>(store);
  const Expr right = read_value(reading, update->getRHS());
  refuse_excess_precision(reading.parsed, update->getRHS());
  const ir::Type type =
      promoted(arithmetic_type(reading.parsed.ast(), update->getComputationResultType()).value());
  return convert(old.type(), ir::op(arithmetic_kind(update->getOpcode()).value(),
                                    {convert(type, old),
                                     update->isShiftAssignOp() ? right : convert(type, right)}));
}

Expr store_to_followed(Reading& reading, const clang::Expr* store, bool is_used,
                       const SourceRange& where, ir::Block& block) {
  const clang::Expr* target = store_target(store);
  const clang::Expr* right = plain_right_side(store);
  const Expr old = right == nullptr ? read_value(reading, target) : Expr();
  const Expr value = right == nullptr ? updated(reading, store, old)
                     : is_used        ? read_value(reading, right)
                                      : read_whole_value(reading, right);
  const Expr next = collected(convert(type_of(reading.parsed, target), value));
  assign_variable(reading, named_variable(target), Folded{next}, where, block);
  return is_postfix(store) ? old : next;
}

Expr saved(Reading& reading, const std::string& name, const Expr& value, const SourceRange& where,
           ir::Block& block) {
  const ir::Sym copy = declare_local(reading, name, value.type(), where, block);
  reading.emit(block, where, ir::Assign{copy, {}, value});
  return ir::load(copy, {});
}

Expr without(const Expr& whole, const Expr& element) {
  return ir::transform(whole, [&](const Expr& part) {
    return part.get() == element.get() ? ir::unspecified(part.type()) : part;
  });
}

Expr store_to_element(Reading& reading, const clang::Expr* store, bool is_used,
                      const SourceRange& where, ir::Block& block) {
  const clang::Expr* target = store_target(store);
  const std::size_t first = block.size();
  const Expr old = read_element(reading, target);
  const ir::Block of_target(block.begin() + static_cast<std::ptrdiff_t>(first), block.end());
  const auto& [buffer, index] = *old.as<ir::Load>();
  const clang::Expr* right = plain_right_side(store);
  const bool is_whole = !is_used && llvm::none_of(index, ir::reads_memory);
  Expr value = right == nullptr ? updated(reading, store, old)
               : is_whole       ? convert(old.type(), read_whole_value(reading, right))
                                : convert(old.type(), read_value(reading, right));
  // C++ evaluates the right side first.
  for (const ir::Sym& written : ir::written_buffers(of_target)) {
    if (ir::mentions(right != nullptr ? value : without(value, old), written))
      reading.parsed.refuse(store, "an expression that may depend on the order of its stores");
  }

  Expr result = old;
  ir::Block* destination = &block;
  if (is_used && is_postfix(store)) {
    const bool may_wait =
        reading.flow.suffix != nullptr && is_private(reading, named_variable(target));
    if (may_wait) destination = reading.flow.suffix;
    if (!may_wait) result = saved(reading, buffer->name + "_old", old, where, block);
  } else if (is_used && ir::children(value).empty() && !ir::reads_memory(value)) {
    result = value;
  } else if (is_used && llvm::any_of(index, ir::reads_memory)) {
    result = value = saved(reading, buffer->name + "_new", value, where, block);
  }
  reading.emit(*destination, where, ir::Assign{buffer, index, value});
  return result;
}

Binding store_to_pointer(Reading& reading, const clang::Expr* store, const SourceRange& where,
                         ir::Block& block) {
  const clang::Expr* target = store_target(store);
  const Variable variable = named_variable(target);
  if (reading.find(variable) == nullptr ||
      (!reading.flow.followed.contains(variable) && !reading.flow.offsets.contains(variable)))
    reading.parsed.refuse(store, "a change to a pointer that is not a local or a parameter");
  if (const clang::Expr* right = plain_right_side(store)) {
    assign_variable(reading, variable, read_pointer_or_null(reading, right), where, block);
    return reading.bindings.at(variable);
  }
  const auto* unary = dyn_cast<clang::UnaryOperator>(store);
  const auto* update = dyn_cast<clang::BinaryOperator>(store);
  const bool rises =
      unary != nullptr ? unary->isIncrementOp() : update->getOpcode() == clang::BO_AddAssign;
  const Expr amount = unary != nullptr ? Expr(1) : read_index(reading, update->getRHS());
  const Pointer old = read_pointer(reading, target);
  const Expr distance =
      in_steps_of(reading, old, target->getType()->getPointeeType(), rises ? amount : 0 - amount);
  const bool may_wait = is_postfix(store) && reading.flow.suffix != nullptr &&
                        !reading.flow.followed.contains(variable);
  assign_variable(reading, variable, moved(old, distance), where,
                  may_wait ? *reading.flow.suffix : block);
  const Pointer next = std::get<Pointer>(reading.bindings.at(variable));
  return is_postfix(store) && !may_wait ? moved(next, 0 - distance) : next;
}

Expr store_to_scalar(Reading& reading, const clang::Expr* store, bool is_used,
                     const SourceRange& where, ir::Block& block) {
  return reading.flow.followed.contains(named_variable(store_target(store)))
             ? store_to_followed(reading, store, is_used, where, block)
             : store_to_element(reading, store, is_used, where, block);
}

/// Reads the left side of a comma, and gives the right.
const clang::Expr* after_comma(Reading& reading, const clang::Expr* effect, ir::Block& block) {
  const auto* comma = llvm::cast<clang::BinaryOperator>(effect);
  read_effect(reading, comma->getLHS(), reading.parsed.where(comma->getLHS()), block);
  return comma->getRHS();
}

}  // namespace

FullExpression::FullExpression(Reading& reading, const clang::Stmt* expr, ir::Block* prefix,
                               ir::Block* suffix)
    : prefix_(reading.prefix, prefix),
      suffix_(reading.flow.suffix, suffix),
      may_store_(reading.flow.may_store, true) {
  if (OrderCheck(reading).visit(expr).is_sequenced) reading.flow.suffix = nullptr;
}

void read_store(Reading& reading, const clang::Expr* store, const SourceRange& where,
                ir::Block& block) {
  if (store_target(store)->getType()->isPointerType()) {
    store_to_pointer(reading, store, where, block);
  } else {
    store_to_scalar(reading, store, false, where, block);
  }
}

bool is_effect(const clang::Expr* expr) {
  const auto* binary = dyn_cast<clang::BinaryOperator>(expr);
  return store_target(expr) != nullptr || (binary != nullptr && binary->isCommaOp());
}

Expr read_effect_value(Reading& reading, const clang::Expr* effect) {
  ir::Block& block = prefix_for(reading, effect);
  if (store_target(effect) == nullptr)
    return read_value(reading, after_comma(reading, effect, block));
  return store_to_scalar(reading, effect, true, reading.parsed.where(effect), block);
}

Pointer read_effect_pointer(Reading& reading, const clang::Expr* effect) {
  ir::Block& block = prefix_for(reading, effect);
  if (store_target(effect) == nullptr)
    return read_pointer(reading, after_comma(reading, effect, block));
  const Binding value = store_to_pointer(reading, effect, reading.parsed.where(effect), block);
  if (const auto* pointer = std::get_if<Pointer>(&value)) return *pointer;
  reading.parsed.refuse(effect, "a null pointer");
}

}  // namespace lw::frontend
