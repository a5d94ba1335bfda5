#include "frontend/variables.h"

#include "frontend/places.h"
#include "frontend/progression.h"
#include "frontend/types.h"
#include "ir/polynomial.h"
#include "ir/simplify.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

using ir::Expr;

/// In nodes. Each use of a variable repeats its value.
constexpr int kLargestValue = 200;

bool is_small(const Expr& value) {
  int nodes = 0;
  return !ir::contains(value, [&](const Expr&) { return ++nodes > kLargestValue; });
}

std::vector<Expr> parts_of(const Binding& binding) {
  if (const auto* folded = std::get_if<Folded>(&binding)) return {folded->value};
  const auto* pointer = std::get_if<Pointer>(&binding);
  return pointer != nullptr ? pointer->target.index : std::vector<Expr>();
}

/// Whether it is a local that only its declaration sets.
bool is_set_once(const Reading& reading, const ir::Sym& local) {
  if (local->role != ir::Role::Local || local->rank() > 0) return false;
  if (llvm::is_contained(llvm::make_second_range(reading.flow.offsets), local)) return false;
  return llvm::any_of(reading.bindings, [&](const auto& entry) {
    const auto& [variable, binding] = entry;
    if (variable == nullptr || reading.reassigned.contains(variable)) return false;
    if (const auto* place = std::get_if<Place>(&binding))
      return place->buffer == local && variable->getType()->isArithmeticType();
    // The offset that was saved when a pointer was set.
    return std::holds_alternative<Pointer>(binding) &&
           local->name == variable->getNameAsString() + "_offset" &&
           llvm::any_of(parts_of(binding), [&](const Expr& e) { return ir::mentions(e, local); });
  });
}

bool can_follow(const Reading& reading, const Binding& value) {
  return llvm::all_of(parts_of(value), [&](const Expr& part) {
    return reading.flow.starts_loop ? is_small(part) : is_steady(reading, part);
  });
}

/// Decides it, for a variable that is being declared.
bool start_following(Reading& reading, Variable variable, const Binding& first) {
  Flow& flow = reading.flow;
  const bool is_wanted = flow.demands != nullptr
                             ? !flow.demands->contains({variable, nullptr})
                             : flow.starts_loop || reading.outer_counters.contains(variable);
  flow.offsets.erase(variable);
  flow.followed.erase(variable);
  if (!is_wanted || flow.escaped.contains(variable) || !can_follow(reading, first)) return false;
  flow.followed.insert(variable);
  return true;
}

/// A stored pointer keeps the base that it is first given, and only its offset changes.
void store_pointer(Reading& reading, Variable variable, const Binding& value, bool is_declaration,
                   const SourceRange& where, ir::Block& block) {
  const ir::Sym offset = reading.flow.offsets.at(variable);
  Binding& binding = reading.bindings.at(variable);
  const Expr position = position_of(value);
  const bool is_first = std::holds_alternative<IdleCounter>(binding);
  const auto lasts = [&](const Expr& subscript) {
    return is_declaration ? is_steady(reading, subscript)
                          : ir::is_invariant(subscript) && !ir::can_trap(subscript);
  };
  const bool has_base =
      position && (is_first ? llvm::all_of(llvm::drop_end(parts_of(value)), lasts) &&
                                  (is_declaration ||
                                   std::get<Pointer>(value).target.buffer->role == ir::Role::Array)
                            : have_one_base(binding, value));
  if (!has_base) {
    reading.parsed.refuse(
        where,
        fmt::format("the pointer '{}', which does not always point into the same array",
                    variable->getNameAsString()),
        "declare a pointer for each array, inside the loop or branch that uses it");
  }
  reading.emit(block, where, ir::Assign{offset, {}, as_offset(position)});
  binding = with_position(value, index_of(ir::load(offset, {})));
}

/// `condition ? a : b`, as a minimum or a maximum if it is one.
Expr chosen(const Expr& condition, const Expr& a, const Expr& b) {
  const auto* test = condition.as<ir::Op>();
  if (test == nullptr || test->kind < ir::OpKind::Lt || test->kind > ir::OpKind::Ge ||
      test->operands[0].type() != ir::Type::Index) {
    return ir::select(condition, a, b);
  }
  const bool is_less = test->kind == ir::OpKind::Lt || test->kind == ir::OpKind::Le;
  const Expr excess = test->operands[is_less ? 0 : 1] - test->operands[is_less ? 1 : 0];
  const Expr x = index_of(a);
  const Expr y = index_of(b);
  // Both operands of a minimum are evaluated.
  if (ir::can_trap(x) || ir::can_trap(y)) return ir::select(condition, a, b);
  if (ir::constant_difference(excess, x - y) == 0) return ir::narrow(a.type(), ir::min(y, x));
  if (ir::constant_difference(excess, y - x) == 0) return ir::narrow(a.type(), ir::max(y, x));
  return ir::select(condition, a, b);
}

Binding merged(const Reading& reading, const Binding& a, const Binding& b, const Expr& condition) {
  if (!have_one_base(a, b)) return IdleCounter{};
  const Expr x = position_of(a);
  const Expr y = position_of(b);
  if (ir::same(x, y) || ir::same(index_of(x), index_of(y))) return a;
  if (!condition) return IdleCounter{};
  const Expr either = ir::simplify(chosen(condition, x, y));
  return is_steady(reading, either) ? with_position(a, either) : IdleCounter{};
}

}  // namespace

void follow_parameters(Reading& reading, ir::Block& block) {
  for (const Variable parameter : reading.flow.inputs) {
    const Binding* known = reading.find(parameter);
    if (known == nullptr || !reading.reassigned.contains(parameter)) continue;
    const Binding entry = *known;
    const SourceRange where = reading.parsed.where(parameter);
    const auto* scalar = std::get_if<Folded>(&entry);
    if (parameter->getType()->isPointerType() && std::holds_alternative<Pointer>(entry)) {
      reading.bindings[parameter] = follow_pointer(reading, parameter, entry, where, block);
    } else if (scalar != nullptr && !follow_scalar(reading, parameter, scalar->value)) {
      const ir::Sym copy =
          declare_local(reading, parameter->getNameAsString(), scalar->value.type(), where, block);
      reading.emit(block, where, ir::Assign{copy, {}, scalar->value});
      reading.bindings[parameter] = Place{copy};
    }
  }
}

std::optional<Binding> follow_scalar(Reading& reading, Variable variable, const Expr& value) {
  const clang::QualType type = variable->getType();
  if (!reading.reassigned.contains(variable) || !type->isIntegerType() || type->isBooleanType())
    return {};
  const Binding first = value ? Binding(Folded{value}) : IdleCounter{};
  return start_following(reading, variable, first) ? std::optional(first) : std::nullopt;
}

Binding follow_pointer(Reading& reading, Variable variable, const std::optional<Binding>& first,
                       const SourceRange& where, ir::Block& block) {
  const Binding value = first.value_or(IdleCounter{});
  if (start_following(reading, variable, value)) return value;
  reading.flow.offsets[variable] =
      declare_local(reading, variable->getNameAsString() + "_offset", ir::Type::I64, where, block);
  reading.bindings[variable] = IdleCounter{};
  if (first) store_pointer(reading, variable, value, true, where, block);
  return reading.bindings[variable];
}

Binding read_pointer_or_null(Reading& reading, const clang::Expr* pointer) {
  const auto* cast = dyn_cast<clang::CastExpr>(pointer);
  if (cast != nullptr && cast->getCastKind() == clang::CK_NullToPointer &&
      !pointer->HasSideEffects(reading.parsed.ast())) {
    return IdleCounter{};
  }
  Pointer value = read_pointer(reading, pointer);
  value.target.may_leave_row = true;
  return value;
}

void assign_variable(Reading& reading, Variable variable, const Binding& value,
                     const SourceRange& where, ir::Block& block) {
  if (!reading.flow.followed.contains(variable))
    return store_pointer(reading, variable, value, false, where, block);
  if (!can_follow(reading, value)) {
    demand_storage(reading, variable, where,
                   fmt::format("a loaded value in the counter '{}'", variable->getNameAsString()));
  }
  reading.bindings[variable] = value;
}

Expr current_value(Reading& reading, Variable variable) {
  const Binding& binding = reading.bindings.at(variable);
  if (const auto* place = std::get_if<Place>(&binding))
    return ir::load(place->buffer, place->index);
  if (Expr position = position_of(binding)) return position;
  demand_value(reading, variable, reading.parsed.where(variable));
}

void demand_storage(const Reading& reading, Variable variable, const SourceRange& where,
                    const std::string& construct) {
  const Flow& flow = reading.flow;
  const auto loan = flow.borrowed.find(variable);
  const StorageDemand demand{variable, loan != flow.borrowed.end() ? loan->second : nullptr};
  if (flow.demands != nullptr && !flow.demands->contains(demand)) throw StorageDemand(demand);
  reading.parsed.refuse(where, construct);
}

void demand_value(const Reading& reading, Variable variable, const SourceRange& use) {
  const std::string name = variable->getNameAsString();
  const std::string construct =
      variable->getType()->isPointerType()
          ? fmt::format("the pointer '{}', where it is not known to have been set", name)
          : fmt::format("the counter '{}' outside the body of its loop", name);
  if (reading.flow.followed.contains(variable)) demand_storage(reading, variable, use, construct);
  reading.parsed.refuse(use, construct);
}

Expr position_of(const Binding& binding) {
  const std::vector<Expr> parts = parts_of(binding);
  return parts.empty() ? Expr() : parts.back();
}

Binding with_position(Binding binding, const Expr& position) {
  auto* pointer = std::get_if<Pointer>(&binding);
  if (pointer == nullptr) return Folded{position};
  pointer->target.index.back() = position;
  return binding;
}

bool have_one_base(const Binding& a, const Binding& b) {
  if (!position_of(a) || !position_of(b) || a.index() != b.index()) return false;
  if (std::holds_alternative<Folded>(a)) return true;
  const Place x = std::get<Pointer>(with_position(a, 0)).target;
  const Place y = std::get<Pointer>(with_position(b, 0)).target;
  return x.buffer == y.buffer && ir::same(x.index, y.index);
}

bool is_steady(const Reading& reading, const Expr& value) {
  return is_small(value) && unsteady_buffers(reading, Folded{value}).empty();
}

std::vector<ir::Sym> unsteady_buffers(const Reading& reading, const Binding& value) {
  std::vector<ir::Sym> buffers;
  for (const Expr& whole : parts_of(value)) {
    ir::contains(whole, [&](const Expr& part) {
      const auto* element = part.as<ir::Load>();
      if (element != nullptr && !llvm::is_contained(reading.flow.steady, element->buffer) &&
          !is_set_once(reading, element->buffer)) {
        buffers.push_back(element->buffer);
      }
      return false;
    });
  }
  return buffers;
}

ir::Sym storage_of(const Reading& reading, Variable variable) {
  const Flow& flow = reading.flow;
  const Binding* binding = reading.find(variable);
  if (binding == nullptr || flow.followed.contains(variable) || flow.escaped.contains(variable) ||
      !variable->hasLocalStorage()) {
    return {};
  }
  if (flow.offsets.contains(variable))
    return position_of(*binding) ? flow.offsets.at(variable) : ir::Sym();
  const auto* place = std::get_if<Place>(binding);
  const bool is_integer = place != nullptr && variable->getType()->isIntegerType() &&
                          place->buffer->rank() == 0 && ir::is_integer(place->buffer->type);
  return is_integer ? place->buffer : ir::Sym();
}

Values values_of(const Reading& reading, const std::vector<Variable>& variables) {
  Values values;
  for (const Variable variable : variables) {
    if (reading.flow.followed.contains(variable))
      values.emplace_back(variable, reading.bindings.at(variable));
  }
  return values;
}

void restore(Reading& reading, const Values& values) {
  for (const auto& [variable, binding] : values) reading.bindings[variable] = binding;
}

Values outliving(Values values, const ir::Block& block) {
  if (values.empty()) return values;
  ir::walk(block, [&](const ir::Stmt& stmt) {
    const auto* alloc = ir::as<ir::Alloc>(stmt);
    if (alloc == nullptr) return;
    for (Binding& binding : llvm::make_second_range(values)) {
      const auto* pointer = std::get_if<Pointer>(&binding);
      if ((pointer != nullptr && pointer->target.buffer == alloc->buffer) ||
          llvm::any_of(parts_of(binding),
                       [&](const Expr& part) { return ir::mentions(part, alloc->buffer); })) {
        binding = IdleCounter{};
      }
    }
  });
  return values;
}

Values merged(const Reading& reading, Values a, const Values& b, const Expr& condition) {
  for (std::size_t i = 0; i < a.size(); ++i)
    a[i].second = merged(reading, a[i].second, b[i].second, condition);
  return a;
}

ir::Sym declare_local(Reading& reading, std::string name, ir::Type type, const SourceRange& where,
                      ir::Block& block) {
  ir::Sym local = ir::make_symbol({.name = std::move(name),
                                   .role = ir::Role::Local,
                                   .type = type,
                                   .where = where,
                                   .written_rank = 0});
  reading.emit(block, where, ir::Alloc{local});
  return local;
}

}  // namespace lw::frontend
