#include "frontend/loops.h"

#include <algorithm>

#include "frontend/expressions.h"
#include "frontend/syntax.h"
#include "frontend/types.h"
#include "ir/simplify.h"
#include "support/checked.h"

namespace lw::frontend {
namespace {

using ir::Wide;

/// Steps and offsets are kept small, so that adding a few of them cannot overflow.
constexpr std::int64_t kLargestStep = std::int64_t{1} << 31;
/// Stands in for the ends of 64-bit types in conditions, leaving room for arithmetic on them.
constexpr std::int64_t kLargestLimit = std::int64_t{1} << 62;

struct Start {
  const clang::VarDecl* variable = nullptr;
  const clang::Expr* value = nullptr;
};

struct Step {
  std::int64_t size = 0;
  /// False if stepping out of the counter's type is undefined, so that it never happens.
  bool may_wrap = false;
};

/// On its way to the comparison, the counter plus `offset` is reduced to `type`.
struct Conversion {
  ir::Type type;
  std::int64_t offset = 0;
};

/// The loop runs while `counter + offset comparison bound`, if no conversion changes a value.
struct Test {
  clang::BinaryOperatorKind comparison;
  const clang::Expr* bound = nullptr;
  std::int64_t offset = 0;
  std::vector<Conversion> conversions;
};

/// An index, with numbers that it lies between.
struct Ranged {
  ir::Expr value;
  ir::Interval range;

  Ranged operator+(std::int64_t offset) const {
    return {ir::simplify(value + ir::Expr(offset)), {range.low + offset, range.high + offset}};
  }
};

Start read_start(const Reading& reading, const clang::ForStmt* loop) {
  const auto* declaration = dyn_cast_or_null<clang::DeclStmt>(loop->getInit());
  if (declaration != nullptr && declaration->isSingleDecl()) {
    const auto* variable = dyn_cast<clang::VarDecl>(declaration->getSingleDecl());
    if (variable != nullptr && variable->hasInit() && variable->hasLocalStorage() &&
        !variable->hasAttrs()) {
      return {variable, variable->getInit()};
    }
  }
  const auto* assignment = dyn_cast_or_null<clang::BinaryOperator>(loop->getInit());
  if (assignment != nullptr && assignment->getOpcode() == clang::BO_Assign) {
    if (const clang::VarDecl* variable = named_variable(assignment->getLHS())) {
      if (std::get_if<IdleCounter>(reading.find(variable)) != nullptr) {
        return {variable, assignment->getRHS()};
      }
      reading.parsed.refuse(assignment,
                            fmt::format("a loop that counts with '{}', which is a parameter, a "
                                        "global, a reference or the counter of an outer loop",
                                        variable->getNameAsString()));
    }
  }
  reading.parsed.refuse(reading.parsed.where(loop->getForLoc()),
                        "a loop that does not start by setting one counter",
                        "write it as 'for (int i = first; i < end; ++i)'");
}

std::optional<std::int64_t> small_constant(Reading& reading, const clang::Expr* expr) {
  const std::optional<std::int64_t> value = ir::constant(read_value(reading, expr));
  return value && *value >= -kLargestStep && *value <= kLargestStep ? value : std::nullopt;
}

Step read_step(Reading& reading, const clang::ForStmt* loop, const clang::VarDecl* counter,
               ir::Type type) {
  const auto stepping = [&](std::int64_t size, ir::Type computed_in) {
    return Step{size, ir::is_unsigned(type) || computed_in != type};
  };
  const clang::Expr* change = loop->getInc() != nullptr ? loop->getInc()->IgnoreParens() : nullptr;
  if (change != nullptr && named_variable(store_target(change)) == counter) {
    if (const auto* unary = dyn_cast<clang::UnaryOperator>(change)) {
      return stepping(unary->isIncrementOp() ? 1 : -1, promoted(type));
    }
    const auto* sum = llvm::cast<clang::BinaryOperator>(change);
    if (sum->getOpcode() == clang::BO_Assign) {
      sum = dyn_cast<clang::BinaryOperator>(sum->getRHS()->IgnoreParenImpCasts());
      if (sum != nullptr && !sum->isAdditiveOp()) sum = nullptr;
    }
    if (sum != nullptr && named_variable(sum->getLHS()) == counter) {
      const std::optional<ir::OpKind> kind = arithmetic_kind(sum->getOpcode());
      const std::int64_t size = small_constant(reading, sum->getRHS()).value_or(0);
      if (size != 0 && (kind == ir::OpKind::Add || kind == ir::OpKind::Sub)) {
        // Clang has converted the right operand to the type of the sum.
        return stepping(kind == ir::OpKind::Add ? size : -size,
                        type_of(reading.parsed, sum->getRHS()));
      }
    }
  }
  reading.parsed.refuse(
      reading.parsed.where(change != nullptr ? change->getSourceRange() : loop->getForLoc()),
      fmt::format("a loop that does not step '{}' by a constant", counter->getNameAsString()));
}

/// Whether `side` is the counter, converted and plus constants; if so, `test` says how.
bool trace_counter(Reading& reading, const clang::Expr* side, const clang::VarDecl* counter,
                   Test& test) {
  side = side->IgnoreParens();
  if (isa<clang::DeclRefExpr>(side)) return named_variable(side) == counter;
  const std::optional<ir::Type> type = arithmetic_type(reading.parsed.ast(), side->getType());
  if (!type || !ir::is_integer(*type)) return false;

  if (const auto* cast = dyn_cast<clang::CastExpr>(side)) {
    const clang::CastKind kind = cast->getCastKind();
    const bool converts = kind == clang::CK_IntegralCast;
    if (!converts && kind != clang::CK_LValueToRValue && kind != clang::CK_NoOp) return false;
    if (!trace_counter(reading, cast->getSubExpr(), counter, test)) return false;
    if (converts) test.conversions.push_back({*type, test.offset});
    return true;
  }
  const auto* sum = dyn_cast<clang::BinaryOperator>(side);
  if (sum == nullptr || !sum->isAdditiveOp() ||
      !trace_counter(reading, sum->getLHS(), counter, test)) {
    return false;
  }
  const std::optional<std::int64_t> term = small_constant(reading, sum->getRHS());
  if (!term) return false;
  test.offset += sum->getOpcode() == clang::BO_Add ? *term : -*term;
  if (ir::is_unsigned(*type)) test.conversions.push_back({*type, test.offset});
  return true;
}

Test read_test(Reading& reading, const clang::ForStmt* loop, const clang::VarDecl* counter) {
  const clang::Expr* condition = loop->getCond();
  const auto* comparison =
      condition != nullptr && loop->getConditionVariable() == nullptr
          ? dyn_cast<clang::BinaryOperator>(condition->IgnoreImplicit()->IgnoreParens())
          : nullptr;
  if (comparison != nullptr &&
      (comparison->isRelationalOp() || comparison->getOpcode() == clang::BO_NE)) {
    Test test{comparison->getOpcode(), comparison->getRHS()};
    if (trace_counter(reading, comparison->getLHS(), counter, test)) return test;
    test = {clang::BinaryOperator::reverseComparisonOp(test.comparison), comparison->getLHS()};
    if (trace_counter(reading, comparison->getRHS(), counter, test)) return test;
  }
  reading.parsed.refuse(
      reading.parsed.where(condition != nullptr ? condition->getSourceRange() : loop->getForLoc()),
      fmt::format("a loop whose condition does not compare '{}' with an integer bound",
                  counter->getNameAsString()));
}

ir::Interval range_of(const Reading& reading, const ir::Expr& index) {
  return ir::interval(index, [&](const ir::Sym& symbol) -> std::optional<ir::Interval> {
    const auto found = reading.counter_ranges.find(symbol);
    if (found == reading.counter_ranges.end()) return {};
    return found->second;
  });
}

Ranged read_ranged(Reading& reading, const clang::Expr* expr) {
  const ir::Expr value = read_index(reading, expr);
  const ir::Type type = type_of(reading.parsed, expr);
  const ir::Interval range = range_of(reading, value);
  return {value, {std::max(range.low, ir::lowest(type)), std::min(range.high, ir::highest(type))}};
}

/// The conditions under which a loop counts as unbounded integers would.
class Exactness {
 public:
  void at_most(const Ranged& index, Wide limit) {
    if (index.range.high > limit) require(index.value <= clamped(limit));
  }
  void at_least(const Ranged& index, Wide limit) {
    if (index.range.low < limit) require(index.value >= clamped(limit));
  }
  void require(const ir::Expr& condition) { conditions_.push_back(condition); }

  /// Turns what has been required into one obligation.
  void settle(Reading& reading, const clang::Expr* test, const std::string& otherwise) {
    if (conditions_.empty()) return;
    const ir::Expr all = ir::simplify(ir::all_of(std::exchange(conditions_, {})));
    if (ir::constant(all) == 0) reading.parsed.refuse(test, "a loop in which " + otherwise);
    if (!ir::constant(all)) reading.oblige(all, otherwise);
  }

 private:
  /// A limit that is this far out is always an end of a type, so clamping only asks for more.
  static ir::Expr clamped(Wide limit) {
    return static_cast<std::int64_t>(std::clamp<Wide>(limit, -kLargestLimit, kLargestLimit));
  }

  std::vector<ir::Expr> conditions_;
};

/// A loop that goes from `first` up or down to just before `end`, in unbounded integers.
struct Progression {
  Ranged first;
  Ranged end;
  std::int64_t step = 0;

  bool rises() const { return step > 0; }
  ir::Expr distance() const { return rises() ? end.value - first.value : first.value - end.value; }

  /// Not positive if the loop is empty, since the division truncates.
  ir::Expr trips() const {
    const std::int64_t stride = std::abs(step);
    if (stride == 1) return ir::simplify(distance());
    return ir::simplify((distance() + ir::Expr(stride - 1)) / ir::Expr(stride));
  }

  /// No value that is tested lies beyond both this and `first`.
  Ranged farthest() const {
    if (const std::optional<std::int64_t> count = ir::constant(trips())) {
      return first + checked_mul(std::max<std::int64_t>(*count, 0), step);
    }
    return end + (rises() ? step - 1 : step + 1);
  }
};

void oblige_to_count_exactly(Reading& reading, const clang::Expr* condition,
                             const ir::Symbol& counter, const Progression& values, const Step& step,
                             const Test& test) {
  Exactness exactness;
  if (step.may_wrap) {
    if (values.rises()) {
      exactness.at_most(values.farthest(), ir::highest(counter.type));
    } else {
      exactness.at_least(values.farthest(), ir::lowest(counter.type));
    }
    exactness.settle(reading, condition,
                     fmt::format("the counter '{}' may wrap around", counter.name));
  }

  bool may_change = false;
  for (const auto& [type, offset] : test.conversions) {
    const Wide low = ir::lowest(type) - offset;
    const Wide high = ir::highest(type) - offset;
    if (ir::lowest(counter.type) < low) {
      may_change = true;
      exactness.at_least(values.first, low);
      if (!values.rises()) exactness.at_least(values.farthest(), low);
    }
    if (ir::highest(counter.type) > high) {
      may_change = true;
      exactness.at_most(values.first, high);
      if (values.rises()) exactness.at_most(values.farthest(), high);
    }
  }
  exactness.settle(
      reading, condition,
      fmt::format("the counter '{}' may change its value when it is compared", counter.name));

  // A counter that misses its bound and cannot wrap must overflow, which no defined program does.
  if (test.comparison == clang::BO_NE && (step.may_wrap || may_change)) {
    const ir::Expr distance = ir::simplify(values.distance());
    if (range_of(reading, distance).low < 0) exactness.require(distance >= ir::Expr(0));
    const std::int64_t stride = std::abs(step.size);
    if (stride > 1) exactness.require(ir::eq(distance % ir::Expr(stride), 0));
    exactness.settle(reading, condition,
                     fmt::format("the counter '{}' may miss its bound", counter.name));
  }
}

}  // namespace

LoopHead read_loop_head(Reading& reading, const clang::ForStmt* loop) {
  const Start start = read_start(reading, loop);
  const clang::VarDecl* variable = start.variable;
  if (!variable->getType()->isIntegerType() || variable->getType()->isBooleanType()) {
    reading.parsed.refuse(variable, fmt::format("a loop whose counter '{}' is not an integer",
                                                variable->getNameAsString()));
  }
  const ir::Symbol written =
      symbol_for(reading.parsed, variable, variable->getType(), ir::Role::Counter);
  reading.bindings[variable] = IdleCounter{};

  const Ranged first = read_ranged(reading, start.value);
  const Test test = read_test(reading, loop, variable);
  const Step step = read_step(reading, loop, variable, written.type);
  const bool looks_up = test.comparison == clang::BO_LT || test.comparison == clang::BO_LE;
  if (test.comparison != clang::BO_NE && looks_up != (step.size > 0)) {
    reading.parsed.refuse(loop->getInc(),
                          fmt::format("a loop that steps '{}' away from its bound", written.name));
  }
  const int past_bound = test.comparison == clang::BO_LE   ? 1
                         : test.comparison == clang::BO_GE ? -1
                                                           : 0;
  const Progression values{first, read_ranged(reading, test.bound) + (past_bound - test.offset),
                           step.size};
  oblige_to_count_exactly(reading, loop->getCond(), written, values, step, test);

  const ir::Sym counter =
      ir::make_symbol({.name = written.name, .role = ir::Role::Counter, .where = written.where});
  if (step.size == 1) {
    reading.counter_ranges[counter] = {first.range.low,
                                       std::max(first.range.low, values.end.range.high - 1)};
    return {variable, counter, first.value, values.end.value,
            ir::narrow(written.type, ir::var(counter))};
  }
  const ir::Expr value = ir::simplify(first.value + ir::Expr(step.size) * ir::var(counter));
  return {variable, counter, 0, values.trips(), ir::narrow(written.type, value)};
}

}  // namespace lw::frontend
