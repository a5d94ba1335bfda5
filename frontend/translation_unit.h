// C and C++ to IR. No Clang type appears here.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ir/kernel.h"

namespace lw::frontend {

struct ParseOptions {
  std::vector<std::string> flags;  ///< As the user would give them to a compiler.
  std::string include_folder;      ///< Holds <loopwright.h>; searched after the user's folders.
};

class TranslationUnit {
 public:
  /// Parses C17 if the file ends in ".c", else C++20. A compile error is bad input.
  TranslationUnit(std::shared_ptr<const SourceFile> file, const ParseOptions& options);
  ~TranslationUnit();
  TranslationUnit(const TranslationUnit&) = delete;
  TranslationUnit& operator=(const TranslationUnit&) = delete;

  /// The qualified names of the functions defined in the file itself that hold a loop.
  std::vector<std::string> kernel_names() const;

  /// An unknown or ambiguous name is bad input, and code that the IR cannot express is
  /// unsupported. A pointer comes out with rank 1 and flat subscripts, unless `lw::shape` gave it
  /// a shape: then it has that shape, and each subscript list is {0, ..., 0, flat}.
  /// Pass the result to `checker::prepare` before anything else.
  ir::Kernel read(const std::string& name) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lw::frontend
