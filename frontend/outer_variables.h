// The variables that a region takes from the rest of its function.
#pragma once

#include "frontend/reading.h"
#include "frontend/variable_uses.h"
#include "ir/kernel_source.h"

namespace lw::frontend {

/// What lies around a region.
struct Setting {
  bool is_in_lambda = false;
  /// Captures or clauses may list the variables that it uses, so new code must use no others.
  bool is_closed = false;
};

/// Each becomes a parameter of the region's kernel, a constant, or a local if only the region sees
/// its values. A scalar is an array of rank 0 where other code may see or make a change to it.
class OuterVariables {
 public:
  OuterVariables(const Parsed& parsed, const clang::FunctionDecl& function,
                 const VariableUses& uses, Span span, Setting setting);

  /// The function's annotations that still hold at the region.
  const std::vector<const clang::Stmt*>& annotations() const { return annotations_; }
  /// Before any statement is read. The locals are declared in `block`.
  void bind(Reading& reading, const SourceRange& where, ir::Block& block);
  /// After the last statement: stores how far it moved the pointers that other code reads.
  void leave(Reading& reading, const SourceRange& where, ir::Block& block);
  /// Once `kernel` has its parameters: says which of them are apart.
  void finish(ir::Kernel& kernel) const;
  /// The scalars in memory that nothing in `kernel` can change, which may be read on entry.
  std::set<const clang::VarDecl*> unchanging(const ir::Kernel& kernel) const;
  /// Fills in the names around the region.
  void describe(ir::KernelSource& source) const;

  /// Whether a refusal comes from where the region was cut, and not from what it holds.
  bool blames_the_cut(const Diagnostic& refusal) const;

 private:
  struct Bound {
    const clang::VarDecl* variable;
    Standing standing;
    std::shared_ptr<ir::Symbol> symbol;
  };

  bool is_as_declared(const clang::VarDecl* variable) const;
  bool still_holds(const clang::Stmt* annotation, bool is_first) const;
  void bind(Reading& reading, const clang::VarDecl* variable, const SourceRange& where,
            ir::Block& block);
  void bind_scalar(Reading& reading, const Bound& scalar, const SourceRange& where,
                   ir::Block& block);
  void bind_pointer(Reading& reading, const Bound& pointer, const SourceRange& where,
                    ir::Block& block);
  void check_captures(Reading& reading, const clang::VarDecl* closure,
                      const clang::LambdaExpr& lambda) const;
  void check_extents(const clang::VarDecl* variable);
  [[noreturn]] void refuse_at_the_cut(const clang::VarDecl* variable, const char* construct,
                                      std::string help);
  bool is_exclusive(const Bound& array) const;

  const Parsed& parsed_;
  const clang::FunctionDecl& function_;
  const VariableUses& uses_;
  Span span_;
  Setting setting_;
  std::vector<const clang::VarDecl*> variables_;  ///< In the order of declaration.
  std::vector<const clang::Stmt*> annotations_;
  std::vector<Bound> bound_;
  std::vector<std::string> refusals_at_the_cut_;
};

}  // namespace lw::frontend
