#include "checker/equiv/mismatch.h"

#include <algorithm>

namespace lw::checker::equiv {
namespace {

/// The elements that one run reads or writes.
class Footprint {
 public:
  explicit Footprint(Terms& terms) : terms_(terms) {}

  void add(const Touch& touch) {
    const auto [entry, is_new] = when_[touch.array].try_emplace(touch.address, touch.when);
    if (!is_new) entry->second = terms_.either(entry->second, touch.when);
    if (!touch.when->is(1)) return;
    const auto [row, offset] = split(touch.address);
    ir::Interval& span =
        spans_.try_emplace({touch.array, row}, ir::Interval{offset, offset}).first->second;
    span = {std::min(span.low, offset), std::max(span.high, offset)};
  }

  /// By the addresses' normal forms alone.
  bool plainly_has(const Touch& touch, bool with_gaps) {
    const auto& known = when_[touch.array];
    const auto found = known.find(touch.address);
    if (found != known.end() && (found->second == touch.when || found->second->is(1))) return true;
    const auto [row, offset] = split(touch.address);
    const auto span = spans_.find({touch.array, row});
    return with_gaps && span != spans_.end() && span->second.low <= offset &&
           offset <= span->second.high;
  }

  Term has(const Touch& touch) {
    Term found = terms_.number(0);
    for (const auto& [address, when] : when_[touch.array]) {
      if (address != touch.address && terms_.family(address) == terms_.family(touch.address))
        continue;
      found = terms_.either(found,
                            terms_.both(when, terms_.compare(OpKind::Eq, address, touch.address)));
    }
    return found;
  }

 private:
  std::pair<Term, Wide> split(Term address) {
    if (address->is_constant()) return {nullptr, address->value};
    Monomials sum = terms_.expansion(address, 64);
    const auto offset = static_cast<std::int64_t>(std::exchange(sum[{}], 0));
    return {terms_.polynomial({}, sum), offset};
  }

  Terms& terms_;
  std::map<std::size_t, std::map<Term, Term, Earlier>> when_;
  std::map<std::pair<std::size_t, Term>, ir::Interval> spans_;
};

Term in_declared_shape(Entry& entry, Machine& first, Machine& second, const Touch& touch) {
  Terms& terms = entry.terms;
  Term inside = terms.number(0);
  for (std::size_t p = 0; p < entry.pair.size(); ++p) {
    for (Machine* machine : {&first, &second}) {
      const Term length = entry.placement[p] == touch.array ? machine->declared_length(p) : nullptr;
      if (length == nullptr) continue;
      const Term is_past_start = terms.compare(OpKind::Ge, touch.address, terms.number(0));
      inside = terms.either(
          inside, terms.both(is_past_start, terms.compare(OpKind::Lt, touch.address, length)));
    }
  }
  return inside;
}

/// The first access of the second that cannot be justified; a write before any read.
const Touch* new_access(Entry& entry, Prover& prover, Machine& first, Machine& second,
                        const std::vector<Touch>& earlier) {
  Terms& terms = entry.terms;
  Footprint touched(terms);
  Footprint written(terms);
  for (const Touch& touch : earlier) touched.add(touch);
  for (const Touch& touch : first.touches) {
    touched.add(touch);
    if (touch.is_write) written.add(touch);
  }
  for (const bool is_write : {true, false}) {
    Footprint& allowed = is_write ? written : touched;
    for (const Touch& touch : second.touches) {
      if (touch.is_write != is_write || allowed.plainly_has(touch, !is_write)) continue;
      const Term shaped =
          is_write ? terms.number(0) : in_declared_shape(entry, first, second, touch);
      if (!shaped->is(1) &&
          !prover.holds(terms.implies(touch.when, terms.either(shaped, allowed.has(touch)))))
        return &touch;
    }
  }
  return nullptr;
}

}  // namespace

std::vector<Term> definedness(Entry& entry, const Machine& machine) {
  std::vector<Term> facts;
  std::unordered_set<Term> seen;
  for (const Fault& fault : machine.faults) {
    // Whether a local is set is known only on the safe side for the second kernel.
    const bool is_sure =
        fault.kind != Fault::Kind::Uninitialised && fault.kind != Fault::Kind::Misread;
    if (is_sure && seen.insert(fault.when).second)
      facts.push_back(entry.terms.negation(fault.when));
  }
  return facts;
}

std::optional<Mismatch> find_mismatch(Entry& entry, Ledger& ledger, std::vector<Term> known,
                                      Machine& first, Machine& second,
                                      const std::vector<Touch>& earlier) {
  Terms& terms = entry.terms;
  std::vector<Mismatch> values;
  std::set<std::pair<std::size_t, Term>> seen;
  for (const Machine* machine : {&first, &second}) {
    for (const Touch& touch : machine->touches) {
      if (!touch.is_write || !seen.emplace(touch.array, touch.address).second) continue;
      values.push_back({Mismatch::Kind::Element, touch.array, touch.address,
                        first.peek(touch.array, touch.address),
                        second.peek(touch.array, touch.address)});
    }
  }
  if (first.result != nullptr && second.result != nullptr)
    values.push_back(
        {.kind = Mismatch::Kind::Result, .first = first.result, .second = second.result});
  if ((first.result == nullptr) != (second.result == nullptr))
    return Mismatch{.kind = Mismatch::Kind::Misread, .fault = "only one of them returns a value"};

  known.insert(known.end(), entry.assumptions.begin(), entry.assumptions.end());
  Prover reader(terms, ledger, known);
  std::ranges::copy(definedness(entry, first), std::back_inserter(known));
  Prover prover(terms, ledger, std::move(known));
  for (const Machine* machine : {&first, &second}) {
    for (const Fault& fault : machine->faults) {
      const bool is_misread = fault.kind == Fault::Kind::Misread;
      if (machine == &first && !is_misread) continue;
      Prover& judge = machine == &first ? reader : prover;
      if (judge.holds(terms.negation(fault.when))) continue;
      return Mismatch{.kind = is_misread ? Mismatch::Kind::Misread : Mismatch::Kind::Fault,
                      .fault = fault.describe(),
                      .where = fault.stmt->origin.where,
                      .suspects = judge.suspects()};
    }
  }
  if (const Touch* touch = new_access(entry, prover, first, second, earlier)) {
    return Mismatch{.kind = touch->is_write ? Mismatch::Kind::Write : Mismatch::Kind::Read,
                    .array = touch->array,
                    .address = touch->address,
                    .where = touch->stmt->origin.where,
                    .suspects = prover.suspects()};
  }
  for (Mismatch& each : values) {
    if (prover.equal(each.first, each.second)) continue;
    each.suspects = prover.suspects();
    for (const Touch& touch : second.touches) {
      if (touch.is_write && touch.array == each.array && touch.address == each.address)
        each.where = touch.stmt->origin.where;
    }
    return each;
  }
  return std::nullopt;
}

}  // namespace lw::checker::equiv
