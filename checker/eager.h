// Evaluating early what a condition might have skipped. Each answer errs by being "no".
#pragma once

#include <functional>

#include "checker/context.h"

namespace lw::checker {

/// Whether `element` has surely been written before the site's statement, so that it may be read
/// and written there. `entry` is the context of `site.root`.
bool is_set(const Context& entry, const ir::Site& site, const ir::Expr& element);

/// `value` in a form that is defined just before the site's statement, reads only what may be read
/// there, and equals `value` wherever that is defined. Null if none is found.
ir::Expr eager_form(const Context& entry, const ir::Site& site, const ir::Expr& value);

/// Conditions that all hold where a part of an expression is evaluated, outermost first.
using Guards = std::vector<ir::Expr>;

/// The guards of one child of `expr`, given those of `expr`.
Guards guards_of_child(const ir::Expr& expr, std::size_t child, Guards guards);

/// Whether each of `some` is one of `all`.
bool are_among(const Guards& some, const Guards& all);

/// Visits `expr` and each of its parts, outermost first.
void walk_guarded(const ir::Expr& expr, const Guards& guards,
                  const std::function<void(const ir::Expr&, const Guards&)>& visit);

}  // namespace lw::checker
