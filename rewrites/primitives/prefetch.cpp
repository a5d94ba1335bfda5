#include <fmt/core.h>

#include <optional>

#include "checker/effects.h"
#include "checker/row_lookup.h"
#include "ir/access.h"
#include "ir/target.h"
#include "rewrites/lookahead.h"
#include "rewrites/parse.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {
namespace {

constexpr std::int64_t kHighestLocality = 3;

/// Its body is empty: it takes an address, and touches nothing.
std::shared_ptr<const ir::Instruction> prefetch_of(ir::Type type, std::int64_t locality) {
  const ir::Sym address = ir::make_symbol({.name = "address",
                                           .role = ir::Role::Array,
                                           .type = type,
                                           .shape = {ir::Expr()},
                                           .read_only = true});
  return std::make_shared<const ir::Instruction>(
      ir::Instruction{.name = "prefetch",
                      .parameters = {address},
                      .form = locality == kHighestLocality
                                  ? "__builtin_prefetch({0})"
                                  : fmt::format("__builtin_prefetch({{0}}, 0, {})", locality)});
}

/// The first access to an array of that name which is declared outside `stmt`.
std::optional<checker::Access> first_use(const ir::Stmt& stmt, const std::string& name) {
  for (checker::Access& access : checker::accesses({stmt})) {
    if (ir::answers_to(*access.buffer, name) && access.private_depth == 0) return std::move(access);
  }
  return std::nullopt;
}

List prefetch(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["statement"]);
  const ir::Stmt& stmt = site.stmt();
  const std::string name = args.text("array");
  const std::int64_t locality = args.has("locality") ? args.integer("locality") : kHighestLocality;
  if (locality < 0 || locality > kHighestLocality)
    fail(Problem::BadInput, "the locality must be from 0 to 3");
  rw.intend(fmt::format("prefetch '{}'", name));
  std::optional<checker::Access> use = first_use(stmt, name);
  for (auto around = site.path.rbegin(); around != site.path.rend(); ++around) {
    if (!use && !args.has("ahead")) use = first_use(around->owner, name);
  }
  if (!use) {
    fail(Problem::BadInput,
         fmt::format("{} uses no array '{}' that is declared outside it", quoted(stmt), name));
  }
  const ir::Sym& array = use->buffer;
  if (array->memory || array->rank() == 0) rw.unsupported("it is not an array in memory", stmt);
  if ((args.text("subscripts") == "_") != args.has("ahead"))
    fail(Problem::BadInput, R"(the subscripts "_" and the option 'ahead' go together)");
  const Lookahead wanted =
      args.has("ahead")
          ? look_ahead(rw, site, *use, args.integer("ahead"))
          : Lookahead{parse_list(args.text("subscripts"), rw.scope(site), ir::Type::Index)};
  if (wanted.index.size() != array->rank())
    fail(Problem::BadInput, fmt::format("'{}' takes {} subscripts", name, array->rank()));

  const ir::Expr has_row = checker::row_exists(site, {array, wanted.index});
  if (ir::constant(has_row) == 0)
    rw.unsupported("its row would be looked up, and is not known to exist", stmt);
  const ir::Expr condition = ir::all_of({wanted.condition, has_row});
  if (args.has("ahead") && rw.context(site).surely(ir::negation(condition)))
    rw.unsupported("nothing that far ahead may be read", stmt);

  const ir::Stmt request =
      rw.make(ir::Call{prefetch_of(array->type, locality), {ir::load(array, wanted.index)}}, stmt);
  const ir::Stmt hint = rw.make(ir::If{condition, {request}}, stmt);
  // The statement is renewed so that it shares the printed region with its hint.
  rw.replace(site, {hint, ir::with_node(stmt, stmt->node)});
  return {handle(request)};
}

}  // namespace

Primitive prefetch_primitive() {
  return Primitive{
      "prefetch", prefetch,
      "Ask for an element to be brought into the cache. This is no access, so the "
      "element need not exist. A row with an address of its own, as in `float** a`, is "
      "asked for only if the kernel uses it. Use it after `vectorize` and `layout`."}
      .param("statement", Kind::Statement, "the request goes just before it")
      .param("array", Kind::Text,
             "one that the statement uses or, without `ahead`, a loop around it")
      .param("subscripts", Kind::Text,
             "in the parameters and the enclosing counters, such as `\"i + 1, 0\"`; or `\"_\"` "
             "with `ahead`")
      .option(
          "ahead", Kind::Integer,
          "take the element that the statement uses so many iterations later. A subscript may be "
          "loaded, as in `x[at[e]]`; `at` is then read only where the kernel or its shape allows")
      .option(
          "locality", Kind::Integer,
          "from 0, for a stream that is read once and should not fill the caches, to 3 (default)")
      .returns("the request, which may stand under a condition");
}

}  // namespace lw::rewrites
