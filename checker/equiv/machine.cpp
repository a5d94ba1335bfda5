// The machine's memory and statements.
#include "checker/equiv/machine.h"

#include <algorithm>

#include "ir/undefined.h"
#include "support/overloaded.h"

namespace lw::checker::equiv {
namespace {

using ir::Expr;

constexpr Wide kLargestLocal = 1 << 20;
/// For loops and local subscripts that depend on values.
constexpr Wide kMostChoices = 256;

}  // namespace

Machine::Machine(Entry& entry, const ir::Kernel& kernel, std::int64_t most_steps)
    : entry_(&entry),
      terms_(&entry.terms),
      kernel_(&kernel),
      most_steps_(most_steps),
      arrays_(kernel.parameters.size()),
      guard_(terms_->number(1)) {
  for (std::size_t p = 0; p < kernel.parameters.size(); ++p)
    bind(kernel.parameters[p], entry.arguments[p]);
}

void Machine::stuck(std::string why) const {
  throw Stuck{std::move(why), current_ ? current_->origin.where : SourceRange()};
}

std::size_t Machine::home(const ir::Sym& array) const {
  return entry_->placement[position_of(*kernel_, array)];
}

std::vector<Cell>* Machine::cells_of(const ir::Sym& local) {
  const auto found = locals_.find(local.get());
  return found == locals_.end() ? nullptr : &found->second;
}

Term Machine::declared_length(std::size_t parameter) {
  const std::vector<Expr>& shape = kernel_->parameters[parameter]->shape;
  if (shape.empty() || !shape.front()) return nullptr;
  Term length = terms_->number(1);
  for (const Expr& extent : shape) {
    const Term count = terms_->integer(OpKind::Max, Type::Index, value(extent), terms_->number(0));
    length = terms_->integer(OpKind::Mul, Type::Index, length, count);
  }
  return length;
}

Term Machine::address(const Expr& element) {
  const auto& [buffer, index] = *element.as<ir::Load>();
  Term offset = terms_->number(0);
  for (std::size_t d = 0; d < index.size(); ++d) {
    const Term subscript = value(index[d]);
    const bool is_local = buffer->role == ir::Role::Local;
    const Term extent = d > 0 || is_local ? value(buffer->shape[d]) : nullptr;
    if (is_local)
      fault(Fault::Kind::Bounds,
            terms_->negation(terms_->within(subscript, {0, extent->value - 1})), element);
    offset = d == 0 ? subscript
                    : terms_->integer(OpKind::Add, Type::Index,
                                      terms_->integer(OpKind::Mul, Type::Index, offset, extent),
                                      subscript);
  }
  return terms_->wrap({}, offset);
}

Term Machine::peek(std::size_t array, Term address) {
  const Array& memory = arrays_[array];
  const auto cell = memory.cells.find(address);
  Term found = cell != memory.cells.end() ? cell->second.value
                                          : entry_->element(array, memory.epoch, address);
  const auto overlay = [&](Term when, Term place, Term stored) {
    ++steps;
    if (place != address && terms_->family(place) == terms_->family(address)) return;
    found = terms_->select(terms_->both(when, terms_->compare(OpKind::Eq, place, address)), stored,
                           found);
  };
  if (!memory.cells.empty() && terms_->family(address) != memory.family) {
    for (const auto& [place, each] : memory.cells) overlay(terms_->number(1), place, each.value);
  }
  for (const Store& each : memory.log) overlay(each.when, each.address, each.value);
  return found;
}

Cell Machine::chosen(Term condition, const Cell& then, const Cell& otherwise) {
  const auto is_set = [&](const Cell& cell) {
    return cell.is_set != nullptr ? cell.is_set : terms_->number(0);
  };
  const Term either = then.value == nullptr ? otherwise.value : then.value;
  return {then.value != nullptr && otherwise.value != nullptr
              ? terms_->select(condition, then.value, otherwise.value)
              : either,
          terms_->select(condition, is_set(then), is_set(otherwise))};
}

Term Machine::load(const Expr& element) {
  const ir::Sym& buffer = element.as<ir::Load>()->buffer;
  const Term place = address(element);
  if (buffer->role == ir::Role::Array) {
    touches.push_back({home(buffer), place, guard_, false, current_.get()});
    const Term found = peek(home(buffer), place);
    has_left_finite = has_left_finite || found->is_special;
    return found;
  }
  const std::vector<Cell>& cells = locals_.at(buffer.get());
  const Wide low = std::max<Wide>(place->range.low, 0);
  const Wide high = std::min<Wide>(place->range.high, std::ssize(cells) - 1);
  if (high - low >= kMostChoices) stuck("a subscript of a large local array depends on values");
  Cell found = low <= high ? cells[static_cast<std::size_t>(low)] : Cell();
  for (Wide i = low + 1; i <= high; ++i, ++steps)
    found = chosen(terms_->compare(OpKind::Eq, place, terms_->number(i)),
                   cells[static_cast<std::size_t>(i)], found);
  if (low <= high) {
    fault(Fault::Kind::Uninitialised,
          found.is_set != nullptr ? terms_->negation(found.is_set) : terms_->number(1), element);
  }
  return found.value != nullptr ? found.value : value(ir::unspecified(buffer->type));
}

void Machine::set(Cell& cell, const Cell& next) {
  if (journal_ != nullptr) journal_->emplace_back(&cell, cell);
  cell = next;
}

void Machine::store(const Expr& element, Term value) {
  const ir::Sym& buffer = element.as<ir::Load>()->buffer;
  const Term place = address(element);
  const Cell next{value, terms_->number(1)};
  if (buffer->role == ir::Role::Array) {
    const std::size_t array = home(buffer);
    touches.push_back({array, place, guard_, true, current_.get()});
    Array& memory = arrays_[array];
    if (memory.family == nullptr) memory.family = terms_->family(place);
    if (!memory.log.empty() || terms_->family(place) != memory.family)
      return memory.log.push_back({guard_, place, value});
    const auto [cell, is_new] = memory.cells.try_emplace(place);
    if (is_new && journal_ != nullptr)
      cell->second = {entry_->element(array, memory.epoch, place), next.is_set};
    return set(cell->second, next);
  }
  std::vector<Cell>& cells = locals_.at(buffer.get());
  const Wide low = std::max<Wide>(place->range.low, 0);
  const Wide high = std::min<Wide>(place->range.high, std::ssize(cells) - 1);
  if (high - low >= kMostChoices) stuck("a subscript of a large local array depends on values");
  for (Wide i = low; i <= high; ++i, ++steps) {
    Cell& cell = cells[static_cast<std::size_t>(i)];
    set(cell, place->is_constant()
                  ? next
                  : chosen(terms_->compare(OpKind::Eq, place, terms_->number(i)), next, cell));
  }
}

void Machine::allocate(const ir::Sym& local) {
  Wide size = 1;
  for (const Expr& extent : local->shape) {
    const Term count = value(extent);
    if (!count->is_constant()) stuck("the size of '" + local->name + "' is not known");
    size *= std::clamp<Wide>(count->value, 0, kLargestLocal);
    if (size >= kLargestLocal) stuck("'" + local->name + "' is too large");
  }
  steps += static_cast<std::int64_t>(size / 64);
  // Its size never changes, so the cells stay where a journal has seen them.
  std::vector<Cell>& cells = locals_[local.get()];
  cells.resize(static_cast<std::size_t>(size));
  std::ranges::fill(cells, Cell());
}

Machine::Changes Machine::explore(Term condition, const ir::Block& block) {
  Changes changes;
  const Term outer_guard = std::exchange(guard_, terms_->both(guard_, condition));
  Changes* const outer_journal = std::exchange(journal_, &changes);
  if (!guard_->is(0)) run(block);
  guard_ = outer_guard;
  journal_ = outer_journal;
  Changes outcome;
  for (const auto& [cell, before] : changes) outcome.emplace_back(cell, *cell);
  for (auto change = changes.rbegin(); change != changes.rend(); ++change)
    *change->first = change->second;
  return outcome;
}

void Machine::branch(Term condition, const ir::Block& then, const ir::Block& otherwise) {
  if (condition->is_constant()) return run(condition->is(0) ? otherwise : then);
  const Changes taken = explore(condition, then);
  const Changes skipped = explore(terms_->negation(condition), otherwise);
  const std::unordered_map<Cell*, Cell> if_taken(taken.begin(), taken.end());
  const std::unordered_map<Cell*, Cell> if_skipped(skipped.begin(), skipped.end());
  std::unordered_set<Cell*> merged;
  for (const Changes* changes : {&taken, &skipped}) {
    for (const auto& change : *changes) {
      Cell* const cell = change.first;
      const auto in = [&](const auto& outcome) {
        return outcome.contains(cell) ? outcome.at(cell) : *cell;
      };
      if (merged.insert(cell).second) set(*cell, chosen(condition, in(if_taken), in(if_skipped)));
    }
  }
}

void Machine::run(const ir::For& loop) {
  const ir::StmtNode* const stmt = current_.get();
  const Term lower = value(loop.lower);
  const Term upper = value(loop.upper);
  if (upper->range.high <= lower->range.low || loop.body.empty()) return;
  const Term trips = terms_->integer(OpKind::Sub, Type::Index, upper, lower);
  if (!trips->is_constant() && trips->range.high > kMostChoices)
    stuck("a loop's length depends on values");
  // The difference may have wrapped.
  if (!lower->is_constant() &&
      !(Width{63, true}.holds(lower->range) && Width{63, true}.holds(upper->range)))
    stuck("a loop's start depends on values");
  if (lower->is_constant() && !upper->is_constant() &&
      upper->range.high - lower->value > kMostChoices)
    stuck("a loop's length depends on values");
  for (Wide i = 0; i < trips->range.high; ++i) {
    const Term counter = terms_->integer(OpKind::Add, Type::Index, lower, terms_->number(i));
    bind(loop.counter, counter);
    if (i == 0) reached_loops.insert(stmt);
    branch(trips->is_constant() ? terms_->number(1) : terms_->compare(OpKind::Lt, counter, upper),
           loop.body, {});
  }
}

void Machine::enter(const ir::Stmt& stmt) {
  current_ = stmt;
  if (++steps > most_steps_) stuck("it takes too many steps");
  for (const ir::Obligation& obligation : kernel_->obligations) {
    if (obligation.before != stmt->id) continue;
    const std::size_t known_faults = faults.size();
    const std::size_t known_touches = touches.size();
    const Term fails = terms_->both(guard_, terms_->negation(value(obligation.condition)));
    faults.resize(known_faults);
    touches.resize(known_touches);
    const bool is_undefined = obligation.otherwise.ends_with(ir::kUndefined);
    const Fault::Kind kind = is_undefined ? Fault::Kind::Arithmetic : Fault::Kind::Misread;
    if (!fails->is(0)) faults.push_back({kind, fails, stmt, {}, &obligation.otherwise});
    if (fails->is(1) && !is_undefined) stuck(obligation.otherwise);
  }
}

void Machine::run(const ir::Stmt& stmt) {
  enter(stmt);
  std::visit(
      Overloaded{
          [&](const ir::For& loop) { run(loop); },
          [&](const ir::If& test) { branch(value(test.condition), test.then, test.otherwise); },
          [&](const ir::Assign& assign) {
            const Term stored = value(assign.value);
            store(ir::load(assign.buffer, assign.index), stored);
          },
          [&](const ir::Alloc& alloc) { allocate(alloc.buffer); },
          [&](const ir::Return& returned) {
            if (returned.value) result = value(returned.value);
          },
          [&](const ir::Call&) { stuck("it calls an instruction"); },
          [&](const ir::Opaque& opaque) { stuck(opaque.reason); },
      },
      stmt->node);
}

void Machine::run(const ir::Block& block) {
  for (const ir::Stmt& stmt : block) run(stmt);
}

}  // namespace lw::checker::equiv
