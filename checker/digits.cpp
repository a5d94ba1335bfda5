#include "checker/digits.h"

#include <set>

#include "ir/simplify.h"
#include "ir/traverse.h"

namespace lw::checker {
namespace {

using ir::Expr;

/// `counter % high / low`.
struct Field {
  std::int64_t low;
  std::int64_t high;
};

/// Null unless `expr` is the counter, which is below `end`, under divisions by constants.
std::optional<Field> field_of(const Expr& expr, const ir::Sym& counter, std::int64_t end) {
  if (ir::same(expr, ir::var(counter))) return Field{1, end};
  const ir::Op* quotient = ir::as_op(expr, ir::OpKind::Div);
  const ir::Op* division = quotient != nullptr ? quotient : ir::as_op(expr, ir::OpKind::Rem);
  if (division == nullptr) return std::nullopt;
  const std::int64_t by = ir::constant(division->operands[1]).value_or(0);
  const std::optional<Field> inner = field_of(division->operands[0], counter, end);
  if (!inner || by < 1) return std::nullopt;
  const std::int64_t cut = by > inner->high / inner->low ? inner->high : inner->low * by;
  return quotient != nullptr ? Field{cut, inner->high} : Field{inner->low, cut};
}

std::optional<InDigits> split_at(const Access& access, std::size_t depth, std::int64_t end) {
  const ir::Stmt& owner = access.path[depth].owner;
  const ir::Sym& counter = ir::as<ir::For>(owner)->counter;
  std::set<std::int64_t> weights = {1};
  for (const Expr& subscript : access.index) {
    ir::contains(subscript, [&](const Expr& part) {
      if (const auto field = field_of(part, counter, end))
        weights.insert({field->low, field->high});
      return false;
    });
  }
  weights.erase(end);
  if (weights.size() < 2) return std::nullopt;

  InDigits result{access, counter};
  auto& path = result.access.path;
  auto position = path.erase(path.begin() + static_cast<std::ptrdiff_t>(depth));
  std::vector<std::pair<std::int64_t, Expr>> digits;
  for (auto weight = weights.begin(); weight != weights.end(); ++weight) {
    const std::int64_t next = std::next(weight) == weights.end() ? end : *std::next(weight);
    const ir::For loop{ir::make_counter("digit"), 0, (next - 1) / *weight + 1};
    position = path.insert(position, {ir::with_node(owner, loop)});
    digits.emplace_back(*weight, ir::var(loop.counter));
  }
  const ir::ExprMap spelled = [&](const Expr& expr) {
    const auto field = field_of(expr, counter, end);
    if (!field) return ir::map_children(expr, spelled);
    Expr sum = 0;
    for (const auto& [weight, digit] : digits) {
      if (weight >= field->low && weight < field->high) sum = sum + digit * (weight / field->low);
    }
    return sum;
  };
  for (Expr& subscript : result.access.index) subscript = ir::simplify(spelled(subscript));
  result.value = spelled(ir::var(counter));
  for (std::size_t inner = depth + digits.size(); inner < path.size(); ++inner)
    path[inner].owner = ir::map_expressions(path[inner].owner, spelled);
  return result;
}

}  // namespace

std::optional<InDigits> in_digits(const Access& access) {
  for (std::size_t depth = 0; depth < access.path.size(); ++depth) {
    const auto* loop = ir::as<ir::For>(access.path[depth].owner);
    if (loop == nullptr || ir::constant(loop->lower) != 0) continue;
    const std::int64_t end = ir::constant(loop->upper).value_or(0);
    if (auto result = end > 1 ? split_at(access, depth, end) : std::nullopt) return result;
  }
  return std::nullopt;
}

}  // namespace lw::checker
