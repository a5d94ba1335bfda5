// Runs a kernel on terms. On constants that is an ordinary run.
#pragma once

#include <functional>
#include <set>
#include <string>

#include "checker/equiv/pair.h"

namespace lw::checker::equiv {

/// Thrown where a run cannot go on.
struct Stuck {
  std::string why;
  SourceRange where;
};

/// The call that both kernels get.
struct Entry {
  /// Scalars that `given` leaves null become unknowns.
  Entry(Terms& all_terms, const Pair& kernels, Placement where, std::vector<Term> given);

  /// What an element holds in one epoch of its array. Epoch 0 is the entry.
  Term element(std::size_t array, std::size_t epoch, Term address);
  bool is_impossible() const;

  Terms& terms;
  const Pair& pair;
  Placement placement;
  std::vector<Term> arguments;
  /// The declared facts, and the ranges of the elements met so far that no interval can say.
  std::vector<Term> assumptions;
  std::vector<std::vector<std::pair<Term, Term>>> bounds;  ///< On each array's elements.
  std::vector<ir::Interval> ranges;
  /// If set, it gives the elements as constants.
  std::function<Wide(std::size_t array, Wide address)> contents;
  std::unordered_set<Term> bounded;
};

/// Undefined behaviour, or a condition without which the IR is not the source's meaning.
struct Fault {
  enum class Kind : std::uint8_t { Arithmetic, Bounds, Uninitialised, Misread };
  Kind kind;
  Term when;
  ir::Stmt stmt;
  ir::Expr cause;
  const std::string* reason = nullptr;  ///< For `Misread`.

  std::string describe() const;
};

/// An access to the caller's memory.
struct Touch {
  std::size_t array;  ///< The first parameter that points to it.
  Term address;
  Term when;
  bool is_write;
  const ir::StmtNode* stmt;
};

struct Cell {
  Term value = nullptr;
  Term is_set = nullptr;  ///< Null for never.
};

/// A value: a copy runs on by itself.
class Machine {
 public:
  /// `kernel` is one of the pair, or a rewritten form of it.
  Machine(Entry& entry, const ir::Kernel& kernel, std::int64_t most_steps);

  void run(const ir::Block& block);
  void run(const ir::Stmt& stmt);
  /// Makes it the present statement, and notes what must hold before it.
  void enter(const ir::Stmt& stmt);
  Term value(const ir::Expr& expr);
  void bind(const ir::Sym& counter, Term value) { scalars_[counter.get()] = value; }

  /// Does not count as an access.
  Term peek(std::size_t array, Term address);
  /// Drops all that is known of an array's contents.
  void start_epoch(std::size_t array, std::size_t epoch) { arrays_[array] = {.epoch = epoch}; }
  /// Null if it was never declared.
  std::vector<Cell>* cells_of(const ir::Sym& local);
  /// How many elements a declared shape covers; null without one.
  Term declared_length(std::size_t parameter);
  const ir::Kernel& kernel() const { return *kernel_; }

  std::vector<Fault> faults;
  std::vector<Touch> touches;
  Term result = nullptr;
  std::int64_t steps = 0;
  /// Of operations on constants.
  bool has_rounded = false;
  bool has_left_finite = false;
  std::unordered_set<const ir::StmtNode*> reached_loops;  ///< Whose bodies ran.

 private:
  struct Store {
    Term when;
    Term address;
    Term value;
  };
  struct Array {
    std::size_t epoch = 0;
    /// Of the addresses in `cells`. From the first store to another family on, all go to `log`.
    Term family = nullptr;
    std::map<Term, Cell, Earlier> cells;
    std::vector<Store> log;
  };
  using Changes = std::vector<std::pair<Cell*, Cell>>;

  Term operate(const ir::Expr& expr, const ir::Op& operation);
  Term integer_operation(const ir::Expr& expr, OpKind kind, Term a, Term b);
  Term conversion(const ir::Expr& expr, OpKind kind, Term a);
  void note_rounding(OpKind kind, const std::vector<Term>& operands, Term outcome);
  Term value_if(Term condition, const ir::Expr& expr);
  void fault(Fault::Kind kind, Term when, const ir::Expr& cause);

  Term address(const ir::Expr& element);
  std::size_t home(const ir::Sym& array) const;
  Term load(const ir::Expr& element);
  void store(const ir::Expr& element, Term value);
  void set(Cell& cell, const Cell& next);
  Cell chosen(Term condition, const Cell& then, const Cell& otherwise);
  void allocate(const ir::Sym& local);

  void run(const ir::For& loop);
  void branch(Term condition, const ir::Block& then, const ir::Block& otherwise);
  /// Runs the block, undoes its stores to cells, and returns them.
  Changes explore(Term condition, const ir::Block& block);
  [[noreturn]] void stuck(std::string why) const;

  Entry* entry_;
  Terms* terms_;
  const ir::Kernel* kernel_;
  std::int64_t most_steps_;
  std::unordered_map<const ir::Symbol*, Term> scalars_;
  std::unordered_map<const ir::Symbol*, std::vector<Cell>> locals_;
  std::vector<Array> arrays_;
  Term guard_;  ///< What holds whenever the present code runs.
  Changes* journal_ = nullptr;
  ir::Stmt current_;
};

}  // namespace lw::checker::equiv
