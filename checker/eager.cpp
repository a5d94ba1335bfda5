#include "checker/eager.h"

#include <algorithm>

#include "checker/coverage.h"
#include "checker/reduction.h"

namespace lw::checker {
namespace {

using ir::Expr;

/// The accesses to `buffer` of the statements that have run to their end when the site is reached.
/// Without `from_the_top`, only those inside the site's own top-level statement.
std::vector<Access> earlier_accesses(const ir::Site& site, const ir::Sym& buffer,
                                     bool from_the_top) {
  ir::Block earlier = from_the_top || !site.path.empty() ? site.before() : ir::Block();
  for (std::size_t depth = from_the_top ? 0 : 1; depth < site.path.size(); ++depth) {
    earlier =
        ir::concat(ir::locate(site.root, site.path[depth].owner->id).value().before(), earlier);
  }
  std::erase_if(earlier,
                [&](const ir::Stmt& stmt) { return !ir::mentions(ir::Block{stmt}, buffer); });
  return accesses_to(earlier, buffer);
}

bool is_reached(const Context& entry, const ir::Site& site, const ir::Load& element,
                bool by_write) {
  if (std::ranges::any_of(element.index, ir::can_trap)) return false;
  // The overlap guard covers only what the region stores, and earlier statements may stay outside.
  const bool needs_guard =
      by_write && std::ranges::any_of(entry.kernel().parameters, [&](const ir::Sym& other) {
        return entry.kernel().may_overlap(element.buffer, other);
      });
  std::vector<Access> sources = earlier_accesses(site, element.buffer, !needs_guard);
  if (by_write) std::erase_if(sources, [](const Access& source) { return !source.is_write; });
  const Expr alternative = by_write ? ir::boolean(false) : in_shape(element.buffer, element.index);
  const Access access{element.buffer, element.index, false, site.stmt()};
  return static_cast<bool>(covered(entry.inside(site.path), access, sources, {}, alternative));
}

}  // namespace

bool is_set(const Context& entry, const ir::Site& site, const Expr& element) {
  return is_reached(entry, site, *element.as<ir::Load>(), true);
}

Expr eager_form(const Context& entry, const ir::Site& site, const Expr& value) {
  const Expr total = ir::transform(value, wrapping);
  bool is_readable = true;
  const ir::ExprMap without_loads = [&](const Expr& part) {
    const auto* element = part.as<ir::Load>();
    if (element == nullptr) return ir::map_children(part, without_loads);
    is_readable =
        is_readable && is_reached(entry, site, *element, element->buffer->role == ir::Role::Local);
    return ir::unspecified(part.type());
  };
  return !ir::can_trap(without_loads(total)) && is_readable ? total : Expr();
}

Guards guards_of_child(const Expr& expr, std::size_t child, Guards guards) {
  if (child == 0 || !ir::is_lazy(expr)) return guards;
  const Expr& first = ir::children(expr)[0];
  const bool needs_false = child == 2 || ir::as_op(expr, ir::OpKind::Or) != nullptr;
  guards.push_back(needs_false ? ir::negation(first) : first);
  return guards;
}

bool are_among(const Guards& some, const Guards& all) {
  return std::ranges::all_of(some, [&](const Expr& guard) {
    return std::ranges::any_of(all, [&](const Expr& other) { return ir::same(guard, other); });
  });
}

void walk_guarded(const Expr& expr, const Guards& guards,
                  const std::function<void(const Expr&, const Guards&)>& visit) {
  visit(expr, guards);
  const std::vector<Expr>& parts = ir::children(expr);
  for (std::size_t i = 0; i < parts.size(); ++i)
    walk_guarded(parts[i], guards_of_child(expr, i, guards), visit);
}

}  // namespace lw::checker
