#include <fmt/core.h>

#include <algorithm>

#include "rewrites/primitives/all.h"
#include "rewrites/rolling/proposals.h"
#include "rewrites/run.h"

namespace lw::rewrites {
namespace {

using ir::Expr;

/// The number of elements of a plain local of constant size.
std::int64_t size_of(const Rewrite& rw, const ir::Stmt& alloc) {
  constexpr std::int64_t kMostElements = 4096;
  const ir::Symbol& local = *ir::as<ir::Alloc>(alloc)->buffer;
  std::int64_t size = 1;
  for (const Expr& extent : local.shape) {
    size *= std::clamp<std::int64_t>(ir::constant(extent).value_or(0), 0, kMostElements + 1);
    if (size == 0 || size > kMostElements)
      rw.unsupported("its size is not a small constant", alloc);
  }
  if (local.memory || local.access) rw.unsupported("this is not a plain local", alloc);
  return size;
}

List stack(Rewrite& rw, const Arguments& args) {
  ir::Block allocs;
  ir::Site site = rw.site(args.list("local").at(0));
  rw.intend("stack " + quoted(site.stmt()));
  const ir::Sym model = ir::as<ir::Alloc>(site.stmt())->buffer;
  const std::int64_t size = size_of(rw, site.stmt());
  for (const Value& name : args.list("local")) {
    const ir::Site other = rw.site(name);
    if (std::ranges::count(allocs, other.stmt()) > 0)
      fail(Problem::BadInput, fmt::format("{} is named twice", quoted(other.stmt())));
    if (other.siblings != site.siblings)
      rw.unsupported("this is declared in another block", other.stmt());
    if (size_of(rw, other.stmt()) != size ||
        ir::as<ir::Alloc>(other.stmt())->buffer->type != model->type)
      rw.unsupported("this has another type or size", other.stmt());
    allocs.push_back(other.stmt());
    site.position = std::min(site.position, other.position);
  }
  const std::int64_t count = std::ssize(allocs);
  const std::int64_t rows = args.has("rows") ? args.integer("rows") : 1;
  if (rows < 1 || count % rows != 0)
    fail(Problem::BadInput, fmt::format("{} locals do not make {} equal rows", count, rows));

  ir::Symbol symbol = *model;
  symbol.name = args.text("name", rolling::stem(model->name));
  symbol.shape = {count / rows * size};
  if (rows > 1) symbol.shape.insert(symbol.shape.begin(), rows);
  symbol.written_rank = symbol.rank();
  const ir::Sym whole = ir::make_symbol(std::move(symbol));
  ir::Block uses = site.after();
  std::erase_if(uses, [&](const ir::Stmt& stmt) { return std::ranges::count(allocs, stmt) > 0; });
  ir::walk(uses, [&](const ir::Stmt& stmt) {
    if (ir::as<ir::Call>(stmt) != nullptr || ir::as<ir::Opaque>(stmt) != nullptr)
      rw.unsupported("only plain statements may follow the declarations", stmt);
    const auto* loop = ir::as<ir::For>(stmt);
    if (loop != nullptr && loop->pragma) rw.unsupported("its directive may name them", stmt);
  });
  for (std::int64_t n = 0; n < count; ++n) {
    const ir::Sym& local = ir::as<ir::Alloc>(allocs[static_cast<std::size_t>(n)])->buffer;
    uses = ir::redirect(uses, local, whole, [&](const std::vector<Expr>& index) {
      Expr place = 0;
      for (std::size_t d = 0; d < index.size(); ++d) place = place * local->shape[d] + index[d];
      place = place + n % (count / rows) * size;
      return rows > 1 ? std::vector<Expr>{n / (count / rows), place} : std::vector{place};
    });
  }
  const ir::Stmt declaration = ir::with_node(site.stmt(), ir::Alloc{whole});
  rw.replace(site, ir::concat({declaration}, uses), site.siblings.size() - site.position);
  return {handle(declaration)};
}

}  // namespace

Primitive stack_primitive() {
  return Primitive{"stack", stack,
                   "Lay locals of one type and size end to end in one array: the inverse of "
                   "`unroll_buffer`."}
      .rest("local", Kind::Local, "declared in one block, in the order wanted")
      .option("rows", Kind::Integer, "make two dimensions, with this many rows")
      .option("name", Kind::Name, "of the array; by default the first name without its digits")
      .returns("the declaration");
}

}  // namespace lw::rewrites
