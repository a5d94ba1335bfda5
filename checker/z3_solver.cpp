#include "checker/z3_solver.h"

#include <fmt/format.h>
#include <z3++.h>

#include <unordered_map>

#include "ir/interval.h"
#include "ir/traverse.h"
#include "support/overloaded.h"

namespace lw::checker {
namespace {

using ir::Expr;
using ir::OpKind;
using ir::Type;

constexpr unsigned kWorkLimit = 2'000'000;
/// Witnesses are first looked for in these boxes, which also tames products of unknowns.
constexpr std::array kSmallSizes = {4, 128};

/// Integers are unbounded, with wrapping spelled out. Floats are opaque, as are bit operations.
class Translator {
 public:
  explicit Translator(z3::context& context) : context_(context), axioms_(context) {}

  z3::expr term(const Expr& expr) {
    return std::visit(
        Overloaded{
            [&](const ir::Int& value) {
              return expr.type() == Type::Bool ? context_.bool_val(value.value != 0)
                                               : number(ir::interval(expr).low);
            },
            [&](const ir::Real& value) { return unknown(fmt::format("{:a}", value.value), expr); },
            [&](const ir::Var& scalar) { return unknown(name_of(scalar.symbol.get()), expr); },
            [&](const ir::Load& element) { return unknown(name_of(element.buffer.get()), expr); },
            [&](const ir::Op& operation) { return apply(expr, operation); },
            [&](const ir::Unspecified&) { return unknown(name_of(expr.get()), expr); },
        },
        expr->node);
  }

  /// The ranges of the unknowns met so far.
  const z3::expr_vector& axioms() const { return axioms_; }

 private:
  z3::expr number(ir::Wide value) { return context_.int_val(fmt::format("{}", value).c_str()); }

  std::string name_of(const void* object) {
    return "v" + std::to_string(numbers_.try_emplace(object, numbers_.size()).first->second);
  }

  /// An unknown function of the expression's children.
  z3::expr unknown(std::string name, const Expr& expr) {
    z3::sort_vector domain(context_);
    z3::expr_vector arguments(context_);
    for (const Expr& child : ir::children(expr)) {
      arguments.push_back(term(child));
      domain.push_back(arguments.back().get_sort());
      name += ir::name(child.type());
    }
    name += ir::name(expr.type());
    const z3::sort range = expr.type() == Type::Bool ? context_.bool_sort() : context_.int_sort();
    z3::expr result = context_.function(name.c_str(), domain, range)(arguments);
    if (ir::is_signed(expr.type()) || ir::is_unsigned(expr.type())) {
      axioms_.push_back(number(ir::lowest(expr.type())) <= result &&
                        result <= number(ir::highest(expr.type())));
    }
    return result;
  }

  z3::expr wrapped(const z3::expr& value, Type type) {
    const z3::expr low = number(ir::lowest(type));
    return z3::mod(value - low, number(ir::highest(type) - ir::lowest(type) + 1)) + low;
  }

  z3::expr converted(const z3::expr& value, const Expr& from, Type to) {
    if (from.type() == Type::Bool) return z3::ite(value, number(1), number(0));
    if (to == Type::Bool) return value != 0;
    return to == Type::Index || ir::interval(from).fits(to) ? value : wrapped(value, to);
  }

  z3::expr apply(const Expr& expr, const ir::Op& operation) {
    const std::vector<Expr>& operands = operation.operands;
    const auto opaque = [&] {
      return unknown(fmt::format("op{}", static_cast<int>(operation.kind)), expr);
    };
    if (operation.kind == OpKind::Select) {
      const z3::expr condition = term(operands[0]);
      const z3::expr then = term(operands[1]);
      return z3::ite(condition, then, term(operands[2]));
    }
    const bool is_bitwise = operation.kind >= OpKind::BitNot && operation.kind <= OpKind::Shr;
    const bool is_logic = operation.kind >= OpKind::Eq;
    if (is_bitwise || ir::is_float(expr.type()) || ir::is_float(operands[0].type()) ||
        (operands[0].type() == Type::Bool && !is_logic))
      return opaque();

    z3::expr a = term(operands[0]);
    const z3::expr b = operands.size() > 1 ? term(operands[1]) : a;
    const auto in_type = [&](const z3::expr& value) {
      return ir::is_unsigned(expr.type()) ? wrapped(value, expr.type()) : value;
    };
    // Z3 keeps the remainder non-negative, which truncates only a non-negative dividend.
    const auto quotient = [&] { return z3::ite(a >= 0, a / b, -((-a) / b)); };
    switch (operation.kind) {
      case OpKind::Neg: return in_type(-a);
      case OpKind::Add: return in_type(a + b);
      case OpKind::Sub: return in_type(a - b);
      case OpKind::Mul: return in_type(a * b);
      case OpKind::Div: return quotient();
      case OpKind::Rem: return z3::ite(a >= 0, z3::mod(a, b), -z3::mod(-a, b));
      case OpKind::Min: return z3::ite(b < a, b, a);
      case OpKind::Max: return z3::ite(a < b, b, a);
      case OpKind::Abs: return z3::ite(a < 0, -a, a);
      case OpKind::Lt: return a < b;
      case OpKind::Le: return a <= b;
      case OpKind::Gt: return a > b;
      case OpKind::Ge: return a >= b;
      case OpKind::Eq: return a == b;
      case OpKind::Ne: return a != b;
      case OpKind::Not: return !a;
      case OpKind::And: return a && b;
      case OpKind::Or: return a || b;
      case OpKind::Cast: return converted(a, operands[0], expr.type());
      case OpKind::Narrow: return a;
      default: return opaque();
    }
  }

  z3::context& context_;
  z3::expr_vector axioms_;
  std::unordered_map<const void*, std::size_t> numbers_;
};

/// `size` bounds the wanted values, unless it is zero.
Answer check(z3::context& context, const z3::expr_vector& assertions, const z3::expr_vector& wanted,
             int size) {
  z3::solver solver(context, z3::solver::simple());
  solver.set("rlimit", kWorkLimit);
  // The older arithmetic engine: the newer one can run on products without counting its work.
  solver.set("arith.solver", 2U);
  solver.add(assertions);
  for (const z3::expr& value : wanted) {
    if (size > 0) solver.add(-size <= value && value <= size);
  }
  const z3::check_result result = solver.check();
  if (result != z3::sat) return {result == z3::unsat ? Satisfiable::No : Satisfiable::Unknown};
  Answer answer{Satisfiable::Yes};
  const z3::model model = solver.get_model();
  for (const z3::expr& value : wanted) {
    std::int64_t number = 0;
    if (!model.eval(value, true).is_numeral_i64(number)) number = INT64_MAX;
    answer.values.push_back(number);
  }
  return answer;
}

}  // namespace

Answer solve_with_z3(const std::vector<Expr>& conditions, const std::vector<Expr>& wanted) {
  try {
    z3::context context;
    Translator translator(context);
    z3::expr_vector assertions(context);
    z3::expr_vector values(context);
    for (const Expr& condition : conditions) assertions.push_back(translator.term(condition));
    for (const Expr& value : wanted) values.push_back(translator.term(value));
    for (const z3::expr& axiom : translator.axioms()) assertions.push_back(axiom);

    Answer any = check(context, assertions, values, 0);
    if (any.satisfiable == Satisfiable::No || wanted.empty()) return any;
    for (const int size : kSmallSizes) {
      Answer small = check(context, assertions, values, size);
      if (small.satisfiable == Satisfiable::Yes) return small;
    }
    return any;
  } catch (const z3::exception&) {
    return {};
  }
}

}  // namespace lw::checker
