#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "ir/print.h"
#include "ir/simplify.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"
#include "rewrites/storage.h"

namespace lw::rewrites {
namespace {

using ir::Expr;

/// The dimensions [first, last).
struct Dimensions {
  std::ptrdiff_t first = 0;
  std::ptrdiff_t last = 0;

  std::vector<Expr> removed_from(std::vector<Expr> all) const {
    all.erase(all.begin() + first, all.begin() + last);
    return all;
  }
};

Dimensions chosen(const Rewrite& rw, const Scoped& scoped, const Arguments& args) {
  const ir::Symbol& buffer = *scoped.buffer;
  const auto rank = static_cast<std::ptrdiff_t>(buffer.rank());
  const bool keeps_rows = buffer.memory || is_operand(scoped.block, scoped.buffer);
  const bool is_one = args.has("dimension");
  const std::int64_t number = is_one ? args.integer("dimension") : 1;
  if (number < 1 || number > rank)
    fail(Problem::BadInput, fmt::format("'{}' has no dimension {}", buffer.name, number));
  if (keeps_rows && number == rank)
    rw.unsupported("instructions rely on its last dimension", scoped.block.front());
  if (is_used_by_rows(scoped.block, scoped.buffer) && (!is_one || number >= rank - 1))
    rw.unsupported("instructions rely on its last two dimensions", scoped.block.front());
  return {number - 1, is_one ? number : rank - (keeps_rows ? 1 : 0)};
}

List unroll_buffer(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["local"]);
  const ir::Stmt& alloc = site.stmt();
  rw.intend("unroll " + quoted(alloc));
  const Scoped scoped = scope_of(site);
  const Dimensions dimensions = chosen(rw, scoped, args);

  std::map<std::vector<std::int64_t>, ir::Sym> parts;
  const auto in_part = [&](const std::vector<Expr>& index, const ir::Stmt& stmt) {
    std::vector<std::int64_t> position;
    for (auto at = index.begin() + dimensions.first; at != index.begin() + dimensions.last; ++at) {
      const auto value = ir::constant(ir::simplify(*at));
      if (!value || *value < 0) {
        rw.unsupported(
            fmt::format("the subscript '{}' is not a fixed position", ir::to_string(*at)), stmt,
            "k:unroll the loops that it depends on");
      }
      position.push_back(*value);
    }
    ir::Sym& part = parts[position];
    if (!part) {
      ir::Symbol symbol = *scoped.buffer;
      symbol.name = fmt::format("{}_{}", symbol.name, fmt::join(position, "_"));
      symbol.shape = dimensions.removed_from(symbol.shape);
      symbol.written_rank = symbol.rank();
      part = ir::make_symbol(std::move(symbol));
    }
    return ir::load(part, dimensions.removed_from(index));
  };
  const ir::Block uses(scoped.block.begin() + 1, scoped.block.end());
  const ir::Block rest = ir::transform_stmts(uses, [&](const ir::Stmt& stmt) {
    return ir::map_expressions(stmt, [&](const Expr& expr) {
      return ir::transform(expr, [&](const Expr& part) {
        const auto* element = part.as<ir::Load>();
        return element != nullptr && element->buffer == scoped.buffer
                   ? in_part(element->index, stmt)
                   : part;
      });
    });
  });

  ir::Block declarations;
  List handles;
  for (const auto& [position, part] : parts) {
    declarations.push_back(declarations.empty() ? ir::with_node(alloc, ir::Alloc{part})
                                                : rw.make(ir::Alloc{part}, alloc));
    handles.push_back(handle(declarations.back()));
  }
  rw.replace(site, ir::concat(declarations, rest), scoped.block.size());
  return {{std::move(handles)}};
}

}  // namespace

Primitive unroll_buffer_primitive() {
  return Primitive{"unroll_buffer", unroll_buffer,
                   "Replace a local array by one local for each element that is used: `t[1][2]` "
                   "becomes `t_1_2`. Rows that instructions touch stay whole."}
      .param("local", Kind::Local, "its subscripts must be constants")
      .option("dimension", Kind::Integer, "unroll only this one, counted from 1, the outermost")
      .returns("a list of the new declarations");
}

}  // namespace lw::rewrites
