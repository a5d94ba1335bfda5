#include "checker/program.h"

#include <fmt/core.h>

#include <algorithm>

#include "checker/coverage.h"
#include "checker/dependence.h"
#include "checker/initialisation.h"
#include "checker/operands.h"
#include "checker/queues.h"
#include "checker/row_lookup.h"
#include "checker/unit.h"
#include "ir/access.h"
#include "ir/gpu.h"
#include "ir/hint.h"
#include "ir/print.h"
#include "ir/simplify.h"
#include "ir/target.h"

namespace lw::checker {
namespace {

using ir::Expr;
using StmtProof = std::function<Verdict(const Context&, const ir::Stmt&)>;

Verdict for_each_stmt(const Context& context, const ir::Block& block, const StmtProof& prove) {
  for (const ir::Stmt& stmt : block) {
    if (Verdict verdict = prove(context, stmt); !verdict) return verdict;
    bool in_else = false;
    for (const ir::Block* inner : ir::blocks(stmt)) {
      const ir::Enclosure enclosure{stmt, std::exchange(in_else, true)};
      if (Verdict verdict = for_each_stmt(context.inside(enclosure), *inner, prove); !verdict)
        return verdict;
    }
  }
  return {};
}

Verdict has_no_race(const Context& context, const ir::Stmt& stmt) {
  const auto* loop = ir::as<ir::For>(stmt);
  return loop != nullptr && loop->level != ir::Level::Serial ? independent(context, stmt)
                                                             : Verdict();
}

Verdict reads_no_register(const Expr& expr, const SourceRange& where) {
  Verdict verdict;
  ir::contains(expr, [&](const Expr& part) {
    const auto* element = part.as<ir::Load>();
    if (element == nullptr || ir::is_plain(*element->buffer)) return false;
    verdict = refuted({"memory",
                       fmt::format("'{}' is in '{}', which only instructions can reach",
                                   ir::to_string(part), element->buffer->memory->name),
                       where},
                      "vectorize or replace every loop that touches it");
    return true;
  });
  return verdict;
}

Verdict fits_parameter(const Context& context, const ir::Call& call, std::size_t operand,
                       const SourceRange& where) {
  const ir::Sym& parameter = call.instruction->parameters[operand];
  const Expr& argument = call.arguments[operand];
  if (parameter->role == ir::Role::Parameter) return reads_no_register(argument, where);
  const ir::Load& first = *argument.as<ir::Load>();
  const ir::Symbol& buffer = *first.buffer;
  if (!takes_memory_of(*call.instruction, operand, buffer)) {
    const std::string needed =
        parameter->memory ? "'" + parameter->memory->name + "'" : "ordinary memory";
    return refuted(
        {"memory", fmt::format("the instruction needs '{}' in {}", buffer.name, needed), where});
  }
  if (parameter->rank() > ir::dense_rank(buffer)) {
    return refuted(
        {"memory", fmt::format("the elements of '{}' do not lie side by side", buffer.name), where},
        "k:stage makes a copy in which they do");
  }
  for (const Expr& subscript : first.index) {
    if (Verdict verdict = reads_no_register(subscript, where); !verdict) return verdict;
  }
  if (!parameter->memory || parameter->rank() == 2 || ir::is_pointer(*parameter)) return {};
  const Expr whole_row = ir::simplify(ir::all_of(
      {ir::eq(first.index.back(), 0), ir::eq(buffer.shape.back(), parameter->shape.back())}));
  if (ir::constant(whole_row) == 1) return {};
  return holds(
      context, whole_row,
      {"memory", fmt::format("'{}' is not a whole register", ir::to_string(argument)), where});
}

/// Whether the instruction is one loop that touches only lane l of `a` and `b` in iteration l.
bool is_lanewise(const ir::Instruction& instruction, const ir::Sym& a, const ir::Sym& b) {
  const auto* loop = instruction.body.size() == 1 ? ir::as<ir::For>(instruction.body[0]) : nullptr;
  if (loop == nullptr || loop->body.size() != 1 || ir::as<ir::Assign>(loop->body[0]) == nullptr)
    return false;
  return std::ranges::all_of(accesses(instruction.body), [&](const Access& access) {
    return (access.buffer != a && access.buffer != b) ||
           ir::same(access.index, {ir::var(loop->counter)});
  });
}

/// Whether every run of the call evaluates each mention of its scalar parameters.
bool is_unconditional(const Context& context, const ir::Call& call) {
  const auto surely_runs = [&](const ir::For& loop) {
    const Expr runs = ir::on_arguments(call, loop.lower < loop.upper);
    return !ir::can_trap(runs) && context.surely(runs);
  };
  bool result = true;
  ir::walk(call.instruction->body, [&](const ir::Stmt& stmt) {
    const auto* loop = ir::as<ir::For>(stmt);
    if (ir::as<ir::If>(stmt) != nullptr || (loop != nullptr && !surely_runs(*loop))) result = false;
    for (const Expr& expr : ir::expressions(stmt)) {
      result = result && !ir::contains(expr, ir::is_lazy);
    }
  });
  return result;
}

/// The meaning reads operands lane by lane, but the hardware reads them all before it writes.
Verdict passes_by_value(const Context& context, const ir::Stmt& stmt) {
  const auto& [instruction, arguments] = *ir::as<ir::Call>(stmt);
  if (ir::is_hint(*instruction)) return {};
  const std::vector<ir::Sym> outputs = ir::written_buffers(instruction->body);
  const std::vector<ir::Sym>& parameters = instruction->parameters;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const bool is_scalar = parameters[i]->role == ir::Role::Parameter;
    const bool may_trap = is_scalar ? ir::can_trap(arguments[i])
                                    : std::ranges::any_of(ir::children(arguments[i]), ir::can_trap);
    if (may_trap && !(is_unconditional(context, *ir::as<ir::Call>(stmt)) &&
                      ir::mentions(instruction->body, parameters[i]))) {
      return refuted({"trap",
                      fmt::format("'{}' would be evaluated even where no lane needs it",
                                  ir::to_string(arguments[i])),
                      stmt->origin.where});
    }
    for (std::size_t o = 0; o < arguments.size(); ++o) {
      if (std::ranges::count(outputs, parameters[o]) == 0) continue;
      const ir::Sym& output = arguments[o].as<ir::Load>()->buffer;
      const auto reads_output = [&](const Expr& expr) { return ir::mentions(expr, output); };
      // Whole registers either coincide or are apart, so lane l meets only lane l.
      const bool is_harmless =
          !is_scalar && std::ranges::none_of(ir::children(arguments[i]), reads_output) &&
          (i == o ||
           (!ir::is_plain(*output) && is_lanewise(*instruction, parameters[i], parameters[o])));
      if (!reads_output(arguments[i]) || is_harmless) continue;
      return refuted(
          {"dependence",
           fmt::format("the instruction would read '{}' while it writes it", output->name),
           stmt->origin.where});
    }
  }
  return {};
}

Verdict stays_in_scratch(const Context& context, const ir::Stmt& stmt) {
  // Nested statements have their own turn.
  const ir::Stmt head = ir::map_blocks(stmt, [](const ir::Block&) { return ir::Block(); });
  for (const Access& access : accesses({head})) {
    if (!access.buffer->is_scratch) continue;
    std::vector<Expr> open;
    for (const Expr& part : ir::conjuncts(in_shape(access.buffer, access.index))) {
      // An instruction's lanes are checked without the enclosing facts first, which is cheaper.
      if (!Context(context.kernel(), context.solver()).inside(access.path).surely(part))
        open.push_back(part);
    }
    Verdict verdict = holds_at(
        context, access, ir::all_of(open),
        {"bounds", "an access would leave '" + access.buffer->name + "'", stmt->origin.where});
    if (!verdict) return verdict;
  }
  return {};
}

Verdict sets_scratch_first(const Context& context, const ir::Block& block) {
  for (auto stmt = block.begin(); stmt != block.end(); ++stmt) {
    const auto* alloc = ir::as<ir::Alloc>(*stmt);
    if (alloc == nullptr || !alloc->buffer->is_scratch) continue;
    if (Verdict verdict = always_initialised(context, {stmt, block.end()}); !verdict)
      return verdict;
  }
  return {};
}

Verdict is_sound(const Context& context, const ir::Stmt& stmt) {
  if (ir::as<ir::Opaque>(stmt) != nullptr) return {};
  if (ir::as<ir::Call>(stmt) != nullptr) {
    if (Verdict verdict = callable(context, stmt); !verdict) return verdict;
  } else {
    for (const Expr& expr : ir::expressions(stmt)) {
      if (Verdict verdict = reads_no_register(expr, stmt->origin.where); !verdict) return verdict;
    }
  }
  bool in_else = false;
  for (const ir::Block* inner : ir::blocks(stmt)) {
    const ir::Enclosure enclosure{stmt, std::exchange(in_else, true)};
    if (Verdict verdict = sets_scratch_first(context.inside(enclosure), *inner); !verdict)
      return verdict;
  }
  Verdict verdict = stays_in_scratch(context, stmt);
  return verdict ? has_no_race(context, stmt) : verdict;
}

}  // namespace

Verdict race_free(const Context& context, const ir::Block& block) {
  bool has_threads = false;
  ir::walk(block, [&](const ir::Stmt& stmt) {
    const auto* loop = ir::as<ir::For>(stmt);
    has_threads = has_threads || (loop != nullptr && loop->level != ir::Level::Serial);
  });
  return has_threads ? for_each_stmt(context, block, has_no_race) : Verdict();
}

Verdict callable(const Context& context, const ir::Stmt& call) {
  const auto& [instruction, arguments] = *ir::as<ir::Call>(call);
  const SourceRange& where = call->origin.where;
  ir::Substitution scalars;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const ir::Sym& parameter = instruction->parameters[i];
    if (Verdict verdict = fits_parameter(context, *ir::as<ir::Call>(call), i, where); !verdict)
      return verdict;
    if (parameter->rank() == 2) {
      if (Verdict verdict = addressable(context, call, i); !verdict) return verdict;
    }
    if (Verdict verdict = aligned(context, call, i); !verdict) return verdict;
    if (parameter->role == ir::Role::Parameter) scalars.emplace_back(parameter, arguments[i]);
  }
  for (const Expr& precondition : instruction->preconditions) {
    const Expr needed = ir::simplify(ir::substitute(precondition, scalars));
    Verdict verdict = holds(
        context, needed,
        {"precondition",
         fmt::format("{} could run without {}", instruction->name, ir::to_string(needed)), where});
    if (!verdict) return verdict;
  }
  const Verdict verdict = preparable(call);
  return verdict ? passes_by_value(context, call) : verdict;
}

Verdict well_formed(const Context& entry, const ir::Block& body) {
  Verdict verdict = for_each_stmt(entry, body, is_sound);
  if (verdict) verdict = configured(entry, body);
  if (verdict) verdict = fits_unit(body);
  if (verdict) verdict = awaited(entry, body);
  if (verdict) verdict = prefetched_rows_exist(entry, body);
  return verdict ? sets_scratch_first(entry, body) : verdict;
}

}  // namespace lw::checker
