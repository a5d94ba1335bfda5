#include "rewrites/remap.h"

#include <fmt/core.h>

#include <algorithm>

#include "checker/coverage.h"
#include "checker/flow.h"
#include "ir/gpu.h"
#include "ir/print.h"
#include "rewrites/parse.h"
#include "rewrites/tokens.h"

namespace lw::rewrites {
namespace {

using ir::Expr;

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

void require_values_apart(Rewrite& rw, const checker::Context& context, const Scoped& scoped,
                          const ir::IndexMap& place) {
  const auto collide = [&](const std::vector<Expr>& a, const std::vector<Expr>& b) {
    std::vector<Expr> differs;
    for (std::size_t d = 0; d < a.size(); ++d) differs.push_back(ir::ne(a[d], b[d]));
    std::vector<Expr> parts = {checker::in_shape(scoped.buffer, a),
                               checker::in_shape(scoped.buffer, b), ir::any_of(differs)};
    std::ranges::transform(place(a), place(b), std::back_inserter(parts), ir::eq);
    return ir::all_of(parts);
  };
  std::vector<Expr> a;
  std::vector<Expr> b;
  for (std::size_t d = 0; d < scoped.buffer->rank(); ++d) {
    a.push_back(ir::var(ir::make_counter("a")));
    b.push_back(ir::var(ir::make_counter("b")));
  }
  const bool is_one_to_one = static_cast<bool>(checker::never(context, {collide(a, b)}, {}));
  if (is_one_to_one) return;
  rw.require(checker::Flow(context, scoped.block)
                 .keeps_values({scoped.buffer}, [&](const auto& write, const auto& read) {
                   return collide(write.index(), read.index());
                 }));
}

/// Extents that hold the image of the whole old shape.
std::vector<Expr> inferred_shape(Rewrite& rw, const ir::Path& path, const Scoped& scoped,
                                 const std::vector<ir::Sym>& names, const std::vector<Expr>& map) {
  const ir::Stmt& alloc = scoped.block.front();
  ir::Site elements{.path = path, .siblings = {alloc}};
  for (std::size_t d = 0; d < names.size(); ++d)
    elements.path.push_back({rw.make(ir::For{names[d], 0, scoped.buffer->shape[d]}, alloc)});
  std::vector<Expr> shape;
  for (const Expr& subscript : map) {
    rw.require(
        checker::holds(rw.context(elements), subscript >= 0,
                       {"bounds", fmt::format("'{}' could be negative", ir::to_string(subscript)),
                        alloc->origin.where}));
    shape.push_back(extent_for(rw, elements, subscript + 1));
  }
  return shape;
}

/// Whether it leaves the last two subscripts as they are, and uses them for nothing else.
bool keeps_tiles(const std::vector<ir::Sym>& names, const std::vector<Expr>& map) {
  if (names.size() < 2 || map.size() < 2) return false;
  for (std::size_t back = 1; back <= 2; ++back) {
    const ir::Sym& name = names[names.size() - back];
    const auto uses_it = [&](const Expr& subscript) { return ir::mentions(subscript, name); };
    if (!ir::same(map[map.size() - back], ir::var(name)) || std::ranges::count_if(map, uses_it) > 1)
      return false;
  }
  return true;
}

}  // namespace

void require_free_layout(const Rewrite& rw, const Scoped& scoped, bool moves_elements) {
  if (!ir::is_plain(*scoped.buffer) ||
      (moves_elements && is_operand(scoped.block, scoped.buffer))) {
    rw.unsupported("instructions rely on its present layout", scoped.block.front(),
                   "choose the layout before set_memory, replace and vectorize");
  }
}

Scoped remapped(Rewrite& rw, const ir::Path& path, const Scoped& scoped, std::string_view text,
                std::string_view shape) {
  if (!ir::is_fragment(*scoped.buffer)) require_free_layout(rw, scoped, true);
  const std::size_t arrow = text.find("->");
  const std::vector<ir::Sym> names =
      dimension_names(arrow == std::string_view::npos ? "?" : text.substr(0, arrow), scoped.buffer);
  std::vector<ir::Sym> scope = rw.scope({.path = path});
  scope.insert(scope.end(), names.begin(), names.end());
  const std::vector<Expr> map = parse_list(text.substr(arrow + 2), scope, ir::Type::Index);
  if (!shape.empty() || !keeps_tiles(names, map)) require_free_layout(rw, scoped, true);
  const auto place = [&](const std::vector<Expr>& index) { return applied(map, names, index); };
  const checker::Context context = rw.entry().inside(path);
  require_values_apart(rw, context, scoped, place);

  ir::Symbol symbol = *scoped.buffer;
  symbol.shape = shape.empty() ? inferred_shape(rw, path, scoped, names, map)
                               : parse_list(shape, rw.kernel().parameters, ir::Type::Index);
  if (symbol.rank() != map.size())
    fail(Problem::BadInput, fmt::format("the shape needs {} extents", map.size()));
  symbol.is_scratch = symbol.is_scratch || !shape.empty();
  const ir::Sym buffer = ir::make_symbol(std::move(symbol));
  Scoped result{buffer, ir::redirect(scoped.block, scoped.buffer, buffer, place)};
  if (shape.empty()) return result;
  for (const checker::Access& use : checker::accesses_to(result.block, buffer)) {
    rw.require(checker::holds_at(
        context, use, checker::in_shape(buffer, use.index),
        {"bounds", "an access would leave the new shape", use.stmt->origin.where}));
  }
  return result;
}

}  // namespace lw::rewrites
