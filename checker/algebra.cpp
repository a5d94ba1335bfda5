#include "checker/algebra.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "checker/eager.h"
#include "checker/equality.h"
#include "checker/ledger.h"
#include "checker/value_range.h"
#include "ir/print.h"

namespace lw::checker {
namespace {

using ir::Expr;
using ir::OpKind;
using ir::OptIn;

/// Whether the outermost operation is defined for all values of its operands.
bool is_harmless(ValueRanges& ranges, const Expr& expr) {
  const auto* operation = expr.as<ir::Op>();
  if (operation == nullptr) return expr.as<ir::Load>() == nullptr;
  const Expr alone = ir::map_children(expr, [](const Expr& operand) {
    return operand.as<ir::Int>() != nullptr ? operand : ir::unspecified(operand.type());
  });
  if (!ir::can_trap(alone)) return true;
  const Expr& first = operation->operands.front();
  if (ir::is_float(first.type())) return false;
  const ir::Type type = expr.type();
  const ir::Interval left = ranges.of(first);
  const ir::Interval right = ranges.of(operation->operands.back());
  if (operation->kind == OpKind::Div || operation->kind == OpKind::Rem)
    return right.low > 0 || right.high < -1;
  if (operation->kind == OpKind::Shl || operation->kind == OpKind::Shr) {
    if (right.low < 0 || right.high >= 8 * ir::bytes(type)) return false;
    if (operation->kind == OpKind::Shr || ir::is_unsigned(type)) return true;
    if (left.low < 0) return false;
  }
  return ranges.unwrapped(expr).fits(type);
}

/// The first part of `next` that is neither harmless nor evaluated by `old` as well; or null.
Expr new_trap(const Context& context, const Expr& old, const Expr& next) {
  ValueRanges ranges(context, true);
  Expr found;
  walk_guarded(next, {}, [&](const Expr& part, const Guards& guards) {
    bool is_safe = found || is_harmless(ranges, part);
    walk_guarded(old, {}, [&](const Expr& earlier, const Guards& needed) {
      is_safe = is_safe || (ir::same(earlier, part) && are_among(needed, guards));
    });
    if (!is_safe) found = part;
  });
  return found;
}

/// The fewest opt-ins to add for a proof, quoted; none if no set of them gives one.
std::vector<std::string> missing_opt_ins(const Context& context, const Expr& old,
                                         const Expr& next) {
  const auto is_float = [](const Expr& part) { return ir::is_float(part.type()); };
  if (!ir::contains(old, is_float) && !ir::contains(next, is_float)) return {};
  constexpr std::array kOptIns = {OptIn::Contract, OptIn::Reassociate, OptIn::Finite,
                                  OptIn::Approximate};
  for (int size = 1; size <= static_cast<int>(kOptIns.size()); ++size) {
    for (unsigned set = 1; set < 1U << kOptIns.size(); ++set) {
      if (std::popcount(set) != size) continue;
      std::vector<OptIn> allowed = context.kernel().allowed;
      std::vector<std::string> names;
      for (std::size_t i = 0; i < kOptIns.size(); ++i) {
        if ((set >> i & 1U) == 0) continue;
        allowed.push_back(kOptIns.at(i));
        names.push_back(fmt::format("\"{}\"", ir::name(kOptIns.at(i))));
      }
      if (are_equal(context, allowed, old, next)) return names;
    }
  }
  return {};
}

}  // namespace

Verdict same_value(const Context& context, const Expr& old, const Expr& next,
                   const SourceRange& where) {
  if (!are_equal(context, context.kernel().allowed, old, next)) {
    const std::vector<std::string> missing = missing_opt_ins(context, old, next);
    if (missing.empty()) {
      return {Verdict::Kind::Undecided,
              "value",
              {"no rule shows that the two are equal",
               where,
               {ir::to_string(old), ir::to_string(next)}}};
    }
    return refuted({"rounding", "the two are not equal bit for bit", where},
                   fmt::format("k:allow({}) permits this, and may change the result",
                               fmt::join(missing, ", ")));
  }
  if (const Expr part = new_trap(context, old, next)) {
    return refuted(
        {"trap",
         fmt::format("'{}' could be undefined where the original is not", ir::to_string(part)),
         where});
  }
  Ledger::note_ruled_out("value", "the new expression would have another value, or be undefined");
  return {};
}

}  // namespace lw::checker
