#include "checker/solver.h"

#include <algorithm>
#include <bit>

#include "checker/affine.h"
#include "checker/z3_solver.h"
#include "ir/traverse.h"
#include "support/overloaded.h"

namespace lw::checker {
namespace {

constexpr std::size_t kMostCached = 100000;

/// Bytes that are equal for two questions exactly when they differ only in their symbols.
class CanonicalForm {
 public:
  explicit CanonicalForm(char procedure) : bytes_(1, procedure) {}

  void add(const std::vector<ir::Expr>& exprs) {
    add_number(exprs.size());
    for (const ir::Expr& expr : exprs) {
      add_number(static_cast<std::size_t>(expr.type()) * std::variant_size_v<decltype(expr->node)> +
                 expr->node.index());
      add_number(std::visit(
          Overloaded{
              [](const ir::Int& number) { return static_cast<std::uint64_t>(number.value); },
              [](const ir::Real& number) { return std::bit_cast<std::uint64_t>(number.value); },
              [&](const ir::Var& scalar) { return number_of(scalar.symbol.get()); },
              [&](const ir::Load& element) { return number_of(element.buffer.get()); },
              [](const ir::Op& operation) { return static_cast<std::uint64_t>(operation.kind); },
              [&](const ir::Unspecified&) { return number_of(expr.get()); },
          },
          expr->node));
      add(ir::children(expr));
    }
  }

  std::string take() { return std::move(bytes_); }

 private:
  /// Seven bits a byte; the top bit says that more follow.
  void add_number(std::uint64_t number) {
    for (; number >= 0x80; number >>= 7U) bytes_ += static_cast<char>(number | 0x80U);
    bytes_ += static_cast<char>(number);
  }

  std::uint64_t number_of(const void* object) {
    const auto position =
        static_cast<std::uint64_t>(std::ranges::find(objects_, object) - objects_.begin());
    if (position == objects_.size()) objects_.push_back(object);
    return position;
  }

  std::string bytes_;
  std::vector<const void*> objects_;
};

std::string cache_key(char procedure, const std::vector<ir::Expr>& conditions,
                      const std::vector<ir::Expr>& wanted) {
  CanonicalForm form(procedure);
  form.add(conditions);
  form.add(wanted);
  return form.take();
}

}  // namespace

Answer Solver::estimate(const std::vector<ir::Expr>& conditions,
                        const std::vector<ir::Expr>& wanted) {
  if (cache_.size() > kMostCached) cache_.clear();
  const auto [entry, is_new] = cache_.try_emplace(cache_key('e', conditions, wanted));
  ++(is_new ? statistics_.fast_path : statistics_.cache_hits);
  if (is_new) entry->second = solve_affine(conditions, wanted, false).answer;
  return entry->second;
}

Answer Solver::solve(const std::vector<ir::Expr>& conditions, const std::vector<ir::Expr>& wanted) {
  ++statistics_.fast_path;
  if (auto [answer, is_exact] = solve_affine(conditions, wanted); is_exact) return answer;

  const auto [entry, is_new] = cache_.try_emplace(cache_key('s', conditions, wanted));
  ++(is_new ? statistics_.z3 : statistics_.cache_hits);
  if (is_new) entry->second = solve_with_z3(conditions, wanted);
  return entry->second;
}

}  // namespace lw::checker
