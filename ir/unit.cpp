#include "ir/unit.h"

#include <algorithm>

#include "ir/simplify.h"
#include "ir/target.h"
#include "ir/traverse.h"

namespace lw::ir {
namespace {

const Unit* own_unit(const Stmt& stmt) {
  if (const auto* call = as<Call>(stmt)) return call->instruction->unit.get();
  const auto* alloc = as<Alloc>(stmt);
  return alloc != nullptr && alloc->buffer->memory ? alloc->buffer->memory->unit.get() : nullptr;
}

bool threads_use_unit(const Stmt& stmt) {
  bool found = false;
  walk({stmt}, [&](const Stmt& inner) {
    const auto* loop = as<For>(inner);
    found = found || (loop != nullptr && loop->level != Level::Serial && unit_in(loop->body));
  });
  return found;
}

/// Registers that a local holds, up to and with a statement of the block at hand.
struct Tenancy {
  const Memory* memory;
  std::int64_t first;
  std::int64_t end;
  std::size_t until;
};

void place(const Block& block, std::vector<Tenancy> taken,
           std::unordered_map<StmtId, std::int64_t>& places) {
  for (Tenancy& outer : taken) outer.until = block.size();
  for (std::size_t position = 0; position < block.size(); ++position) {
    std::erase_if(taken, [&](const Tenancy& other) { return other.until < position; });
    for (const Block* inner : blocks(block[position])) place(*inner, taken, places);
    const auto* alloc = as<Alloc>(block[position]);
    if (alloc == nullptr || !is_addressed(*alloc->buffer)) continue;

    const Memory* memory = alloc->buffer->memory.get();
    const std::int64_t size = std::min<std::int64_t>(registers_of(*alloc->buffer), INT32_MAX);
    std::ranges::sort(taken, {}, &Tenancy::first);
    std::int64_t first = 0;
    for (const Tenancy& other : taken) {
      if (other.memory == memory && other.first < first + size) first = std::max(first, other.end);
    }
    places[block[position]->id] = first;
    taken.push_back({memory, first, first + size, last_use(block, position)});
  }
}

}  // namespace

const Unit* unit_in(const Block& block) {
  for (const Stmt& stmt : block) {
    if (const Unit* unit = own_unit(stmt)) return unit;
    for (const Block* inner : blocks(stmt)) {
      if (const Unit* unit = unit_in(*inner)) return unit;
    }
  }
  return nullptr;
}

bool is_configuration(const Stmt& stmt) {
  return as<Call>(stmt) != nullptr && !as<Call>(stmt)->instruction->sets.empty();
}

Expr on_arguments(const Call& call, const Expr& value) {
  Substitution scalars;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const Sym& parameter = call.instruction->parameters[i];
    if (parameter->role == Role::Parameter) scalars.emplace_back(parameter, call.arguments[i]);
  }
  return simplify(substitute(value, scalars));
}

std::size_t visit_length(const Block& block, std::size_t position) {
  if (own_unit(block[position]) == nullptr) return 0;
  std::size_t last = position;
  std::size_t next = position;
  for (; next < block.size() && !threads_use_unit(block[next]); ++next) {
    if (unit_in({block[next]}) == nullptr) continue;
    last = std::max(last, as<Alloc>(block[next]) != nullptr ? last_use(block, next) : next);
  }
  return std::min(last + 1, next) - position;
}

std::size_t last_use(const Block& block, std::size_t position) {
  const Sym& local = as<Alloc>(block[position])->buffer;
  std::size_t last = block.size() - 1;
  while (last > position && !mentions(Block{block[last]}, local)) --last;
  return last;
}

std::int64_t registers_of(const Symbol& local) {
  std::int64_t rows = 1;
  for (std::size_t d = 0; d + 1 < local.rank(); ++d) {
    const auto extent = constant(simplify(local.shape[d]));
    if (!extent || __builtin_mul_overflow(rows, std::max<std::int64_t>(*extent, 1), &rows))
      return INT64_MAX;
  }
  return (rows - 1) / local.memory->rows + 1;
}

Expr register_number(const Load& element) {
  const Symbol& buffer = *element.buffer;
  const std::size_t row = buffer.rank() - 2;
  Expr outer = 0;
  for (std::size_t d = 0; d < row; ++d) outer = outer * buffer.shape[d] + element.index[d];
  const std::int64_t rows = buffer.memory->rows;
  return simplify(outer * (buffer.shape[row] / rows) + element.index[row] / rows);
}

std::unordered_map<StmtId, std::int64_t> place_locals(const Block& body) {
  std::unordered_map<StmtId, std::int64_t> places;
  place(body, {}, places);
  return places;
}

bool is_addressed(const Symbol& buffer) { return buffer.memory && buffer.memory->unit; }

bool is_window(const Symbol& parameter) {
  return parameter.rank() == 2 && (!parameter.memory || parameter.memory->is_plain);
}

}  // namespace lw::ir
