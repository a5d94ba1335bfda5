#include "rewrites/parse.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {
namespace {

List specialize(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["statement"]);
  const ir::Stmt& stmt = site.stmt();
  rw.intend("specialize " + quoted(stmt));
  if (ir::as<ir::Alloc>(stmt) != nullptr || ir::as<ir::Return>(stmt) != nullptr)
    rw.unsupported("a declaration or a return cannot go under a condition", stmt);

  const std::vector<std::string> conditions = args.texts("condition");
  const ir::Stmt bare = ir::with_comments(stmt, {});
  ir::Block versions = {bare};
  for (std::size_t i = 0; i < conditions.size(); ++i) versions.push_back(rw.copy({bare}).front());
  ir::Stmt chain = versions.back();
  for (std::size_t i = conditions.size(); i-- > 0;) {
    chain = rw.make(
        ir::If{parse(conditions[i], rw.scope(site), ir::Type::Bool), {versions[i]}, {chain}}, stmt);
  }
  rw.replace(site, {inheriting_comments(chain, stmt)});

  List handles;
  for (const ir::Stmt& version : versions) handles.push_back(handle(version));
  return handles;
}

}  // namespace

Primitive specialize_primitive() {
  return Primitive{"specialize", specialize,
                   "Copy a statement under a chain of conditions, and simplify each copy with what "
                   "its branch knows."}
      .param("statement", Kind::Statement, "its handles go to the first branch")
      .rest("condition", Kind::Text, "on the parameters and the enclosing counters")
      .returns(
          "the statement in each branch, then in the final `else`; nil for one that can never run");
}

}  // namespace lw::rewrites
