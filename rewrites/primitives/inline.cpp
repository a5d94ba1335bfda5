#include <fmt/core.h>

#include <algorithm>

#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {
namespace {

bool calls(const ir::Stmt& top, const std::string& helper) {
  bool found = false;
  ir::walk({top}, [&](const ir::Stmt& stmt) {
    found = found || std::ranges::any_of(stmt->origin.expanded_from, [&](const std::string& name) {
              return name == helper || name.ends_with("::" + helper);
            });
  });
  return found;
}

/// The front end has expanded every call, and the back end prints each statement that is new.
List inline_calls(Rewrite& rw, const Arguments& args) {
  const std::string helper = args.text("function");
  rw.intend(fmt::format("inline '{}'", helper));
  ir::Block callers = rw.kernel().body;
  std::erase_if(callers, [&](const ir::Stmt& stmt) { return !calls(stmt, helper); });
  if (callers.empty()) {
    fail(Problem::BadInput,
         fmt::format("no statement of '{}' comes from a call to '{}'", rw.kernel().name, helper));
  }
  for (const ir::Stmt& stmt : callers)
    rw.replace(rw.site(handle(stmt)), {ir::with_node(stmt, stmt->node)});
  return {};
}

}  // namespace

Primitive inline_primitive() {
  return Primitive{"inline", inline_calls,
                   "Print a helper's body in place of its calls. Scripts see every call expanded "
                   "from the start, and so does the output wherever a step changes the code."}
      .param("function", Kind::Text, "the helper's name, with or without its namespace");
}

}  // namespace lw::rewrites
