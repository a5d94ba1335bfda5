#include "cli/explain/nest.h"

#include <algorithm>
#include <limits>
#include <set>

#include "ir/access.h"
#include "ir/polynomial.h"
#include "ir/scalar.h"
#include "ir/target.h"
#include "ir/traverse.h"

namespace lw::cli {
namespace {

using ir::Expr;
using ir::OpKind;
using Node = Nest::Node;
using Term = Nest::Term;

bool is_in_memory(const ir::Symbol& buffer) {
  return buffer.rank() > 0 && (!buffer.memory || buffer.memory->is_plain);
}

bool advances_by_one(const std::vector<Expr>& index, const ir::Sym& counter) {
  const auto last = ir::Polynomial(index.back()).linear_in(counter);
  return last && last->slope.constant() == 1 &&
         std::none_of(index.begin(), index.end() - 1,
                      [&](const Expr& subscript) { return ir::mentions(subscript, counter); });
}

Nest::Buffers touched_by(const std::vector<Node>& nodes) {
  Nest::Buffers all = 0;
  for (const Node& node : nodes) all |= node.touched;
  return all;
}

class Builder {
 public:
  Builder(const ir::Kernel& kernel, const Sizes& sizes, Nest& nest) : sizes_(sizes), nest_(nest) {
    ir::walk(kernel.body, [&](const ir::Stmt& stmt) {
      if (const auto* alloc = ir::as<ir::Alloc>(stmt)) declared_.insert(alloc->buffer);
      const auto* assign = ir::as<ir::Assign>(stmt);
      if (assign == nullptr || assign->buffer->role != ir::Role::Local || !assign->index.empty())
        return;
      const auto [entry, is_first] = definitions_.try_emplace(assign->buffer, assign->value);
      if (!is_first) entry->second = Expr();
    });
    add(kernel.body, nullptr, nest.nodes);
    nest.counters = uses_.size();
  }

 private:
  struct Uses {
    Nest::Buffers moves = 0;
    Nest::Buffers limits = 0;
  };

  std::optional<Term> term(const Expr& expr) {
    if (!expr || ir::is_float(expr.type())) return std::nullopt;
    Term result{.type = expr.type()};
    if (const auto* number = expr.as<ir::Int>()) {
      result.number = number->value;
    } else if (const auto* scalar = expr.as<ir::Var>()) {
      if (const auto place = places_.find(scalar->symbol); place != places_.end()) {
        result.form = Term::Form::Counter;
        result.number = static_cast<std::int64_t>(place->second);
      } else if (scalar->symbol->role == ir::Role::Parameter &&
                 sizes_.contains(scalar->symbol->name)) {
        result.number = sizes_.at(scalar->symbol->name);
      } else {
        return std::nullopt;
      }
    } else if (const auto* element = expr.as<ir::Load>()) {
      const auto known = scalars_.find(element->buffer);
      return known == scalars_.end() ? std::nullopt : known->second;
    } else if (const auto* operation = expr.as<ir::Op>()) {
      return operation_term(*operation, expr.type());
    } else {
      return std::nullopt;
    }
    return result;
  }

  std::optional<Term> operation_term(const ir::Op& operation, ir::Type type) {
    if (operation.kind == OpKind::Bitcast) return std::nullopt;
    Term result{Term::Form::Operation, operation.kind, type};
    for (const Expr& operand : operation.operands) {
      std::optional<Term> known = term(operand);
      if (!known) return std::nullopt;
      result.operands.push_back(std::move(*known));
    }
    const bool is_constant = std::ranges::all_of(
        result.operands, [](const Term& operand) { return operand.form == Term::Form::Constant; });
    return is_constant ? Term{.type = type, .number = result.at({})} : result;
  }

  void mark(const Term& term, Nest::Buffers Uses::* use, Nest::Buffers buffers) {
    if (term.form == Term::Form::Counter) uses_[term.number].*use |= buffers;
    for (const Term& operand : term.operands) mark(operand, use, buffers);
  }

  /// `counter` is that of the loop whose body the block is, or null.
  void add(const ir::Block& block, const ir::Sym& counter, std::vector<Node>& nodes) {
    for (const ir::Stmt& stmt : block) {
      if (ir::as<ir::Call>(stmt) != nullptr) {
        const bool was_in_instruction = std::exchange(is_in_instruction_, true);
        add(ir::meaning(stmt), counter, nodes);
        is_in_instruction_ = was_in_instruction;
        continue;
      }
      const std::vector<Expr> own = ir::expressions(stmt);
      // A value is read before its target is written.
      for (auto expr = own.rbegin(); expr != own.rend(); ++expr) add(*expr, counter, nodes);
      if (const auto* loop = ir::as<ir::For>(stmt)) {
        add_loop(*loop, nodes);
      } else if (const auto* branch = ir::as<ir::If>(stmt)) {
        add_branch(branch->condition, branch->then, branch->otherwise, nodes);
      } else if (const auto* assign = ir::as<ir::Assign>(stmt)) {
        const auto definition = definitions_.find(assign->buffer);
        if (definition != definitions_.end()) scalars_[assign->buffer] = term(definition->second);
      }
    }
  }

  void add(const Expr& expr, const ir::Sym& counter, std::vector<Node>& nodes) {
    if (!expr) return;
    const std::vector<Expr>& parts = ir::children(expr);
    if (ir::as_op(expr, OpKind::Select) != nullptr) {
      add(parts[0], counter, nodes);
      add_branch(parts[0], parts[1], parts[2], nodes);
      return;
    }
    for (const Expr& part : parts) add(part, counter, nodes);
    const auto* element = expr.as<ir::Load>();
    if (element != nullptr && is_in_memory(*element->buffer)) add_touch(*element, counter, nodes);
  }

  void add_touch(const ir::Load& element, const ir::Sym& counter, std::vector<Node>& nodes) {
    Node node{.touched = bit_of(element.buffer)};
    if (node.touched == 0) return;
    Expr row = 0;
    for (std::size_t d = 0; d + 1 < element.index.size(); ++d)
      row = d == 0 ? element.index[0] : row * element.buffer->shape[d] + element.index[d];
    const std::optional<Term> down = term(row);
    const std::optional<Term> across = term(element.index.back());
    node.depends_on_data = !down || !across;
    if (down && across) node.terms = {*down, *across};
    for (const Term& subscript : node.terms) mark(subscript, &Uses::moves, node.touched);
    node.is_consecutive =
        counter && !node.depends_on_data && advances_by_one(element.index, counter);
    nodes.push_back(std::move(node));
  }

  void add_loop(const ir::For& loop, std::vector<Node>& nodes) {
    const std::optional<Term> lower = term(loop.lower);
    const std::optional<Term> upper = term(loop.upper);
    Node node{.form = Node::Form::Loop,
              .depends_on_data = !lower || !upper,
              .name = is_in_instruction_ ? "" : loop.counter->name,
              .counter = uses_.size()};
    places_[loop.counter] = node.counter;
    uses_.emplace_back();
    add(loop.body, loop.counter, node.body);
    node.touched = touched_by(node.body);
    node.moves = uses_[node.counter].moves;
    node.limits = uses_[node.counter].limits;
    if (lower && upper) {
      node.terms = {*lower, *upper};
      mark(*lower, &Uses::moves, node.moves);
      for (const Term& bound : node.terms) mark(bound, &Uses::limits, node.touched);
    }
    if (node.touched != 0) nodes.push_back(std::move(node));
  }

  template <class Arm>
  void add_branch(const Expr& condition, const Arm& then, const Arm& otherwise,
                  std::vector<Node>& nodes) {
    Node node{.form = Node::Form::Branch};
    std::vector<Expr> known;
    for (const Expr& part : ir::conjuncts(condition)) {
      if (term(part)) {
        known.push_back(part);
      } else {
        node.depends_on_data = true;
      }
    }
    const Term test = term(ir::all_of(known)).value_or(Term{.number = 1});
    const bool is_fixed = test.form == Term::Form::Constant;
    if (!is_fixed || test.number != 0) add(then, nullptr, node.body);
    if (!is_fixed || test.number == 0 || node.depends_on_data)
      add(otherwise, nullptr, node.otherwise);
    node.terms = {test};
    node.touched = touched_by(node.body) | touched_by(node.otherwise);
    mark(test, &Uses::limits, node.touched);
    if (node.touched != 0) nodes.push_back(std::move(node));
  }

  Nest::Buffers bit_of(const ir::Sym& buffer) {
    // An instruction's own locals are no memory.
    if (is_in_instruction_ && buffer->role == ir::Role::Local && !declared_.contains(buffer))
      return 0;
    const auto place = std::ranges::find(symbols_, buffer) - symbols_.begin();
    if (place == std::numeric_limits<Nest::Buffers>::digits) return 0;
    if (place == std::ssize(symbols_)) {
      symbols_.push_back(buffer);
      const std::optional<Term> width = term(buffer->shape.back());
      const bool is_known =
          width && width->form == Term::Form::Constant && width->number != ir::kUnknownExtent;
      nest_.buffers.push_back({buffer->name, ir::bytes(buffer->type),
                               buffer->role == ir::Role::Local,
                               is_known ? std::optional(width->number) : std::nullopt});
    }
    return Nest::Buffers{1} << place;
  }

  const Sizes& sizes_;
  Nest& nest_;
  std::set<ir::Sym> declared_;
  std::map<ir::Sym, Expr> definitions_;  ///< Of local scalars; null if there are several.
  std::map<ir::Sym, std::optional<Term>> scalars_;
  std::map<ir::Sym, std::size_t> places_;
  std::vector<Uses> uses_;  ///< For each counter.
  std::vector<ir::Sym> symbols_;
  bool is_in_instruction_ = false;
};

}  // namespace

Nest::Nest(const ir::Kernel& kernel, const Sizes& sizes) {
  const Builder builder(kernel, sizes, *this);
}

std::int64_t Term::at(const Counters& values) const {
  if (form == Form::Constant) return number;
  if (form == Form::Counter) return values[number];
  const std::int64_t a = operands[0].at(values);
  if (kind == OpKind::Select) return operands[a != 0 ? 1 : 2].at(values);
  const std::int64_t b = operands.size() > 1 ? operands[1].at(values) : 0;
  if (ir::is_comparison(kind)) return ir::compare(kind, a, b) ? 1 : 0;
  switch (kind) {
    case OpKind::Not: return a == 0 ? 1 : 0;
    case OpKind::And: return a & b;
    case OpKind::Or: return a | b;
    case OpKind::Narrow: return a;
    case OpKind::Cast:
      return static_cast<std::int64_t>(
          ir::convert({a}, operands[0].type, type).value_or(ir::Scalar()).integer);
    default: return static_cast<std::int64_t>(ir::integer_operation(kind, type, a, b).value_or(0));
  }
}

}  // namespace lw::cli
