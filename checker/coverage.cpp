#include "checker/coverage.h"

#include <algorithm>

#include "checker/digits.h"
#include "ir/polynomial.h"
#include "ir/simplify.h"

namespace lw::checker {
namespace {

using ir::Expr;

struct Guess {
  bool clamps = false;  ///< Where counters share a subscript's range, the outer stops at its end.
  bool takes_last = false;  ///< A counter that no subscript fixes takes its last value.
};

/// Finds values for the counters of an access that make it touch a given element.
class Inverter {
 public:
  Inverter(const Access& access, Guess guess) : access_(access), guess_(guess) {
    for (const ir::Enclosure& enclosure : access.path) {
      if (const auto* loop = ir::as<ir::For>(enclosure.owner)) open_.push_back(loop);
    }
  }

  void guess(const std::vector<Expr>& element) {
    solve_collapsed_counters(element);
    solve_split_subscripts(element);
    for (std::size_t d = 0; d < element.size(); ++d)
      solve(ir::substitute(access_.index[d], values_), element[d]);
    for (const ir::For* loop : open_) {
      values_.emplace_back(
          loop->counter,
          ir::substitute(guess_.takes_last ? loop->upper - 1 : loop->lower, values_));
    }
  }

  /// Right whatever was guessed, since it states that the guessed iteration runs and hits.
  Expr condition(const std::vector<Expr>& element) {
    guess(element);
    std::vector<Expr> parts;
    parts.reserve(access_.path.size());
    for (const ir::Enclosure& enclosure : access_.path)
      parts.push_back(ir::substitute(condition_inside(enclosure), values_));
    for (const Expr& guard : access_.conditions) parts.push_back(ir::substitute(guard, values_));
    for (std::size_t d = 0; d < element.size(); ++d)
      parts.push_back(ir::eq(ir::substitute(access_.index[d], values_), element[d]));
    return ir::simplify(ir::all_of(parts));
  }

  const ir::Substitution& values() const { return values_; }

 private:
  struct Digit {
    const ir::For* loop;
    std::int64_t weight;
    Expr start;  ///< The counter's value that makes the subscript least.
  };

  /// `bound` in known values, or null if it depends on a counter that is still open.
  Expr known(const Expr& bound) const {
    const bool is_open = std::ranges::any_of(
        open_, [&](const ir::For* loop) { return ir::mentions(bound, loop->counter); });
    return is_open ? Expr() : ir::substitute(bound, values_);
  }

  /// Where subscripts take a counter apart, as `t / 16` and `t % 16` do, solves for its digits.
  void solve_collapsed_counters(const std::vector<Expr>& element) {
    const std::optional<InDigits> apart = in_digits(access_);
    if (!apart) return;
    Inverter inverter(apart->access, guess_);
    inverter.guess(element);
    for (const ir::For* open : std::exchange(open_, {})) {
      const Expr value = open->counter == apart->counter ? apart->value : ir::var(open->counter);
      values_.emplace_back(open->counter, ir::substitute(value, inverter.values()));
    }
  }

  /// Where a layout has cut x into the subscripts `a + x / c` and `x % c`, solves for x.
  void solve_split_subscripts(const std::vector<Expr>& element) {
    for (std::size_t low = 0; low < element.size(); ++low) {
      const ir::Op* remainder = ir::as_op(access_.index[low], ir::OpKind::Rem);
      for (std::size_t high = 0; remainder != nullptr && high < element.size(); ++high) {
        const Expr quotient = remainder->operands[0] / remainder->operands[1];
        const Expr start = known(ir::simplify(access_.index[high] - quotient));
        if (start)
          solve(ir::substitute(remainder->operands[0], values_),
                (element[high] - start) * remainder->operands[1] + element[low]);
      }
    }
  }

  /// Reads `wanted` as a mixed-radix number whose digits are the open counters of `subscript`.
  void solve(const Expr& subscript, const Expr& wanted) {
    // In a ring, the likely source has the same subscript before it wraps.
    const ir::Op* ring = ir::as_op(subscript, ir::OpKind::Rem);
    const ir::Op* other = ir::as_op(wanted, ir::OpKind::Rem);
    if (ring != nullptr && other != nullptr && ir::same(ring->operands[1], other->operands[1]))
      return solve(ring->operands[0], other->operands[0]);
    ir::Polynomial rest(subscript);
    std::vector<Digit> digits;
    for (const ir::For* loop : open_) {
      const auto parts = rest.linear_in(loop->counter);
      const auto weight = parts ? parts->slope.constant() : std::nullopt;
      if (!parts || !weight) return;
      if (*weight == 0) continue;
      const Expr start = known(*weight > 0 ? loop->lower : loop->upper - 1);
      digits.push_back({loop, *weight, start ? start : Expr(0)});
      rest = parts->rest;
    }
    std::ranges::sort(digits, std::greater(),
                      [](const Digit& digit) { return std::abs(digit.weight); });
    Expr left = wanted - rest.expr();
    for (const Digit& digit : digits) left = left - digit.start * digit.weight;
    for (const Digit& digit : digits) {
      Expr value = digit.start + (left / std::abs(digit.weight)) * (digit.weight > 0 ? 1 : -1);
      const Expr last = known(digit.loop->upper - 1);
      if (guess_.clamps && last && digit.weight > 0 && &digit != &digits.back())
        value = ir::min(value, last);
      value = ir::simplify(value);
      left = left - (value - digit.start) * digit.weight;
      values_.emplace_back(digit.loop->counter, value);
      std::erase(open_, digit.loop);
    }
  }

  const Access& access_;
  Guess guess_;
  std::vector<const ir::For*> open_;
  ir::Substitution values_;
};

bool is_must_effect(const Access& access) {
  return std::ranges::none_of(access.path,
                              [](const ir::Enclosure& enclosure) {
                                return ir::can_trap(condition_inside(enclosure));
                              }) &&
         std::ranges::none_of(access.conditions, ir::can_trap) &&
         std::ranges::none_of(access.index, ir::can_trap);
}

}  // namespace

Expr touched(const std::vector<Access>& sources, const std::vector<Expr>& element, bool thorough) {
  std::vector<Expr> options;
  for (const Access& source : sources) {
    if (!is_must_effect(source)) continue;
    for (const Guess guess : {Guess{}, Guess{true, false}, Guess{false, true}}) {
      const Expr option = Inverter(source, guess).condition(element);
      if (std::ranges::none_of(options, [&](const Expr& other) { return ir::same(option, other); }))
        options.push_back(option);
      if (!thorough) break;
    }
  }
  return ir::simplify(ir::any_of(options));
}

ir::Substitution last_iteration_touching(const Access& access, const std::vector<Expr>& element) {
  Inverter inverter(access, {.takes_last = true});
  inverter.guess(element);
  return inverter.values();
}

Verdict covered(const Context& context, const Access& access, const std::vector<Access>& sources,
                const Concern& concern, const Expr& alternative) {
  const Expr quick = ir::any_of({alternative, touched(sources, access.index, false)});
  Verdict verdict = holds_at(context, access, ir::simplify(quick), concern);
  if (verdict) return verdict;
  const Expr thorough = ir::any_of({alternative, touched(sources, access.index, true)});
  return ir::same(quick, thorough) ? verdict : holds_at(context, access, thorough, concern);
}

Verdict initialised(const Context& context, const Access& read, const std::vector<Access>& all,
                    const Concern& concern) {
  std::vector<Access> writes;
  for (const Access& write : all) {
    if (!write.is_write || write.order > read.order) continue;
    const std::size_t shared = common_depth(write.path, read.path);
    const bool is_other_branch = shared < write.path.size() && shared < read.path.size() &&
                                 write.path[shared].owner == read.path[shared].owner;
    if (is_other_branch) continue;
    writes.push_back(write);
    ir::Path& path = writes.back().path;
    path.erase(path.begin(), path.begin() + static_cast<std::ptrdiff_t>(shared));
  }
  return covered(context, read, writes, concern);
}

Expr in_shape(const ir::Sym& buffer, const std::vector<Expr>& index) {
  std::vector<Expr> parts;
  for (std::size_t d = 0; d < index.size(); ++d) {
    if (!buffer->shape[d]) return ir::boolean(false);
    parts.push_back(index[d] >= 0);
    parts.push_back(index[d] < buffer->shape[d]);
  }
  return ir::simplify(ir::all_of(parts));
}

}  // namespace lw::checker
