// C and C++ to IR. No Clang type appears here.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "ir/function.h"

namespace lw::ir {
struct Target;
}  // namespace lw::ir

namespace lw::frontend {

/// A hardware library that may describe the intrinsics of a source.
struct SourceLibrary {
  std::string folder;
  std::string architecture;          ///< Empty for any.
  std::vector<std::string> headers;  ///< With their brackets or quotes.
  std::function<std::shared_ptr<const ir::Target>()> load;
};

struct ParseOptions {
  std::vector<std::string> flags;  ///< As the user would give them to a compiler.
  std::string include_folder;      ///< Holds <loopwright.h>; searched after the user's folders.
  std::vector<SourceLibrary> libraries;  ///< Searched in this order.
  /// Whether aligned moves leave obligations, and undefined lanes are unspecified rather than zero.
  /// That is for judging the source itself, and not for writing new code from it.
  bool keeps_demands = false;
};

struct RegionOptions {
  /// Whether sources need what only the back end uses, which takes a pass over the file.
  bool is_for_printing = true;
  /// If set, it sees each region and may change it. What it refuses is read in smaller parts.
  std::function<void(ir::Kernel&)> accept;
};

class TranslationUnit {
 public:
  /// Parses C17 if the file ends in ".c", or in ".h" and compiles as C; else C++20. Flags may say
  /// otherwise. A file that needs the headers of another library's architecture is parsed for that.
  /// A compile error is bad input.
  TranslationUnit(std::shared_ptr<const SourceFile> file, const ParseOptions& options);
  ~TranslationUnit();
  TranslationUnit(const TranslationUnit&) = delete;
  TranslationUnit& operator=(const TranslationUnit&) = delete;

  /// The machine that it was parsed for, if it includes a header of intrinsics; else empty.
  std::string architecture() const;

  /// The qualified names of the functions defined in the file itself that hold a loop.
  std::vector<std::string> kernel_names() const;

  /// The whole function. An unknown or ambiguous name is bad input, and code that the IR cannot
  /// express is unsupported. A pointer comes out with rank 1 and flat subscripts, unless
  /// `lw::shape` gave it a shape: then it has that shape, and each subscript list is
  /// {0, ..., 0, flat}. Pass the result to `checker::prepare` before anything else.
  ir::Kernel read(const std::string& name) const;
  /// The whole function if that can be read, and else its regions, each as `read` gives a kernel.
  ir::Function read_function(const std::string& name, const RegionOptions& options = {}) const;
  /// Each function with a loop; for a template, the first instance that the file makes. Bad input
  /// in one, such as generated code, leaves only that one's loops unread.
  std::vector<ir::Function> read_functions(const RegionOptions& options) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lw::frontend
