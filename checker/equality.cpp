#include "checker/equality.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "checker/equivalence.h"
#include "checker/modular.h"
#include "checker/plain_value.h"
#include "checker/value_range.h"
#include "ir/simplify.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"

namespace lw::checker {
namespace {

using ir::Expr;
using ir::OpKind;
using ir::OptIn;

constexpr std::size_t kMostTerms = 4096;
constexpr int kMostSteps = 200000;

/// The coefficient of each product of atoms. A term that cancels stays, with the coefficient 0.
template <class Number>
using Sum = std::map<std::vector<std::size_t>, Number>;

template <class Number>
Sum<Number> plus(Sum<Number> a, const Sum<Number>& b, Number scale) {
  for (const auto& [atoms, coefficient] : b) a[atoms] += coefficient * scale;
  return a;
}

template <class Number>
Sum<Number> times(const Sum<Number>& a, const Sum<Number>& b) {
  if (a.size() * b.size() > kMostTerms)
    fail(Problem::Unsupported, "the expression has too many terms when multiplied out");
  Sum<Number> product;
  for (const auto& [left, x] : a) {
    for (const auto& [right, y] : b) {
      std::vector<std::size_t> atoms;
      std::ranges::merge(left, right, std::back_inserter(atoms));
      product[atoms] += x * y;
    }
  }
  return product;
}

/// Multiplies out a negation, sum, difference or product, whose operands `expand` gives.
template <class Number, class Expand>
Sum<Number> ring_operation(const ir::Op& operation, const Expand& expand) {
  const Sum<Number> a = expand(operation.operands[0]);
  const auto minus = static_cast<Number>(-1);
  if (operation.kind == OpKind::Neg) return plus({}, a, minus);
  const Sum<Number> b = expand(operation.operands[1]);
  if (operation.kind == OpKind::Mul) return times(a, b);
  return plus(a, b, operation.kind == OpKind::Add ? Number{1} : minus);
}

class Prover {
 public:
  Prover(const Context& context, const std::vector<OptIn>& allowed)
      : ranges_(context, false), allowed_(allowed) {}

  /// Integers of different types are compared as numbers.
  bool equal(const Expr& a, const Expr& b) {
    if (++steps_ > kMostSteps) fail(Problem::Unsupported, "the expression is too large to compare");
    if (ir::same(a, b)) return true;
    if (ir::is_integer(a.type()) && ir::is_integer(b.type())) return equal_integers(a, b);
    if (a.type() != b.type()) return false;
    if (alike(a, b, [&](const Expr& x, const Expr& y) { return equal(x, y); })) return true;
    return ir::is_float(a.type()) && allows(OptIn::Reassociate) &&
           (equal_sums(a, b) || equal_extremes(a, b));
  }

  /// Modulo 2^bits.
  bool congruent(const Expr& a, const Expr& b, int bits) {
    std::vector<Expr> atoms;
    const Residue left = residue(a, bits, atoms);
    const Residue difference = plus(left, residue(b, bits, atoms), ~std::uint64_t{0});
    return std::ranges::all_of(difference,
                               [&](const auto& term) { return term.second << (64 - bits) == 0; });
  }

 private:
  using Residue = Sum<std::uint64_t>;
  using Relation = std::function<bool(const Expr&, const Expr&)>;

  bool allows(OptIn opt_in) const { return std::ranges::count(allowed_, opt_in) > 0; }

  /// One operation, on operands that are `related`.
  bool alike(const Expr& a, const Expr& b, const Relation& related) const {
    const auto* x = a.as<ir::Op>();
    const auto* y = b.as<ir::Op>();
    if (x == nullptr || y == nullptr || x->kind != y->kind) return false;
    if (std::ranges::equal(x->operands, y->operands, related)) return true;
    const bool is_extreme = x->kind == OpKind::Min || x->kind == OpKind::Max;
    if (!is_commutative(x->kind, a.type()) && !(is_extreme && allows(OptIn::Finite))) return false;
    std::vector<Expr> swapped = y->operands;
    std::swap(swapped[0], swapped[1]);
    return std::ranges::equal(x->operands, swapped, related);
  }

  /// The number of the first of `atoms` that is `related` to `expr`, which is added if none is.
  static std::size_t number_of(std::vector<Expr>& atoms, const Expr& expr,
                               const Relation& related) {
    for (std::size_t i = 0; i < atoms.size(); ++i) {
      if (ir::same(atoms[i], expr) || related(Expr(atoms[i]), expr)) return i;
    }
    atoms.push_back(expr);
    return atoms.size() - 1;
  }

  // Integers. Signed arithmetic counts as unbounded, which it is wherever it is defined.

  /// Two numbers less than 2^bits apart are equal if they are congruent modulo 2^bits.
  bool equal_integers(const Expr& a, const Expr& b) {
    const ir::Interval x = ranges_.of(a);
    const ir::Interval y = ranges_.of(b);
    const ir::Wide spread = std::max(x.high, y.high) - std::min(x.low, y.low);
    int bits = 1;
    while (bits < 64 && spread >> bits > 0) ++bits;
    if (spread >> bits == 0) return congruent(a, b, bits);
    return a.type() == b.type() &&
           alike(a, b, [&](const Expr& p, const Expr& q) { return equal(p, q); });
  }

  /// Whether the operation's result is that on unbounded integers, modulo 2^bits.
  bool keeps_bits(const Expr& operation, int bits) {
    const ir::Type type = operation.type();
    return type == ir::Type::Index || 8 * ir::bytes(type) >= bits ||
           (ir::is_signed(type) && operation.as<ir::Op>()->kind <= OpKind::Mul) ||
           ranges_.unwrapped(operation).fits(type);
  }

  /// Whether `mask` is a run of low bits that holds every value of `operand`.
  bool keeps_all_bits(std::int64_t mask, const Expr& operand) {
    if (mask < 0 || !std::has_single_bit(static_cast<std::uint64_t>(mask) + 1)) return false;
    const ir::Interval range = ranges_.of(operand);
    return range.low >= 0 && range.high <= mask;
  }

  Residue residue(const Expr& expr, int bits, std::vector<Expr>& atoms) {
    if (const auto* number = expr.as<ir::Int>())
      return {{{}, static_cast<std::uint64_t>(number->value)}};
    const auto expand = [&](const Expr& part) { return residue(part, bits, atoms); };
    if (const Expr plain = plain_clamp(expr)) return expand(plain);
    const auto* operation = expr.as<ir::Op>();
    if (operation != nullptr && ir::is_integer(operation->operands[0].type()) &&
        keeps_bits(expr, bits)) {
      const Expr& first = operation->operands[0];
      if (operation->kind <= OpKind::Mul) return ring_operation<std::uint64_t>(*operation, expand);
      if (operation->kind == OpKind::Cast || operation->kind == OpKind::Narrow)
        return expand(first);
      const std::int64_t count = ir::constant(operation->operands.back()).value_or(-1);
      if (operation->kind == OpKind::BitAnd && keeps_all_bits(count, first)) return expand(first);
      if (operation->kind == OpKind::Shl && count >= 0 && count < 64)
        return plus({}, expand(first), std::uint64_t{1} << count);
    }
    const auto related = [&](const Expr& a, const Expr& b) { return congruent_atoms(a, b, bits); };
    return {{{number_of(atoms, as_division(expr), related)}, 1}};
  }

  /// A minimum or maximum as the operand that always wins, or a clamp with its lower limit applied
  /// first. Null for anything else.
  Expr plain_clamp(const Expr& expr) {
    const bool is_max = ir::as_op(expr, OpKind::Max) != nullptr;
    if (!is_c_integer(expr.type()) || (!is_max && ir::as_op(expr, OpKind::Min) == nullptr))
      return {};
    for (const std::size_t side : {0U, 1U}) {
      const Expr& a = ir::children(expr)[side];
      const Expr& b = ir::children(expr)[1 - side];
      if (ranges_.of(a).high <= ranges_.of(b).low) return is_max ? b : a;
      if (!is_max || ir::as_op(a, OpKind::Min) == nullptr) continue;
      for (const std::size_t inner : {0U, 1U}) {
        const Expr& limit = ir::children(a)[inner];
        if (ranges_.of(b).high <= ranges_.of(limit).low)
          return ir::min(ir::max(ir::children(a)[1 - inner], b), limit);
      }
    }
    return {};
  }

  /// A right shift of what is never negative is a division.
  Expr as_division(const Expr& expr) {
    const ir::Op* shift = ir::as_op(expr, OpKind::Shr);
    const std::int64_t count =
        shift != nullptr ? ir::constant(shift->operands[1]).value_or(-1) : -1;
    if (count < 0 || count >= 8 * ir::bytes(expr.type()) - 1 ||
        ranges_.of(shift->operands[0]).low < 0)
      return expr;
    return shift->operands[0] / ir::integer(expr.type(), std::int64_t{1} << count);
  }

  bool congruent_atoms(const Expr& a, const Expr& b, int bits) {
    const auto* operation = a.as<ir::Op>();
    if (operation == nullptr || b.as<ir::Op>() == nullptr) return false;
    const Relation same_number = [&](const Expr& x, const Expr& y) { return equal(x, y); };
    const Relation same_bits = [&](const Expr& x, const Expr& y) {
      return x.type() == ir::Type::Bool ? equal(x, y) : congruent(x, y, bits);
    };
    const ir::Type type = a.type();
    if (type == b.type() && 8 * ir::bytes(type) < bits && ranges_.of(a).fits(type) &&
        ranges_.of(b).fits(type))
      return congruent(a, b, 8 * ir::bytes(type));
    const OpKind kind = operation->kind;
    if (kind == OpKind::Select) return alike(a, b, same_bits);
    const bool is_wide_enough = 8 * std::min(ir::bytes(a.type()), ir::bytes(b.type())) >= bits;
    if (kind >= OpKind::BitNot && kind <= OpKind::BitXor && is_wide_enough)
      return alike(a, b, same_bits);
    // These never wrap, so their type does not matter.
    const bool is_exact = (kind >= OpKind::Div && kind <= OpKind::Max) || kind == OpKind::Abs ||
                          kind == OpKind::Shr || (kind >= OpKind::BitAnd && kind <= OpKind::BitXor);
    return (is_exact || a.type() == b.type()) && alike(a, b, same_number);
  }

  // Floats under `reassociate`.

  Sum<double> real_sum(const Expr& expr, std::vector<Expr>& atoms) {
    const auto* number = expr.as<ir::Real>();
    if (number != nullptr && std::isfinite(number->value) && number->value != 0)
      return {{{}, number->value}};
    const auto* operation = expr.as<ir::Op>();
    if (operation != nullptr && operation->kind <= OpKind::Mul)
      return ring_operation<double>(*operation,
                                    [&](const Expr& part) { return real_sum(part, atoms); });
    return {
        {{number_of(atoms, expr, [&](const Expr& a, const Expr& b) { return equal(a, b); })}, 1}};
  }

  bool equal_sums(const Expr& a, const Expr& b) {
    const auto is_ring = [](const Expr& expr) {
      return expr.as<ir::Op>() != nullptr && expr.as<ir::Op>()->kind <= OpKind::Mul;
    };
    if (!is_ring(a) && !is_ring(b)) return false;
    std::vector<Expr> atoms;
    Sum<double> left = real_sum(a, atoms);
    Sum<double> right = real_sum(b, atoms);
    if (allows(OptIn::Finite)) {
      // An infinite literal minus itself is still not zero.
      const auto is_infinite = [&](std::size_t atom) {
        return ir::contains(atoms[atom], [](const Expr& part) {
          return part.as<ir::Real>() != nullptr && !std::isfinite(part.as<ir::Real>()->value);
        });
      };
      for (Sum<double>* sum : {&left, &right}) {
        std::erase_if(*sum, [&](const auto& term) {
          return term.second == 0 && std::ranges::none_of(term.first, is_infinite);
        });
      }
    }
    // Constants that were folded have been rounded.
    const auto rounded = [&](double value) -> double {
      return a.type() == ir::Type::F32 ? static_cast<float>(value) : value;
    };
    return std::ranges::equal(left, right, [&](const auto& x, const auto& y) {
      return x.first == y.first && std::isfinite(rounded(x.second)) &&
             rounded(x.second) == rounded(y.second);
    });
  }

  static void gather(const Expr& expr, OpKind kind, std::vector<Expr>& operands) {
    if (ir::as_op(expr, kind) == nullptr) return operands.push_back(expr);
    for (const Expr& part : ir::children(expr)) gather(part, kind, operands);
  }

  bool equal_extremes(const Expr& a, const Expr& b) {
    const OpKind kind = ir::as_op(a, OpKind::Min) != nullptr ? OpKind::Min : OpKind::Max;
    if (ir::as_op(a, kind) == nullptr || ir::as_op(b, kind) == nullptr) return false;
    std::vector<Expr> left;
    std::vector<Expr> right;
    gather(a, kind, left);
    gather(b, kind, right);
    return std::ranges::is_permutation(left, right,
                                       [&](const Expr& x, const Expr& y) { return equal(x, y); });
  }

  ValueRanges ranges_;
  const std::vector<OptIn>& allowed_;
  int steps_ = 0;
};

}  // namespace

bool are_equal(const Context& context, const std::vector<OptIn>& allowed, const Expr& old,
               const Expr& next) {
  // Only `next` may be the more fused of the two.
  const bool may_fuse = std::ranges::count(allowed, OptIn::Contract) > 0;
  const Expr unfused = ir::transform(next, [&](const Expr& part) {
    const ir::Op* fused = may_fuse ? ir::as_op(part, OpKind::Fma) : nullptr;
    if (fused == nullptr || ir::contains(old, [&](const Expr& e) { return ir::same(e, part); }))
      return part;
    return fused->operands[0] * fused->operands[1] + fused->operands[2];
  });
  const Expr a = plain_value(ir::simplify(old), allowed);
  const Expr b = plain_value(ir::simplify(unfused), allowed);
  Prover prover(context, allowed);
  return is_c_integer(old.type()) ? prover.congruent(a, b, 8 * ir::bytes(old.type()))
                                  : prover.equal(a, b);
}

}  // namespace lw::checker
