#include "checker/solver.h"

#include <fmt/format.h>

#include "checker/affine.h"
#include "checker/z3_solver.h"
#include "ir/traverse.h"
#include "support/overloaded.h"

namespace lw::checker {
namespace {

/// Text that is equal for two questions exactly when they differ only in their symbols.
class CanonicalForm {
 public:
  void add(const std::vector<ir::Expr>& exprs) {
    text_ += '(';
    for (const ir::Expr& expr : exprs) {
      text_ += ir::name(expr.type());
      text_ +=
          std::visit(Overloaded{
                         [](const ir::Int& number) { return fmt::format("#{}", number.value); },
                         [](const ir::Real& number) { return fmt::format("#{:a}", number.value); },
                         [&](const ir::Var& scalar) { return name_of(scalar.symbol.get()); },
                         [&](const ir::Load& element) { return name_of(element.buffer.get()); },
                         [](const ir::Op& operation) {
                           return fmt::format(":{}", static_cast<int>(operation.kind));
                         },
                         [&](const ir::Unspecified&) { return name_of(expr.get()); },
                     },
                     expr->node);
      add(ir::children(expr));
    }
    text_ += ')';
  }

  const std::string& text() const { return text_; }

 private:
  std::string name_of(const void* object) {
    return fmt::format("${}", numbers_.try_emplace(object, numbers_.size()).first->second);
  }

  std::string text_;
  std::unordered_map<const void*, std::size_t> numbers_;
};

}  // namespace

Answer Solver::estimate(const std::vector<ir::Expr>& conditions,
                        const std::vector<ir::Expr>& wanted) {
  ++statistics_.fast_path;
  return solve_affine(conditions, wanted).answer;
}

Answer Solver::solve(const std::vector<ir::Expr>& conditions, const std::vector<ir::Expr>& wanted) {
  ++statistics_.fast_path;
  if (auto [answer, is_exact] = solve_affine(conditions, wanted); is_exact) return answer;

  CanonicalForm form;
  form.add(conditions);
  form.add(wanted);
  if (const auto cached = cache_.find(form.text()); cached != cache_.end()) {
    ++statistics_.cache_hits;
    return cached->second;
  }
  ++statistics_.z3;
  return cache_[form.text()] = solve_with_z3(conditions, wanted);
}

}  // namespace lw::checker
