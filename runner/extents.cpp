#include "runner/extents.h"

#include <algorithm>
#include <map>

#include "ir/interval.h"
#include "ir/traverse.h"

namespace lw::runner {
namespace {

/// More elements than any machine could be asked to hold, yet far from overflow.
constexpr ir::Wide kVast = ir::Wide{1} << 40;

class Estimator {
 public:
  Estimator(const ir::Kernel& kernel, const Arguments& arguments)
      : kernel_(kernel), scope_(kernel, arguments), extents_(arguments.size()) {}

  std::optional<std::vector<Extent>> estimate() {
    visit(kernel_.body);
    return is_bounded_ ? std::optional(extents_) : std::nullopt;
  }

 private:
  ir::Interval interval(const ir::Expr& expr) const {
    return ir::interval(expr, [&](const ir::Sym& symbol) -> std::optional<ir::Interval> {
      if (const auto found = counters_.find(symbol); found != counters_.end()) return found->second;
      const std::optional<ir::Wide> value = scope_.integer(ir::var(symbol));
      return value ? std::optional(ir::Interval{*value, *value}) : std::nullopt;
    });
  }

  void visit(const ir::Expr& expr) {
    for (const ir::Expr& child : ir::children(expr)) visit(child);
    const auto* load = expr.as<ir::Load>();
    if (load == nullptr || load->buffer->role != ir::Role::Array) return;
    Extent& extent = extents_.at(std::ranges::find(kernel_.parameters, load->buffer) -
                                 kernel_.parameters.begin());
    if (const std::optional<Extent> declared = declared_extent(load->buffer, scope_)) {
      extent = extent.joined(*declared);
    }
    const ir::Interval offsets = interval(flat_offset(load->buffer, load->index));
    // An unbounded `int` spans this much.
    if (offsets.high - offsets.low >= INT32_MAX || offsets.high > kVast || offsets.low < -kVast) {
      is_bounded_ = false;
      return;
    }
    extent = extent.joined(
        {static_cast<std::int64_t>(offsets.low), static_cast<std::int64_t>(offsets.high) + 1});
  }

  void visit(const ir::Block& block) {
    for (const ir::Stmt& stmt : block) {
      for (const ir::Expr& expr : ir::expressions(stmt)) visit(expr);
      if (const auto* loop = ir::as<ir::For>(stmt)) {
        const ir::Interval values{interval(loop->lower).low, interval(loop->upper).high - 1};
        if (values.low > values.high) continue;
        counters_[loop->counter] = values;
      }
      for (const ir::Block* inner : ir::blocks(stmt)) visit(*inner);
    }
  }

  const ir::Kernel& kernel_;
  Scope scope_;
  std::map<ir::Sym, ir::Interval> counters_;
  std::vector<Extent> extents_;
  bool is_bounded_ = true;
};

}  // namespace

Extent Extent::joined(const Extent& other) const {
  if (size() <= 0) return other;
  if (other.size() <= 0) return *this;
  return {std::min(first, other.first), std::max(end, other.end)};
}

ir::Expr flat_offset(const ir::Sym& buffer, const std::vector<ir::Expr>& index) {
  ir::Expr offset = index.empty() ? ir::Expr(0) : index.front();
  for (std::size_t d = 1; d < index.size(); ++d) offset = offset * buffer->shape[d] + index[d];
  return offset;
}

std::optional<Extent> declared_extent(const ir::Sym& array, const Scope& scope) {
  if (array->rank() > 0 && !array->shape.front()) return std::nullopt;
  ir::Wide count = 1;
  for (const ir::Expr& length : array->shape) {
    count = std::clamp<ir::Wide>(count * scope.integer(length).value_or(0), 0, kVast);
  }
  return Extent{0, static_cast<std::int64_t>(count)};
}

std::optional<std::vector<Extent>> estimate_extents(const ir::Kernel& kernel,
                                                    const Arguments& arguments) {
  return Estimator(kernel, arguments).estimate();
}

}  // namespace lw::runner
