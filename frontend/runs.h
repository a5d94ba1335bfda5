// Reading the statements of one block as regions.
#pragma once

#include <optional>
#include <vector>

#include "frontend/crossings.h"
#include "frontend/outer_variables.h"
#include "frontend/regions.h"

namespace lw::frontend {

/// What came of reading some passages as a kernel.
struct Attempt {
  std::optional<ir::Kernel> kernel;
  /// What a loop around them would meet too.
  std::vector<Diagnostic> inside;
  /// What comes from cutting them out, such as a `break` that leaves them.
  std::vector<Diagnostic> at_the_cut;
};

/// Passages [begin, end) of a block.
struct Run {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// What is found once for a function.
struct Survey {
  explicit Survey(const FunctionText& written);

  const FunctionText& text;
  VariableUses uses;
  Crossings crossings;
  std::set<const clang::Stmt*> holders_of_loops;
};

class Runs {
 public:
  Runs(const Survey& survey, std::span<const Passage> passages, Setting setting);

  bool holds_loop(std::size_t passage) const;
  /// Each passage is read alone at most once.
  Attempt& alone(std::size_t passage);
  Attempt read(Run run) const;
  /// The longest runs of passages that can each be read, that hold a loop, and that declare nothing
  /// for the code after them. In source order.
  std::vector<Run> longest();
  /// For one in such a run: whether the passages from `end` on may use a name that it declares.
  bool declares_for_later(std::size_t passage, std::size_t end) const;

 private:
  Span span(Run run) const;
  bool may_join(std::size_t passage);
  bool is_parted_from_previous(std::size_t passage) const;
  void add_trimmed(Run run, std::vector<Run>& runs) const;

  const Survey& survey_;
  std::span<const Passage> passages_;
  Setting setting_;
  std::vector<std::optional<Attempt>> alone_;
};

}  // namespace lw::frontend
