// Neighbouring statements that a primitive replaces together.
#pragma once

#include "rewrites/rewrite.h"

namespace lw::rewrites {

struct Run {
  ir::Site start;
  ir::Block statements;

  /// The point just after them.
  ir::Site end() const;
  /// The rest of their block.
  ir::Block later() const;
};

/// From one handle through another, which may be nil.
Run run_between(const Rewrite& rw, const Value& first, const Value& last);

/// Whether each local that `block` uses is declared in it or before the site, or is `coming`.
bool is_in_scope(const ir::Block& block, const ir::Site& site, const ir::Sym& coming = nullptr);

}  // namespace lw::rewrites
