#include "checker/unit.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/print.h"
#include "ir/simplify.h"
#include "ir/target.h"

namespace lw::checker {
namespace {

using ir::Expr;

ir::Block slice(const ir::Block& block, std::size_t begin, std::size_t end) {
  return {block.begin() + static_cast<std::ptrdiff_t>(begin),
          block.begin() + static_cast<std::ptrdiff_t>(end)};
}

/// The first refusal of any statement in `block`.
Verdict for_all(const ir::Block& block, const std::function<Verdict(const ir::Stmt&)>& prove) {
  Verdict verdict;
  ir::walk(block, [&](const ir::Stmt& stmt) {
    if (verdict) verdict = prove(stmt);
  });
  return verdict;
}

Verdict within_capacity(const ir::Stmt& alloc, std::int64_t first) {
  const ir::Symbol& local = *ir::as<ir::Alloc>(alloc)->buffer;
  const ir::Memory& memory = *local.memory;
  const std::int64_t size = ir::registers_of(local);
  if (size <= memory.registers - first) return {};
  const std::string message =
      size == INT64_MAX
          ? fmt::format("'{}' has no constant size, and is in '{}'", local.name, memory.name)
          : fmt::format("'{}' needs {} registers from number {} on, and '{}' has {}", local.name,
                        size, first, memory.name, memory.registers);
  return refuted({"capacity", message, alloc->origin.where},
                 "locals that are in use at the same time share the memory");
}

Verdict has_constant_numbers(const ir::Stmt& stmt) {
  const ir::Call& call = *ir::as<ir::Call>(stmt);
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const auto& memory = call.instruction->parameters[i]->memory;
    if (!memory || !memory->is_numbered ||
        ir::constant(ir::register_number(*call.arguments[i].as<ir::Load>())))
      continue;
    return refuted({"memory",
                    fmt::format("'{}' is in '{}', whose registers only constants can name",
                                ir::to_string(call.arguments[i]), memory->name),
                    stmt->origin.where},
                   "unroll the loops that choose among them");
  }
  return {};
}

/// Proves that no local of `block` loses its contents between its first use and its last.
Verdict never_cleared(const ir::Block& block) {
  for (std::size_t position = 0; position < block.size(); ++position) {
    const auto* alloc = ir::as<ir::Alloc>(block[position]);
    if (alloc == nullptr || !ir::is_addressed(*alloc->buffer)) continue;
    const std::size_t end = ir::last_use(block, position) + 1;
    std::size_t first = position;
    while (first < end && !ir::mentions(ir::Block{block[first]}, alloc->buffer)) ++first;
    Verdict verdict = for_all(slice(block, first, end), [&](const ir::Stmt& stmt) {
      if (!ir::is_configuration(stmt)) return Verdict();
      for (const auto& [setting, value] : ir::as<ir::Call>(stmt)->instruction->sets) {
        if (!setting->clears) continue;
        return refuted({"configuration",
                        fmt::format("writing '{}' would clear '{}' while it is in use",
                                    setting->name, alloc->buffer->name),
                        stmt->origin.where},
                       "k:hoist_configuration() moves and removes such writes");
      }
      return Verdict();
    });
    if (!verdict) return verdict;
  }
  return {};
}

/// What the processor itself evaluates of a statement: of the unit's instructions, only the scalars
/// and subscripts.
std::vector<Expr> evaluated_by_processor(const ir::Stmt& stmt, bool is_issued) {
  if (!is_issued) return ir::expressions(stmt);
  const auto& [instruction, arguments] = *ir::as<ir::Call>(stmt);
  std::vector<Expr> parts;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (instruction->parameters[i]->role == ir::Role::Parameter) {
      parts.push_back(arguments[i]);
    } else {
      std::ranges::copy(ir::children(arguments[i]), std::back_inserter(parts));
    }
  }
  return parts;
}

/// Proves that plain code in a visit keeps off the memory that the unit may still be working on.
Verdict waits_for_unit(const ir::Block& visit, const ir::Unit& unit) {
  ir::Block issued;
  ir::walk(visit, [&](const ir::Stmt& stmt) {
    if (ir::as<ir::Call>(stmt) != nullptr && ir::unit_in({stmt}) != nullptr) issued.push_back(stmt);
  });
  const std::vector<ir::Sym> stored = ir::written_buffers(issued);
  return for_all(visit, [&](const ir::Stmt& stmt) {
    const bool is_issued = std::ranges::count(issued, stmt) > 0;
    std::vector<ir::Sym> shared;
    if (!is_issued && ir::blocks(stmt).empty()) shared = ir::written_buffers({stmt});
    // The storage of a local may go to another when its block ends.
    if (const auto* alloc = ir::as<ir::Alloc>(stmt)) shared.push_back(alloc->buffer);
    std::erase_if(shared,
                  [&](const ir::Sym& own) { return own->memory || !ir::mentions(issued, own); });
    for (const Expr& part : evaluated_by_processor(stmt, is_issued)) {
      std::ranges::copy_if(stored, std::back_inserter(shared), [&](const ir::Sym& buffer) {
        return !buffer->memory && ir::mentions(part, buffer);
      });
    }
    if (shared.empty()) return Verdict();
    return refuted({"race",
                    fmt::format("'{}' could still be working on '{}' when this uses it", unit.name,
                                shared.front()->name),
                    stmt->origin.where},
                   "do this before the unit's first instruction, or after its last");
  });
}

Verdict stays_in_its_function(const ir::Stmt& stmt) {
  const auto* loop = ir::as<ir::For>(stmt);
  const ir::Unit* unit = loop != nullptr && !loop->function.empty() ? ir::unit_in({stmt}) : nullptr;
  if (unit == nullptr || unit->attributes.empty()) return {};
  return refuted({"configuration",
                  fmt::format("this loop would be outlined from the function that has entered '{}'",
                              unit->name),
                  stmt->origin.where});
}

Verdict has_sound_visits(const ir::Block& block) {
  for (std::size_t position = 0; position < block.size(); ++position) {
    const std::size_t length = ir::visit_length(block, position);
    if (length == 0) {
      for (const ir::Block* inner : ir::blocks(block[position])) {
        if (Verdict verdict = has_sound_visits(*inner); !verdict) return verdict;
      }
      continue;
    }
    const ir::Block visit = slice(block, position, position + length);
    const ir::Unit& unit = *ir::unit_in(visit);
    Verdict verdict = for_all(visit, stays_in_its_function);
    if (verdict && unit.asynchronous) verdict = waits_for_unit(visit, unit);
    if (!verdict) return verdict;
    position += length - 1;
  }
  return {};
}

}  // namespace

Verdict fits_unit(const ir::Block& body) {
  if (ir::unit_in(body) == nullptr) return {};
  const auto places = ir::place_locals(body);
  Verdict verdict = for_all(body, [&](const ir::Stmt& stmt) {
    if (places.contains(stmt->id)) return within_capacity(stmt, places.at(stmt->id));
    if (ir::as<ir::Call>(stmt) != nullptr) return has_constant_numbers(stmt);
    for (const ir::Block* inner : ir::blocks(stmt)) {
      if (Verdict kept = never_cleared(*inner); !kept) return kept;
    }
    return Verdict();
  });
  if (verdict) verdict = never_cleared(body);
  return verdict ? has_sound_visits(body) : verdict;
}

Verdict addressable(const Context& context, const ir::Stmt& call, std::size_t operand) {
  const auto& [instruction, arguments] = *ir::as<ir::Call>(call);
  const ir::Load& first = *arguments[operand].as<ir::Load>();
  const ir::Symbol& buffer = *first.buffer;
  const auto prove = [&](const Expr& fact, std::string_view otherwise) {
    const Expr simple = ir::simplify(fact);
    if (ir::constant(simple) == 1) return Verdict();
    return holds(context, simple,
                 {"memory", fmt::format("'{}' {}", ir::to_string(arguments[operand]), otherwise),
                  call->origin.where});
  };
  if (buffer.rank() < 2) return prove(ir::boolean(false), "has no rows");
  if (ir::is_window(*instruction->parameters[operand])) {
    return prove(ir::eq(arguments[operand + 1], buffer.shape.back()),
                 "no longer has the row stride that the instruction was given");
  }
  const std::size_t row = buffer.rank() - 2;
  const std::int64_t rows = buffer.memory->rows;
  return prove(
      ir::all_of({ir::eq(first.index.back(), 0), ir::eq(first.index[row] % rows, 0),
                  ir::eq(buffer.shape.back(), instruction->parameters[operand]->shape.back()),
                  ir::eq(buffer.shape[row] % rows, 0)}),
      "is not the start of a register");
}

}  // namespace lw::checker
