// Where a kernel stands in its file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/stmt.h"

namespace lw::ir {

struct Premises;

/// One statement at the top level of a kernel's source.
struct SourceStatement {
  SourceRange where;        ///< With its label and semicolon, without comments around it.
  std::vector<StmtId> ids;  ///< What it became; empty for annotations and folded constants.
  std::vector<std::string> declares;  ///< The names that it brings into the function's scope.
  std::vector<std::string> mentions;  ///< The parameters and top-level names that it uses.
  std::vector<std::string> changes;   ///< The variables that it assigns, or lets other code assign.
};

enum class Language : std::uint8_t { C, Cpp };

/// How much of its function a kernel is.
enum class Part : std::uint8_t {
  Whole,
  Statements,  ///< Some that follow one another in a block.
  Statement,   ///< One that must stay one, such as the body of a `while` without braces.
};

/// What the back end needs to put new code into the file.
struct KernelSource {
  Language language = Language::Cpp;
  SourceRange body;  ///< The function's, from brace to brace.
  Part part = Part::Whole;
  /// The statements, with the comments around them that no other code claims.
  SourceRange extent;
  std::vector<SourceStatement> statements;
  /// A line start before the function, at file scope, that is compiled whenever the function is.
  std::size_t preamble = 0;
  /// Headers that the file itself has included by then, such as "<cstddef>".
  std::vector<std::string> includes;
  /// Macros defined at the function, which new names must avoid.
  std::vector<std::string> macros;
  std::shared_ptr<const Premises> premises;  ///< May be null.
  /// False if the function has internal linkage or is inline, so other files cannot link to it.
  bool is_linkable = true;
  /// Why code at the end of the file cannot call the kernel by its name; empty if it can.
  std::string why_not_callable;
  bool is_in_header = false;
  /// Whether a compiler may have to evaluate it, which only the original code allows.
  bool is_constexpr = false;

  /// The function's variables that are in scope around a part of it.
  std::vector<std::string> outer_names;
  /// Names of the function's parameters that here no longer mean what it was called with.
  std::vector<std::string> renewed;
  /// Conditions for `#if`, outermost first, under which the text means what was read.
  std::vector<std::string> branches;
  /// For a template, the condition on its parameters that picks the instance which was read.
  std::string instance;
};

}  // namespace lw::ir
