// Runs code on terms, with every loop unrolled.
#pragma once

#include <map>
#include <optional>

#include "checker/unrolled/terms.h"

namespace lw::checker::unrolled {

using Position = std::vector<ir::Wide>;

/// What some elements of local arrays hold on entry, in terms of the rest of the state.
using Known = std::map<ir::Sym, std::map<Position, ir::Expr>>;

/// An element that has been assigned.
struct Cell {
  ir::Sym buffer;
  std::vector<Term> index;
  Term value = nullptr;
  Term is_written = nullptr;  ///< False on the paths that leave it alone.
  ir::Stmt writer;            ///< The last.
  std::size_t time = 0;       ///< Of that write.
};

/// The subscripts, if they are constants.
std::optional<Position> position_of(const std::vector<Term>& index);

/// Throws `Stuck` at a trip count that is not constant, and at two accesses that may or may not
/// meet. The terms and `known` must outlive it.
class Evaluation {
 public:
  Evaluation(Terms& terms, const Known& known) : terms_(terms), known_(known) {}

  /// The locals that `block` itself declares stay.
  void run(const ir::Block& block);
  /// Runs a loop's body once.
  void run_iteration(const ir::For& loop, Term counter);
  Term value(const ir::Expr& expr);
  void store(const ir::Sym& buffer, const std::vector<Term>& index, Term value,
             const ir::Stmt& writer = nullptr);

  /// Takes rows that lie a multiple of a parameter apart as distinct, and adds to `guards` the
  /// conditions under which they are.
  void assume_long_strides(std::vector<ir::Expr>& guards) { stride_guards_ = &guards; }

  Terms& terms() const { return terms_; }
  /// In the order of their last writes.
  std::vector<const Cell*> cells() const;
  /// The element as it is now. This is no read.
  Cell peek(const ir::Sym& buffer, const std::vector<Term>& index);
  /// What it was at the start.
  Term initial(const ir::Sym& buffer, const std::vector<Term>& index);
  /// What was returned, or null.
  Term result() const { return result_; }

  /// For each read and each operation that could trap, the conditions of each time it was
  /// evaluated.
  const std::unordered_map<Term, std::vector<std::vector<Term>>>& traps() const { return traps_; }
  /// Whether each part of `term` that could trap was evaluated on every path.
  bool surely_evaluates(Term term) const;
  /// The first variable of the source that held the term, or null.
  ir::Sym holder(Term term) const;

 private:
  /// The cells of a buffer whose subscripts differ by constants.
  struct Window {
    std::vector<Term> bases;
    Position low;
    Position high;
    std::map<Position, Cell> cells;
  };
  struct Storage {
    std::vector<Window> windows;
    bool is_unset = false;  ///< It has been declared since the start.
  };

  void run(const ir::Stmt& stmt);
  void run_scope(const ir::Block& block);
  void run_loop(const ir::For& loop);
  void run_branch(const ir::If& branch);
  Term operation(const ir::Expr& expr, const ir::Op& op);
  Term choice(const ir::Op& op);
  Term read(const ir::Load& element);
  std::vector<Term> values(const std::vector<ir::Expr>& exprs);
  /// The cell if there is one, or if `is_wanted` a new one.
  Cell* find(const ir::Sym& buffer, const std::vector<Term>& index, bool is_wanted);
  void require_outside(const ir::Sym& buffer, const std::vector<Term>& index, const Window& window);
  Term on_this_path(Term term) const;
  void note_trap(Term node);

  Terms& terms_;
  const Known& known_;
  std::vector<ir::Expr>* stride_guards_ = nullptr;
  std::unordered_map<const ir::Symbol*, Term> counters_;
  std::unordered_map<const ir::Symbol*, Storage> memory_;
  std::vector<Term> conditions_;
  bool reads_the_start_ = false;
  std::size_t time_ = 0;
  Term result_ = nullptr;
  std::unordered_map<Term, std::vector<std::vector<Term>>> traps_;
  std::unordered_map<Term, ir::Sym> holders_;
  std::unordered_set<Term> proved_;
};

/// Whether its loops have constant trip counts, its conditions are on data, and it runs at most
/// `most` assignments: such statements are worth evaluating together.
bool is_straight(const ir::Stmt& stmt, std::int64_t most);

}  // namespace lw::checker::unrolled
