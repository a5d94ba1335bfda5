// Normal forms, ranges and the translation for Z3, each against C's arithmetic on random formulas.
#include <algorithm>
#include <array>
#include <cmath>

#include "checker/equiv/bit_solver.h"
#include "checker/equiv/samples.h"
#include "ir/scalar.h"
#include "tests/unit/catch.h"

namespace lw::checker::equiv {
namespace {

constexpr std::size_t kPoints = 8;
constexpr std::array kTypes = {Type::I8,  Type::U8,  Type::I16, Type::U16, Type::I32,
                               Type::U32, Type::I64, Type::U64, Type::F32};

/// A term, and what C gives at each point; nothing where that is undefined or a NaN's payload.
struct Formula {
  Type type;
  Term term;
  std::array<std::optional<Wide>, kPoints> values;
};

class Workbench {
 public:
  explicit Workbench(std::uint64_t seed) : seed_(seed) {
    for (int i = 0; i < 3; ++i) {
      const Type type = kTypes.at(roll(kTypes.size()));
      ir::Interval range = Width::of(type).range();
      if (roll(2) == 0) range = {std::max<Wide>(range.low, -Wide{roll(3)}), 1 + Wide{roll(126)}};
      Formula input{type, terms.unknown(type, range), {}};
      for (auto& value : input.values)
        value = sample(type, range, static_cast<Flavour>(roll(5)), roll(SIZE_MAX));
      formulas.push_back(input);
    }
    for (int i = 0; i < 14; ++i) formulas.push_back(next());
  }

  Terms terms;
  std::vector<Formula> formulas;  ///< The three inputs first.

 private:
  std::size_t roll(std::size_t sides) { return (seed_ = scrambled(seed_, 1)) % sides; }

  template <class Value>
  static Formula formula(Type type, Term term, const std::vector<Formula>& operands,
                         const Value& value) {
    Formula made{type, term, {}};
    for (std::size_t p = 0; p < kPoints; ++p) {
      if (std::ranges::all_of(operands,
                              [&](const Formula& each) { return each.values[p].has_value(); }))
        made.values[p] = value(*operands.front().values[p], *operands.back().values[p], p);
    }
    return made;
  }

  static ir::Scalar scalar(Wide value, Type type) {
    return ir::is_float(type) ? ir::Scalar{.real = real_value(value, type)} : ir::Scalar{value};
  }

  static std::optional<Wide> unless_nan(double value) {
    return std::isnan(value) ? std::nullopt : std::optional(real_bits(value, Type::F32));
  }

  Formula converted(const Formula& from, Type to) {
    if (ir::bytes(from.type) == ir::bytes(to) && roll(2) == 0) {
      return formula(to, terms.bitcast(to, from.term), {from},
                     [&](Wide a, Wide, std::size_t) { return Width::of(to).wrapped(a); });
    }
    if (from.type == to) return from;
    return formula(to, terms.convert(to, from.term), {from}, [&](Wide a, Wide, std::size_t) {
      const auto result = ir::convert(scalar(a, from.type), from.type, to);
      if (!result) return std::optional<Wide>();
      return ir::is_float(to) ? unless_nan(result->real) : result->integer;
    });
  }

  Formula number(Type type, Wide value) {
    Formula made{type, terms.constant(type, value), {}};
    made.values.fill(value);
    return made;
  }

  Formula operand(Type type) {
    if (roll(3) != 0)
      return converted(
          formulas[formulas.size() - 1 - roll(std::min<std::size_t>(formulas.size(), 2 + roll(9)))],
          type);
    if (ir::is_float(type))
      return number(
          type, sample(type, {}, roll(2) == 0 ? Flavour::Small : Flavour::Edges, roll(SIZE_MAX)));
    const Wide power = Wide{1} << roll(8 * static_cast<std::size_t>(ir::bytes(type)));
    return number(type, Width::of(type).wrapped(
                            std::array{power, power - 1, -power, Wide{roll(9)} - 2}.at(roll(4))));
  }

  Formula choice(const Formula& a, const Formula& b) {
    const auto kind = static_cast<OpKind>(static_cast<std::size_t>(OpKind::Lt) + roll(6));
    const Formula then = roll(2) == 0 ? a : operand(a.type);
    const Formula otherwise = roll(2) == 0 ? b : operand(a.type);
    const Term term = terms.select(terms.compare(kind, a.term, b.term), then.term, otherwise.term);
    return formula(a.type, term, {a, b}, [&](Wide x, Wide y, std::size_t p) {
      const bool holds = ir::is_float(a.type)
                             ? ir::compare(kind, real_value(x, a.type), real_value(y, a.type))
                             : ir::compare(kind, x, y);
      return (holds ? then : otherwise).values[p];
    });
  }

  Formula next() {
    const Type type = roll(2) == 0 ? formulas.back().type : kTypes.at(roll(kTypes.size()));
    const Formula a = operand(type);
    Formula b = operand(type);
    if (roll(5) == 0) return choice(a, b);
    if (ir::is_float(type)) {
      const OpKind kind = std::array{OpKind::Neg, OpKind::Abs, OpKind::Add, OpKind::Sub,
                                     OpKind::Mul, OpKind::Div, OpKind::Min, OpKind::Max}
                              .at(roll(8));
      const bool is_unary = kind == OpKind::Neg || kind == OpKind::Abs;
      return formula(type,
                     terms.real(kind, is_unary ? std::vector{a.term} : std::vector{a.term, b.term}),
                     {a, b}, [&](Wide x, Wide y, std::size_t) {
                       return unless_nan(ir::real_operation(kind, type, real_value(x, type),
                                                            real_value(y, type), 0));
                     });
    }
    const auto kind = static_cast<OpKind>(roll(static_cast<std::size_t>(OpKind::Abs) + 1));
    if ((kind == OpKind::Shl || kind == OpKind::Shr) && roll(4) != 0)
      b = number(type, Wide{4 * roll(2 * static_cast<std::size_t>(ir::bytes(type)))});
    return formula(
        type, terms.integer(kind, type, a.term, b.term), {a, b},
        [&](Wide x, Wide y, std::size_t) { return ir::integer_operation(kind, type, x, y); });
  }

  std::uint64_t seed_;
};

Wide value_at(const Workbench& bench, Term term, std::size_t point) {
  Circuit circuit({term});
  std::vector<Wide> values;
  for (const Term input : circuit.inputs())
    values.push_back(*std::ranges::find(bench.formulas, input, &Formula::term)->values[point]);
  return circuit.run(values);
}

TEST_CASE("terms keep C's values, and their ranges hold") {
  std::size_t compared = 0;
  for (std::uint64_t seed = 0; seed < 4000; ++seed) {
    const Workbench bench(seed);
    for (const auto& [type, term, values] : bench.formulas) {
      for (std::size_t p = 0; p < kPoints; ++p) {
        const Wide found = value_at(bench, term, p);
        const bool is_inside =
            term->is_float() || (term->range.low <= found && found <= term->range.high);
        if (!is_inside || values[p].value_or(found) != found)
          FAIL("seed " << seed << ", term " << term->id << (is_inside ? "" : " range"));
        compared += values[p] ? 1 : 0;
      }
    }
  }
  CHECK(compared > 100000);
}

TEST_CASE("Z3 allows each term its value, and an integer no other") {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Workbench bench(seed);
    Terms& terms = bench.terms;
    const auto has_value = [&](const Formula& each) {
      const Term bits = each.term->is_float() ? terms.bitcast(Type::U32, each.term) : each.term;
      return terms.compare(OpKind::Eq, bits, terms.number(*each.values[0]));
    };
    Term given = terms.number(1);
    Term results = terms.number(1);
    for (const Formula& each : bench.formulas) {
      Term& part = &each < &bench.formulas[3] ? given : results;
      if (each.values[0]) part = terms.both(part, has_value(each));
    }
    const auto can_fail = [&](Term goal) {
      return solve_bits({goal, {}, true, false, 2'000'000}).can_fail;
    };
    INFO("seed " << seed);
    CHECK(can_fail(terms.negation(terms.both(given, results))) != Satisfiable::No);
    if (std::ranges::none_of(Circuit({results}).nodes(), &Node::is_float))
      CHECK(can_fail(terms.implies(given, results)) != Satisfiable::Yes);
  }
}

}  // namespace
}  // namespace lw::checker::equiv
