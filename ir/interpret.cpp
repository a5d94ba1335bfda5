#include "ir/interpret.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "ir/print.h"
#include "ir/target.h"
#include "support/diagnostic.h"
#include "support/overloaded.h"

namespace lw::ir {
namespace {

constexpr std::int64_t kMostCells = std::int64_t{1} << 22;
constexpr std::int64_t kGarbage = 0x5A5A5A5A5A5A5A5A;

struct Stop {
  Ending ending;
  std::string what;
};

/// A buffer's cells. Its extents start at `extents` on the interpreter's stack of them.
struct View {
  const Symbol* symbol = nullptr;
  std::int64_t begin = 0;
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::size_t extents = 0;
  bool needs_writing = false;  ///< Before it is read.
};

/// A running parallel loop. Times in [began, current) belong to its other iterations.
struct Team {
  std::uint32_t began;
  std::uint32_t current;
};

class Interpreter {
 public:
  Interpreter(std::vector<Cell> memory, std::int64_t most_steps)
      : cells_(std::move(memory)), most_steps_(most_steps) {}

  void set(const Sym& symbol, const Scalar& value) { scalars_.emplace_back(symbol.get(), value); }

  Execution run(const Kernel& kernel, const std::vector<Argument>& arguments) {
    Execution execution;
    const std::size_t size = cells_.size();
    try {
      for (std::size_t i = 0; i < arguments.size(); ++i)
        set(kernel.parameters.at(i), arguments[i].value);
      for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Sym& array = kernel.parameters[i];
        if (array->role != Role::Array) continue;
        const auto& [value, begin, start, end] = arguments[i];
        views_.push_back({array.get(), begin, start, end, push_extents(*array)});
      }
      run(kernel.body);
    } catch (const Stop& stop) {
      execution.ending = stop.ending;
      execution.fault = stop.what + (current_ ? " in '" + headline(*current_) + "'" : "");
    }
    cells_.resize(size);
    execution.memory = std::move(cells_);
    execution.result = result_;
    execution.steps = steps_;
    return execution;
  }

  Scalar value(const Expr& expr) {
    if (const auto* operation = expr.as<Op>()) return value(expr, *operation);
    if (const auto* element = expr.as<Load>()) return from_bits(read(*element), expr.type());
    if (const auto* scalar = expr.as<Var>()) return value_of(scalar->symbol);
    return expr.as<Unspecified>() != nullptr ? from_bits(kGarbage, expr.type()) : literal(expr);
  }

 private:
  // Expressions.

  const Scalar& value_of(const Sym& symbol) const {
    for (auto entry = scalars_.rbegin(); entry != scalars_.rend(); ++entry) {
      if (entry->first == symbol.get()) return entry->second;
    }
    fail(Problem::Internal, "'" + symbol->name + "' has no value");
  }

  std::int64_t index(const Expr& expr) {
    if (const auto* number = expr.as<Int>()) return number->value;
    const Wide wide = value(expr).integer;
    if (wide != static_cast<std::int64_t>(wide)) undefined(expr);
    return static_cast<std::int64_t>(wide);
  }

  bool is_true(const Expr& condition) { return value(condition).integer != 0; }

  Scalar value(const Expr& expr, const Op& operation) {
    const auto& [kind, operands] = operation;
    if (kind == OpKind::Select) return value(operands[is_true(operands[0]) ? 1 : 2]);
    if (kind == OpKind::And) return {is_true(operands[0]) && is_true(operands[1])};
    if (kind == OpKind::Or) return {is_true(operands[0]) || is_true(operands[1])};

    const Type from = operands[0].type();
    const Scalar a = value(operands[0]);
    if (kind == OpKind::Bitcast) return from_bits(to_bits(a, from), expr.type());
    if (kind == OpKind::Cast || kind == OpKind::Narrow) {
      const std::optional<Scalar> converted = convert(a, from, expr.type());
      if (!converted || (kind == OpKind::Narrow && converted->integer != a.integer))
        undefined(expr);
      return *converted;
    }
    const Scalar b = operands.size() > 1 ? value(operands[1]) : Scalar();
    if (is_comparison(kind))
      return {is_float(from) ? compare(kind, a.real, b.real) : compare(kind, a.integer, b.integer)};
    if (is_float(from)) {
      const double c = operands.size() > 2 ? value(operands[2]).real : 0;
      return {.real = real_operation(kind, from, a.real, b.real, c)};
    }
    const std::optional<Wide> result = integer_operation(kind, from, a.integer, b.integer);
    if (!result) undefined(expr);
    return {*result};
  }

  [[noreturn]] static void undefined(const Expr& expr) {
    throw Stop{Ending::Arithmetic, "'" + to_string(expr) + "' is undefined"};
  }

  // Memory.

  std::size_t push_extents(const Symbol& buffer) {
    const std::size_t first = extents_.size();
    for (const Expr& extent : buffer.shape) extents_.push_back(extent ? index(extent) : 0);
    return first;
  }

  void allocate(const Symbol& buffer) {
    const std::size_t extents = push_extents(buffer);
    Wide size = 1;
    for (std::size_t d = extents; d < extents_.size(); ++d)
      size = std::min<Wide>(size * std::max<std::int64_t>(extents_[d], 0), kMostCells);
    const auto begin = static_cast<std::int64_t>(cells_.size());
    const std::int64_t end = begin + static_cast<std::int64_t>(size);
    if (end >= kMostCells) throw Stop{Ending::GaveUp, "too much scratch"};
    cells_.resize(static_cast<std::size_t>(end));
    steps_ += (end - begin) / 64;
    views_.push_back({&buffer, begin, begin, end, extents, true});
  }

  /// The view that starts at an element, and reaches as far as a pointer to it may.
  View locate(const Sym& buffer, const std::vector<Expr>& subscripts) {
    const auto found = std::find_if(views_.rbegin(), views_.rend(),
                                    [&](const View& view) { return view.symbol == buffer.get(); });
    if (found == views_.rend()) fail(Problem::Internal, "'" + buffer->name + "' has no memory");
    View view = *found;
    // The rows of a pointer are only a way of writing its offset.
    const bool is_local = buffer->role == Role::Local;
    const bool has_rows = is_local || buffer->written_rank > 1;
    Wide offset = 0;
    for (std::size_t d = 0; d < subscripts.size(); ++d) {
      const std::int64_t subscript = index(subscripts[d]);
      const std::int64_t extent = d > 0 || is_local ? extents_[view.extents + d] : 0;
      offset *= extent;
      if (has_rows && (d > 0 || is_local)) {
        if (d + 1 == subscripts.size()) {
          view.begin = std::max(view.begin, view.start + clamped(offset));
          view.end = std::min(view.end, view.start + clamped(offset + extent));
        } else if (subscript < 0 || subscript >= extent) {
          view.end = view.begin;
        }
      }
      offset = clamped(offset + subscript);
    }
    view.start += clamped(offset);
    return view;
  }

  static std::int64_t clamped(Wide offset) {
    return static_cast<std::int64_t>(std::clamp<Wide>(offset, INT64_MIN / 4, INT64_MAX / 4));
  }

  Cell& cell(const View& view, std::int64_t lane = 0) {
    const std::int64_t position = view.start + lane;
    if (position < view.begin || position >= view.end)
      throw Stop{Ending::OutOfBounds, "an access leaves '" + view.symbol->name + "'"};
    return cells_[static_cast<std::size_t>(position)];
  }

  bool is_concurrent(std::uint32_t time) const {
    return std::ranges::any_of(
        teams_, [&](const Team& team) { return time >= team.began && time < team.current; });
  }

  /// Records an access in `time`, unless that holds one by another thread, which must not be lost.
  void stamp(const View& view, std::uint32_t& time, std::array<std::uint32_t, 3> rivals) {
    if (teams_.empty()) {
      time = now_;
      return;
    }
    if (std::ranges::any_of(rivals, [&](std::uint32_t rival) { return is_concurrent(rival); }))
      throw Stop{Ending::Race, "two iterations race for '" + view.symbol->name + "'"};
    if (!is_concurrent(time)) time = now_;
  }

  std::int64_t read(const Load& element) {
    const View view = locate(element.buffer, element.index);
    Cell& source = cell(view);
    if (view.needs_writing && !source.was_written())
      throw Stop{Ending::Uninitialised, "'" + view.symbol->name + "' is read before it is set"};
    const bool is_atomic = atomic_ != nullptr && atomic_->buffer == element.buffer &&
                           same(atomic_->index, element.index);
    if (!is_atomic) stamp(view, source.read_at, {source.written_at, source.updated_at});
    return source.bits;
  }

  void write(const View& view, Cell& target, std::int64_t bits) {
    stamp(view, target.written_at, {target.read_at, target.written_at, target.updated_at});
    target.bits = bits;
  }

  // Statements.

  /// Ends the life of whatever is declared during its own.
  class Scope {
   public:
    explicit Scope(Interpreter& owner)
        : owner_(owner),
          sizes_{owner.scalars_.size(), owner.views_.size(), owner.extents_.size(),
                 owner.cells_.size()} {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      owner_.scalars_.resize(sizes_[0]);
      owner_.views_.resize(sizes_[1]);
      owner_.extents_.resize(sizes_[2]);
      owner_.cells_.resize(sizes_[3]);
    }

   private:
    Interpreter& owner_;
    std::array<std::size_t, 4> sizes_;
  };

  void count_step() {
    if (++steps_ > most_steps_) throw Stop{Ending::GaveUp, "too many steps"};
  }

  void run(const Block& block) {
    const Scope scope(*this);
    for (const Stmt& stmt : block) {
      count_step();
      if (!is_in_call_) current_ = &stmt;
      std::visit(Overloaded{
                     [&](const For& loop) { run(loop); },
                     [&](const If& branch) {
                       run(is_true(branch.condition) ? branch.then : branch.otherwise);
                     },
                     [&](const Assign& assign) { run(assign); },
                     [&](const Alloc& alloc) { allocate(*alloc.buffer); },
                     [&](const Call& call) { has_rows(call) ? run(meaning(stmt)) : run(call); },
                     [&](const Return& returned) {
                       if (returned.value) result_ = value(returned.value);
                     },
                     [](const Opaque& opaque) { throw Stop{Ending::GaveUp, opaque.reason}; },
                 },
                 stmt->node);
    }
  }

  void run(const For& loop) {
    const std::int64_t lower = index(loop.lower);
    const std::int64_t upper = index(loop.upper);
    const bool is_parallel = loop.level != Level::Serial;
    if (is_parallel) teams_.push_back({now_ + 1, now_ + 1});
    set(loop.counter, {});
    for (std::int64_t i = lower; i < upper; ++i) {
      if (loop.body.empty()) break;
      if (is_parallel) teams_.back().current = ++now_;
      scalars_.back().second.integer = i;
      run(loop.body);
    }
    scalars_.pop_back();
    if (is_parallel) teams_.pop_back();
  }

  void run(const Assign& assign) {
    const View view = locate(assign.buffer, assign.index);
    Cell& target = cell(view);
    atomic_ = assign.is_atomic ? &assign : nullptr;
    const std::int64_t bits = to_bits(value(assign.value), assign.buffer->type);
    atomic_ = nullptr;
    if (!assign.is_atomic) return write(view, target, bits);
    stamp(view, target.updated_at, {target.read_at, target.written_at});
    target.bits = bits;
  }

  /// Tiles and windows are used in place.
  static bool has_rows(const Call& call) {
    return std::ranges::any_of(call.instruction->parameters,
                               [](const Sym& parameter) { return parameter->rank() == 2; });
  }

  /// Scalars and registers go in by value, and a returned value is stored when all else is done.
  void run(const Call& call) {
    const Scope scope(*this);
    const Instruction& instruction = *call.instruction;
    View destination;
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      const Sym& parameter = instruction.parameters[i];
      if (parameter->role == Role::Parameter) {
        set(parameter, value(call.arguments[i]));
        continue;
      }
      const Load& first = *call.arguments[i].as<Load>();
      View operand = locate(first.buffer, first.index);
      if (instruction.returns && i + 1 == call.arguments.size()) {
        destination = operand;
        allocate(*parameter);
      } else if (parameter->memory) {
        allocate(*parameter);
        copy_register(operand, views_.back());
      } else {
        operand.symbol = parameter.get();
        views_.push_back(operand);
      }
    }
    for (const Expr& precondition : instruction.preconditions) {
      if (!is_true(precondition))
        throw Stop{Ending::Precondition, "'" + to_string(precondition) + "' does not hold"};
    }
    is_in_call_ = true;
    run(instruction.body);
    is_in_call_ = false;
    if (!instruction.returns) return;
    const View& result = views_.back();
    for (std::int64_t lane = 0; lane < result.end - result.begin; ++lane)
      write(destination, cell(destination, lane), cell(result, lane).bits);
  }

  /// A lane that was never set may be passed, but not used.
  void copy_register(const View& from, const View& to) {
    for (std::int64_t lane = 0; lane < to.end - to.begin; ++lane) {
      Cell& source = cell(from, lane);
      stamp(from, source.read_at, {source.written_at, source.updated_at});
      if (source.was_written() || !from.needs_writing) write(to, cell(to, lane), source.bits);
    }
  }

  std::vector<Cell> cells_;  ///< The caller's memory, then a stack of locals.
  std::vector<std::pair<const Symbol*, Scalar>> scalars_;
  std::vector<View> views_;
  std::vector<std::int64_t> extents_;
  std::vector<Team> teams_;
  std::uint32_t now_ = 1;
  const Assign* atomic_ = nullptr;  ///< The present statement, if it is atomic.
  const Stmt* current_ = nullptr;
  bool is_in_call_ = false;
  std::optional<Scalar> result_;
  std::int64_t steps_ = 0;
  std::int64_t most_steps_;
};

}  // namespace

Execution interpret(const Kernel& kernel, const Inputs& inputs, std::int64_t most_steps) {
  return Interpreter(inputs.memory, most_steps).run(kernel, inputs.arguments);
}

std::optional<Scalar> evaluate(const Expr& expr, const Valuation& values) {
  Interpreter interpreter({}, 0);
  for (const auto& [symbol, value] : values) interpreter.set(symbol, value);
  try {
    return interpreter.value(expr);
  } catch (const Stop&) {
    return std::nullopt;
  }
}

}  // namespace lw::ir
