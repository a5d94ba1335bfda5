#include "checker/unrolled/terms.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "checker/unrolled/rules.h"
#include "ir/scalar.h"

namespace lw::checker::unrolled {
namespace {

using ir::Expr;
using ir::Interval;
using ir::OpKind;
using ir::Type;
using ir::Wide;
using Kind = TermNode::Kind;

constexpr std::size_t kMostTerms = 300000;
constexpr Wide kLimit = Interval::kUnbounded;

Interval range_of(Type type) {
  if (type == Type::Index || ir::is_float(type)) return {};
  return {ir::lowest(type), ir::highest(type)};
}

/// A lower end may only fall and an upper end only rise.
Interval saturated(Wide low, Wide high) {
  return {std::clamp(low, -kLimit, kLimit - 1), std::clamp(high, -kLimit + 1, kLimit)};
}

Interval sum_of(const Interval& a, const Interval& b) {
  return saturated(a.low <= -kLimit || b.low <= -kLimit ? -kLimit : a.low + b.low,
                   a.high >= kLimit || b.high >= kLimit ? kLimit : a.high + b.high);
}

Wide product_of(Wide a, Wide b) {
  if (a == 0 || b == 0) return 0;
  const Wide x = a < 0 ? -a : a;
  const Wide y = b < 0 ? -b : b;
  const Wide size = x > kLimit / y ? kLimit : x * y;
  return (a < 0) == (b < 0) ? size : -size;
}

Interval product_of(const Interval& a, const Interval& b) {
  const auto [low, high] = std::minmax({product_of(a.low, b.low), product_of(a.low, b.high),
                                        product_of(a.high, b.low), product_of(a.high, b.high)});
  return saturated(low, high);
}

Interval quotient_of(const Interval& a, const Interval& b) {
  if (b.low <= 0) return {};
  return {a.low <= -kLimit ? -kLimit : std::min(a.low / b.low, a.low / b.high),
          a.high >= kLimit ? kLimit : std::max(a.high / b.low, a.high / b.high)};
}

Interval bitwise_range(OpKind op, const Interval& a, const Interval& b) {
  if (op == OpKind::BitAnd && (a.low >= 0 || b.low >= 0))
    return {0, std::min(a.low >= 0 ? a.high : kLimit, b.low >= 0 ? b.high : kLimit)};
  Wide power = 1;
  while (power <= std::max({a.high, b.high, ~a.low, ~b.low})) power *= 2;
  return {a.low >= 0 && b.low >= 0 ? 0 : -power, power - 1};
}

Expr constant_expression(Term term) {
  if (!ir::is_float(term->type))
    return ir::integer(term->type, static_cast<std::int64_t>(term->value));
  if (!std::isnan(term->real()) && !ir::is_half(term->type))
    return ir::real(term->type, term->real());
  // A NaN that serves as a mask must keep its bits.
  const std::int64_t bits = ir::to_bits({.real = term->real()}, term->type);
  return ir::bitcast(term->type, ir::integer(unsigned_type(width(term->type)), bits));
}

Expr operation_expression(Term term, std::vector<Expr> parts) {
  const std::vector<Term>& operands = term->operands;
  if (term->op == OpKind::Bitcast) return ir::bitcast(term->type, parts[0]);
  if (term->op == OpKind::Cast) {
    const bool is_narrowed = operands[0]->type == Type::Index && ir::is_integer(term->type) &&
                             operands[0]->range.fits(term->type);
    return is_narrowed ? ir::narrow(term->type, parts[0]) : ir::cast(term->type, parts[0]);
  }
  if (term->op == OpKind::Select && term->type == Type::Bool) {
    if (operands[2]->equals(0)) return ir::all_of({parts[0], parts[1]});
    if (operands[1]->equals(1)) return ir::any_of({parts[0], parts[2]});
  }
  return ir::op(term->op, std::move(parts));
}

}  // namespace

double TermNode::real() const { return std::bit_cast<double>(static_cast<std::int64_t>(value)); }

std::size_t Terms::Structure::operator()(Term term) const {
  constexpr std::size_t kOdd = 0x9E3779B97F4A7C15;
  auto hash = static_cast<std::size_t>(term->value) * kOdd + static_cast<std::size_t>(term->op);
  hash = (hash * 32 + static_cast<std::size_t>(term->type)) ^
         std::hash<const void*>()(term->symbol.get());
  for (const Term operand : term->operands) hash = (hash ^ hash >> 29U) * kOdd + operand->id;
  return hash;
}

bool Terms::Structure::operator()(Term a, Term b) const {
  return a->kind == b->kind && a->type == b->type && a->op == b->op && a->value == b->value &&
         a->symbol == b->symbol && a->operands == b->operands && a->coefficients == b->coefficients;
}

std::pair<TermNode*, bool> Terms::intern(TermNode node) {
  if (const auto found = table_.find(&node); found != table_.end()) return {*found, false};
  if (nodes_.size() >= kMostTerms) throw Stuck("it computes too many values");
  node.id = nodes_.size();
  node.range = range_of(node.type);
  node.is_defined = node.kind != Kind::Variable || node.symbol->role != ir::Role::Local;
  for (const Term operand : node.operands) {
    node.is_defined = node.is_defined && operand->is_defined;
    node.depth = std::max(node.depth, operand->depth + 1);
    node.size = std::min(node.size + operand->size, kMostTerms);
  }
  table_.insert(&nodes_.emplace_back(std::move(node)));
  return {&nodes_.back(), true};
}

Term Terms::integer(Type type, Wide value) {
  if (type == Type::Index && (value > INT64_MAX || value < -INT64_MAX))
    throw Stuck("an index is too large");
  if (type != Type::Index) value = ir::convert({value}, Type::Index, type).value().integer;
  TermNode* term = intern({.type = type, .value = value}).first;
  term->range = {value, value};
  return term;
}

Term Terms::real(Type type, double value) {
  return intern({.type = type, .value = std::bit_cast<std::int64_t>(value)}).first;
}

Term Terms::variable(const ir::Sym& symbol) {
  const auto [term, is_new] =
      intern({.kind = Kind::Variable, .type = symbol->type, .symbol = symbol});
  if (is_new && ir::is_integer(symbol->type)) term->range = ranges_.of(ir::var(symbol));
  return bound(term);
}

Term Terms::variable(const ir::Sym& symbol, const Interval& range) {
  TermNode* term = intern({.kind = Kind::Variable, .type = symbol->type, .symbol = symbol}).first;
  term->range = range;
  return term;
}

Term Terms::undefined(Type type) {
  return variable(ir::make_symbol({.role = ir::Role::Local, .type = type}), range_of(type));
}

Term Terms::unbound_element(const ir::Sym& buffer, std::vector<Term> subscripts) {
  const auto [term, is_new] = intern({.kind = Kind::Element,
                                      .type = buffer->type,
                                      .symbol = buffer,
                                      .operands = std::move(subscripts)});
  if (is_new && buffer->read_only && is_c_integer(buffer->type))
    term->range = ranges_.of(ir::load(buffer, {}));
  return term;
}

Term Terms::sum(std::vector<Term> operands, std::vector<Wide> coefficients, Wide offset) {
  if (operands.empty()) return index(offset);
  if (operands.size() == 1 && coefficients[0] == 1 && offset == 0) return operands[0];
  const auto [term, is_new] = intern({.kind = Kind::Sum,
                                      .value = offset,
                                      .operands = std::move(operands),
                                      .coefficients = std::move(coefficients)});
  if (!is_new) return term;
  term->range = index(offset)->range;
  for (std::size_t i = 0; i < term->operands.size(); ++i) {
    term->range = sum_of(term->range,
                         product_of(term->operands[i]->range, index(term->coefficients[i])->range));
  }
  return term;
}

Term Terms::node(OpKind op, Type type, std::vector<Term> operands) {
  const auto [term, is_new] =
      intern({.kind = Kind::Operation, .type = type, .op = op, .operands = std::move(operands)});
  if (is_new && ir::is_integer(type)) {
    const Interval exact = exact_range(op, term->operands);
    if (type == Type::Index || exact.fits(type)) term->range = exact;
  }
  return term;
}

Term Terms::simplified(Term operation) {
  if (const auto found = simplified_.find(operation); found != simplified_.end())
    return found->second;
  const Term result = bound(by_rules(*this, operation));
  simplified_.emplace(operation, result);
  return result;
}

void Terms::bind(Term part, Term value) {
  simplified_.clear();
  if (part->is(OpKind::Cast) && is_c_integer(part->operands[0]->type))
    bindings_.emplace_back(part->operands[0], cast(part->operands[0]->type, value));
  bindings_.emplace_back(part, value);
  // The number that stands for a bound integer converts back to the same index.
  if (bindings_.size() > 1 && !bindings_.front().second->is_constant())
    simplified_.emplace(node(OpKind::Cast, Type::Index, {bindings_.front().second}), value);
}

Term Terms::bound(Term term) const {
  for (const auto& [part, value] : bindings_) {
    if (part == term) return value;
  }
  return term;
}

Interval exact_range(OpKind op, const std::vector<Term>& operands) {
  const Interval& a = operands.front()->range;
  const Interval& b = operands.back()->range;
  switch (op) {
    case OpKind::Neg: return {-a.high, -a.low};
    case OpKind::Add: return sum_of(a, b);
    case OpKind::Sub: return sum_of(a, {-b.high, -b.low});
    case OpKind::Mul: {
      Interval product = product_of(a, b);
      if (operands.front() == operands.back()) product.low = std::max<Wide>(product.low, 0);
      return product;
    }
    case OpKind::Div: return quotient_of(a, b);
    case OpKind::Rem: {
      if (b.low <= 0 || b.high >= kLimit) return {};
      return {std::clamp<Wide>(a.low, 1 - b.high, 0), std::clamp<Wide>(a.high, 0, b.high - 1)};
    }
    case OpKind::Min: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case OpKind::Max: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case OpKind::Abs: return {0, std::max(-a.low, a.high)};
    case OpKind::BitNot: return {~a.high, ~a.low};
    case OpKind::BitAnd:
    case OpKind::BitOr:
    case OpKind::BitXor: return bitwise_range(op, a, b);
    case OpKind::Shl:
    case OpKind::Shr: {
      if (b.low < 0 || b.high >= width(operands[0]->type)) return {};
      if (op == OpKind::Shl) return product_of(a, {Wide{1} << b.low, Wide{1} << b.high});
      return {std::min(a.low >> b.low, a.low >> b.high),
              std::max(a.high >> b.low, a.high >> b.high)};
    }
    case OpKind::Select:
      return {std::min(operands[1]->range.low, b.low), std::max(operands[1]->range.high, b.high)};
    case OpKind::Cast:
    case OpKind::Narrow: return a;
    default: return {};
  }
}

bool may_trap(Term term) {
  if (term->kind != Kind::Operation) return term->is_element();
  if (!ir::is_integer(term->type)) return false;
  const Term a = term->operands.front();
  const Interval& b = term->operands.back()->range;
  const auto overflows = [&] { return !exact_range(term->op, term->operands).fits(term->type); };
  switch (term->op) {
    case OpKind::Cast: return ir::is_float(a->type);
    case OpKind::Narrow: return overflows();
    case OpKind::Div:
    case OpKind::Rem: return b.low <= 0 && b.high >= -1;
    case OpKind::Shl:
    case OpKind::Shr:
      return b.low < 0 || b.high >= width(term->type) ||
             (term->op == OpKind::Shl && ir::is_signed(term->type) &&
              (a->range.low < 0 || overflows()));
    case OpKind::Neg:
    case OpKind::Add:
    case OpKind::Sub:
    case OpKind::Mul:
    case OpKind::Abs: return ir::is_signed(term->type) && overflows();
    default: return false;
  }
}

void walk(Term term, std::unordered_set<Term>& seen, const std::function<void(Term)>& visit) {
  if (!seen.insert(term).second) return;
  for (const Term operand : term->operands) walk(operand, seen, visit);
  visit(term);
}

Expr expression(Term term, std::unordered_map<Term, Expr>& named) {
  if (const auto found = named.find(term); found != named.end()) return found->second;
  if (!term->is_defined) throw Stuck("it uses a value that is not set");
  std::vector<Expr> parts;
  parts.reserve(term->operands.size());
  for (const Term operand : term->operands) parts.push_back(expression(operand, named));
  switch (term->kind) {
    case Kind::Constant: return constant_expression(term);
    case Kind::Variable: return ir::var(term->symbol);
    case Kind::Element: return ir::load(term->symbol, std::move(parts));
    case Kind::Operation: return operation_expression(term, std::move(parts));
    case Kind::Sum: break;
  }
  Expr total;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto coefficient = static_cast<std::int64_t>(term->coefficients[i]);
    const Expr part = coefficient == 1 ? parts[i] : coefficient * parts[i];
    total = total ? total + part : part;
  }
  return term->value == 0 ? total : total + static_cast<std::int64_t>(term->value);
}

Expr expression(Term term) {
  std::unordered_map<Term, Expr> named;
  return expression(term, named);
}

}  // namespace lw::checker::unrolled
