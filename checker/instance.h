// One execution of an access, in variables of its own.
#pragma once

#include <functional>

#include "checker/effects.h"
#include "ir/traverse.h"

namespace lw::checker {

using BufferTest = std::function<bool(const ir::Sym&)>;

/// `expr` with a new unknown for each load of a buffer that `changes`.
ir::Expr forget_loads(const ir::Expr& expr, const BufferTest& changes);

class Instance {
 public:
  /// Loads of the buffers that `changes` become unknowns. The access must outlive the instance.
  Instance(const Access& access, const BufferTest& changes);

  const Access& access() const { return *access_; }
  /// This execution's value of a counter; a free unknown if the access is outside that loop.
  ir::Expr operator[](const ir::Sym& counter) const;
  /// An expression of the access's statement, in this execution's variables.
  ir::Expr rename(const ir::Expr& expr) const { return ir::substitute(expr, counters_); }
  /// The counters on the access's path, outermost first, with their variables.
  const ir::Substitution& counters() const { return counters_; }
  /// What holds if it runs.
  const std::vector<ir::Expr>& conditions() const { return conditions_; }
  const std::vector<ir::Expr>& index() const { return index_; }

 private:
  const Access* access_;
  ir::Substitution counters_;
  std::vector<ir::Expr> conditions_;
  std::vector<ir::Expr> index_;
};

/// Conditions under which both touch the same element of the same copy of one buffer.
std::vector<ir::Expr> same_element(const Instance& a, const Instance& b);

/// The number of loops and branches, from the outermost, that enclose both.
std::size_t common_depth(const ir::Path& a, const ir::Path& b);

}  // namespace lw::checker
