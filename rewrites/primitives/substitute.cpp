#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>

#include "checker/definition.h"
#include "ir/index_form.h"
#include "ir/target.h"
#include "rewrites/guarded.h"
#include "rewrites/primitives/all.h"
#include "rewrites/prune.h"
#include "rewrites/rewrite.h"
#include "rewrites/storage.h"

namespace lw::rewrites {
namespace {

using checker::Access;
using ir::Expr;

/// In nodes. A chain of definitions that each use the last twice doubles at each link.
constexpr int kLargestExpression = 2000;

/// For each statement, its reads of the local in order. One that stays has no value.
using Uses = std::map<ir::StmtId, std::deque<checker::Definition>>;

void require_replaceable(const Rewrite& rw, const ir::Stmt& user, const Expr& value) {
  if (ir::as<ir::Call>(user) != nullptr)
    rw.unsupported("an instruction reads it", user, "substitute before replace and vectorize");
  const auto* loop = ir::as<ir::For>(user);
  if (loop == nullptr) return;
  for (const ir::Sym& buffer : ir::written_buffers(loop->body)) {
    if (!ir::mentions(value, buffer)) continue;
    rw.require(checker::refuted(
        {"dependence",
         fmt::format("this loop writes '{}', which its bounds would read", buffer->name),
         user->origin.where}));
  }
}

Uses find_uses(const Rewrite& rw, const checker::Flow& flow, const ir::Stmt& stmt) {
  const ir::Assign& assign = *ir::as<ir::Assign>(stmt);
  std::vector<Access> others = flow.writes_of(assign.buffer);
  const auto own = std::ranges::find(others, stmt, &Access::stmt);
  const Access write = std::move(*own);
  others.erase(own);

  Uses uses;
  for (const Access& read : flow.reads_of(assign.buffer)) {
    checker::Definition& use = uses[read.stmt->id].emplace_back();
    if (flow.never_reaches(write, read, others, {})) continue;
    require_replaceable(rw, rw.site(handle(read.stmt)).stmt(), assign.value);
    use = checker::definition_at(flow, write, read);
    rw.require(use.verdict);
  }
  return uses;
}

ir::Stmt with_definitions(const Rewrite& rw, const ir::Stmt& user, const ir::Sym& local,
                          std::deque<checker::Definition>& uses) {
  const ir::ExprMap replace = [&](const Expr& expr) {
    return ir::transform(expr, [&](const Expr& part) {
      const auto* element = part.as<ir::Load>();
      if (element == nullptr || element->buffer != local) return part;
      const checker::Definition use = uses.front();
      uses.pop_front();
      ir::Substitution subscripts;
      for (std::size_t d = 0; d < use.element.size(); ++d)
        subscripts.emplace_back(use.element[d], element->index[d]);
      return use.value ? ir::substitute(use.value, subscripts) : part;
    });
  };
  bool is_target = ir::as<ir::Assign>(user) != nullptr;
  return ir::map_expressions(user, [&](const Expr& expr) {
    const Expr next =
        std::exchange(is_target, false) ? ir::map_children(expr, replace) : replace(expr);
    int nodes = 0;
    if (ir::contains(next, [&](const Expr&) { return ++nodes > kLargestExpression; })) {
      rw.unsupported(fmt::format("an expression would have more than {} parts", kLargestExpression),
                     user);
    }
    return ir::with_index_arithmetic(next);
  });
}

List substitute(Rewrite& rw, const Arguments& args) {
  const ir::Stmt stmt = rw.site(args["statement"]).stmt();
  rw.intend("substitute " + quoted(stmt));
  const auto* assign = ir::as<ir::Assign>(stmt);
  if (assign == nullptr || assign->buffer->role != ir::Role::Local)
    rw.unsupported("this is not an assignment to a local", stmt);
  const ir::Sym& local = assign->buffer;
  const auto reads_local = [&](const Expr& expr) { return ir::mentions(expr, local); };
  if (reads_local(assign->value) || std::ranges::any_of(assign->index, reads_local))
    rw.unsupported(fmt::format("it reads '{}' itself", local->name), stmt);

  ir::Stmt alloc;
  ir::walk(rw.kernel().body, [&](const ir::Stmt& other) {
    if (ir::as<ir::Alloc>(other) != nullptr && ir::as<ir::Alloc>(other)->buffer == local)
      alloc = other;
  });
  const ir::Site site = rw.site(handle(alloc));
  const ir::Block scope = scope_of(site).block;
  Uses uses = find_uses(rw, checker::Flow(rw.context(site), scope), stmt);

  const auto has_value = [](const checker::Definition& use) {
    return static_cast<bool>(use.value);
  };
  ir::Block result = ir::transform_stmts(scope, [&](const ir::Stmt& user) {
    const auto found = uses.find(user->id);
    return found != uses.end() && std::ranges::any_of(found->second, has_value)
               ? with_definitions(rw, user, local, found->second)
               : user;
  });
  result = pruned(result, [&](const ir::Stmt& other) { return other == stmt; });
  if (!ir::mentions(result, local)) result.erase(result.begin());
  rw.replace(site, result, scope.size());
  guard_all_uses(rw, {local});
  return {};
}

}  // namespace

Primitive substitute_primitive() {
  return Primitive{"substitute", substitute,
                   "Put an assignment's value in place of each read that sees it, and delete the "
                   "assignment. A local that is left unused goes too."}
      .param("statement", Kind::Statement,
             "an assignment to a local scalar or, as in `t[i] = f(i)`, to a local array");
}

}  // namespace lw::rewrites
