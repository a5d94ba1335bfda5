#include "backends/index_limits.h"

#include <fmt/format.h>

#include <algorithm>

#include "backends/address.h"
#include "ir/print.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"

namespace lw::backends {
namespace {

using namespace ir;

/// No machine has an array of 2^59 elements, so no subscript of a real access is that large.
constexpr int kOffsetBits = 59;
constexpr int kLargestBits = 62;

/// Looks for an index that may not fit.
class OverflowSearch {
 public:
  OverflowSearch(Ranges ranges, const std::vector<Limit>& limits) : ranges_(std::move(ranges)) {
    for (const Limit& limit : limits) ranges_.assume(limit);
  }

  bool fits(const Block& block) {
    return std::ranges::all_of(block, [&](const Stmt& stmt) { return fits(stmt); });
  }

  bool fits(const std::vector<Expr>& exprs) {
    return std::ranges::all_of(exprs, [&](const Expr& expr) { return fits(expr); });
  }

  Expr culprit;
  SourceRange where;

 private:
  bool fits(const Stmt& stmt) {
    where = stmt->origin.where;
    if (!fits(expressions(stmt))) return false;
    const auto* call = as<Call>(stmt);
    for (std::size_t i = 0; call != nullptr && i < call->arguments.size(); ++i) {
      const Expr offset = untouched_offset(*call, i);
      if (offset && !fits(offset)) return false;
    }
    if (const auto* alloc = as<Alloc>(stmt)) return fits(alloc->buffer->shape);
    if (const auto* loop = as<For>(stmt)) {
      // OpenMP computes the trip count.
      if (loop->level != Level::Serial && !fits(loop->upper - loop->lower)) return false;
      ranges_.enter(*loop);
    }
    return std::ranges::all_of(blocks(stmt), [&](const Block* inner) { return fits(*inner); });
  }

  bool fits(const Expr& expr) {
    if (const auto* element = expr.as<Load>()) return fits(*element);
    if (!fits(children(expr))) return false;
    // The remainder is undefined where the quotient overflows.
    const Op* remainder = as_op(expr, OpKind::Rem);
    const Expr widest = remainder ? op(OpKind::Div, remainder->operands) : expr;
    if (expr.type() != Type::Index || ranges_.of(widest).fits(Type::Index)) return true;
    culprit = expr;
    return false;
  }

  bool fits(const Load& element) {
    const Symbol& buffer = *element.buffer;
    if (buffer.rows_may_overlap) return operands_fit(flat_offset(element, ranges_), kOffsetBits);
    for (std::size_t d = 0; d < element.index.size(); ++d) {
      if (!operands_fit(element.index[d], kOffsetBits) || (d > 0 && !fits(buffer.shape[d])))
        return false;
    }
    return true;
  }

  /// For an index whose own value is known to be at most 2^bits in size.
  bool operands_fit(const Expr& index, int bits) {
    const auto* operation = index.as<Op>();
    if (operation == nullptr || bits > kLargestBits) return fits(index);
    const std::vector<Expr>& operands = operation->operands;
    if (operation->kind == OpKind::Add || operation->kind == OpKind::Sub) {
      for (std::size_t side = 0; side < 2; ++side) {
        if (bits < kLargestBits && is_within(ranges_.of(operands[side]), bits))
          return fits(operands[side]) && operands_fit(operands[1 - side], bits + 1);
      }
    }
    if (operation->kind == OpKind::Mul) {
      for (std::size_t side = 0; side < 2; ++side) {
        if (constant(operands[side]).value_or(0) != 0)
          return operands_fit(operands[1 - side], bits);
      }
    }
    return operation->kind == OpKind::Rem ? fits(index) : fits(operands);
  }

  Ranges ranges_;
};

std::vector<Limit> limits_of(int bits, const Kernel& kernel, const Ranges& ranges) {
  std::vector<Limit> limits;
  for (const Sym& parameter : kernel.parameters) {
    if (parameter->role == Role::Parameter && is_integer(parameter->type) &&
        !is_within(ranges.of(var(parameter)), bits)) {
      limits.push_back({parameter, bits});
    }
  }
  return limits;
}

}  // namespace

std::vector<Limit> find_limits(const Kernel& kernel, const Ranges& ranges, const Block& block,
                               const std::vector<Expr>& on_entry) {
  const auto suffice = [&](const std::vector<Limit>& limits) {
    OverflowSearch search(ranges, limits);
    return search.fits(on_entry) && search.fits(block);
  };
  if (suffice({})) return {};

  // A smaller limit would send nearly every call to the fallback.
  int enough = 8;
  if (OverflowSearch search(ranges, limits_of(enough, kernel, ranges));
      !search.fits(on_entry) || !search.fits(block)) {
    throw Failure({.problem = Problem::Unsupported,
                   .message = fmt::format("cannot show that the index '{}' fits in 64 bits",
                                          to_string(search.culprit)),
                   .where = search.where ? search.where : kernel.where,
                   .help = "compute it from signed or narrower values"});
  }
  for (int too_many = kLargestBits + 1; too_many - enough > 1;) {
    const int middle = (enough + too_many) / 2;
    (suffice(limits_of(middle, kernel, ranges)) ? enough : too_many) = middle;
  }

  std::vector<Limit> limits = limits_of(enough, kernel, ranges);
  for (std::size_t i = limits.size(); i-- > 0;) {
    std::vector<Limit> fewer = limits;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
    if (suffice(fewer)) limits = std::move(fewer);
  }
  return limits;
}

}  // namespace lw::backends
