#include "frontend/vectors/description.h"

#include <map>

#include "frontend/clang.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

using ir::Expr;
using ir::OpKind;

constexpr int kMostSteps = 1 << 14;
constexpr int kLargestValue = 1 << 12;

struct Obstacle {
  const char* reason;
};

class Machine {
 public:
  Machine(const ir::Instruction& instruction, const std::vector<std::vector<Expr>>& known)
      : instruction_(instruction) {
    for (const auto& [parameter, value] : llvm::zip(instruction.parameters, known))
      operands_[parameter] = value;
  }

  void run(Effect& effect) {
    for (const Expr& condition : instruction_.preconditions) {
      const Expr value = evaluate(condition);
      if (ir::constant(value) == 0)
        throw Obstacle{"whose description does not allow these arguments"};
      if (!ir::constant(value)) effect.preconditions.push_back(value);
    }
    run(instruction_.body, ir::boolean(true));
    effect.stores = stores_;
    if (!instruction_.returns) return;
    const ir::Sym& result = instruction_.parameters.back();
    if (result->rank() == 0) return effect.result.push_back(evaluate(ir::load(result, {})));
    for (std::int64_t lane = 0; lane < ir::constant(result->shape[0]); ++lane)
      effect.result.push_back(evaluate(ir::load(result, {Expr(lane)})));
  }

 private:
  using Cell = std::pair<ir::Sym, std::vector<std::int64_t>>;

  std::int64_t constant(const Expr& expr) {
    if (const auto value = ir::constant(evaluate(expr))) return *value;
    throw Obstacle{"whose description has a loop or a subscript that depends on its arguments"};
  }

  Cell cell(const ir::Sym& buffer, const std::vector<Expr>& index) {
    Cell result{buffer, {}};
    for (const Expr& subscript : index) result.second.push_back(constant(subscript));
    return result;
  }

  Expr read(const ir::Load& element) {
    if (!operands_.contains(element.buffer)) {
      const auto found = cells_.find(cell(element.buffer, element.index));
      if (found == cells_.end()) throw Obstacle{"whose description reads a lane that is not set"};
      return found->second;
    }
    const std::vector<Expr>& lanes = operands_.at(element.buffer);
    if (lanes.empty() && !stores_.empty()) throw Obstacle{"which loads after it stores"};
    const Expr at = evaluate(element.index.at(0));
    const std::optional<std::int64_t> lane = ir::constant(at);
    if (lane && !lanes.empty()) {
      if (*lane < 0 || *lane >= std::ssize(lanes))
        throw Obstacle{"whose description reads a lane that does not exist"};
      if (const Expr& value = lanes[static_cast<std::size_t>(*lane)]) return value;
    }
    return ir::load(element.buffer, {at});
  }

  Expr evaluate(const Expr& expr) {
    if (const auto* scalar = expr.as<ir::Var>()) return operands_.at(scalar->symbol).front();
    if (const auto* element = expr.as<ir::Load>()) return read(*element);
    const auto* operation = expr.as<ir::Op>();
    if (operation == nullptr) return expr;
    std::vector<Expr> operands = {evaluate(operation->operands[0])};
    if (ir::is_lazy(expr) && ir::constant(operands[0])) {
      const bool holds = ir::constant(operands[0]) != 0;
      if (operation->kind == OpKind::Select) return evaluate(operation->operands[holds ? 1 : 2]);
      return holds == (operation->kind == OpKind::And) ? evaluate(operation->operands[1])
                                                       : operands[0];
    }
    for (const Expr& operand : llvm::drop_begin(operation->operands))
      operands.push_back(evaluate(operand));
    return folded(ir::with_operands(expr, std::move(operands)));
  }

  void assign(const ir::Assign& store, const Expr& condition) {
    const Expr value = evaluate(store.value);
    if (has_more_nodes(value, kLargestValue)) throw Obstacle{"whose description is too large"};
    if (operands_.contains(store.buffer))
      return stores_.push_back({condition, store.buffer, evaluate(store.index.at(0)), value});
    Expr& held = cells_[cell(store.buffer, store.index)];
    // A defined program reads a lane only after a branch that sets it.
    if (!held && ir::constant(condition) != 1 && ir::can_trap(value) && reads_pointer(value))
      throw Obstacle{"whose description loads under an 'if' rather than '?:'"};
    held = held ? folded(ir::select(condition, value, held)) : value;
  }

  bool reads_pointer(const Expr& value) const {
    return ir::contains(value, [&](const Expr& part) {
      const auto* element = part.as<ir::Load>();
      return element != nullptr && !element->buffer->memory;
    });
  }

  void run(const ir::Block& block, const Expr& condition) {
    if (ir::constant(condition) == 0) return;
    for (const ir::Stmt& stmt : block) {
      if (++steps_ > kMostSteps) throw Obstacle{"whose description is too large"};
      if (const auto* store = ir::as<ir::Assign>(stmt)) assign(*store, condition);
      if (const auto* branch = ir::as<ir::If>(stmt)) {
        const Expr test = evaluate(branch->condition);
        run(branch->then, folded(ir::op(OpKind::And, {condition, test})));
        run(branch->otherwise, folded(ir::op(OpKind::And, {condition, ir::negation(test)})));
      }
      const auto* loop = ir::as<ir::For>(stmt);
      if (loop == nullptr) continue;
      for (std::int64_t at = constant(loop->lower), end = constant(loop->upper); at < end; ++at) {
        if (++steps_ > kMostSteps) throw Obstacle{"whose description is too large"};
        operands_[loop->counter] = {Expr(at)};
        run(loop->body, condition);
      }
    }
  }

  const ir::Instruction& instruction_;
  std::map<ir::Sym, std::vector<Expr>> operands_;
  std::map<Cell, Expr> cells_;
  std::vector<Effect::Store> stores_;
  int steps_ = 0;
};

}  // namespace

Effect run_description(const ir::Instruction& instruction,
                       const std::vector<std::vector<Expr>>& known) {
  Effect effect;
  try {
    Machine(instruction, known).run(effect);
  } catch (const Obstacle& obstacle) {
    effect.obstacle = obstacle.reason;
  }
  return effect;
}

Expr bitwise_formula(const ir::Instruction& instruction) {
  const auto* loop = instruction.body.size() == 1 ? ir::as<ir::For>(instruction.body[0]) : nullptr;
  const auto* store =
      loop != nullptr && loop->body.size() == 1 ? ir::as<ir::Assign>(loop->body[0]) : nullptr;
  if (store == nullptr || !instruction.returns || !ir::is_integer(store->buffer->type) ||
      store->value.as<ir::Op>() == nullptr) {
    return {};
  }
  const auto is_alike = [&](const ir::Sym& row) {
    return row->memory && row->type == store->buffer->type &&
           ir::same(row->shape, store->buffer->shape);
  };
  const std::function<bool(const Expr&)> is_bitwise = [&](const Expr& part) {
    if (const auto* element = part.as<ir::Load>()) return ir::same(element->index, store->index);
    const auto* operation = part.as<ir::Op>();
    return operation != nullptr && operation->kind >= OpKind::BitNot &&
           operation->kind <= OpKind::BitXor && llvm::all_of(operation->operands, is_bitwise);
  };
  return llvm::all_of(instruction.parameters, is_alike) && is_bitwise(store->value) ? store->value
                                                                                    : Expr();
}

}  // namespace lw::frontend
