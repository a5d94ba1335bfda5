#include "checker/unrolled/evaluation.h"

#include <algorithm>

#include "checker/unrolled/rules.h"
#include "ir/polynomial.h"
#include "ir/scalar.h"
#include "ir/traverse.h"

namespace lw::checker::unrolled {
namespace {

using ir::Expr;
using ir::OpKind;
using ir::Type;
using ir::Wide;

constexpr std::size_t kMostSteps = 40000;
constexpr Wide kLongestLoop = 1024;
constexpr std::size_t kMostWindows = 64;
/// Bounds the depth of every recursion over a term.
constexpr std::size_t kDeepestTerm = 4000;

/// The assignments that it runs, or more than `most` if it is not straight.
std::int64_t work(const ir::Stmt& stmt, std::int64_t most, bool is_in_loop) {
  std::int64_t count = 1;
  if (const auto* loop = ir::as<ir::For>(stmt)) {
    count = ir::constant_difference(loop->upper, loop->lower).value_or(most + 1);
    if (count > most || loop->level != ir::Level::Serial || loop->pragma) return most + 1;
  } else if (const auto* branch = ir::as<ir::If>(stmt)) {
    bool has_loop = false;
    ir::walk({stmt}, [&](const ir::Stmt& inner) { has_loop |= ir::as<ir::For>(inner) != nullptr; });
    if (!is_in_loop && (has_loop || !ir::reads_memory(ir::conjuncts(branch->condition)[0])))
      return most + 1;
  } else if (ir::as<ir::Call>(stmt) != nullptr || ir::as<ir::Opaque>(stmt) != nullptr) {
    return most + 1;
  } else {
    return ir::as<ir::Assign>(stmt) != nullptr ? 1 : 0;
  }
  std::int64_t each = 0;
  for (const ir::Block* block : ir::blocks(stmt)) {
    for (const ir::Stmt& inner : *block)
      each += work(inner, most, is_in_loop || ir::as<ir::For>(stmt) != nullptr);
  }
  return std::min(std::max<std::int64_t>(count, 1) * std::min(each, most + 1), most + 1);
}

}  // namespace

bool is_straight(const ir::Stmt& stmt, std::int64_t most) {
  return work(stmt, most, false) <= most;
}

std::optional<Position> position_of(const std::vector<Term>& index) {
  Position position;
  for (const Term subscript : index) {
    if (!subscript->is_constant()) return std::nullopt;
    position.push_back(subscript->value);
  }
  return position;
}

void Evaluation::run(const ir::Block& block) {
  for (const ir::Stmt& stmt : block) run(stmt);
}

void Evaluation::run_scope(const ir::Block& block) {
  run(block);
  for (const ir::Stmt& stmt : block) {
    if (const auto* alloc = ir::as<ir::Alloc>(stmt)) memory_.erase(alloc->buffer.get());
  }
}

void Evaluation::run(const ir::Stmt& stmt) {
  if (const auto* assign = ir::as<ir::Assign>(stmt)) {
    if (assign->is_atomic) throw Stuck("it has an atomic update");
    const std::vector<Term> index = values(assign->index);
    store(assign->buffer, index, value(assign->value), stmt);
  } else if (const auto* loop = ir::as<ir::For>(stmt)) {
    run_loop(*loop);
  } else if (const auto* branch = ir::as<ir::If>(stmt)) {
    run_branch(*branch);
  } else if (const auto* alloc = ir::as<ir::Alloc>(stmt)) {
    if (alloc->buffer->access) throw Stuck("it declares a container");
    memory_[alloc->buffer.get()] = {.is_unset = true};
  } else if (const auto* end = ir::as<ir::Return>(stmt); end != nullptr && end->value) {
    result_ = value(end->value);
  } else if (end == nullptr) {
    throw Stuck("it holds more than plain statements");
  }
}

void Evaluation::run_loop(const ir::For& loop) {
  if (loop.level != ir::Level::Serial || loop.pragma) throw Stuck("it holds a parallel loop");
  const Term lower = value(loop.lower);
  const Term count = terms_.minus(value(loop.upper), lower);
  if (count->range.high <= 0) return;
  if (!count->is_constant() || count->value > kLongestLoop)
    throw Stuck("the trip count of '" + loop.counter->name + "' is not a small constant");
  for (Wide step = 0; step < count->value; ++step) {
    run_iteration(loop, lower->is_constant() ? terms_.index(lower->value + step)
                                             : terms_.plus(lower, terms_.index(step)));
  }
}

void Evaluation::run_iteration(const ir::For& loop, Term counter) {
  if (++time_ > kMostSteps) throw Stuck("it runs too many statements");
  counters_[loop.counter.get()] = counter;
  run_scope(loop.body);
}

void Evaluation::run_branch(const ir::If& branch) {
  const Term condition = value(branch.condition);
  if (condition->is_constant())
    return run_scope(condition->equals(0) ? branch.otherwise : branch.then);
  conditions_.push_back(condition);
  run_scope(branch.then);
  conditions_.back() = terms_.negation(condition);
  run_scope(branch.otherwise);
  conditions_.pop_back();
}

std::vector<Term> Evaluation::values(const std::vector<Expr>& exprs) {
  std::vector<Term> result;
  result.reserve(exprs.size());
  for (const Expr& expr : exprs) result.push_back(value(expr));
  return result;
}

Term Evaluation::value(const Expr& expr) {
  if (const auto* op = expr.as<ir::Op>()) return operation(expr, *op);
  if (const auto* element = expr.as<ir::Load>()) return read(*element);
  if (const auto* scalar = expr.as<ir::Var>()) {
    const auto found = counters_.find(scalar->symbol.get());
    return found != counters_.end() ? found->second : terms_.variable(scalar->symbol);
  }
  if (const auto* number = expr.as<ir::Real>()) return terms_.real(expr.type(), number->value);
  if (expr.as<ir::Int>() != nullptr) return terms_.integer(expr.type(), ir::literal(expr).integer);
  return terms_.undefined(expr.type());
}

Term Evaluation::operation(const Expr& expr, const ir::Op& op) {
  if (ir::is_lazy(expr)) return choice(op);
  const Term node = terms_.node(op.kind, expr.type(), values(op.operands));
  if (node->depth > kDeepestTerm) throw Stuck("a value takes too many steps");
  const Term result = op.kind == OpKind::Narrow ? terms_.cast(node->type, node->operands[0])
                                                : terms_.simplified(node);
  const bool is_converted = op.kind == OpKind::Cast && result->is_constant();
  if (may_trap(node) && !is_converted) note_trap(node);
  return result;
}

Term Evaluation::choice(const ir::Op& op) {
  const Term condition = value(op.operands[0]);
  const auto arm = [&](bool truth) {
    if (op.kind == (truth ? OpKind::Or : OpKind::And)) return terms_.boolean(truth);
    const Expr& chosen = truth ? op.operands[1] : op.operands.back();
    if (condition->is_constant()) return value(chosen);
    conditions_.push_back(truth ? condition : terms_.negation(condition));
    const Term result = value(chosen);
    conditions_.pop_back();
    return result;
  };
  if (condition->is_constant()) return arm(!condition->equals(0));
  const Term then = arm(true);
  return terms_.select(condition, then, arm(false));
}

Term Evaluation::on_this_path(Term term) const {
  for (const Term condition : conditions_) {
    const bool is_negated = condition->is(OpKind::Not);
    if (term->is(OpKind::Select) &&
        term->operands[0] == (is_negated ? condition->operands[0] : condition))
      term = term->operands[is_negated ? 2 : 1];
    if (term == condition) return terms_.boolean(true);
  }
  return term;
}

void Evaluation::note_trap(Term node) {
  std::vector<std::vector<Term>>& times = traps_[node];
  if (std::ranges::count(times, conditions_) == 0) times.push_back(conditions_);
}

Term Evaluation::read(const ir::Load& element) {
  const std::vector<Term> index = values(element.index);
  if (element.buffer->memory) throw Stuck("it uses a memory of the target");
  const Cell* cell = reads_the_start_ ? nullptr : find(element.buffer, index, false);
  if (cell != nullptr && on_this_path(cell->is_written)->equals(1))
    return on_this_path(cell->value);
  const Term old =
      reads_the_start_ ? terms_.element(element.buffer, index) : initial(element.buffer, index);
  if (old->is_element() || element.buffer->role == ir::Role::Array)
    note_trap(terms_.unbound_element(element.buffer, index));
  return cell != nullptr ? on_this_path(cell->value) : old;
}

Term Evaluation::initial(const ir::Sym& buffer, const std::vector<Term>& index) {
  if (const auto storage = memory_.find(buffer.get());
      storage != memory_.end() && storage->second.is_unset)
    return terms_.undefined(buffer->type);
  const auto elements = known_.find(buffer);
  const auto position = elements != known_.end() ? position_of(index) : std::nullopt;
  if (!position || !elements->second.contains(*position)) return terms_.element(buffer, index);
  // The kernel has evaluated it already, whatever path this is.
  std::vector<Term> conditions = std::exchange(conditions_, {});
  reads_the_start_ = true;
  const Term known = value(elements->second.at(*position));
  reads_the_start_ = false;
  conditions_ = std::move(conditions);
  return known;
}

void Evaluation::store(const ir::Sym& buffer, const std::vector<Term>& index, Term value,
                       const ir::Stmt& writer) {
  if (buffer->memory) throw Stuck("it uses a memory of the target");
  if (!buffer->spelling.empty() && buffer->role == ir::Role::Local)
    holders_.try_emplace(number(value), buffer);
  Term is_written = terms_.boolean(true);
  if (!conditions_.empty()) {
    const Cell old = peek(buffer, index);
    for (std::size_t depth = conditions_.size(); depth-- > 0;) {
      // What the element was, as far as the conditions outside this one tell.
      const std::vector<Term> all = conditions_;
      conditions_.resize(depth);
      value = terms_.select(all[depth], value, on_this_path(old.value));
      is_written = terms_.select(all[depth], is_written, on_this_path(old.is_written));
      conditions_ = all;
    }
  }
  *find(buffer, index, true) = {buffer, index, value, is_written, writer, ++time_};
}

Cell Evaluation::peek(const ir::Sym& buffer, const std::vector<Term>& index) {
  if (const Cell* cell = find(buffer, index, false)) return *cell;
  return {buffer, index, initial(buffer, index), terms_.boolean(false)};
}

Cell* Evaluation::find(const ir::Sym& buffer, const std::vector<Term>& index, bool is_wanted) {
  if (!is_wanted && !memory_.contains(buffer.get())) return nullptr;
  std::vector<Term> bases;
  Position position;
  for (const Term subscript : index) {
    const auto [base, offset] = base_and_offset(terms_, subscript);
    bases.push_back(base);
    position.push_back(offset);
  }
  std::vector<Window>& windows = memory_[buffer.get()].windows;
  Window* own = nullptr;
  for (Window& window : windows) {
    if (window.bases == bases) {
      own = &window;
    } else {
      require_outside(buffer, index, window);
    }
  }
  if (!is_wanted)
    return own != nullptr && own->cells.contains(position) ? &own->cells[position] : nullptr;
  if (windows.size() >= kMostWindows) throw Stuck("it stores to too many places");
  if (own == nullptr) own = &windows.emplace_back(Window{bases, position, position});
  for (std::size_t d = 0; d < position.size(); ++d) {
    own->low[d] = std::min(own->low[d], position[d]);
    own->high[d] = std::max(own->high[d], position[d]);
  }
  return &own->cells[position];
}

void Evaluation::require_outside(const ir::Sym& buffer, const std::vector<Term>& index,
                                 const Window& window) {
  Term is_outside = terms_.boolean(false);
  Term distance = nullptr;
  for (std::size_t d = 0; d < index.size(); ++d) {
    distance = terms_.minus(index[d], window.bases[d]);
    for (const Term test :
         {terms_.apply(OpKind::Lt, Type::Bool, {distance, terms_.index(window.low[d])}),
          terms_.apply(OpKind::Gt, Type::Bool, {distance, terms_.index(window.high[d])})})
      is_outside = terms_.select(test, terms_.boolean(true), is_outside);
  }
  if (is_outside->equals(1) || proved_.contains(is_outside)) return;
  const Expr condition = is_outside->size < kDeepestTerm ? expression(is_outside) : Expr();
  if (condition && terms_.context().surely(condition)) {
    proved_.insert(is_outside);
    return;
  }
  const auto [base, offset] = base_and_offset(terms_, distance);
  const bool is_multiple = base->kind == TermNode::Kind::Sum && base->operands.size() == 1;
  const Expr stride = condition ? expression(is_multiple ? base->operands[0] : base) : Expr();
  if (stride_guards_ == nullptr || !stride || buffer->role != ir::Role::Array ||
      ir::as_op(stride, OpKind::Cast) == nullptr || !ir::is_invariant(stride) ||
      ir::can_trap(stride))
    throw Stuck("two accesses to '" + buffer->name + "' may or may not meet");
  const Wide scale = is_multiple ? base->coefficients[0] : 1;
  const Wide reach = scale > 0 ? window.high.back() - offset : offset - window.low.back();
  const Wide least = std::max<Wide>(reach / (scale > 0 ? scale : -scale) + 1, 1);
  stride_guards_->push_back(stride >= static_cast<std::int64_t>(least));
  proved_.insert(is_outside);
}

std::vector<const Cell*> Evaluation::cells() const {
  std::vector<const Cell*> all;
  for (const auto& [buffer, storage] : memory_) {
    for (const Window& window : storage.windows) {
      for (const auto& [position, cell] : window.cells) all.push_back(&cell);
    }
  }
  std::ranges::sort(all, {}, &Cell::time);
  return all;
}

bool Evaluation::surely_evaluates(Term term) const {
  bool is_sure = true;
  std::unordered_set<Term> seen;
  walk(term, seen, [&](Term part) {
    if (!may_trap(part)) return;
    const auto found = traps_.find(part);
    is_sure = is_sure && found != traps_.end() &&
              std::ranges::count(found->second, std::vector<Term>()) > 0;
  });
  return is_sure;
}

ir::Sym Evaluation::holder(Term term) const {
  const auto found = holders_.find(number(term));
  return found != holders_.end() ? found->second : nullptr;
}

}  // namespace lw::checker::unrolled
