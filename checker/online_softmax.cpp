#include "checker/online_softmax.h"

#include <fmt/core.h>

#include <algorithm>

#include "checker/coverage.h"
#include "checker/flow.h"
#include "checker/reduction.h"
#include "checker/update.h"
#include "ir/print.h"
#include "ir/simplify.h"

namespace lw::checker {
namespace {

using ir::Expr;
using ir::OpKind;

/// How a value changes when `top` falls by d.
enum class Scaling : std::uint8_t {
  Zero,          ///< The literal, which is both of the next two.
  Steady,        ///< Not at all.
  Proportional,  ///< By the factor exp(d).
  Other,
};

Scaling of_sum(Scaling a, Scaling b) {
  if (a == Scaling::Zero || b == Scaling::Zero) return std::max(a, b);
  return a == b ? a : Scaling::Other;
}

Scaling of_product(Scaling a, Scaling b) {
  return std::min(a, b) >= Scaling::Proportional ? Scaling::Other
                                                 : std::max({a, b, Scaling::Steady});
}

/// `top = max(top, value)`, however it is spelled.
struct Raise {
  Access write;
  Expr value;
};

class Prover {
 public:
  Prover(const Context& context, const ir::Stmt& first, const ir::Stmt& second, ir::Sym top)
      : flow_(context, {first, second}), second_(second), top_(std::move(top)) {}

  OnlineSoftmax prove() {
    for (const Access& write : flow_.writes_of(top_)) add_raise(write);
    ir::walk({second_}, [&](const ir::Stmt& stmt) { classify(stmt); });
    for (const Access& read : steady_reads_) require_steady(read);
    for (const Access& write : steady_writes_) {
      if (is_among(write.buffer, result_.sums) || is_among(write.buffer, result_.weights))
        object(write.stmt, fmt::format("'{}' would mix values that need rescaling with this one",
                                       write.buffer->name));
    }
    return result_;
  }

 private:
  static bool is_among(const ir::Sym& buffer, const std::vector<ir::Sym>& buffers) {
    return std::ranges::count(buffers, buffer) > 0;
  }

  bool is_in_second(const Access& access) const {
    return (access.path.empty() ? access.stmt : access.path[0].owner) == second_;
  }

  void require(Verdict verdict) {
    if (result_.verdict) result_.verdict = std::move(verdict);
  }

  void object(const ir::Stmt& at, const std::string& reason, const std::string& help = "") {
    require(refuted({"value", reason, at->origin.where}, help));
  }

  void add_raise(Access write) {
    Expr value = with_extreme(ir::as<ir::Assign>(write.stmt)->value);
    if (const auto update = as_extreme_update(write.path.back().owner)) {
      value = update->value;
      write.path.pop_back();
    }
    const std::optional<Update> update = as_update({top_, {}, value});
    const OpKind kind = update ? update->operation.kind : OpKind::Add;
    if (is_in_second(write) || (kind != OpKind::Max && kind != OpKind::Fmax)) {
      return object(write.stmt, fmt::format("'{0}' may change only in the first loop, by {0} = "
                                            "max({0}, x)",
                                            top_->name));
    }
    const ir::Kernel& kernel = flow_.context().kernel();
    if (kind == OpKind::Max && update->position == 1 && !kernel.allows(ir::OptIn::Reassociate) &&
        !kernel.allows(ir::OptIn::Finite)) {
      object(write.stmt, "after a NaN, this maximum could fall",
             "k:allow(\"reassociate\") permits this, and may change the result");
    }
    raises_.push_back({std::move(write), update->operation.operands[1 - update->position]});
  }

  const Access& access_in(const ir::Stmt& stmt, const ir::Load& element, bool is_write) const {
    return *std::ranges::find_if(flow_.accesses(), [&](const Access& access) {
      return access.stmt == stmt && access.is_write == is_write &&
             access.buffer == element.buffer && ir::same(access.index, element.index);
    });
  }

  bool is_sum(const Access& write) const {
    return write.private_depth == 0 &&
           std::ranges::all_of(flow_.accesses(), [&](const Access& access) {
             return access.buffer != write.buffer ||
                    (is_in_second(access) && reduction_operator(access) == OpKind::Add);
           });
  }

  void classify(const ir::Stmt& stmt) {
    const auto* assign = ir::as<ir::Assign>(stmt);
    for (const Expr& steering : assign != nullptr ? assign->index : ir::expressions(stmt)) {
      if (scaling(steering, stmt) > Scaling::Steady)
        object(stmt, fmt::format("this depends on the final value of '{}'", top_->name));
    }
    if (assign == nullptr) return;
    const Access& write = access_in(stmt, {assign->buffer, assign->index}, true);
    const bool adds = ir::is_float(assign->buffer->type) && is_sum(write);
    const Expr old = ir::load(assign->buffer, assign->index);
    const Expr term = ir::transform(assign->value, [&](const Expr& part) {
      return adds && ir::same(part, old) ? ir::real(old.type(), 0) : part;
    });
    const Scaling stored = scaling(term, stmt);
    if (stored == Scaling::Other) {
      object(stmt, fmt::format("this needs the final value of '{0}', and is not proportional to "
                               "exp(x - {0})",
                               top_->name));
    }
    if (stored == Scaling::Steady) steady_writes_.push_back(write);
    if (stored != Scaling::Proportional) return;
    std::vector<ir::Sym>& found = adds ? result_.sums : result_.weights;
    if (!is_among(write.buffer, found)) found.push_back(write.buffer);
    proportional_writes_.push_back(write);
  }

  Scaling scaling(const Expr& expr, const ir::Stmt& stmt) {
    if (const auto* number = expr.as<ir::Real>())
      return number->value == 0 ? Scaling::Zero : Scaling::Steady;
    if (const Expr lowered = shifted_exponent(expr)) {
      require_taken_in(lowered, access_in(stmt, {top_, {}}, false));
      return scaling(lowered, stmt) <= Scaling::Steady ? Scaling::Proportional : Scaling::Other;
    }
    std::vector<Scaling> parts;
    for (const Expr& part : ir::children(expr)) parts.push_back(scaling(part, stmt));
    if (const auto* operation = expr.as<ir::Op>(); operation && ir::is_float(expr.type())) {
      const bool is_led_by_steady = parts[0] <= Scaling::Steady;
      switch (operation->kind) {
        case OpKind::Neg: return parts[0];
        case OpKind::Add:
        case OpKind::Sub: return of_sum(parts[0], parts[1]);
        case OpKind::Mul: return of_product(parts[0], parts[1]);
        case OpKind::Fma: return of_sum(of_product(parts[0], parts[1]), parts[2]);
        case OpKind::Div:
          return parts[1] <= Scaling::Steady ? of_product(parts[0], parts[1]) : Scaling::Other;
        case OpKind::Select: return is_led_by_steady ? of_sum(parts[1], parts[2]) : Scaling::Other;
        case OpKind::Cast:
          if (!ir::is_half(expr.type())) return parts[0];
          break;
        default: break;
      }
    }
    if (std::ranges::any_of(parts, [](Scaling part) { return part > Scaling::Steady; }))
      return Scaling::Other;
    const auto* element = expr.as<ir::Load>();
    return element != nullptr ? of_read(access_in(stmt, *element, false)) : Scaling::Steady;
  }

  /// The x of exp(x - top), or null.
  Expr shifted_exponent(const Expr& expr) const {
    const ir::Op* power = ir::as_op(expr, OpKind::Exp);
    if (power == nullptr) return {};
    Expr exponent = power->operands[0];
    // C's `exp` takes a double.
    if (ir::as_op(exponent, OpKind::Cast) != nullptr && exponent.type() == ir::Type::F64)
      exponent = Expr(ir::children(exponent)[0]);
    const ir::Op* difference = ir::as_op(exponent, OpKind::Sub);
    return difference != nullptr && ir::same(difference->operands[1], ir::load(top_, {}))
               ? difference->operands[0]
               : Expr();
  }

  Scaling of_read(Access read) {
    if (read.buffer == top_) return Scaling::Other;
    // It stands for each read of that element in its statement.
    read.conditions.clear();
    std::vector<Access> sources;
    std::ranges::copy_if(proportional_writes_, std::back_inserter(sources),
                         [&](const Access& write) { return write.buffer == read.buffer; });
    if (!sources.empty() && initialised(flow_.context(), read, sources, {}))
      return Scaling::Proportional;
    steady_reads_.push_back(std::move(read));
    return Scaling::Steady;
  }

  void require_steady(const Access& read) {
    for (const Access& write : proportional_writes_) {
      if (write.buffer != read.buffer) continue;
      require(flow_.never_reaches(
          write, read, {},
          {"dependence", "this could read a value of another scale", read.stmt->origin.where}));
    }
  }

  /// Otherwise exp(x - top) could overflow while `top` is low.
  void require_taken_in(const Expr& x, const Access& use) {
    if (std::ranges::any_of(raises_, [&](const Raise& raise) { return takes_in(raise, x, use); }))
      return;
    require(refuted({"overflow",
                     fmt::format("'{}' could exceed '{}' as it stands after the same iteration of "
                                 "the first loop",
                                 ir::to_string(x), top_->name),
                     use.stmt->origin.where}));
  }

  bool takes_in(const Raise& raise, const Expr& x, const Access& use) const {
    const std::optional<ir::Substitution> counters = matching_counters(raise.write.path, use.path);
    if (!counters ||
        !ir::same(ir::simplify(ir::substitute(raise.value, *counters)), ir::simplify(x)))
      return false;
    return !ir::contains(x, [&](const Expr& part) {
      const auto* element = part.as<ir::Load>();
      return element != nullptr && !is_unchanged(*element, raise.write, use, *counters);
    });
  }

  /// Values for the counters on `path` at which it runs whenever `other` does. Both start with one
  /// of the two loops, which are paired whatever their bounds look like.
  std::optional<ir::Substitution> matching_counters(const ir::Path& path,
                                                    const ir::Path& other) const {
    ir::Substitution counters;
    auto next = other.begin();
    for (const ir::Enclosure& enclosure : path) {
      const auto* loop = ir::as<ir::For>(enclosure.owner);
      const Expr inside = condition_inside(enclosure);
      const auto is_changed = [&](const Expr& part) {
        return part.as<ir::Load>() != nullptr && flow_.changes(part.as<ir::Load>()->buffer);
      };
      if (ir::contains(inside, is_changed)) return std::nullopt;
      for (bool is_found = false; !is_found; ++next) {
        if (next == other.end()) return std::nullopt;
        const auto* twin = ir::as<ir::For>(next->owner);
        if ((loop == nullptr) != (twin == nullptr)) continue;
        ir::Substitution trial = counters;
        if (loop != nullptr) trial.emplace_back(loop->counter, ir::var(twin->counter));
        is_found = next == other.begin() || ir::same(ir::simplify(ir::substitute(inside, trial)),
                                                     ir::simplify(condition_inside(*next)));
        if (is_found) counters = std::move(trial);
      }
    }
    return counters;
  }

  bool is_unchanged(const ir::Load& element, const Access& raise, Access use,
                    const ir::Substitution& counters) const {
    use.buffer = element.buffer;
    use.index = element.index;
    // The statement may hold the exponential under other conditions too.
    use.conditions.clear();
    const Instance before = flow_.instance(raise);
    const Instance after = flow_.instance(use);
    return std::ranges::all_of(flow_.writes_of(element.buffer), [&](const Access& access) {
      const Instance write = flow_.instance(access);
      std::vector<Expr> conditions = same_element(write, after);
      for (const auto& [counter, value] : counters)
        conditions.push_back(ir::eq(before[counter], after.rename(value)));
      conditions.push_back(runs_before(before, write));
      conditions.push_back(runs_before(write, after));
      return static_cast<bool>(
          never(flow_.context(), all_run({&before, &write, &after}, conditions), {}));
    });
  }

  Flow flow_;
  ir::Stmt second_;
  ir::Sym top_;
  std::vector<Raise> raises_;
  std::vector<Access> proportional_writes_;
  std::vector<Access> steady_writes_;
  std::vector<Access> steady_reads_;
  OnlineSoftmax result_;
};

}  // namespace

OnlineSoftmax online_softmax(const Context& context, const ir::Stmt& first, const ir::Stmt& second,
                             const ir::Sym& top) {
  return Prover(context, first, second, top).prove();
}

}  // namespace lw::checker
