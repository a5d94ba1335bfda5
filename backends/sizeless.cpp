#include "backends/sizeless.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "backends/uses.h"
#include "ir/print.h"
#include "ir/simplify.h"
#include "ir/site.h"
#include "ir/target.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"

namespace lw::backends {
namespace {

using namespace ir;

constexpr std::int64_t kMostCopies = 64;
constexpr std::size_t kMostStatements = 20000;

bool is_sizeless(const Sym& buffer) { return buffer->memory && buffer->memory->is_sizeless; }

bool is_array(const Sym& buffer) { return is_sizeless(buffer) && buffer->rank() > 1; }

bool picks_registers(const For& loop) {
  bool found = false;
  for_each_part(loop.body, [&](const Expr& part) {
    const auto* element = part.as<Load>();
    found =
        found || (element != nullptr && is_array(element->buffer) && mentions(part, loop.counter));
  });
  return found;
}

/// A copy that declares symbols of its own.
Block with_new_symbols(Block block) {
  for (const Sym& old : symbols_declared_in(block)) {
    const Sym renewed = make_symbol(*old);
    if (old->role != Role::Counter) {
      block = redirect(block, old, renewed, [](const std::vector<Expr>& index) { return index; });
      continue;
    }
    block = transform_stmts(substitute(block, {{old, var(renewed)}}), [&](const Stmt& stmt) {
      if (as<For>(stmt) == nullptr || as<For>(stmt)->counter != old) return stmt;
      For loop = *as<For>(stmt);
      loop.counter = renewed;
      return with_node(stmt, std::move(loop));
    });
  }
  return block;
}

/// Outer loops go first, since the bounds of inner ones may then be constants.
Block unrolled(const Block& block) {
  Block result;
  for (const Stmt& stmt : block) {
    const auto* loop = as<For>(stmt);
    const auto count = loop != nullptr && loop->level == Level::Serial && picks_registers(*loop)
                           ? constant(simplify(loop->upper - loop->lower))
                           : std::nullopt;
    if (!count || *count > kMostCopies || reads_memory(loop->lower)) {
      result.push_back(map_blocks(stmt, unrolled));
      continue;
    }
    for (std::int64_t i = 0; i < *count; ++i) {
      const Substitution iteration = {{loop->counter, simplify(loop->lower + i)}};
      result =
          concat(std::move(result), unrolled(substitute(with_new_symbols(loop->body), iteration)));
      if (count_statements(result) > kMostStatements) {
        fail(Problem::Unsupported,
             fmt::format("unrolling '{}' to name its registers would make more than {} statements",
                         loop->counter->name, kMostStatements),
             stmt->origin.where);
      }
    }
  }
  return result;
}

class Separator {
 public:
  Block separate(const Block& block) {
    return declared(transform_stmts(block, [&](const Stmt& stmt) {
      return map_expressions(stmt, [&](const Expr& expr) {
        return transform(expr, [&](const Expr& part) { return in_own_register(part, stmt); });
      });
    }));
  }

 private:
  Expr in_own_register(const Expr& expr, const Stmt& stmt) {
    const auto* element = expr.as<Load>();
    if (element == nullptr || !is_array(element->buffer)) return expr;
    std::vector<std::int64_t> position;
    for (std::size_t d = 0; d + 1 < element->index.size(); ++d) {
      const auto subscript = constant(simplify(element->index[d]));
      if (!subscript) {
        throw Failure(
            {.problem = Problem::Unsupported,
             .message = fmt::format("cannot pick a register of '{}' by '{}'", element->buffer->name,
                                    to_string(element->index[d])),
             .where = stmt->origin.where,
             .details = {fmt::format("the registers of '{}' have no fixed size, so C has no arrays "
                                     "of them",
                                     element->buffer->memory->name)},
             .help = "k:unroll the loops that the subscript depends on"});
      }
      position.push_back(*subscript);
    }
    Sym& part = parts_[element->buffer][position];
    if (!part) {
      Symbol symbol = *element->buffer;
      symbol.name = fmt::format("{}_{}", symbol.name, fmt::join(position, "_"));
      symbol.shape = {symbol.shape.back()};
      symbol.written_rank = 1;
      part = make_symbol(std::move(symbol));
    }
    return load(part, {element->index.back()});
  }

  Block declared(const Block& block) {
    Block result;
    for (const Stmt& stmt : block) {
      const auto* alloc = as<Alloc>(stmt);
      if (alloc == nullptr || !is_array(alloc->buffer)) {
        result.push_back(map_blocks(stmt, [&](const Block& inner) { return declared(inner); }));
        continue;
      }
      for (const auto& [position, part] : parts_[alloc->buffer])
        result.push_back(with_node(stmt, Alloc{part}));
    }
    return result;
  }

  std::unordered_map<Sym, std::map<std::vector<std::int64_t>, Sym>> parts_;
};

/// OpenMP hands outer variables to its threads in a struct.
void refuse_sharing(const Stmt& stmt) {
  const auto* loop = as<For>(stmt);
  if (loop == nullptr || loop->level != Level::Threads) return;
  const std::vector<Sym> own = symbols_declared_in(loop->body);
  for (const Sym& buffer : buffers_in(loop->body)) {
    if (!is_sizeless(buffer) || std::ranges::count(own, buffer) > 0) continue;
    throw Failure(
        {.problem = Problem::Unsupported,
         .message = fmt::format("the threads of '{}' cannot share '{}'", loop->counter->name,
                                buffer->name),
         .where = stmt->origin.where,
         .details = {fmt::format("the registers of '{}' have no fixed size", buffer->memory->name)},
         .help = "set the register inside the parallel loop"});
  }
}

}  // namespace

Block separate_sizeless_registers(const Block& block) {
  if (std::ranges::none_of(symbols_declared_in(block), is_sizeless)) return block;
  walk(block, refuse_sharing);
  return Separator().separate(unrolled(block));
}

}  // namespace lw::backends
