#include "checker/equiv/invariant.h"

#include <algorithm>
#include <cmath>

#include "ir/traverse.h"

namespace lw::checker::equiv {
namespace {

constexpr std::size_t kMostSlots = 2048;

bool is_infinity(Term term) {
  return term->is_constant() && std::isinf(real_value(term->value, term->type));
}

std::set<Wide> memories_in(Term term) {
  std::set<Wide> found;
  for (const Term input : support(term)) {
    if (input->form == Form::Element) found.insert(input->value);
  }
  return found;
}

}  // namespace

Invariant::Invariant(Terms& terms, const Machines& machines,
                     const std::array<const ir::Block*, 2>& bodies, std::size_t fine)
    : terms_(terms), fine_(fine) {
  for (const std::size_t side : {0U, 1U}) {
    std::vector<ir::Sym> carried = ir::written_buffers(*bodies[side]);
    ir::walk(*bodies[side], [&](const ir::Stmt& stmt) {
      if (const auto* alloc = ir::as<ir::Alloc>(stmt)) std::erase(carried, alloc->buffer);
    });
    for (const ir::Sym& local : carried) {
      const std::vector<Cell>* cells = machines[side]->cells_of(local);
      for (std::size_t i = 0; cells != nullptr && i < cells->size(); ++i) {
        const auto& [value, is_set] = (*cells)[i];
        const Term initial = is_set != nullptr && is_set->is(1) ? value : nullptr;
        const auto twin = std::ranges::find_if(slots_, [&](const Slot& other) {
          return initial != nullptr && other.initial == initial && other.local->type == local->type;
        });
        slots_.push_back(
            {side, local, i, initial, nullptr, static_cast<std::size_t>(twin - slots_.begin())});
        slots_.back().is_special = value != nullptr && value->is_special && !is_infinity(value);
        if (slots_.size() > kMostSlots) throw Stuck{"a loop carries too many values", local->where};
      }
    }
  }
}

Cell& Invariant::cell(const Machines& machines, std::size_t slot) const {
  return machines[slots_[slot].side]->cells_of(slots_[slot].local)->at(slots_[slot].cell);
}

Term Invariant::combined(const Reduction& reduction,
                         const std::function<Term(std::size_t)>& value) const {
  const Type type = slots_[reduction.total].local->type;
  Term total = reduction.rest;
  for (const std::size_t part : reduction.parts) {
    const Term next = terms_.convert(type, value(part));
    if (total == nullptr) {
      total = next;
    } else {
      total = next->is_float()
                  ? terms_.real(reduction.kind, {total, next})
                  : terms_.integer(reduction.kind, type, terms_.convert(type, total), next);
    }
  }
  return total;
}

void Invariant::impose(const Machines& machines) {
  for (std::size_t s = 0; s < slots_.size(); ++s) {
    const Slot& slot = slots_[s];
    const Type type = slot.local->type;
    if (slot.group != s) {
      cell(machines, s) = cell(machines, slot.group);
    } else {
      cell(machines, s) = {terms_.inherited(type, slot.is_special),
                           terms_.number(slot.initial != nullptr ? 1 : 0)};
    }
  }
  for (const Reduction& reduction : reductions_)
    cell(machines, reduction.total).value =
        combined(reduction, [&](std::size_t part) { return cell(machines, part).value; });
}

bool Invariant::weaken(const Machines& machines, Prover& prover) {
  bool has_changed = false;
  std::vector<std::size_t> old_groups;
  for (std::size_t s = 0; s < slots_.size(); ++s) {
    Slot& slot = slots_[s];
    slot.last = cell(machines, s).value;
    if (slot.last->is_special && !slot.is_special) slot.is_special = has_changed = true;
    old_groups.push_back(slot.group);
    std::size_t twin = slot.group;
    // Only twins on different sides are worth a proof.
    const auto stays_with = [&](const Slot& other) {
      return other.last == slot.last ||
             (other.side != slot.side && prover.equal(other.last, slot.last, true));
    };
    while (twin < s && !(old_groups[twin] == slot.group && slots_[twin].group == twin &&
                         stays_with(slots_[twin])))
      ++twin;
    has_changed = has_changed || twin != slot.group;
    slot.group = twin;
  }
  const auto is_broken = [&](const Reduction& reduction) {
    return !prover.equal(slots_[reduction.total].last,
                         combined(reduction, [&](std::size_t part) { return slots_[part].last; }),
                         true);
  };
  return std::erase_if(reductions_, is_broken) > 0 || has_changed;
}

bool Invariant::has_twin(std::size_t slot) const {
  return std::ranges::any_of(slots_, [&](const Slot& other) {
    return other.group == slots_[slot].group && other.side != slots_[slot].side;
  });
}

bool Invariant::guess_reductions(Prover& prover) {
  if (std::exchange(has_guessed_, true)) return false;
  const auto is_free = [&](std::size_t s) {
    return slots_[s].initial != nullptr && slots_[s].last != nullptr && !has_twin(s);
  };
  for (std::size_t total = 0; total < slots_.size(); ++total) {
    const Slot& scalar = slots_[total];
    if (scalar.side != fine_ || !is_free(total)) continue;
    const bool is_extreme = scalar.last->is(OpKind::Min) || scalar.last->is(OpKind::Max);
    Reduction reduction{total, is_extreme ? scalar.last->kind : OpKind::Add, nullptr, {}};
    const std::set<Wide> sources = memories_in(scalar.last);
    for (std::size_t s = 0; s < slots_.size(); ++s) {
      if (slots_[s].side != fine_ && is_free(s) &&
          slots_[s].initial->type == scalar.initial->type && memories_in(slots_[s].last) == sources)
        reduction.parts.push_back(s);
    }
    if (reduction.parts.empty()) continue;
    const auto at_start = [&] {
      return combined(reduction, [&](std::size_t part) { return slots_[part].initial; });
    };
    if (at_start() != scalar.initial)
      reduction.rest = is_extreme ? scalar.initial : terms_.rest_of_sum(scalar.initial, at_start());
    if (prover.equal(at_start(), scalar.initial, true)) reductions_.push_back(std::move(reduction));
  }
  return !reductions_.empty();
}

}  // namespace lw::checker::equiv
