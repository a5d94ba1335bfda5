#include "frontend/trip_count.h"

#include <algorithm>

#include "frontend/vectors/catalog.h"
#include "ir/index_form.h"
#include "ir/polynomial.h"
#include "ir/simplify.h"
#include "ir/traverse.h"
#include "ir/undefined.h"

namespace lw::frontend {
namespace {

using ir::Expr;
using ir::OpKind;
using ir::Polynomial;
using ir::Wide;

/// Stands in for the ends of 64-bit types in conditions, leaving room for arithmetic on them.
constexpr std::int64_t kLargestLimit = std::int64_t{1} << 62;

/// A limit that is this far out is always an end of a type, so clamping only asks for more.
Expr clamped(Wide limit) {
  return static_cast<std::int64_t>(std::clamp<Wide>(limit, -kLargestLimit, kLargestLimit));
}

/// On its way to the comparison, `value` is reduced to `type`.
struct Conversion {
  Expr value;
  ir::Type type;
};

bool looks_negative(const Polynomial& sum) {
  return (sum.terms().empty() ? sum.offset() : sum.terms().front().coefficient) < 0;
}

/// Whether each term is, by its coefficient or by a mask as in `n & ~3`.
bool is_multiple_of(const Polynomial& sum, std::int64_t step) {
  const auto is_masked = [&](const Expr& factor) {
    const ir::Op* widening = ir::as_op(factor, OpKind::Cast);
    const ir::Op* mask = widening ? ir::as_op(widening->operands[0], OpKind::BitAnd) : nullptr;
    return mask != nullptr && llvm::isPowerOf2_64(step) &&
           ir::constant(mask->operands[1]).value_or(1) % step == 0;
  };
  return step > 1 && sum.offset() % step == 0 &&
         llvm::all_of(sum.terms(), [&](const ir::Term& term) {
           return term.coefficient % step == 0 || llvm::any_of(term.factors, is_masked);
         });
}

/// Brings a test into the form `slope * iteration < distance`.
class Counter {
 public:
  Counter(const Reading& reading, const std::vector<Induction>& inductions, bool is_only_exit)
      : reading_(reading), inductions_(inductions), is_only_exit_(is_only_exit) {}

  std::variant<TripCount, std::string> count(const Expr& test) {
    for (std::size_t i = 0; i < inductions_.size(); ++i) {
      if (ir::mentions(test, inductions_[i].placeholder))
        result_.counters.emplace_back(i, index_of(inductions_[i].start));
    }
    if (result_.counters.empty())
      return "a loop whose condition tests no integer or pointer that moves in equal steps";
    // One that stands still is part of the bound.
    std::ranges::sort(result_.counters, {}, [&](const auto& counter) {
      const std::optional<Step>& step = inductions_[counter.first].step;
      return std::pair(step && ir::constant(step->size) == 0, counter.first);
    });
    name_ = main().variable->getNameAsString();
    for (const auto& [number, first] : result_.counters) {
      const Induction& counter = inductions_[number];
      if (!counter.step) {
        return fmt::format("a loop that does not step '{}' by the same amount each time",
                           counter.variable->getNameAsString());
      }
      in_iteration_.emplace_back(counter.placeholder,
                                 first + counter.step->size * ir::var(iteration_));
    }
    if (!compare(test)) return no_bound();
    if (counts_down_past_zero()) return result_;
    if (!solve()) return no_bound();
    if (slope_.constant().value_or(1) <= 0)
      return fmt::format("a loop that steps '{}' away from its bound", name_);
    choose_range();
    return require_exactness() ? std::variant<TripCount, std::string>(result_) : no_bound();
  }

 private:
  const Induction& main() const { return inductions_[result_.counters.front().first]; }

  std::string no_bound() const {
    return fmt::format("a loop whose condition does not compare '{}' with an integer bound", name_);
  }

  bool moves(const Expr& value) const {
    return llvm::any_of(in_iteration_,
                        [&](const auto& entry) { return ir::mentions(value, entry.first); });
  }

  /// Reads both sides as indices, noting where C's arithmetic could differ.
  bool compare(const Expr& test) {
    const auto* comparison = test.as<ir::Op>();
    if (comparison == nullptr || !ir::is_comparison(comparison->kind) ||
        comparison->kind == OpKind::Eq || !ir::is_integer(comparison->operands[0].type())) {
      return false;
    }
    const ir::FitsTest fits = [&](const Expr& value, ir::Type type) {
      if (moves(value)) conversions_.push_back({value, type});
      return moves(value);
    };
    const auto side = [&](std::size_t i) {
      return ir::simplify(
          ir::with_index_arithmetic(ir::as_index(comparison->operands[i], fits), fits));
    };
    left_ = side(0);
    right_ = side(1);
    is_inequality_ = comparison->kind == OpKind::Ne;
    includes_bound_ = comparison->kind == OpKind::Le || comparison->kind == OpKind::Ge;
    if (is_inequality_ ? !moves(left_)
                       : comparison->kind == OpKind::Gt || comparison->kind == OpKind::Ge) {
      std::swap(left_, right_);
    }
    return true;
  }

  /// `for (size_t i = n - 1; i < n; --i)`, or the same with `i != SIZE_MAX`.
  bool counts_down_past_zero() {
    const Induction& counter = main();
    const ir::Type type = counter.start.type();
    if (!ir::is_unsigned(type) || ir::constant(counter.step->size) != -1 || includes_bound_ ||
        !ir::same(left_, ir::var(counter.placeholder)) || moves(right_)) {
      return false;
    }
    // Only as the largest value of its own type does the wrapped counter fail the test.
    if (!llvm::all_of(conversions_, [&](const Conversion& conversion) {
          return range_of(reading_, conversion.value).fits(conversion.type);
        })) {
      return false;
    }
    const ir::Interval bound = ir::interval(right_);
    const std::optional<Step> gap = step_between(counter.start, ir::cast(type, right_));
    if (is_inequality_ && bound.low == ir::highest(type) && bound.high == bound.low) {
      result_.upper = index_of(advanced(counter.start, {1, true}, 1));
    } else if (!is_inequality_ && bound.fits(type) && gap && ir::constant(gap->size) == 1) {
      result_.upper = right_;
    } else {
      return false;
    }
    result_.lower = 0;
    result_.counters.front().second = ir::simplify(result_.upper - 1);
    result_.may_be_negative = false;
    result_.ends_by_wrapping = true;
    return true;
  }

  std::optional<Polynomial::Linear> over_iterations(const Expr& value) const {
    return Polynomial(ir::simplify(ir::substitute(value, in_iteration_))).linear_in(iteration_);
  }

  bool solve() {
    const auto excess = over_iterations(left_ - right_ - (includes_bound_ ? 1 : 0));
    if (!excess) return false;
    const std::int64_t sign = is_inequality_ && looks_negative(excess->slope) ? -1 : 1;
    slope_ = excess->slope * sign;
    distance_ = excess->rest * -sign;
    const auto [whole, left_over] = distance_.divide(slope_);
    if (slope_.constant() == 0 || left_over.constant() == 0) {
      trips_ = whole.expr();
    } else if (is_multiple_of(distance_, slope_.constant().value_or(0))) {
      trips_ = distance_.expr() / slope_.expr();
    } else {
      // Not positive if the loop is empty, since the division truncates.
      const Expr divisor = slope_.constant() ? slope_.expr() : ir::max(slope_.expr(), 1);
      trips_ = ir::simplify((distance_.expr() + slope_.expr() - 1) / divisor);
    }
    return true;
  }

  /// An integer that rises by one is the loop's counter as it stands. So is such a pointer's
  /// subscript, if it starts at a loaded value, as in a compressed row.
  void choose_range() {
    const Induction& counter = main();
    const bool keeps_values =
        ir::constant(counter.step->size) == 1 &&
        (counter.start.type() != ir::Type::Index || ir::reads_memory(counter.start));
    result_.lower = keeps_values ? result_.counters.front().second : Expr(0);
    result_.upper = ir::simplify(result_.lower + trips_);
    // The same, with its terms in the order of the source.
    const Expr end =
        ir::simplify(right_ + (includes_bound_ ? 1 : 0) - (left_ - ir::var(counter.placeholder)));
    if (keeps_values && ir::constant_difference(end, result_.upper) == 0) result_.upper = end;
    result_.may_be_negative = !is_inequality_ && range_of(reading_, trips_).low < 0;
  }

  bool require_exactness() {
    if (!slope_.constant()) {
      if (range_of(reading_, slope_.expr()).low <= 0) conditions_.push_back(slope_.expr() > 0);
      settle(fmt::format("the step of '{}' may not take it towards its bound", name_));
    }
    bool may_change = false;
    for (const auto& [number, first] : result_.counters) {
      const Induction& counter = inductions_[number];
      if (!counter.step->may_wrap) continue;
      may_change = true;
      const ir::Type type = counter.start.type();
      require_last_within(*over_iterations(ir::var(counter.placeholder)), ir::lowest(type),
                          ir::highest(type));
      settle(fmt::format("the counter '{}' may wrap around", counter.variable->getNameAsString()));
    }
    for (const auto& [value, type] : conversions_) {
      const ir::Interval possible = range_of(reading_, value);
      if (possible.fits(type)) continue;
      may_change = true;
      const auto values = over_iterations(value);
      if (!values) return false;
      const Wide low = possible.low < ir::lowest(type) ? ir::lowest(type) : -kNoLimit;
      const Wide high = possible.high > ir::highest(type) ? ir::highest(type) : kNoLimit;
      require_within(values->rest.expr(), low, high);
      require_last_within(*values, low, high);
    }
    settle(fmt::format("the counter '{}' may change its value when it is compared", name_));

    // A counter that misses its bound and cannot wrap must overflow, which no defined program does.
    const bool must_overflow = !may_change && is_only_exit_;
    const auto& catalog = reading_.parsed.catalog;
    if (is_inequality_ && (!must_overflow || (catalog && catalog->keeps_demands()))) {
      require_within(distance_.expr(), 0, kNoLimit);
      if (distance_.divide(slope_).remainder.constant() != 0)
        conditions_.push_back(ir::eq(distance_.expr() % ir::max(slope_.expr(), 1), 0));
      settle(fmt::format("the counter '{}' may miss its bound{}", name_,
                         must_overflow ? ir::kUndefined : ""));
    }
    return true;
  }

  void require_within(const Expr& index, Wide low, Wide high) {
    const ir::Interval range = range_of(reading_, index);
    if (range.low < low) conditions_.push_back(index >= clamped(low));
    if (range.high > high) conditions_.push_back(index <= clamped(high));
  }

  /// Every value that is tested lies between the first and the one that this bounds.
  void require_last_within(const Polynomial::Linear& values, Wide low, Wide high) {
    const auto [multiple, left_over] = values.slope.divide(slope_);
    const bool is_multiple = multiple.constant() && left_over.constant() == 0;
    Polynomial last = values.rest + values.slope * Polynomial(trips_);
    if (const std::optional<std::int64_t> trips = ir::constant(trips_)) {
      if (*trips <= 0) return;
    } else if (is_multiple) {
      const Polynomial overshoot = is_inequality_ ? Polynomial() : slope_ - Polynomial(Expr(1));
      last = values.rest + multiple * (distance_ + overshoot);
    }
    const std::optional<std::int64_t> sign =
        is_multiple ? multiple.constant() : values.slope.constant();
    require_within(last.expr(), sign && *sign >= 0 ? -kNoLimit : low,
                   sign && *sign <= 0 ? kNoLimit : high);
  }

  /// Turns the conditions that wait into one requirement.
  void settle(std::string otherwise) {
    const Expr all = ir::simplify(ir::all_of(std::exchange(conditions_, {})));
    if (ir::constant(all) != 1) result_.requirements.push_back({all, std::move(otherwise)});
  }

  static constexpr Wide kNoLimit = ir::Interval::kUnbounded;

  const Reading& reading_;
  const std::vector<Induction>& inductions_;
  bool is_only_exit_;
  ir::Sym iteration_ = ir::make_counter("iteration");
  ir::Substitution in_iteration_;
  std::string name_;

  /// The test is `left_ < right_`, or `<=` or `!=`.
  Expr left_;
  Expr right_;
  bool includes_bound_ = false;
  bool is_inequality_ = false;
  std::vector<Conversion> conversions_;

  Polynomial slope_;
  Polynomial distance_;
  Expr trips_;
  std::vector<Expr> conditions_;
  TripCount result_;
};

}  // namespace

std::variant<TripCount, std::string> count_trips(const Reading& reading, const Expr& test,
                                                 const std::vector<Induction>& inductions,
                                                 bool is_only_exit) {
  return Counter(reading, inductions, is_only_exit).count(test);
}

ir::Interval range_of(const Reading& reading, const Expr& index) {
  return ir::interval(index, [&](const ir::Sym& symbol) -> std::optional<ir::Interval> {
    const auto found = reading.counter_ranges.find(symbol);
    if (found == reading.counter_ranges.end()) return {};
    return found->second;
  });
}

}  // namespace lw::frontend
