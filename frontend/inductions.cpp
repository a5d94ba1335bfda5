#include "frontend/inductions.h"

#include "frontend/objects.h"
#include "ir/polynomial.h"
#include "ir/simplify.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

using ir::Expr;

/// What the assignments at the end of `block` leave in `local`, if that is steady; else its load.
Expr contents(const Reading& reading, const ir::Sym& local, const ir::Block& block) {
  for (const ir::Stmt& stmt : llvm::reverse(block)) {
    const auto* assign = ir::as<ir::Assign>(stmt);
    if (assign == nullptr && ir::as<ir::Alloc>(stmt) == nullptr) break;
    if (assign == nullptr) continue;
    // A store through a pointer may reach a variable from outside the region.
    if (assign->buffer != local && assign->buffer->role == ir::Role::Local) continue;
    if (assign->buffer == local && is_steady(reading, assign->value)) return assign->value;
    break;
  }
  return ir::load(local, {});
}

/// The objects that must exist for `part` to be evaluated, and that the function may not have used.
std::vector<std::string> holders_of(const Reading& reading, const Expr& part) {
  const auto* scalar = part.as<ir::Var>();
  if (scalar == nullptr || !scalar->symbol->access) return {};
  std::vector<std::string> holders;
  bool is_read = false;
  for (const ir::Sym& cell : scalar->symbol->access->cells) {
    const ir::Access& access = object_of(reading, cell)->access;
    is_read = access.is_surely_read;
    if (!is_read) holders.push_back(access.holder);
  }
  if (!is_read) holders.push_back(scalar->symbol->access->holder);
  std::erase(holders, "");
  return holders;
}

bool may_trap(const Expr& index) {
  return ir::can_trap(ir::transform(index, [](const Expr& part) {
    const auto* element = part.as<ir::Load>();
    const bool is_scalar =
        element != nullptr && element->index.empty() && element->buffer->role == ir::Role::Local;
    return is_scalar ? ir::unspecified(part.type()) : part;
  }));
}

}  // namespace

Inductions::Inductions(Reading& reading, const clang::Stmt* loop, Statements repeated,
                       const ir::Block& block)
    : reading_(reading), steady_(reading.flow.steady), changed_(changed_variables(repeated)) {
  Flow& flow = reading.flow;
  for (const Variable variable : changed_) {
    if (flow.followed.contains(variable)) {
      add(variable, position_of(reading.bindings.at(variable)), nullptr);
      continue;
    }
    const ir::Sym storage = storage_of(reading, variable);
    if (!storage || flow.demands == nullptr || flow.demands->contains({variable, loop}) ||
        !is_only_stepped(variable, repeated)) {
      continue;
    }
    flow.followed.insert(variable);
    flow.borrowed[variable] = loop;
    const Expr start = contents(reading, storage, block);
    add(variable, variable->getType()->isPointerType() ? index_of(start) : start, storage);
  }
}

void Inductions::add(Variable variable, const Expr& start, const ir::Sym& storage) {
  Binding& binding = reading_.bindings.at(variable);
  if (!start) {
    binding = IdleCounter{};
    return;
  }
  const ir::Sym placeholder = ir::make_counter(variable->getNameAsString());
  const ir::Type type = start.type();
  if (type != ir::Type::Index)
    reading_.counter_ranges[placeholder] = {ir::lowest(type), ir::highest(type)};
  all_.push_back({variable, placeholder, start});
  details_.push_back(
      {.entry = binding, .storage = storage, .head = ir::narrow(type, ir::var(placeholder))});
  binding = with_position(binding, details_.back().head);
}

bool Inductions::are_changed_by(const clang::Stmt* statement) const {
  return llvm::any_of(changed_variables({statement}), [&](Variable variable) {
    return std::ranges::count(all_, variable, &Induction::variable) > 0;
  });
}

void Inductions::note_evaluated(const Expr& expr) {
  for (const std::string& holder : holders_of(reading_, expr)) existing_.insert(holder);
  for (const Expr& part : ir::children(expr)) {
    note_evaluated(part);
    if (ir::is_lazy(expr)) return;
  }
}

bool Inductions::may_not_exist(const Expr& expr) const {
  return ir::contains(expr, [&](const Expr& part) {
    return llvm::any_of(holders_of(reading_, part),
                        [&](const std::string& holder) { return !existing_.contains(holder); });
  });
}

bool Inductions::is_safe_to_evaluate(const Expr& index) const {
  return !may_trap(index) && !may_not_exist(index);
}

std::optional<Step> Inductions::step_so_far(std::size_t number) const {
  const Details& details = details_[number];
  const Binding& now = reading_.bindings.at(all_[number].variable);
  if (!have_one_base(with_position(details.entry, details.head), now)) return {};
  return step_between(details.head, position_of(now));
}

bool Inductions::is_fixed(const std::optional<Step>& step, bool may_exit) const {
  // An iteration that is sure to end is sure to read its step.
  return step && !may_trap(step->size) && !(may_exit && may_not_exist(step->size)) &&
         llvm::none_of(all_, [&](const Induction& other) {
           return ir::mentions(step->size, other.placeholder);
         });
}

void Inductions::note_test() {
  for (std::size_t i = 0; i < all_.size(); ++i) {
    details_[i].in_test = step_so_far(i);
    if (!is_fixed(details_[i].in_test, true)) details_[i].in_test.reset();
  }
}

void Inductions::find_steps(const ir::Block& iteration, bool may_exit) {
  restore(reading_, outliving(values_of(reading_, changed_), iteration));
  for (std::size_t i = 0; i < all_.size(); ++i) {
    const std::optional<Step> step = step_so_far(i);
    const Expr end = position_of(reading_.bindings.at(all_[i].variable));
    if (is_fixed(step, may_exit)) {
      all_[i].step = step;
    } else if (step && ir::same(index_of(end), index_of(all_[i].start))) {
      all_[i].step = Step{0};
    }
    if (!all_[i].step || !details_[i].in_test) give_back(i);
  }
}

void Inductions::give_back(std::size_t number) {
  if (!details_[number].storage) return;
  const Variable variable = all_[number].variable;
  reading_.flow.followed.erase(variable);
  reading_.flow.borrowed.erase(variable);
  reading_.bindings[variable] = details_[number].entry;
  details_[number].storage = nullptr;
  all_[number].step.reset();
}

void Inductions::secure_starts(bool may_exit, const SourceRange& where, ir::Block& block) {
  const bool needs_copies = may_exit || borrowed().size() > 1;
  for (std::size_t i = 0; i < all_.size(); ++i) {
    ir::Sym holder = details_[i].storage;
    Expr& start = all_[i].start;
    if (!holder || !ir::mentions(start, holder)) continue;
    if (needs_copies) {
      const Expr value = ir::load(holder, {});
      holder = declare_local(reading_, holder->name + "_first", holder->type, where, block);
      reading_.emit(block, where, ir::Assign{holder, {}, value});
      start = ir::cast(start.type(), ir::load(holder, {}));
    }
    reading_.flow.steady.push_back(holder);
  }
}

void Inductions::take(const TripCount& bound) {
  for (const auto& [number, first] : bound.counters) {
    details_[number].first = first;
    details_[number].wraps_last |= bound.ends_by_wrapping;
  }
}

std::vector<std::pair<Variable, ir::Sym>> Inductions::borrowed() const {
  std::vector<std::pair<Variable, ir::Sym>> found;
  for (std::size_t i = 0; i < all_.size(); ++i) {
    if (details_[i].storage) found.emplace_back(all_[i].variable, details_[i].storage);
  }
  return found;
}

Expr Inductions::after(std::size_t number, const Expr& count) const {
  const Induction& induction = all_[number];
  const Expr& first = details_[number].first;
  if (!first) return advanced(induction.start, *induction.step, count);
  return ir::simplify(ir::narrow(induction.start.type(), first + induction.step->size * count));
}

void Inductions::begin_iteration(const Expr& number) {
  for (const auto& [variable, binding] : values_of(reading_, changed_))
    reading_.bindings[variable] = IdleCounter{};
  for (std::size_t i = 0; i < all_.size(); ++i) {
    if (!all_[i].step) continue;
    details_[i].head = after(i, number);
    reading_.bindings[all_[i].variable] = with_position(details_[i].entry, details_[i].head);
  }
}

void Inductions::check_steps(const SourceRange& where) const {
  for (std::size_t i = 0; i < all_.size(); ++i) {
    const std::optional<Step>& guess = all_[i].step;
    if (!guess) continue;
    const std::optional<Step> step = step_so_far(i);
    if (step && ir::constant_difference(step->size, guess->size) == 0 &&
        (guess->may_wrap || !step->may_wrap || ir::constant(step->size) == 0)) {
      continue;
    }
    demand_storage(reading_, all_[i].variable, where,
                   fmt::format("a loop that does not step '{}' by the same amount each time",
                               all_[i].variable->getNameAsString()));
  }
}

Expr Inductions::last(std::size_t number, const Expr& count) const {
  const Induction& induction = all_[number];
  const Details& details = details_[number];
  if (!count || !induction.step || !details.in_test) return {};
  Expr tested =
      details.wraps_last ? advanced(induction.start, *induction.step, count) : after(number, count);
  if (may_not_exist(induction.step->size)) tested = ir::select(count > 0, tested, induction.start);
  return advanced(tested, *details.in_test, 1);
}

void Inductions::store_last(const Expr& count, bool is_early, const SourceRange& where,
                            ir::Block& block) {
  for (std::size_t i = 0; i < all_.size(); ++i) {
    const ir::Sym& storage = details_[i].storage;
    if (!storage) continue;
    const Expr value = last(i, count);
    // A position that the loop never reaches need not fit.
    const bool is_offset = value.type() == ir::Type::Index && !is_early;
    reading_.emit(
        block, where,
        ir::Assign{storage, {}, is_offset ? as_offset(value) : reduced(storage->type, value)});
  }
}

void Inductions::finish(const Expr& count) {
  reading_.flow.steady = steady_.get();
  for (std::size_t i = 0; i < all_.size(); ++i) give_back(i);
  for (const auto& [variable, binding] : values_of(reading_, changed_))
    reading_.bindings[variable] = IdleCounter{};
  for (std::size_t i = 0; i < all_.size(); ++i) {
    const Expr value = last(i, count);
    if (value && is_steady(reading_, value))
      reading_.bindings[all_[i].variable] = with_position(details_[i].entry, value);
  }
}

}  // namespace lw::frontend
