// The store of terms, and their logic. integer_terms.cpp and real_terms.cpp have the arithmetic.
#include "checker/equiv/terms.h"

#include <algorithm>
#include <cmath>

#include "checker/equiv/circuit.h"
#include "ir/scalar.h"

namespace lw::checker::equiv {
namespace {

constexpr Wide kSmallNumbers = 4096;
constexpr Wide kMostTabulated = 256;
constexpr std::size_t kLargestTabulated = 24;
constexpr ir::Interval kTruth{0, 1};

bool is_truth(Term a) { return !a->is_float() && a->range.low >= 0 && a->range.high <= 1; }

bool are_opposite(Term a, Term b) {
  return (a->is(OpKind::Not) && a->operands[0] == b) || (b->is(OpKind::Not) && b->operands[0] == a);
}

}  // namespace

bool Earlier::operator()(Term a, Term b) const { return a->id < b->id; }

bool Earlier::operator()(const std::vector<Term>& a, const std::vector<Term>& b) const {
  return std::ranges::lexicographical_compare(a, b, {}, &Node::id, &Node::id);
}

Width Width::of(Type type) {
  if (type == Type::Bool) return {1, false};
  return {8 * ir::bytes(type), ir::is_signed(type) || type == Type::Index};
}

ir::Interval Width::range() const {
  const Wide count = Wide{1} << bits;
  return is_signed ? ir::Interval{-count / 2, count / 2 - 1} : ir::Interval{0, count - 1};
}

bool Width::holds(const ir::Interval& values) const {
  const ir::Interval all = range();
  return all.low <= values.low && values.high <= all.high;
}

Wide Width::wrapped(Wide value) const {
  const std::uint64_t top = static_cast<std::uint64_t>(value) << (64 - bits);
  return is_signed ? Wide{static_cast<std::int64_t>(top) >> (64 - bits)} : Wide{top >> (64 - bits)};
}

Monomials Node::monomials() const {
  Monomials sum;
  auto factor = operands.begin();
  for (const auto& [coefficient, degree] : products) {
    const auto end = factor + static_cast<std::ptrdiff_t>(degree);
    sum.emplace_hint(sum.end(), std::vector(factor, end), coefficient);
    factor = end;
  }
  return sum;
}

std::size_t Terms::Hash::operator()(Term node) const {
  std::uint64_t hash = static_cast<std::uint64_t>(node->kind) * 8 + static_cast<int>(node->form);
  const auto mix = [&](std::uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 29;
  };
  mix(static_cast<std::uint64_t>(node->value));
  for (const Term operand : node->operands) mix(operand->id);
  for (const auto& product : node->products) mix(product.first);
  return hash;
}

bool Terms::Same::operator()(Term a, Term b) const {
  return a->form == b->form && a->type == b->type && a->kind == b->kind && a->width == b->width &&
         a->value == b->value && a->operands == b->operands && a->products == b->products;
}

bool Terms::allows(ir::OptIn opt_in) const { return std::ranges::count(allowed_, opt_in) > 0; }

Term Terms::make(Node node) {
  const bool is_computed = !node.is_constant() && !node.is_leaf();
  if (is_computed && std::ranges::all_of(node.operands, &Node::is_constant)) {
    std::vector<Wide> values;
    for (const Term operand : node.operands) values.push_back(operand->value);
    return constant(node.type, evaluate(node, values.data()));
  }
  if (!node.is_constant() && !node.is_float() && node.range.low == node.range.high)
    return number(node.range.low);
  if (const auto found = table_.find(&node); found != table_.end()) {
    ir::Interval& known = (*found)->range;
    known = {std::max(known.low, node.range.low), std::min(known.high, node.range.high)};
    return *found;
  }
  node.id = static_cast<std::uint32_t>(nodes_.size());
  Node& kept = nodes_.emplace_back(std::move(node));
  table_.insert(&kept);
  if (kept.is_leaf()) kept.sole_leaf = &kept;
  if (!is_computed) return &kept;
  bool has_several = false;
  for (const Term operand : kept.operands) {
    kept.is_special = kept.is_special || (kept.is_float() && operand->is_special);
    kept.is_inherited = kept.is_inherited || (kept.is_float() && operand->is_inherited);
    if (operand->is_constant()) continue;
    has_several = has_several || operand->sole_leaf == nullptr ||
                  (kept.sole_leaf != nullptr && kept.sole_leaf != operand->sole_leaf);
    kept.sole_leaf = has_several ? nullptr : operand->sole_leaf;
  }
  tighten(&kept);
  return &kept;
}

/// Intervals lose much on the sign tricks played with one byte, so its values are tried instead.
void Terms::tighten(Term term) {
  const Term leaf = term->sole_leaf;
  if (leaf == nullptr || leaf->is_float() || term->is_float() || is_truth(term) ||
      leaf->range.high - leaf->range.low >= kMostTabulated ||
      (term->form == Form::Polynomial &&
       (term->width.bits == 64 || std::ranges::all_of(term->operands, &Node::is_leaf))))
    return;
  Circuit circuit({term});
  if (circuit.nodes().size() > kLargestTabulated || !circuit.is_exact()) return;
  ir::Interval seen{term->range.high, term->range.low};
  for (std::vector<Wide> input = {leaf->range.low}; input[0] <= leaf->range.high; ++input[0]) {
    const Wide value = circuit.run(input);
    seen = {std::min(seen.low, value), std::max(seen.high, value)};
  }
  term->range = seen;
}

Term Terms::number(Wide value) {
  const auto made = [&] { return make({.value = value, .range = {value, value}}); };
  if (value < 0 || value >= kSmallNumbers) return made();
  const auto slot = static_cast<std::size_t>(value);
  if (slot >= small_numbers_.size()) small_numbers_.resize(slot + 1);
  if (small_numbers_[slot] == nullptr) small_numbers_[slot] = made();
  return small_numbers_[slot];
}

Term Terms::constant(Type type, Wide value) {
  if (!ir::is_float(type)) return number(value);
  const Wide bits = Width::of(type).wrapped(value);
  return make({.type = type, .value = bits, .is_special = !std::isfinite(real_value(bits, type))});
}

Term Terms::unknown(Type type, const ir::Interval& range) {
  const bool is_real = ir::is_float(type);
  return make({.form = Form::Unknown,
               .type = is_real ? type : Type::Index,
               .value = static_cast<Wide>(nodes_.size()),
               .range = is_real ? ir::Interval() : range});
}

Term Terms::inherited(Type type, bool is_special) {
  if (!ir::is_float(type)) return unknown(type, Width::of(type).range());
  return make({.form = Form::Unknown,
               .type = type,
               .value = static_cast<Wide>(nodes_.size()),
               .is_special = is_special,
               .is_inherited = true});
}

Term Terms::element(std::size_t memory, Term address, Type type, const ir::Interval& range,
                    bool is_inherited) {
  const bool is_real = ir::is_float(type);
  return make({.form = Form::Element,
               .type = is_real ? type : Type::Index,
               .value = static_cast<Wide>(memory),
               .operands = {address},
               .range = is_real ? ir::Interval() : range,
               .is_inherited = is_real && is_inherited,
               .family = family(address)});
}

Term Terms::family(Term address) {
  if (address->is_constant()) return number(0);
  Monomials sum = expansion(address, 64);
  std::erase_if(sum, [&](const auto& product) {
    return std::ranges::all_of(product.first, [&](Term part) { return strides_.contains(part); });
  });
  return polynomial({}, sum);
}

bool may_coincide(Term a, Term b) {
  return a->form == Form::Element && b->form == Form::Element && a->value == b->value &&
         a->family != b->family;
}

Term Terms::operation(OpKind kind, std::vector<Term> operands, const ir::Interval& range) {
  return make(
      {.form = Form::Operation, .kind = kind, .operands = std::move(operands), .range = range});
}

Term Terms::negation(Term a) {
  if (a->is_constant()) return number(a->value == 0 ? 1 : 0);
  return a->is(OpKind::Not) ? a->operands[0] : operation(OpKind::Not, {a}, kTruth);
}

Term Terms::both(Term a, Term b) {
  if (a->is_constant()) return a->value != 0 ? b : a;
  if (b->is_constant()) return b->value != 0 ? a : b;
  if (a == b) return a;
  if (are_opposite(a, b)) return number(0);
  return operation(OpKind::And, {std::min(a, b, Earlier()), std::max(a, b, Earlier())}, kTruth);
}

Term Terms::either(Term a, Term b) { return negation(both(negation(a), negation(b))); }

Term Terms::within(Term a, const ir::Interval& range) {
  return both(compare(OpKind::Le, number(range.low), a),
              compare(OpKind::Le, a, number(range.high)));
}

/// Null unless the choice is a minimum or a maximum, on floats with the same operand for ties.
Term Terms::as_extreme(Term condition, Term then, Term otherwise) {
  if (!condition->is(OpKind::Lt)) return nullptr;
  const Term less = condition->operands[0];
  const Term more = condition->operands[1];
  const bool is_min = then == less && otherwise == more;
  if (!is_min && (then != more || otherwise != less)) return nullptr;
  const OpKind kind = is_min ? OpKind::Min : OpKind::Max;
  return then->is_float() ? real(kind, {otherwise, then}) : extreme(kind, otherwise, then);
}

Term Terms::select(Term condition, Term then, Term otherwise) {
  if (condition->is_constant()) return condition->value != 0 ? then : otherwise;
  if (condition->is(OpKind::Not)) return select(condition->operands[0], otherwise, then);
  if (then->is(OpKind::Select) && then->operands[0] == condition) then = then->operands[1];
  if (otherwise->is(OpKind::Select) && otherwise->operands[0] == condition)
    otherwise = otherwise->operands[2];
  if (then == otherwise) return then;
  if (is_truth(then) && is_truth(otherwise)) {
    if (otherwise->is(0)) return both(condition, then);
    if (otherwise->is(1)) return implies(condition, then);
    if (then->is(0)) return both(negation(condition), otherwise);
    if (then->is(1)) return either(condition, otherwise);
  }
  if (const Term chosen = as_extreme(condition, then, otherwise)) return chosen;
  return make({.form = Form::Operation,
               .type = then->type,
               .kind = OpKind::Select,
               .operands = {condition, then, otherwise},
               .range = {std::min(then->range.low, otherwise->range.low),
                         std::max(then->range.high, otherwise->range.high)}});
}

Term Terms::compare(OpKind kind, Term a, Term b) {
  if (kind == OpKind::Gt) return compare(OpKind::Lt, b, a);
  if (kind == OpKind::Ge) return compare(OpKind::Le, b, a);
  if (kind == OpKind::Ne) return negation(compare(OpKind::Eq, a, b));
  const bool is_ordered =
      !a->is_float() || (allows(ir::OptIn::Finite) && !a->is_special && !b->is_special);
  if (is_ordered && a == b) return number(kind == OpKind::Lt ? 0 : 1);
  if (is_ordered && kind == OpKind::Le) return negation(compare(OpKind::Lt, b, a));
  if (!a->is_float()) {
    if (a->range.high < b->range.low) return number(kind == OpKind::Lt ? 1 : 0);
    if (a->range.low >= b->range.high + (kind == OpKind::Eq ? 1 : 0)) return number(0);
    if (kind == OpKind::Eq && is_truth(a) && b->is_constant()) return b->is(1) ? a : negation(a);
    if (kind == OpKind::Eq && (a->form == Form::Polynomial || b->form == Form::Polynomial)) {
      const Term gap = integer(OpKind::Sub, Type::Index, a, b);
      if (gap->range.low > 0 || gap->range.high < 0) return number(0);
    }
  }
  // A mask is a choice between two constants.
  for (const bool is_left : {true, false}) {
    const Term mask = is_left ? a : b;
    if (!mask->is(OpKind::Select) || !(is_left ? b : a)->is_constant() ||
        !mask->operands[1]->is_constant() || !mask->operands[2]->is_constant())
      continue;
    const auto with = [&](Term value) {
      return is_left ? compare(kind, value, b) : compare(kind, a, value);
    };
    const Term then = with(mask->operands[1]);
    return select(mask->operands[0], then, with(mask->operands[2]));
  }
  if (kind == OpKind::Eq && b->id < a->id) std::swap(a, b);
  return operation(kind, {a, b}, kTruth);
}

}  // namespace lw::checker::equiv
