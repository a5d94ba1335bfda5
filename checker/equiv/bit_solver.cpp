#include "checker/equiv/bit_solver.h"

#include <fmt/format.h>
#include <z3++.h>

#include <algorithm>
#include <bit>

#include "ir/scalar.h"

namespace lw::checker::equiv {
namespace {

/// The fewest bits that hold the range with a sign.
unsigned bits_for(const ir::Interval& range) {
  unsigned bits = 2;
  while (range.low < -(Wide{1} << (bits - 1)) || range.high >= Wide{1} << (bits - 1)) ++bits;
  return bits;
}

unsigned size_of(const z3::expr& bits) { return bits.get_sort().bv_size(); }

z3::expr resized(const z3::expr& value, unsigned bits) {
  const unsigned had = size_of(value);
  if (had == bits) return value;
  return had > bits ? value.extract(bits - 1, 0) : z3::sext(value, bits - had);
}

/// An integer is a signed vector just wide enough for its range, and a float is its bits.
class Translator {
 public:
  Translator(z3::context& context, const BitQuestion& question)
      : context_(context), question_(question), axioms_(context) {}

  z3::expr term(Term node) {
    if (const auto found = known_.find(node); found != known_.end()) return found->second;
    const bool is_input = node->is_leaf() || question_.cuts.contains(node);
    const z3::expr result = resized(is_input ? input(node) : computed(*node), bits_of(*node));
    // A result that is computed but not chosen, such as 1 / 0, must not rule its operands out.
    if (question_.is_finite && node->is_float() && !node->is_special && !node->is_inherited &&
        (is_input || !question_.follows_ieee)) {
      const z3::expr value = as_float(result, node->type);
      axioms_.push_back(!wrap(Z3_mk_fpa_is_nan(context_, value)) &&
                        !wrap(Z3_mk_fpa_is_infinite(context_, value)));
    }
    if (node->is_leaf()) leaves_.push_back(node);
    return known_.emplace(node, result).first->second;
  }

  z3::expr truth(Term node) { return term(node) != 0; }
  const z3::expr_vector& axioms() const { return axioms_; }
  bool has_functions() const { return has_functions_; }

  Assignment values(const z3::model& model) const {
    Assignment found;
    for (const Term leaf : leaves_) {
      const z3::expr value = known_.at(leaf);
      const Wide low = model.eval(resized(value, 64), true).get_numeral_uint64();
      const bool is_signed = !leaf->is_float() && leaf->range.low < 0;
      found.emplace_back(
          leaf, (leaf->is_float() ? Width::of(leaf->type) : Width{64, is_signed}).wrapped(low));
    }
    return found;
  }

 private:
  static unsigned bits_of(const Node& node) {
    return node.is_float() ? 8U * static_cast<unsigned>(ir::bytes(node.type))
                           : bits_for(node.range);
  }

  z3::expr wrap(Z3_ast made) {
    context_.check_error();
    return {context_, made};
  }

  z3::expr number(Wide value, unsigned bits) {
    return context_.bv_val(fmt::format("{}", value).c_str(), bits);
  }

  z3::expr from_truth(const z3::expr& condition) {
    return z3::ite(condition, number(1, 2), number(0, 2));
  }

  z3::expr fresh(unsigned bits) {
    return context_.bv_const(fmt::format("v{}", names_++).c_str(), bits);
  }

  z3::expr input(Term node) {
    const unsigned bits = bits_of(*node);
    z3::expr result = fresh(bits);
    if (node->form == Form::Element && !question_.cuts.contains(node)) {
      // Two elements of one memory are the same if their addresses are.
      const auto place = [&](Term element) { return resized(term(element->operands[0]), 64); };
      if (!node->family->is_constant()) place(node);
      for (std::size_t i = 0; i < leaves_.size(); ++i) {
        const Term other = leaves_[i];
        if (!may_coincide(node, other) || question_.cuts.contains(other)) continue;
        const z3::expr here = place(node);
        axioms_.push_back(z3::implies(here == place(other),
                                      resized(result, 66) == resized(known_.at(other), 66)));
      }
    }
    if (!node->is_float()) {
      axioms_.push_back(number(node->range.low, bits) <= result &&
                        result <= number(node->range.high, bits));
    }
    return result;
  }

  z3::expr computed(const Node& node) {
    if (node.is_constant()) return number(node.value, bits_of(node));
    if (node.form == Form::Polynomial) return node.is_float() ? opaque(node) : integer_sum(node);
    if (node.is(OpKind::Select)) {
      const z3::expr condition = truth(node.operands[0]);
      const z3::expr then = resized(term(node.operands[1]), bits_of(node));
      return z3::ite(condition, then, resized(term(node.operands[2]), bits_of(node)));
    }
    if (node.is(OpKind::Bitcast))
      return node.is_float() ? term(node.operands[0]) : z3::zext(term(node.operands[0]), 1);
    if (node.is_float() || node.operands[0]->is_float()) return real_operation(node);
    return integer_operation(node);
  }

  // Integers.

  static z3::expr extended(const z3::expr& value, Width width) {
    return width.is_signed ? value : z3::zext(value, 1);
  }

  z3::expr integer_sum(const Node& node) {
    const auto wrap_bits = static_cast<unsigned>(node.width.bits);
    const unsigned bits = std::min(wrap_bits, bits_of(node));
    z3::expr sum = number(0, bits);
    for (const auto& [factors, coefficient] : node.monomials()) {
      const Wide scale = static_cast<std::int64_t>(coefficient);
      z3::expr product = number(scale < 0 ? -scale : scale, bits);
      for (const Term factor : factors) product = product * resized(term(factor), bits);
      sum = scale < 0 ? sum - product : sum + product;
    }
    return bits == wrap_bits ? extended(sum, node.width) : sum;
  }

  /// By a constant, as the one quotient and remainder that multiply back.
  z3::expr divided(const Node& node, const z3::expr& a, Wide divisor) {
    const unsigned bits = size_of(a) + bits_for({0, divisor}) + 1;
    const z3::expr quotient = fresh(size_of(a));
    const z3::expr rest = resized(a, bits) - resized(quotient, bits) * number(divisor, bits);
    axioms_.push_back(z3::ite(a >= 0, rest >= 0 && rest < number(divisor, bits),
                              rest <= 0 && rest > number(-divisor, bits)));
    return node.kind == OpKind::Div ? quotient : rest;
  }

  z3::expr integer_operation(const Node& node) {
    unsigned bits = 0;
    for (const Term operand : node.operands) bits = std::max(bits, size_of(term(operand)));
    const auto at = [&](std::size_t i, unsigned size) {
      return resized(term(node.operands[i]), size);
    };
    if (node.form == Form::Overflow) {
      const unsigned wide = std::max(node.kind == OpKind::Mul ? 2 * bits : bits + 1,
                                     static_cast<unsigned>(node.width.bits));
      const z3::expr a = at(0, wide);
      const z3::expr b = at(1, wide);
      const z3::expr exact =
          node.kind == OpKind::Mul ? a * b : (node.kind == OpKind::Add ? a + b : a - b);
      return from_truth(resized(resized(exact, static_cast<unsigned>(node.width.bits)), wide) !=
                        exact);
    }
    if (node.kind == OpKind::Shl) {
      const auto size = static_cast<unsigned>(node.width.bits);
      return extended(z3::shl(at(0, size), at(1, size)), node.width);
    }
    if (node.kind == OpKind::Div || node.kind == OpKind::Rem || node.kind == OpKind::Abs) ++bits;
    z3::expr a = at(0, bits);
    const z3::expr b = at(node.operands.size() - 1, bits);
    switch (node.kind) {
      case OpKind::Not: return from_truth(a == 0);
      case OpKind::Lt: return from_truth(a < b);
      case OpKind::Eq: return from_truth(a == b);
      case OpKind::And:
      case OpKind::BitAnd: return a & b;
      case OpKind::BitOr: return a | b;
      case OpKind::BitXor: return a ^ b;
      case OpKind::Abs: return z3::ite(a < 0, -a, a);
      case OpKind::Shr: return z3::ashr(a, b);
      case OpKind::Div:
      case OpKind::Rem:
        if (node.operands[1]->is_constant() && node.operands[1]->value > 0)
          return divided(node, a, node.operands[1]->value);
        return z3::ite(b == 0, b, node.kind == OpKind::Div ? a / b : z3::srem(a, b));
      default:
        for (std::size_t i = 1; i < node.operands.size(); ++i) {
          const z3::expr next = at(i, bits);
          a = z3::ite(node.kind == OpKind::Min ? next < a : a < next, next, a);
        }
        return a;
    }
  }

  // Floats.

  z3::sort sort_of(Type type) {
    const auto digits = static_cast<unsigned>(ir::format_of(type).digits);
    return context_.fpa_sort(8U * static_cast<unsigned>(ir::bytes(type)) - digits, digits);
  }

  z3::expr as_float(const z3::expr& bits, Type type) {
    has_functions_ = true;
    return wrap(Z3_mk_fpa_to_fp_bv(context_, bits, sort_of(type)));
  }

  z3::expr as_float(Term node) { return as_float(term(node), node->type); }

  /// An unknown function of the operands.
  z3::expr opaque(const Node& node) {
    has_functions_ = true;
    std::string name =
        fmt::format("f{}_{}_{}_{}_{}", static_cast<int>(node.form), static_cast<int>(node.kind),
                    ir::name(node.type), node.width.bits, node.width.is_signed);
    for (const auto& [coefficient, degree] : node.products)
      name += fmt::format("_{}^{}", coefficient, degree);
    z3::sort_vector domain(context_);
    z3::expr_vector arguments(context_);
    for (const Term operand : node.operands) {
      arguments.push_back(operand->is_float() ? term(operand) : resized(term(operand), 66));
      domain.push_back(arguments.back().get_sort());
      name += ir::name(operand->type);
    }
    const unsigned bits = node.is_float() ? bits_of(node) : static_cast<unsigned>(node.width.bits);
    const z3::func_decl function = context_.function(name.c_str(), domain, context_.bv_sort(bits));
    if (node.is(OpKind::Add) || node.is(OpKind::Mul))
      axioms_.push_back(function(arguments) == function(arguments[1], arguments[0]));
    return function(arguments);
  }

  /// Nothing for a function that IEEE 754 or Z3 does not fix.
  std::optional<z3::expr> rounded_result(const Node& node) {
    const z3::expr even = wrap(Z3_mk_fpa_rne(context_));
    const Term first = node.operands[0];
    if (!first->is_float())
      return wrap(Z3_mk_fpa_to_fp_signed(context_, even, term(first), sort_of(node.type)));
    const z3::expr a = as_float(first);
    const z3::expr b = as_float(node.operands[node.operands.size() > 1 ? 1 : 0]);
    const auto whole = [&](Z3_ast mode) {
      return wrap(Z3_mk_fpa_round_to_integral(context_, wrap(mode), a));
    };
    switch (node.kind) {
      case OpKind::Add: return wrap(Z3_mk_fpa_add(context_, even, a, b));
      case OpKind::Sub: return wrap(Z3_mk_fpa_sub(context_, even, a, b));
      case OpKind::Mul: return wrap(Z3_mk_fpa_mul(context_, even, a, b));
      case OpKind::Div: return wrap(Z3_mk_fpa_div(context_, even, a, b));
      case OpKind::Cast: return wrap(Z3_mk_fpa_to_fp_float(context_, even, a, sort_of(node.type)));
      case OpKind::Floor: return whole(Z3_mk_fpa_rtn(context_));
      case OpKind::Ceil: return whole(Z3_mk_fpa_rtp(context_));
      case OpKind::Trunc: return whole(Z3_mk_fpa_rtz(context_));
      case OpKind::Rint: return whole(even);
      default: return std::nullopt;
    }
  }

  z3::expr to_integer(const Node& node) {
    const z3::expr result = extended(opaque(node), node.width);
    if (!question_.follows_ieee) return result;
    const z3::expr value = as_float(node.operands[0]);
    const auto limit = [&](Wide bound) {
      const Type type = node.operands[0]->type;
      return as_float(
          number(real_bits(static_cast<double>(bound), type), size_of(term(node.operands[0]))),
          type);
    };
    const z3::expr fits =
        limit(node.width.range().low - 1) < value && value < limit(node.width.range().high + 1);
    const z3::expr toward_zero = wrap(Z3_mk_fpa_rtz(context_));
    axioms_.push_back(z3::implies(
        fits, result == wrap(Z3_mk_fpa_to_sbv(context_, toward_zero, value, size_of(result)))));
    return result;
  }

  z3::expr real_operation(const Node& node) {
    const Term first = node.operands[0];
    const Term last = node.operands.back();
    if (node.kind == OpKind::Lt) return from_truth(as_float(first) < as_float(last));
    if (node.kind == OpKind::Le) return from_truth(as_float(first) <= as_float(last));
    if (node.kind == OpKind::Eq)
      return from_truth(wrap(Z3_mk_fpa_eq(context_, as_float(first), as_float(last))));
    if (!node.is_float()) return to_integer(node);
    const z3::expr sign = number(Wide{1} << (bits_of(node) - 1), bits_of(node));
    if (node.kind == OpKind::Neg) return term(first) ^ sign;
    if (node.kind == OpKind::Abs) return term(first) & ~sign;
    if (node.kind == OpKind::Copysign) return (term(first) & ~sign) | (term(last) & sign);
    if (node.kind == OpKind::Min || node.kind == OpKind::Max) {
      z3::expr best = term(first);
      for (std::size_t i = 1; i < node.operands.size(); ++i) {
        const z3::expr had = as_float(best, node.type);
        const z3::expr next = as_float(node.operands[i]);
        best = z3::ite(node.kind == OpKind::Min ? next < had : had < next, term(node.operands[i]),
                       best);
      }
      return best;
    }
    z3::expr result = opaque(node);
    if (const auto exact = question_.follows_ieee ? rounded_result(node) : std::nullopt)
      axioms_.push_back(wrap(Z3_mk_eq(context_, as_float(result, node.type), *exact)));
    return result;
  }

  z3::context& context_;
  const BitQuestion& question_;
  z3::expr_vector axioms_;
  std::unordered_map<Term, z3::expr> known_;
  std::vector<Term> leaves_;
  std::size_t names_ = 0;
  bool has_functions_ = false;
};

std::uint64_t work_of(const z3::solver& solver) {
  const z3::stats statistics = solver.statistics();
  for (unsigned i = 0; i < statistics.size(); ++i) {
    if (statistics.key(i) == "rlimit count" && statistics.is_uint(i))
      return statistics.uint_value(i);
  }
  return 0;
}

}  // namespace

BitAnswer solve_bits(const BitQuestion& question) {
  try {
    z3::context context;
    Translator translator(context, question);
    const z3::expr failure = !translator.truth(question.goal);
    const auto step = [&](const char* name) { return z3::tactic(context, name); };
    z3::tactic plan = step("simplify");
    if (translator.has_functions())
      plan = plan & step("fpa2bv") & step("simplify") & step("ackermannize_bv") & step("simplify");
    z3::solver solver = (plan & step("bit-blast") &
                         z3::cond(z3::probe(context, "is-propositional"), step("sat"), step("smt")))
                            .mk_solver();
    solver.set("rlimit", question.work_limit);
    solver.add(failure);
    solver.add(translator.axioms());
    const z3::check_result result = solver.check();
    if (result == z3::unknown) return {.work = question.work_limit};
    if (result == z3::unsat) return {Satisfiable::No, {}, work_of(solver)};
    return {Satisfiable::Yes, translator.values(solver.get_model()), work_of(solver)};
  } catch (const z3::exception&) {
    return {.work = question.work_limit};
  }
}

}  // namespace lw::checker::equiv
