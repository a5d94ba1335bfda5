// IR statements as lines of C and C++.
#pragma once

#include <functional>
#include <set>

#include "backends/call.h"
#include "backends/excerpt.h"
#include "backends/exits.h"
#include "backends/heap.h"
#include "backends/locals.h"
#include "backends/outline.h"

namespace lw::backends {

class StatementPrinter {
 public:
  /// It prints `body` or blocks inside it. `original` holds the symbols that the user declared.
  StatementPrinter(Printer& printer, const ir::Block& body, const Excerpt& excerpt,
                   std::vector<ir::Sym> original)
      : printer_(printer),
        excerpt_(excerpt),
        original_(std::move(original)),
        locals_(body, printer.in_place),
        exits_(body),
        outlines_(has_large_tile(body)) {}
  virtual ~StatementPrinter() = default;

  /// `heap` holds the block's scratch, and is null if it needs none.
  void print(const ir::Block& block, const Heap* heap);

  using BranchPrinter = std::function<void(const ir::Block&)>;
  /// An if with its comments. An else that holds just an if that `chains` becomes an else-if.
  void print_if(const ir::Stmt& stmt, const BranchPrinter& print_branch,
                const std::function<bool(const ir::Stmt&)>& chains);

  void print_comment(const std::string& comment);

 protected:
  void print_block(const ir::Block& flagged);
  /// Prints a call of a new function that runs `run`, unless some variable cannot be passed to it.
  bool try_outlining(const ir::Block& run);
  std::optional<std::vector<Variable>> variables_for(const ir::Block& run,
                                                     const std::vector<ir::Sym>& except = {}) const;
  /// Prints a call of a new function that runs all of `block`, and may use the instructions.
  void print_enabled(const ir::Block& block);
  /// The same, unless some variable cannot be passed to it.
  bool try_enabling(const ir::Block& block);
  virtual void print_loop_body(const ir::For& loop);
  /// Prints the visit to a unit that starts there, if one does, and gives its length.
  std::size_t print_visit(const ir::Block& block, std::size_t position);
  void print_placement(const ir::Stmt& stmt, const ir::Sym& local);
  void print_commented(const ir::Stmt& stmt, const ir::Block& block);
  virtual void print_statement(const ir::Stmt& stmt);
  void print_chain(const ir::Stmt& stmt, const BranchPrinter& print_branch,
                   const std::function<bool(const ir::Stmt&)>& chains);
  void print_function(const ir::Stmt& stmt, const ir::For& loop);
  void print_loop(const ir::Stmt& stmt, const ir::For& loop);
  void print_for(const ir::Stmt& stmt, const std::string& lower, const Code& upper);
  virtual void print_pragma(const ir::Stmt& stmt, const ir::For& loop);
  void print_threads_pragma(const ir::Stmt& stmt, std::string_view body);
  void print_alloc(const ir::Stmt& stmt, const ir::Sym& local);
  void print_assign(const ir::Stmt& stmt, const ir::Assign& assign);
  void print_instruction(const ir::Stmt& stmt, const ir::Call& call);
  void print_return(const ir::Stmt& stmt, const ir::Expr& value);
  /// `value` is empty if the function has no result.
  void print_return(const ir::Stmt& stmt, std::string value);
  /// The left side of the statement's assignment, which may declare it.
  std::string destination(const ir::Stmt& stmt);
  std::string element_type(const ir::Sym& local) const;

  void print_comments(const ir::Stmt& stmt, const std::vector<std::string>& comments);
  /// The comment for the end of the statement's first line, with a space before it, or nothing.
  std::string beside(const ir::Stmt& stmt);
  bool is_wanted(const ir::Stmt& stmt, const std::string& comment);

  Printer& printer_;
  const Excerpt& excerpt_;
  std::vector<ir::Sym> original_;
  Locals locals_;
  Exits exits_;
  bool outlines_;
  bool is_visiting_ = false;
  bool is_enabled_ = false;        ///< Within `print_enabled`.
  bool has_directive_ = false;     ///< The next loop body is that of a parallel loop or nest.
  bool is_at_file_scope_ = false;  ///< Outlined code goes before the source's own type names.
  std::vector<ir::Sym> counters_;  ///< Of the enclosing loops.
  std::set<ir::Sym> pointers_;     ///< The locals that are printed as pointers into the heap.
  const Heap* heap_ = nullptr;
  FoldedCalls folded_;
  /// Those of the current block, by where their statements came from: unrolled copies say it once.
  std::set<std::pair<std::size_t, std::string>> comments_;
};

}  // namespace lw::backends
