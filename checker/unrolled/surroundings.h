// What the code before a place has left in locals, and what the code after it needs of them.
#pragma once

#include <set>

#include "checker/unrolled/evaluation.h"

namespace lw::checker::unrolled {

/// Elements of locals whose values may be read. It errs by holding too many.
struct Live {
  std::map<ir::Sym, std::set<Position>> elements;
  std::set<ir::Sym> wholes;

  /// True for every element of an array that the caller owns.
  bool has(const ir::Sym& buffer, const std::vector<Term>& index) const;
};

// Both are about the point just before `site.position`, which may be the end of its block.

Live live_at(const ir::Site& site);
/// It errs by knowing too little. `entry` is the context of `site.root`.
Known known_at(const Context& entry, const ir::Site& site);

}  // namespace lw::checker::unrolled
