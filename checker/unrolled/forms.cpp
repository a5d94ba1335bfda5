#include "checker/unrolled/forms.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "checker/equivalence.h"
#include "checker/unrolled/bits.h"
#include "checker/unrolled/rules.h"
#include "ir/traverse.h"

namespace lw::checker::unrolled {
namespace {

using ir::OpKind;
using ir::Type;
using Form = Forms::Form;
using Kind = TermNode::Kind;

constexpr std::size_t kMostWork = 4000000;

/// The first number of a key, which says what the others mean.
enum Tag : std::uint8_t {
  kItself,
  kNumber,
  kElement,
  kOperation,
  kSum,
  kResidue,
  kWrapped,
  kProduct,
  kFused,
  kFields,
  kTrap
};

std::int64_t code(auto value) { return static_cast<std::int64_t>(value); }

std::vector<std::int64_t> joined(std::vector<std::int64_t> key, const std::vector<Form>& forms) {
  key.insert(key.end(), forms.begin(), forms.end());
  return key;
}

bool is_exact(Term operation) {
  return exact_range(operation->op, operation->operands).fits(operation->type);
}

/// Whether the low bits of the integer depend only on those of its operands.
bool is_modular_operation(Term term) {
  if (term->kind != Kind::Operation || !is_c_integer(term->type)) return false;
  if (term->op == OpKind::Cast) return is_c_integer(term->operands[0]->type);
  const Term distance = term->operands.back();
  return term->op <= OpKind::Mul || (term->op == OpKind::Shl && distance->is_constant() &&
                                     distance->value >= 0 && distance->value < width(term->type));
}

bool has_summand(const ir::Expr& value, const ir::Sym& local) {
  if (const auto* element = value.as<ir::Load>()) return element->buffer == local;
  if (const auto* sum = ir::as_op(value, OpKind::Add))
    return has_summand(sum->operands[0], local) || has_summand(sum->operands[1], local);
  if (const auto* difference = ir::as_op(value, OpKind::Sub))
    return has_summand(difference->operands[0], local);
  if (const auto* fused = ir::as_op(value, OpKind::Fma))
    return has_summand(fused->operands[2], local);
  return ir::same(value, ir::real(value.type(), 0));
}

}  // namespace

Forms::Forms(Terms& terms)
    : terms_(terms),
      may_regroup_(terms.context().kernel().allows(ir::OptIn::Reassociate)),
      may_fuse_(terms.context().kernel().allows(ir::OptIn::Contract)) {}

bool Forms::equal(Term a, Term b) {
  if (a == b || stored(a) == stored(b)) return true;
  if (!is_c_integer(a->type)) return false;
  if (!by_bits_) {
    by_bits_ = std::make_unique<Forms>(terms_);
    by_bits_->traces_bits_ = true;
  }
  return by_bits_->stored(a) == by_bits_->stored(b);
}

void Forms::spend() {
  if (++work_ > kMostWork) throw Stuck("its values are too large to compare");
}

Form Forms::named(const Key& key) {
  return names_.try_emplace(key, static_cast<Form>(names_.size()) + 1).first->second;
}

Form Forms::stored(Term term) {
  return is_c_integer(term->type) ? of_residue(term, width(term->type)) : of(term);
}

/// A C integer's form stands for its value as a number, whatever its type.
Form Forms::of(Term term) {
  term = number(term);
  if (const auto found = forms_.find(term); found != forms_.end()) return found->second;
  std::vector<Form> parts;
  Form form = 0;
  if (term->kind == Kind::Operation) {
    form = ir::is_float(term->type) ? of_float(term) : of_operation(term);
  } else if (term->is_constant() && ir::is_float(term->type)) {
    form = named({kItself, code(terms_.real(term->type, std::abs(term->real()))->id)});
    if (std::signbit(term->real())) form = -form;
  } else if (term->is_constant()) {
    form = named({kNumber, code(term->value), code(term->value >> 64)});
  } else if (term->is_element()) {
    for (const Term subscript : term->operands) parts.push_back(of(subscript));
    form = named(joined({kElement, code(terms_.unbound_element(term->symbol, {})->id)}, parts));
  } else {
    form = named({kItself, code(term->id)});
  }
  return forms_[term] = form;
}

Form Forms::of_operation(Term term) {
  OpKind op = term->op;
  if (is_modular_operation(term)) {
    const Type type = is_exact(term) && term->range.fits(Type::I64) ? Type::I64 : term->type;
    return named({kWrapped, code(type), of_residue(term, width(type))});
  }
  const Term last = term->operands.back();
  if (op == OpKind::Shr && term->operands[0]->range.low >= 0 && last->is_constant() &&
      last->value >= 0 && last->value < std::min(width(term->type), 63)) {
    return named({kOperation, code(OpKind::Div), code(Type::Index), of(term->operands[0]),
                  of(terms_.index(ir::Wide{1} << last->value))});
  }
  const bool is_lattice = op == OpKind::Min || op == OpKind::Max;
  const bool is_associative = ir::is_float(term->type)
                                  ? may_regroup_ && is_lattice
                                  : is_lattice || (op >= OpKind::BitAnd && op <= OpKind::BitXor);
  std::vector<Form> parts;
  if (is_associative) {
    add_operands(term, op, parts);
    std::ranges::sort(parts);
    if (op != OpKind::BitXor) parts.erase(std::ranges::unique(parts).begin(), parts.end());
    if (parts.size() == 1) return parts[0];
  } else {
    for (const Term operand : term->operands) parts.push_back(of(operand));
    if (op == OpKind::Gt || op == OpKind::Ge) {
      op = op == OpKind::Gt ? OpKind::Lt : OpKind::Le;
      std::swap(parts[0], parts[1]);
    }
    const bool has_no_order = is_lattice && terms_.context().kernel().allows(ir::OptIn::Finite);
    if (has_no_order || is_commutative(op, term->operands[0]->type))
      std::sort(parts.begin(), parts.begin() + 2);
  }
  // What never wraps gives the same number in any type.
  const bool is_typeless = is_c_integer(term->type) && op != OpKind::Cast &&
                           op != OpKind::Bitcast && (is_associative || is_exact(term));
  return named(joined({kOperation, code(op), code(is_typeless ? Type::Index : term->type)}, parts));
}

void Forms::add_operands(Term term, OpKind op, std::vector<Form>& operands) {
  spend();
  term = number(term);
  if (!term->is(op)) return operands.push_back(of(term));
  for (const Term operand : term->operands) add_operands(operand, op, operands);
}

Form Forms::of_residue(Term term, int bits) {
  Residue residue;
  add_residue(term, bits, 1, residue);
  Key key = {kResidue, bits};
  for (const auto& [form, coefficient] : residue) {
    if (coefficient << (64 - bits) == 0) continue;
    key.push_back(form);
    key.push_back(code(coefficient << (64 - bits)));
  }
  return named(key);
}

bool Forms::add_fields(Term term, int bits, std::uint64_t scale, Residue& residue) {
  const std::span<const Bit> traced =
      std::span(traced_bits(term)).first(static_cast<std::size_t>(bits));
  if (std::ranges::count(traced, term, &Bit::source) > 0) return false;
  const Term lowest = traced[0].source;
  if (lowest != nullptr && is_c_integer(lowest->type) &&
      std::ranges::equal(traced, std::span(traced_bits(lowest)).first(traced.size()))) {
    add_residue(lowest, bits, scale, residue);
    return true;
  }
  // A bit of an integer depends only on its residue up to that bit.
  Key key = {kFields};
  for (const auto& [source, position] : traced) {
    key.push_back(source == nullptr            ? 0
                  : is_c_integer(source->type) ? of_residue(source, position + 1)
                                               : of(source));
    key.push_back(position);
  }
  residue[named(key)] += scale;
  return true;
}

void Forms::add_residue(Term term, int bits, std::uint64_t scale, Residue& residue) {
  spend();
  if (term->is_constant()) {
    residue[0] += scale * static_cast<std::uint64_t>(term->value);
    return;
  }
  if (traces_bits_ && moves_bits(term) && add_fields(term, bits, scale, residue)) return;
  if (!is_modular_operation(term) || (width(term->type) < bits && !is_exact(term))) {
    residue[of(term)] += scale;
    return;
  }
  const Term a = term->operands.front();
  const Term b = term->operands.back();
  if (term->op == OpKind::Mul && (a->is_constant() || b->is_constant())) {
    const auto factor = static_cast<std::uint64_t>((a->is_constant() ? a : b)->value);
    add_residue(a->is_constant() ? b : a, bits, scale * factor, residue);
  } else if (term->op == OpKind::Mul) {
    const Form left = of_residue(a, bits);
    const Form right = of_residue(b, bits);
    residue[named({kProduct, std::min(left, right), std::max(left, right)})] += scale;
  } else if (term->op == OpKind::Shl) {
    add_residue(a, bits, scale << b->value, residue);
  } else {
    add_residue(a, bits, term->op == OpKind::Neg ? 0 - scale : scale, residue);
    if (term->operands.size() == 2)
      add_residue(b, bits, term->op == OpKind::Sub ? 0 - scale : scale, residue);
  }
}

Form Forms::of_float(Term term) {
  switch (term->op) {
    case OpKind::Neg: return -of(term->operands[0]);
    case OpKind::Add:
    case OpKind::Sub:
    case OpKind::Fma: return of_sum(term);
    case OpKind::Mul: return of_product(term);
    default: return of_operation(term);
  }
}

/// Of a product, or of the one in a fused multiply-add.
Form Forms::of_product(Term term) {
  std::vector<Form> factors;
  const bool is_fused = term->op == OpKind::Fma && !may_fuse_;
  for (const std::size_t side : {0U, 1U}) {
    if (may_regroup_ && !is_fused) {
      add_operands(term->operands[side], OpKind::Mul, factors);
    } else {
      factors.push_back(of(term->operands[side]));
    }
  }
  Form sign = 1;
  for (Form& factor : factors) {
    if (factor < 0) sign = -sign;
    factor = std::abs(factor);
  }
  std::ranges::sort(factors);
  return sign * named(joined({is_fused ? kFused : kProduct, 0}, factors));
}

void Forms::add_summands(Term term, Form sign, std::vector<Form>& summands, bool& has_zero) {
  spend();
  const auto add = [&](Term operand, Form its_sign) {
    const bool is_sum = operand->is(OpKind::Add) || operand->is(OpKind::Sub) ||
                        operand->is(OpKind::Fma) || operand->is(OpKind::Neg);
    if (may_regroup_ && is_sum) return add_summands(operand, its_sign, summands, has_zero);
    summands.push_back(its_sign * of(operand));
    has_zero = has_zero || (may_regroup_ && its_sign > 0 && operand->is_element() &&
                            starts_from_zero(terms_.context().kernel(), operand->symbol));
  };
  if (term->op == OpKind::Fma) {
    summands.push_back(sign * of_product(term));
  } else if (term->op != OpKind::Neg) {
    add(term->operands[0], sign);
  }
  add(term->operands.back(), term->op == OpKind::Sub || term->op == OpKind::Neg ? -sign : sign);
}

Form Forms::of_sum(Term term) {
  std::vector<Form> summands;
  bool has_zero = false;
  add_summands(term, 1, summands, has_zero);
  // Adding -0 changes nothing, and +0 and +0 are +0.
  const Form zero = of(terms_.real(term->type, 0));
  std::erase(summands, -zero);
  if (std::erase(summands, zero) > 0 && !has_zero) summands.push_back(zero);
  // `fma(a, b, -0)` does round its product, which a sum that uses it must not take as fused.
  const bool rounds = !may_fuse_ && !may_regroup_ && term->op == OpKind::Fma;
  if (summands.size() < 2 && !rounds) return summands.empty() ? -zero : summands[0];
  std::ranges::sort(summands);
  return named(joined({kSum}, summands));
}

Form Forms::of_trap(Term node) {
  if (node->is_element()) return of(node);
  std::vector<Form> parts;
  parts.reserve(node->operands.size());
  for (const Term operand : node->operands) parts.push_back(stored(operand));
  if (is_commutative(node->op, node->type)) std::ranges::sort(parts);
  return named(joined({kTrap, code(node->op), code(node->type)}, parts));
}

std::vector<Form> Forms::fused_products(const std::vector<Term>& values) {
  std::vector<Form> products;
  std::unordered_set<Term> seen;
  for (const Term value : values) {
    walk(value, seen, [&](Term part) {
      if (part->is(OpKind::Fma)) products.push_back(std::abs(of_product(part)));
    });
  }
  std::ranges::sort(products);
  products.erase(std::ranges::unique(products).begin(), products.end());
  return products;
}

bool starts_from_zero(const ir::Kernel& kernel, const ir::Sym& local) {
  if (local->role != ir::Role::Local || !ir::is_float(local->type)) return false;
  bool is_set = false;
  bool is_sum = true;
  ir::walk(kernel.body, [&](const ir::Stmt& stmt) {
    const auto* assign = ir::as<ir::Assign>(stmt);
    if (assign != nullptr && assign->buffer == local) {
      is_set = true;
      is_sum = is_sum && has_summand(assign->value, local);
    } else if (ir::as<ir::Call>(stmt) != nullptr && ir::mentions({stmt}, local)) {
      is_sum = false;
    }
  });
  return is_set && is_sum;
}

}  // namespace lw::checker::unrolled
