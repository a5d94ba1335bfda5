#include "checker/unrolled/surroundings.h"

#include <algorithm>

#include "checker/unrolled/rules.h"
#include "ir/scalar.h"
#include "ir/target.h"
#include "ir/traverse.h"

namespace lw::checker::unrolled {
namespace {

using ir::Expr;
using ir::OpKind;
using ir::Wide;

constexpr Wide kMostIterations = 2048;
constexpr std::int64_t kLongestStatement = 256;
constexpr std::size_t kLargestKnown = 48;

/// Follows the code from a point on, and collects the reads that no write since surely precedes.
class Exposure {
 public:
  void follow(const ir::Block& block) {
    for (const ir::Stmt& stmt : block) follow(stmt);
  }

  /// Code that may not run.
  void follow_perhaps(const ir::Block& block) {
    Written before = written_;
    follow(block);
    written_ = std::move(before);
  }

  void read(const Expr& expr) {
    for (const Expr& part : ir::children(expr)) read(part);
    const auto* element = expr.as<ir::Load>();
    if (element == nullptr || !is_from_before(element->buffer)) return;
    if (const auto position = fixed(element->index); !position) {
      live_.wholes.insert(element->buffer);
    } else if (!written_.elements[element->buffer].contains(*position)) {
      live_.elements[element->buffer].insert(*position);
    }
  }

  Live take() { return std::move(live_); }

 private:
  using Written = Live;

  bool is_from_before(const ir::Sym& buffer) const {
    return buffer->role == ir::Role::Local && !written_.wholes.contains(buffer);
  }

  void follow(const ir::Stmt& stmt) {
    if (const auto* assign = ir::as<ir::Assign>(stmt)) {
      for (const Expr& subscript : assign->index) read(subscript);
      read(assign->value);
      if (!is_from_before(assign->buffer)) return;
      if (const auto position = fixed(assign->index))
        written_.elements[assign->buffer].insert(*position);
    } else if (const auto* alloc = ir::as<ir::Alloc>(stmt)) {
      written_.wholes.insert(alloc->buffer);
    } else if (ir::as<ir::Call>(stmt) != nullptr) {
      follow_perhaps(ir::meaning(stmt));
    } else if (ir::as<ir::Opaque>(stmt) != nullptr) {
      throw Stuck("code that is not read may use its locals");
    } else {
      for (const Expr& expr : ir::expressions(stmt)) read(expr);
      const auto* loop = ir::as<ir::For>(stmt);
      if (loop != nullptr && follow_unrolled(*loop)) return;
      for (const ir::Block* inner : ir::blocks(stmt)) follow_perhaps(*inner);
    }
  }

  bool follow_unrolled(const ir::For& loop) {
    const auto lower = fixed(loop.lower);
    const auto upper = fixed(loop.upper);
    if (!lower || !upper || *upper <= *lower || (*upper - *lower) * repeats_ > kMostIterations)
      return false;
    const Wide outer = std::exchange(repeats_, (*upper - *lower) * repeats_);
    for (Wide counter = *lower; counter < *upper; ++counter) {
      counters_[loop.counter.get()] = counter;
      follow(loop.body);
    }
    counters_.erase(loop.counter.get());
    repeats_ = outer;
    return true;
  }

  std::optional<Position> fixed(const std::vector<Expr>& index) const {
    Position position;
    for (const Expr& subscript : index) {
      const auto value = fixed(subscript);
      if (!value) return std::nullopt;
      position.push_back(*value);
    }
    return position;
  }

  std::optional<Wide> fixed(const Expr& expr) const {
    if (expr.as<ir::Int>() != nullptr) return ir::literal(expr).integer;
    if (const auto* scalar = expr.as<ir::Var>()) {
      const auto found = counters_.find(scalar->symbol.get());
      return found != counters_.end() ? std::optional(found->second) : std::nullopt;
    }
    const auto* op = expr.as<ir::Op>();
    if (op == nullptr || !ir::is_integer(expr.type())) return std::nullopt;
    const auto operands = fixed(op->operands);
    if (!operands) return std::nullopt;
    if (op->kind == OpKind::Cast || op->kind == OpKind::Narrow)
      return ir::convert({operands->front()}, ir::Type::Index, expr.type()).value().integer;
    if (op->kind > OpKind::Abs) return std::nullopt;
    return ir::integer_operation(op->kind, expr.type(), operands->front(), operands->back());
  }

  Live live_;
  Written written_;
  std::unordered_map<const ir::Symbol*, Wide> counters_;
  Wide repeats_ = 1;
};

/// The block at this depth of the site's path, and the position in it that leads to the site.
std::pair<const ir::Block*, std::ptrdiff_t> level(const ir::Site& site, std::size_t depth) {
  if (depth == site.path.size())
    return {&site.siblings, static_cast<std::ptrdiff_t>(site.position)};
  const ir::Block* block = &site.root;
  if (depth > 0) block = ir::blocks(site.path[depth - 1].owner).at(site.path[depth - 1].in_else);
  return {block, std::ranges::find(*block, site.path[depth].owner) - block->begin()};
}

void forget(Known& known, const ir::Block& code) {
  const std::vector<ir::Sym> written = ir::written_buffers(code);
  for (const ir::Sym& buffer : written) known.erase(buffer);
  for (auto& [buffer, elements] : known) {
    std::erase_if(elements, [&](const auto& element) {
      return std::ranges::any_of(
          written, [&](const ir::Sym& other) { return ir::mentions(element.second, other); });
    });
  }
}

/// The elements of local arrays that an evaluation of `run` leaves with values that can be said.
Known left_by(const Evaluation& evaluation, const ir::Block& run) {
  const std::vector<const Cell*> cells = evaluation.cells();
  std::unordered_map<Term, Expr> scalars;
  for (const Cell* cell : cells) {
    const bool is_computed = cell->value->kind == TermNode::Kind::Operation;
    if (cell->buffer->role == ir::Role::Local && cell->index.empty() && is_computed &&
        cell->is_written->equals(1) && !cell->buffer->spelling.empty())
      scalars.try_emplace(cell->value, ir::load(cell->buffer, {}));
  }
  Known said;
  Known held;
  for (const Cell* cell : cells) {
    const auto position = position_of(cell->index);
    if (cell->buffer->role != ir::Role::Local || !position || position->empty()) continue;
    if (scalars.contains(cell->value)) {
      held[cell->buffer][*position] = scalars.at(cell->value);
    } else if (cell->value->size <= kLargestKnown && cell->value->is_defined &&
               evaluation.surely_evaluates(cell->value)) {
      const Expr value = expression(cell->value);
      const auto is_read = [&](const ir::Sym& buffer) { return ir::mentions(value, buffer); };
      if (!ir::reads_memory(value) || std::ranges::none_of(ir::written_buffers(run), is_read))
        said[cell->buffer][*position] = value;
    }
  }
  for (auto& [buffer, elements] : held) said[buffer].merge(elements);
  return said;
}

void learn(const Context& context, Known& known, const ir::Block& run) {
  if (run.empty()) return;
  Known left;
  try {
    Terms terms(context);
    Evaluation evaluation(terms, known);
    evaluation.run(run);
    left = left_by(evaluation, run);
  } catch (const Stuck&) {
    left.clear();
  }
  forget(known, run);
  known.merge(left);
}

}  // namespace

bool Live::has(const ir::Sym& buffer, const std::vector<Term>& index) const {
  if (buffer->role != ir::Role::Local || wholes.contains(buffer)) return true;
  const auto found = elements.find(buffer);
  if (found == elements.end()) return false;
  const auto position = position_of(index);
  return !position || found->second.contains(*position);
}

Live live_at(const ir::Site& site) {
  Exposure exposure;
  for (std::size_t depth = site.path.size() + 1; depth-- > 0;) {
    const auto [block, position] = level(site, depth);
    exposure.follow({block->begin() + position + (depth < site.path.size() ? 1 : 0), block->end()});
    if (depth == 0) break;
    if (const auto* loop = ir::as<ir::For>(site.path[depth - 1].owner)) {
      exposure.read(loop->upper);
      exposure.follow_perhaps(loop->body);
    }
  }
  return exposure.take();
}

Known known_at(const Context& entry, const ir::Site& site) {
  Known known;
  Context context = entry;
  for (std::size_t depth = 0; depth <= site.path.size(); ++depth) {
    const auto [block, position] = level(site, depth);
    ir::Block run;
    for (const ir::Stmt& stmt : ir::Block(block->begin(), block->begin() + position)) {
      if (is_straight(stmt, kLongestStatement)) {
        run.push_back(stmt);
      } else {
        learn(context, known, std::exchange(run, {}));
        forget(known, {stmt});
      }
    }
    learn(context, known, run);
    if (depth == site.path.size()) break;
    if (ir::as<ir::For>(site.path[depth].owner) != nullptr) forget(known, {site.path[depth].owner});
    context = context.inside(site.path[depth]);
  }
  return known;
}

}  // namespace lw::checker::unrolled
