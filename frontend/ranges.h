// Runs of elements that library calls work on, and the loops that stand for those calls.
#pragma once

#include <functional>

#include "frontend/reading.h"

namespace lw::frontend {

/// Builds the statements that one library call means. They go to `Reading::prefix`.
class CallLoop {
 public:
  /// Refuses a call in a place where no statement can run.
  CallLoop(Reading& reading, const clang::CallExpr* call);

  [[noreturn]] void refuse(const std::string& reason, std::string help = {}) const;

  Reading& reading() const { return reading_; }
  const clang::Expr* argument(unsigned position) const { return call_->getArg(position); }
  /// From one pointer to another into the same array.
  ir::Expr distance(const Pointer& first, const Pointer& last) const;
  /// The `Load` of a number. Call it only while the statement that holds it is being made.
  ir::Expr element(const Place& place) const;

  /// Gives the statements for one value of the counter.
  using Body = std::function<void(const ir::Expr& counter, ir::Block& block)>;

  /// A loop over [first, end) whose counter is named after `array`. The outermost has the
  /// function's name as its label.
  void loop(ir::Block& block, const ir::Sym& array, const ir::Expr& first, const ir::Expr& end,
            const Body& body);
  void assign(ir::Block& block, const ir::Expr& target, const ir::Expr& value) const;
  /// The `Load` of a new scalar.
  ir::Expr local(const std::string& role, const ir::Expr& value) const;
  /// C works out arguments once, before the call: refuses one that reads what the call writes.
  void require_steady(const std::vector<ir::Expr>& arguments, const ir::Sym& written) const;

  ir::Block& block() const { return block_; }
  const SourceRange& where() const { return where_; }

 private:
  Reading& reading_;
  const clang::CallExpr* call_;
  SourceRange where_;
  ir::Block& block_;
  int depth_ = 0;
};

/// The element or row that is `offset` past the pointer's.
Place advanced(const Pointer& pointer, const ir::Expr& offset);

/// Copies `count` elements or rows in an order that suits any overlap of the two runs.
void move_elements(CallLoop& call, const Pointer& to, const Pointer& from, const ir::Expr& count,
                   const CallLoop::Body& copy_one);

}  // namespace lw::frontend
