// What the reader knows of variables that change, and of the statements that a jump may leave.
#pragma once

#include <map>
#include <set>
#include <utility>
#include <vector>

#include "frontend/clang.h"
#include "ir/stmt.h"

namespace lw::frontend {

struct Frame;

using Variable = const clang::VarDecl*;

/// Thrown when a variable turns out to need a local: throughout that loop, or everywhere if the
/// loop is null. The function is then read again.
using StorageDemand = std::pair<Variable, const clang::Stmt*>;
using StorageDemands = std::set<StorageDemand>;

/// An integer or pointer that changes is **followed** if its binding is its current value and an
/// assignment only changes the binding. Otherwise it is **stored** in a local. A loop may
/// **borrow** a stored variable: it follows it, and stores its last value.
struct Flow {
  /// Null if nothing would read the function again. Only the counters of `for` are then followed.
  const StorageDemands* demands = nullptr;
  /// The variables that are bound to their values on entry, and whose last values nothing reads.
  std::vector<Variable> inputs;
  std::set<Variable> followed;
  std::set<Variable> escaped;           ///< Code that does not name them may read or change them.
  std::map<Variable, ir::Sym> offsets;  ///< For each stored pointer, where it is in its array.
  std::map<Variable, const clang::Stmt*> borrowed;  ///< By which loop.
  /// Buffers that keep their contents while the loops around run.
  std::vector<ir::Sym> steady;

  std::vector<Frame*> frames;  ///< Outermost first.
  bool is_reachable = true;
  /// For each `?:` between pointers whose sides are being read in turn, the current side.
  std::map<const clang::Expr*, const clang::Expr*> choices;
  int cases = 0;  ///< Of those, and of `switch` statements, read so far.

  /// In the first clause of a `for`, where a followed variable may take a loaded value.
  bool starts_loop = false;
  /// What is read will be dropped: only its effect on followed variables is wanted.
  bool is_probing = false;
  /// The order of the side effects in the expression being read has been checked.
  bool may_store = false;
  /// Takes the stores that may wait for the end of the statement; null if none may.
  ir::Block* suffix = nullptr;
};

/// Calls `read(demands)` until it makes no new demand.
template <class Read>
auto read_until_settled(const Read& read) {
  StorageDemands demands;
  while (true) {
    try {
      return read(std::as_const(demands));
    } catch (const StorageDemand& demand) {
      demands.insert(demand);
    }
  }
}

}  // namespace lw::frontend
