// Places in a kernel, and edits at them.
#pragma once

#include <optional>
#include <vector>

#include "ir/stmt.h"

namespace lw::ir {

/// A loop or an if around something.
struct Enclosure {
  Stmt owner;
  bool in_else = false;
};

/// Outermost first.
using Path = std::vector<Enclosure>;

struct Site {
  Block root;
  Path path;
  Block siblings;  ///< The block that holds the statement.
  std::size_t position = 0;

  const Stmt& stmt() const { return siblings[position]; }
  /// The enclosing loop or if; null at the top level.
  Stmt parent() const { return path.empty() ? nullptr : path.back().owner; }
  Block before() const;
  Block after() const;
};

std::optional<Site> locate(const Block& root, StmtId id);

/// The root block once `count` statements, from the site on, have given way to `replacement`.
Block splice(const Site& site, std::size_t count, const Block& replacement);

/// `a` followed by `b`.
Block concat(Block a, const Block& b);

}  // namespace lw::ir
