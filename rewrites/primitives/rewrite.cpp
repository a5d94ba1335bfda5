#include "rewrites/rewrite.h"

#include <fmt/core.h>

#include "checker/algebra.h"
#include "ir/print.h"
#include "rewrites/parse_value.h"
#include "rewrites/part.h"
#include "rewrites/primitives/all.h"

namespace lw::rewrites {
namespace {

List rewrite(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["statement"]);
  const ir::Stmt& stmt = site.stmt();
  rw.intend(
      fmt::format("rewrite \"{}\" as \"{}\"", args.text("expression"), args.text("replacement")));
  if (ir::as<ir::Assign>(stmt) == nullptr && ir::as<ir::If>(stmt) == nullptr)
    rw.unsupported("this is not an assignment or an 'if'", stmt);
  const Part part = find_part(stmt, args.text("expression"));
  const ir::Expr next = parse_value(args.text("replacement"), part.value, rw.kernel().parameters);
  rw.require(checker::same_value(rw.context(site), part.value, next, stmt->origin.where));
  rw.replace(site, {with_part(stmt, {part.value, {}}, next)});
  return {};
}

}  // namespace

Primitive rewrite_primitive() {
  return Primitive{
      "rewrite", rewrite,
      "Replace part of a statement by an expression that is proved equal, by the rules "
      "of [algebra](algebra.md), and that cannot overflow or trap where the old one "
      "did not."}
      .param("statement", Kind::Statement, "an assignment or an `if`, as in `bind`")
      .param("expression", Kind::Text, "a pattern; `\"_\"` is the whole value or condition")
      .param("replacement", Kind::Text,
             "written as `show` prints, with explicit conversions: `\"u16(a[i]) * 3\"`");
}

}  // namespace lw::rewrites
