#include "rewrites/storage.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "checker/bounds.h"
#include "checker/coverage.h"
#include "ir/print.h"
#include "ir/simplify.h"
#include "rewrites/parse.h"
#include "rewrites/tokens.h"

namespace lw::rewrites {
namespace {

using ir::Expr;

constexpr std::int64_t kLargestConstantExtent = 1 << 16;

Scoped reshaped(const Scoped& scoped, ir::Symbol symbol, const ir::IndexMap& change) {
  const ir::Sym buffer = ir::make_symbol(std::move(symbol));
  return {buffer, ir::redirect(scoped.block, scoped.buffer, buffer, change)};
}

std::vector<Expr> unchanged(const std::vector<Expr>& index) { return index; }

std::vector<Expr> applied(const std::vector<Expr>& map, const std::vector<ir::Sym>& names,
                          const std::vector<Expr>& index) {
  ir::Substitution values;
  for (std::size_t d = 0; d < names.size(); ++d) values.emplace_back(names[d], index[d]);
  std::vector<Expr> result;
  result.reserve(map.size());
  for (const Expr& subscript : map) result.push_back(ir::substitute(subscript, values));
  return result;
}

std::vector<ir::Sym> dimension_names(std::string_view text, const ir::Sym& buffer) {
  std::vector<ir::Sym> names;
  for (const std::string_view token : tokenize(text)) {
    if (token != ",") names.push_back(ir::make_counter(std::string(token)));
  }
  if (names.size() != buffer->rank() ||
      !std::ranges::all_of(names, is_identifier, &ir::Symbol::name)) {
    fail(Problem::BadInput, fmt::format("a layout for '{}' must start with {} names and '->'",
                                        buffer->name, buffer->rank()));
  }
  return names;
}

void require_one_to_one(Rewrite& rw, const Scoped& scoped, const std::vector<ir::Sym>& names,
                        const std::vector<Expr>& map) {
  std::vector<Expr> a;
  std::vector<Expr> b;
  std::vector<Expr> differs;
  for (const ir::Sym& name : names) {
    a.push_back(ir::var(name));
    b.push_back(ir::var(ir::make_symbol(*name)));
    differs.push_back(ir::ne(a.back(), b.back()));
  }
  std::vector<Expr> collision = {checker::in_shape(scoped.buffer, a),
                                 checker::in_shape(scoped.buffer, b), ir::any_of(differs)};
  const std::vector<Expr> other = applied(map, names, b);
  for (std::size_t d = 0; d < map.size(); ++d) collision.push_back(ir::eq(map[d], other[d]));
  rw.require(checker::never(
      rw.entry(), collision,
      {"layout", "two elements would share one place", scoped.block.front()->origin.where}));
}

Scoped mapped(Rewrite& rw, const Scoped& scoped, std::string_view text) {
  const ir::Stmt& alloc = scoped.block.front();
  const std::size_t arrow = text.find("->");
  const std::vector<ir::Sym> names =
      dimension_names(arrow == std::string_view::npos ? "?" : text.substr(0, arrow), scoped.buffer);
  std::vector<ir::Sym> scope = rw.kernel().parameters;
  scope.insert(scope.end(), names.begin(), names.end());
  const std::vector<Expr> map = parse_list(text.substr(arrow + 2), scope, ir::Type::Index);
  require_one_to_one(rw, scoped, names, map);

  // Loops over the old shape, for bounding the new subscripts.
  ir::Site elements{.siblings = {alloc}};
  for (std::size_t d = 0; d < names.size(); ++d)
    elements.path.push_back({rw.make(ir::For{names[d], 0, scoped.buffer->shape[d]}, alloc)});
  ir::Symbol symbol = *scoped.buffer;
  symbol.shape.clear();
  for (const Expr& subscript : map) {
    rw.require(
        checker::holds(rw.context(elements), subscript >= 0,
                       {"bounds", fmt::format("'{}' could be negative", ir::to_string(subscript)),
                        alloc->origin.where}));
    symbol.shape.push_back(extent_for(rw, elements, subscript + 1));
  }
  return reshaped(scoped, std::move(symbol),
                  [&](const std::vector<Expr>& index) { return applied(map, names, index); });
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

Scoped with_layout(Rewrite& rw, const Scoped& scoped, const std::string& map,
                   const std::vector<std::int64_t>& padding) {
  if (map.empty() && padding.empty()) return scoped;
  if (scoped.buffer->memory || (!map.empty() && is_operand(scoped.block, scoped.buffer))) {
    rw.unsupported("instructions rely on its present layout", scoped.block.front(),
                   "choose the layout before set_memory, replace and vectorize");
  }
  Scoped result = map.empty() ? scoped : mapped(rw, scoped, map);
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
  const ir::RegisterType* row = symbol.memory->type_for(symbol.type);
  if (row == nullptr)
    rw.unsupported(fmt::format("'{}' holds no {}", memory, ir::name(symbol.type)), alloc);
  if (symbol.rank() == 0)
    rw.unsupported("a scalar has no lanes", alloc, "k:expand gives it a dimension");
  if (is_operand(scoped.block, scoped.buffer))
    rw.unsupported("an instruction already uses it where it is", alloc);

  const std::int64_t lanes = row->lanes;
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
