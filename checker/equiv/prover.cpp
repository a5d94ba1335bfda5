#include "checker/equiv/prover.h"

#include <algorithm>
#include <set>

#include "checker/equiv/bit_solver.h"
#include "checker/equiv/samples.h"

namespace lw::checker::equiv {
namespace {

constexpr Wide kMostEvaluations = 1 << 23;  ///< Of nodes, in trying every value.
constexpr std::int64_t kEvaluationsPerUnit = 16;
constexpr std::uint64_t kSamples = 30;
constexpr unsigned kLightWork = 1'000'000;
constexpr unsigned kFullWork = 12'000'000;
constexpr std::int64_t kWorkToStart = 30'000;
constexpr std::size_t kLargestQuestion = 20'000;
constexpr std::size_t kMostRoundings = 12;
constexpr std::size_t kMostSuspects = 24;

/// The largest terms that both are made of.
TermSet shared_parts(Term a, Term b) {
  const Circuit left({a});
  const Circuit right({b});
  const TermSet in_left(left.nodes().begin(), left.nodes().end());
  TermSet shared;
  for (const Term node : right.nodes()) {
    if (!node->is_constant() && in_left.contains(node)) shared.insert(node);
  }
  return shared;
}

bool is_commutative(Term a) {
  const OpKind kind = a->kind;
  if (kind == OpKind::Min || kind == OpKind::Max) return !a->is_float();
  return kind == OpKind::Add || kind == OpKind::Mul || kind == OpKind::Fma || kind == OpKind::Eq ||
         kind == OpKind::And || (kind >= OpKind::BitAnd && kind <= OpKind::BitXor);
}

/// Whether the addresses of its elements could tell more than the circuit knows.
bool has_related_inputs(const Circuit& circuit, const TermSet& cuts) {
  std::map<Wide, Term> first_of_memory;
  return std::ranges::any_of(circuit.inputs(), [&](Term input) {
    return input->form == Form::Element && !cuts.contains(input) &&
           may_coincide(input, first_of_memory.try_emplace(input->value, input).first->second);
  });
}

std::size_t roundings(const Circuit& circuit) {
  return static_cast<std::size_t>(std::ranges::count_if(circuit.nodes(), [](Term node) {
    return node->form == Form::Operation && (node->is_float() || node->kind == OpKind::Cast) &&
           node->kind != OpKind::Select && node->kind != OpKind::Bitcast;
  }));
}

}  // namespace

std::vector<Term> support(Term term) {
  std::set<Term, Earlier> found;
  for (std::vector<Term> roots = {term}; !roots.empty();) {
    const Circuit circuit(roots);
    roots.clear();
    for (const Term input : circuit.inputs()) {
      if (found.insert(input).second && input->form == Form::Element)
        roots.push_back(input->operands[0]);
    }
  }
  return {found.begin(), found.end()};
}

void Prover::suspect(const Assignment& values) {
  const auto is_real = [](const auto& entry) { return entry.first->is_leaf(); };
  if (!std::ranges::all_of(values, is_real)) return;
  if (suspects_.size() == kMostSuspects) suspects_.erase(suspects_.begin() + kMostSuspects / 2);
  suspects_.push_back(values);
}

std::optional<bool> Prover::try_values(Circuit& circuit) {
  const std::vector<Term>& inputs = circuit.inputs();
  std::vector<Wide> values(inputs.size());
  const auto passes = [&] {
    if (circuit.run(values) != 0) return true;
    Assignment failing;
    for (std::size_t i = 0; i < inputs.size(); ++i) failing.emplace_back(inputs[i], values[i]);
    suspect(failing);
    return false;
  };
  const auto size = static_cast<Wide>(circuit.nodes().size());
  Wide evaluations = size;
  for (const Term input : inputs) {
    const Wide count =
        input->is_float() ? kMostEvaluations : input->range.high - input->range.low + 1;
    evaluations = std::min(evaluations * count, kMostEvaluations);
  }
  if (evaluations < kMostEvaluations && circuit.is_exact()) {
    ledger_.work_left -= static_cast<std::int64_t>(evaluations) / kEvaluationsPerUnit;
    for (std::size_t i = 0; i < inputs.size(); ++i) values[i] = inputs[i]->range.low;
    while (passes()) {
      std::size_t i = 0;
      for (; i < inputs.size() && values[i] == inputs[i]->range.high; ++i)
        values[i] = inputs[i]->range.low;
      if (i == inputs.size()) return true;
      ++values[i];
    }
    return false;
  }
  ledger_.work_left -= static_cast<std::int64_t>(size * kSamples) / kEvaluationsPerUnit;
  const std::uint64_t flavours = terms_.allows(ir::OptIn::Finite) ? 3 : 5;
  for (std::uint64_t round = 0; round < kSamples; ++round) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const auto flavour = static_cast<Flavour>(round % (inputs[i]->is_float() ? flavours : 5));
      values[i] = sample(inputs[i]->type, inputs[i]->range, flavour, scrambled(round, i));
    }
    if (!passes()) return false;
  }
  return std::nullopt;
}

bool Prover::decide(Term goal, const TermSet& cuts, Effort effort) {
  if (goal->is_constant()) return goal->value != 0;
  if (ledger_.work_left <= 0) return false;
  Circuit circuit({goal}, cuts);
  ledger_.work_left -= static_cast<std::int64_t>(circuit.nodes().size());
  const bool is_finite = terms_.allows(ir::OptIn::Finite);
  const std::string shape = circuit.shape() + (is_finite ? "f" : "");
  if (ledger_.proved.contains(shape)) return true;
  // A shape says nothing of addresses, so it only stands for proofs that use none.
  const bool uses_addresses = has_related_inputs(circuit, cuts);
  if (const std::optional<bool> settled = try_values(circuit);
      settled && (*settled || !uses_addresses)) {
    if (*settled) ledger_.proved.insert(shape);
    return *settled;
  }
  const std::string tried = shape + static_cast<char>(effort);
  if (effort == Effort::Glance || circuit.nodes().size() > kLargestQuestion ||
      ledger_.abandoned.contains(tried))
    return false;
  const std::size_t rounded = roundings(circuit);
  for (const bool follows_ieee : {false, true}) {
    if (follows_ieee && (rounded == 0 || rounded > kMostRoundings)) break;
    const BitAnswer answer = solve_bits(
        {goal, cuts, follows_ieee, is_finite, effort == Effort::Full ? kFullWork : kLightWork});
    ledger_.work_left -= static_cast<std::int64_t>(answer.work) + kWorkToStart;
    if (answer.can_fail == Satisfiable::No) {
      if (!uses_addresses) ledger_.proved.insert(shape);
      return true;
    }
    if (answer.can_fail == Satisfiable::Unknown) {
      ledger_.abandoned.insert(tried);
      break;
    }
    if (cuts.empty()) suspect(answer.counterexample);
  }
  return false;
}

Term Prover::with_assumptions(Term goal, bool follows_ties) {
  while (supports_.size() < assumptions_.size())
    supports_.push_back(support(assumptions_[supports_.size()]));
  const std::vector<Term> own = support(goal);
  TermSet reached(own.begin(), own.end());
  const auto is_reached = [&](Term input) { return reached.contains(input); };
  std::vector<bool> is_taken(assumptions_.size());
  Term given = terms_.number(1);
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (std::size_t i = 0; i < assumptions_.size(); ++i) {
      const std::vector<Term>& inputs = supports_[i];
      const bool is_tied =
          follows_ties && (goal->is_constant() || std::ranges::any_of(inputs, is_reached));
      if (is_taken[i] || (!is_tied && !std::ranges::all_of(inputs, is_reached))) continue;
      is_taken[i] = has_grown = true;
      reached.insert(inputs.begin(), inputs.end());
      given = terms_.both(given, assumptions_[i]);
    }
  }
  return terms_.implies(given, goal);
}

bool Prover::attempt(Term goal, Effort effort) {
  if (goal->is(1) || std::ranges::count(assumptions_, goal) > 0) return true;
  // Most goals hold without the assumptions, and then have a shape that comes again.
  const Term near = with_assumptions(goal, false);
  if (near != goal && decide(goal, {}, std::min(effort, Effort::Light))) return true;
  if (decide(near, {}, effort)) return true;
  const Term far = effort == Effort::Glance ? near : with_assumptions(goal, true);
  return far != near && decide(far, {}, effort);
}

bool Prover::holds(Term goal) {
  if (!goal->is(OpKind::And)) return attempt(goal, Effort::Full);
  return holds(goal->operands[0]) && holds(goal->operands[1]);
}

Term Prover::equality(Term a, Term b, bool needs_bits) {
  if (!a->is_float()) return terms_.compare(OpKind::Eq, a, b);
  const Type word =
      ir::bytes(a->type) == 8 ? Type::U64 : (ir::is_half(a->type) ? Type::U16 : Type::U32);
  const Term left = terms_.bitcast(word, a);
  const Term same = terms_.compare(OpKind::Eq, left, terms_.bitcast(word, b));
  if (needs_bits) return same;
  if (terms_.allows(ir::OptIn::Finite))
    return terms_.either(same, terms_.compare(OpKind::Eq, a, b));
  const Term is_nan = terms_.compare(OpKind::Ne, a, a);
  return terms_.either(same, terms_.both(is_nan, terms_.compare(OpKind::Ne, b, b)));
}

/// Splits the difference into sums over the same inputs, each of which must be a constant.
bool Prover::equal_sums(Term a, Term b) {
  const Wide spread = std::max(a->range.high, b->range.high) - std::min(a->range.low, b->range.low);
  if (spread >> 64 > 0) return false;
  Width width{1, false};
  while (spread >> width.bits > 0) ++width.bits;
  Monomials difference = terms_.expansion(a, width.bits);
  for (const auto& [factors, scale] : terms_.expansion(b, width.bits)) difference[factors] -= scale;

  struct Group {
    std::vector<Term> inputs;
    Monomials sum;
  };
  std::vector<Group> parts;
  auto total = static_cast<Wide>(difference[{}]);
  for (const auto& [factors, scale] : difference) {
    if (factors.empty() || width.wrapped(scale) == 0) continue;
    parts.push_back({Circuit(factors).inputs(), {{factors, scale}}});
    std::ranges::sort(parts.back().inputs, Earlier());
  }
  std::ranges::sort(parts, [](const Group& x, const Group& y) {
    if (x.inputs.size() != y.inputs.size()) return x.inputs.size() > y.inputs.size();
    return Earlier()(x.sum.begin()->first, y.sum.begin()->first);
  });
  std::vector<Group> groups;
  for (Group& part : parts) {
    const auto home = std::ranges::find_if(groups, [&](const Group& group) {
      return std::ranges::includes(group.inputs, part.inputs, Earlier());
    });
    if (home != groups.end()) home->sum.merge(part.sum);
    if (home == groups.end()) groups.push_back(std::move(part));
  }
  for (const Group& group : groups) {
    const auto& [x, p] = *group.sum.begin();
    const auto& [y, q] = *group.sum.rbegin();
    const bool is_pair = group.sum.size() == 2 && x.size() == 1 && y.size() == 1 && p + q == 0 &&
                         std::minmax(x[0], y[0]) != std::minmax(a, b);
    if (is_pair && equal(x[0], y[0], true, Effort::Light)) continue;
    const Term sum = terms_.polynomial(width, group.sum);
    Circuit circuit({sum});
    std::vector<Wide> values;
    for (const Term input : circuit.inputs()) values.push_back(plainest(input));
    const Wide value = circuit.run(values);
    total += value;
    if (!attempt(terms_.compare(OpKind::Eq, sum, terms_.number(value)),
                 groups.size() > 1 ? Effort::Light : Effort::Glance))
      return false;
  }
  return width.wrapped(total) == 0;
}

bool Prover::equal_parts(Term a, Term b, bool needs_bits) {
  if (a->form != b->form || a->type != b->type || a->kind != b->kind || a->width != b->width ||
      a->value != b->value || a->products != b->products || a->operands.empty() ||
      a->operands.size() != b->operands.size())
    return false;
  const bool shows_bits = needs_bits && a->is_float();
  const bool reads_bits = a->is(OpKind::Bitcast) || a->is(OpKind::Copysign);
  const auto same = [&](Term x, Term y) {
    return x->type == y->type && equal(x, y, shows_bits || reads_bits, Effort::Light);
  };
  if (std::ranges::equal(a->operands, b->operands, same)) return true;
  if (a->form != Form::Operation || !is_commutative(a)) return false;
  std::vector<Term> swapped = b->operands;
  std::swap(swapped[0], swapped[1]);
  return std::ranges::equal(a->operands, swapped, same);
}

bool Prover::equal(Term a, Term b, bool needs_bits, Effort effort) {
  if (a == b) return true;
  if (ledger_.work_left <= 0) return false;
  const auto [entry, is_new] = compared_.try_emplace({a, b, needs_bits, effort}, false);
  if (!is_new) return entry->second;
  const Term goal = equality(a, b, needs_bits);
  if (goal->is_constant()) return entry->second = attempt(goal, effort);
  const TermSet shared = shared_parts(a, b);
  const bool is_sum =
      !a->is_float() && (a->form == Form::Polynomial || b->form == Form::Polynomial);
  return entry->second = decide(goal, shared, Effort::Glance) || (is_sum && equal_sums(a, b)) ||
                         equal_parts(a, b, needs_bits) ||
                         (!shared.empty() && decide(goal, shared, Effort::Light)) ||
                         attempt(goal, effort);
}

bool Prover::equal(Term a, Term b, bool needs_bits) {
  return equal(a, b, needs_bits, Effort::Full);
}

}  // namespace lw::checker::equiv
