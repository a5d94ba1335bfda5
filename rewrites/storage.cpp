#include "rewrites/storage.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "checker/bounds.h"
#include "checker/gpu.h"
#include "ir/print.h"
#include "ir/simplify.h"
#include "ir/target.h"
#include "rewrites/remap.h"

namespace lw::rewrites {
namespace {

using ir::Expr;

constexpr std::int64_t kLargestConstantExtent = 1 << 16;

Scoped reshaped(const Scoped& scoped, ir::Symbol symbol, const ir::IndexMap& change) {
  const ir::Sym buffer = ir::make_symbol(std::move(symbol));
  return {buffer, ir::redirect(scoped.block, scoped.buffer, buffer, change)};
}

std::vector<Expr> unchanged(const std::vector<Expr>& index) { return index; }

/// Cuts the columns into panels of one row's width, each with whole registers of rows.
Scoped in_panels(Rewrite& rw, const Scoped& scoped, ir::Symbol symbol, std::int64_t lanes) {
  const ir::Stmt& alloc = scoped.block.front();
  const ir::Memory& memory = *symbol.memory;
  if (symbol.rank() < 2) rw.unsupported("it has no rows", alloc, "k:layout gives it a dimension");
  const Expr panels = ir::simplify((symbol.shape.back() + (lanes - 1)) / lanes);
  const bool is_one_panel = ir::constant(panels) == 1;
  symbol.shape.back() = lanes;
  Expr& rows = symbol.shape[symbol.rank() - 2];
  rows = ir::simplify((rows + (memory.rows - 1)) / memory.rows * memory.rows);
  if (!is_one_panel) symbol.shape.insert(symbol.shape.end() - 2, panels);
  if (const std::int64_t size = ir::registers_of(symbol); size > memory.registers) {
    rw.require(
        checker::refuted({"capacity",
                          size == INT64_MAX ? "its size is not a constant"
                                            : fmt::format("it needs {} registers, and '{}' has {}",
                                                          size, memory.name, memory.registers),
                          alloc->origin.where}));
  }
  return reshaped(scoped, std::move(symbol), [&](std::vector<Expr> index) {
    if (is_one_panel) return index;
    const Expr column = std::exchange(index.back(), index.back() % lanes);
    index.insert(index.end() - 2, column / lanes);
    return index;
  });
}

/// Cuts the last two dimensions into fragments. Those that one fragment covers get no dimension.
Scoped in_fragments(Rewrite& rw, const Scoped& scoped, ir::Symbol symbol, std::int64_t lanes) {
  if (symbol.rank() < 2)
    rw.unsupported("it has no rows", scoped.block.front(), "k:layout gives it a dimension");
  const std::size_t first = symbol.rank() - 2;
  const std::vector<Expr> tile = {symbol.memory->rows, lanes};
  const std::vector<Expr> counts = {ir::simplify((symbol.shape[first] + tile[0] - 1) / tile[0]),
                                    ir::simplify((symbol.shape.back() + tile[1] - 1) / tile[1])};
  const auto cut = [&](std::vector<Expr> whole, const std::vector<Expr>& outer,
                       const std::vector<Expr>& inner) {
    whole.resize(first);
    for (std::size_t d = 0; d < 2; ++d) {
      if (ir::constant(counts[d]) != 1) whole.push_back(outer[d]);
    }
    for (std::size_t d = 0; d < 2; ++d) whole.push_back(inner[d]);
    return whole;
  };
  symbol.shape = cut(symbol.shape, counts, tile);
  return reshaped(scoped, std::move(symbol), [&](const std::vector<Expr>& index) {
    const Expr& row = index[first];
    return cut(index, {row / tile[0], index.back() / tile[1]},
               {row % tile[0], index.back() % tile[1]});
  });
}

}  // namespace

Scoped scope_of(const ir::Site& site) {
  Scoped scoped{ir::as<ir::Alloc>(site.stmt())->buffer, ir::concat({site.stmt()}, site.after())};
  while (scoped.block.size() > 1 && !ir::mentions(ir::Block{scoped.block.back()}, scoped.buffer))
    scoped.block.pop_back();
  return scoped;
}

bool is_operand(const ir::Block& block, const ir::Sym& buffer) {
  bool found = false;
  ir::walk(block, [&](const ir::Stmt& stmt) {
    const auto* call = ir::as<ir::Call>(stmt);
    for (std::size_t i = 0; call != nullptr && i < call->arguments.size(); ++i) {
      const bool is_array = call->instruction->parameters[i]->role == ir::Role::Array;
      found = found || (is_array && call->arguments[i].as<ir::Load>()->buffer == buffer);
    }
  });
  return found;
}

bool is_used_by_rows(const ir::Block& block, const ir::Sym& buffer) {
  bool found = ir::is_addressed(*buffer);
  ir::walk(block, [&](const ir::Stmt& stmt) {
    const auto* call = ir::as<ir::Call>(stmt);
    for (std::size_t i = 0; call != nullptr && i < call->arguments.size(); ++i) {
      found = found || (call->instruction->parameters[i]->rank() == 2 &&
                        call->arguments[i].as<ir::Load>()->buffer == buffer);
    }
  });
  return found;
}

Scoped with_layout(Rewrite& rw, const Scoped& scoped, const std::string& map,
                   const std::vector<std::int64_t>& padding) {
  if (map.empty() && padding.empty()) return scoped;
  require_free_layout(rw, scoped, !map.empty());
  Scoped result = map.empty() ? scoped : remapped(rw, {}, scoped, map, "");
  if (padding.empty()) return result;
  ir::Symbol symbol = *result.buffer;
  if (padding.size() != symbol.rank() || std::ranges::min(padding) < 0 ||
      std::ranges::max(padding) > kLargestConstantExtent) {
    fail(Problem::BadInput,
         fmt::format("'pad' needs a number from 0 to {} for each of the {} dimensions of '{}'",
                     kLargestConstantExtent, symbol.rank(), symbol.name));
  }
  for (std::size_t d = 0; d < padding.size(); ++d)
    symbol.shape[d] = ir::simplify(symbol.shape[d] + padding[d]);
  return reshaped(result, std::move(symbol), unchanged);
}

Scoped in_memory(Rewrite& rw, const Scoped& scoped, const std::string& memory) {
  const ir::Stmt& alloc = scoped.block.front();
  ir::Symbol symbol = *scoped.buffer;
  symbol.memory = rw.target().memory(memory);
  if (!symbol.memory) {
    std::vector<std::string> known;
    for (const auto& other : rw.target().memories) known.push_back(other->name);
    fail(Problem::BadInput,
         fmt::format("the target '{}' has no memory '{}'; it has {}", rw.target().name, memory,
                     known.empty() ? "none" : fmt::format("{}", fmt::join(known, ", "))));
  }
  if (symbol.memory == scoped.buffer->memory) return scoped;
  if (symbol.memory->is_plain) {
    if (is_operand(scoped.block, scoped.buffer))
      rw.unsupported("an instruction already uses it where it is", alloc);
    rw.require(checker::fits_memory(rw.target(), symbol, alloc->origin.where));
    return reshaped(scoped, std::move(symbol), unchanged);
  }
  const ir::RegisterType* row = symbol.memory->type_for(symbol.type);
  if (row == nullptr)
    rw.unsupported(fmt::format("'{}' holds no {}", memory, ir::name(symbol.type)), alloc);
  if (symbol.rank() == 0)
    rw.unsupported("a scalar has no lanes", alloc, "k:expand gives it a dimension");
  if (is_operand(scoped.block, scoped.buffer))
    rw.unsupported("an instruction already uses it where it is", alloc);

  const std::int64_t lanes = row->lanes;
  if (ir::is_addressed(symbol)) return in_panels(rw, scoped, std::move(symbol), lanes);
  if (ir::is_fragment(symbol)) return in_fragments(rw, scoped, std::move(symbol), lanes);
  const Expr rows = ir::simplify((symbol.shape.back() + (lanes - 1)) / lanes);
  const bool is_one_row = ir::constant(rows) == 1;
  symbol.shape.pop_back();
  if (!is_one_row) symbol.shape.push_back(rows);
  Expr registers = 1;
  for (const Expr& extent : symbol.shape) registers = ir::simplify(registers * extent);
  if (ir::constant(registers).value_or(INT64_MAX) > symbol.memory->registers) {
    rw.require(
        checker::refuted({"capacity",
                          fmt::format("it needs {} registers, and '{}' has {}",
                                      ir::to_string(registers), memory, symbol.memory->registers),
                          alloc->origin.where}));
  }
  symbol.shape.emplace_back(lanes);
  return reshaped(scoped, std::move(symbol), [&](std::vector<Expr> index) {
    if (is_one_row) return index;
    index.push_back(index.back() % lanes);
    index[index.size() - 2] = index[index.size() - 2] / lanes;
    return index;
  });
}

Expr extent_for(Rewrite& rw, const ir::Site& site, const Expr& size) {
  if (const auto most =
          checker::largest_value(rw.context(site), ir::simplify(size), kLargestConstantExtent))
    return std::max<std::int64_t>(*most, 1);
  Expr most = checker::bounds_over(rw.entry(), site.path, ir::simplify(size)).high;
  if (!most)
    rw.unsupported(fmt::format("the parameters set no limit to '{}'", ir::to_string(size)),
                   site.stmt());
  return most;
}

}  // namespace lw::rewrites
