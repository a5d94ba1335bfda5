// A source function: the regions of it that are read, and the loops that are not.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/kernel.h"
#include "support/diagnostic.h"

namespace lw::ir {

/// A loop that lies in no region. Loops inside it may.
struct UnreadLoop {
  std::string counter;  ///< The variable that seems to count it, or else its keyword.
  std::string label;
  SourceRange where;
  std::vector<Diagnostic> obstacles;  ///< All that is in its way, in source order; never empty.
};

struct Function {
  std::string name;  ///< What `kernel` takes to find it.
  SourceRange where;
  /// In source order. A function that is read as a whole has one.
  std::vector<Kernel> regions;
  std::vector<UnreadLoop> unread;  ///< In source order, outer loops first.
  /// The first reason why it is not read as a whole.
  std::optional<Diagnostic> obstacle;
};

/// What names and ordinals count through: the top-level statements of all regions, and an empty
/// loop for each unread one, in source order. Ids are unique only within a region.
struct Outline {
  struct Entry {
    bool is_read = true;
    std::size_t index = 0;  ///< Into `regions`, or else into `unread`.
  };

  /// `bodies` has one for each region, and stands in for its body.
  Outline(const Function& function, const std::vector<const Block*>& bodies);
  explicit Outline(const Function& function);

  /// Where a statement at any depth of `statements` comes from.
  Entry entry_of(const Stmt& stmt) const;

  Block statements;
  std::vector<Entry> entries;  ///< One for each of `statements`.
};

}  // namespace lw::ir
