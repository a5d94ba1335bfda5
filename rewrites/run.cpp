#include "rewrites/run.h"

#include <algorithm>

#include "checker/effects.h"
#include "ir/verify.h"

namespace lw::rewrites {

ir::Site Run::end() const {
  ir::Site site = start;
  site.position += statements.size();
  return site;
}

ir::Block Run::later() const {
  return {start.siblings.begin() + static_cast<std::ptrdiff_t>(end().position),
          start.siblings.end()};
}

Run run_between(const Rewrite& rw, const Value& first, const Value& last) {
  const ir::Site site = rw.site(first);
  const ir::Stmt wanted = last.is_nil() ? site.stmt() : rw.site(last).stmt();
  const auto begin = site.siblings.begin() + static_cast<std::ptrdiff_t>(site.position);
  const auto found = std::find(begin, site.siblings.end(), wanted);
  if (found == site.siblings.end())
    rw.unsupported("this does not follow the first statement in its block", wanted);
  return {site, {begin, found + 1}};
}

bool is_in_scope(const ir::Block& block, const ir::Site& site, const ir::Sym& coming) {
  std::vector<ir::Sym> locals = ir::locals_in_scope(site);
  locals.push_back(coming);
  ir::walk(block, [&](const ir::Stmt& stmt) {
    if (const auto* alloc = ir::as<ir::Alloc>(stmt)) locals.push_back(alloc->buffer);
  });
  return std::ranges::all_of(checker::accesses(block), [&](const checker::Access& access) {
    return access.buffer->role != ir::Role::Local || std::ranges::count(locals, access.buffer) > 0;
  });
}

}  // namespace lw::rewrites
