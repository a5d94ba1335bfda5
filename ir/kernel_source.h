// Where a kernel stands in its file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/stmt.h"

namespace lw::ir {

/// One statement at the top level of the function's source.
struct SourceStatement {
  SourceRange where;        ///< With its label and semicolon, without comments around it.
  std::vector<StmtId> ids;  ///< What it became; empty for annotations and folded constants.
  std::vector<std::string> declares;  ///< The names that it brings into the function's scope.
  std::vector<std::string> mentions;  ///< The parameters and top-level names that it uses.
};

enum class Language : std::uint8_t { C, Cpp };

/// What the back end needs to put new code into the file.
struct KernelSource {
  Language language = Language::Cpp;
  SourceRange body;  ///< From brace to brace.
  std::vector<SourceStatement> statements;
  /// A line start before the function, at file scope, that is compiled whenever the function is.
  std::size_t preamble = 0;
  /// Headers that the file itself has included by then, such as "<cstddef>".
  std::vector<std::string> includes;
  /// Macros defined at the function, which new names must avoid.
  std::vector<std::string> macros;
  /// False if the function has internal linkage or is inline, so other files cannot link to it.
  bool is_linkable = true;
};

}  // namespace lw::ir
