#include "rewrites/difference.h"

#include <fmt/core.h>

#include "checker/equivalence.h"
#include "ir/polynomial.h"
#include "ir/print.h"
#include "ir/simplify.h"
#include "ir/target.h"
#include "ir/traverse.h"

namespace lw::rewrites {
namespace {

using ir::Expr;

/// Each comparison gives an empty string where it finds no difference.
class Contrast {
 public:
  std::string between(const ir::Block& code, const ir::Block& pattern) {
    if (code.size() != pattern.size())
      return fmt::format("there are {} statements where the instruction has {}", code.size(),
                         pattern.size());
    std::string found;
    for (std::size_t i = 0; i < code.size() && found.empty(); ++i)
      found = between(code[i], pattern[i]);
    return found;
  }

 private:
  std::string between(const ir::Stmt& code, const ir::Stmt& pattern) {
    if (code->node.index() != pattern->node.index())
      return unlike(ir::headline(code), ir::headline(pattern));
    const auto* loop = ir::as<ir::For>(code);
    if (loop == nullptr) return between(ir::expressions(code), ir::expressions(pattern));
    const ir::For& model = *ir::as<ir::For>(pattern);
    const Expr count = ir::simplify(loop->upper - loop->lower);
    const Expr lanes = ir::simplify(model.upper - model.lower);
    if (ir::constant(lanes) && !ir::same(count, lanes))
      return fmt::format("the loop runs {} times where the instruction has {} lanes",
                         ir::to_string(count), ir::to_string(lanes));
    lane_ = loop->counter;
    return between(loop->body, model.body);
  }

  std::string between(const std::vector<Expr>& code, const std::vector<Expr>& pattern) const {
    std::string found;
    for (std::size_t i = 0; i < code.size() && found.empty(); ++i)
      found = between(code[i], pattern[i]);
    return found;
  }

  std::string between(const Expr& code, const Expr& pattern) const {
    const std::string text = ir::to_string(code);
    if (code.type() != pattern.type())
      return fmt::format("'{}' is {} where the instruction has {}", text, ir::name(code.type()),
                         ir::name(pattern.type()));
    if (code.type() == ir::Type::Index) return "";
    if (pattern.as<ir::Var>() != nullptr)
      return ir::mentions(code, lane_) ? fmt::format("'{}' is not the same in every lane", text)
                                       : "";
    if (pattern.as<ir::Load>() != nullptr && code.as<ir::Load>() != nullptr) {
      return pattern.as<ir::Load>()->index.size() != 1 || is_contiguous(*code.as<ir::Load>())
                 ? ""
                 : fmt::format("'{}' does not move by one element from lane to lane", text);
    }
    const auto* operation = code.as<ir::Op>();
    const auto* model = pattern.as<ir::Op>();
    if (operation == nullptr || model == nullptr)
      return ir::same(code, pattern) ? "" : unlike(text, ir::to_string(pattern));
    if (operation->kind != model->kind) {
      const Expr plain = checker::plain_form(pattern);
      return plain ? between(code, plain) : unlike(text, ir::to_string(pattern));
    }
    std::vector<Expr> swapped = operation->operands;
    if (checker::is_commutative(model->kind, code.type())) std::swap(swapped[0], swapped[1]);
    return between(swapped, model->operands).empty()
               ? ""
               : between(operation->operands, model->operands);
  }

  bool is_contiguous(const ir::Load& element) const {
    for (std::size_t d = 0; d < element.index.size(); ++d) {
      const auto parts = ir::Polynomial(element.index[d]).linear_in(lane_);
      if (!parts || parts->slope.constant() != (d + 1 == element.index.size() ? 1 : 0))
        return false;
    }
    return !element.index.empty();
  }

  static std::string unlike(const std::string& code, const std::string& pattern) {
    return fmt::format("the loop has '{}' where the instruction has '{}'", code, pattern);
  }

  ir::Sym lane_;
};

}  // namespace

std::string first_difference(const ir::Stmt& loop, const ir::Instruction& instruction) {
  const std::string found = Contrast().between(ir::Block{loop}, instruction.body);
  return found.empty() ? "the loop does not have the instruction's form" : found;
}

}  // namespace lw::rewrites
