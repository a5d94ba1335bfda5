// The includes and helpers that new code needs at file scope.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "backends/format.h"
#include "backends/tokens.h"
#include "ir/kernel.h"
#include "ir/kernel_source.h"

namespace lw::ir {
struct Target;
}  // namespace lw::ir

namespace lw::backends {

/// One for a file, so that its kernels share what they need. They must come in file order.
class Prelude {
 public:
  explicit Prelude(const SourceFile& file);

  /// Later requests are for this function.
  void start(const ir::KernelSource& source) { source_ = &source; }

  /// `header` has its brackets. With a `macro`, it is included only where that is defined.
  void include(const std::string& header, const std::string& macro = "");
  /// Adds a definition once. In its text, `$lw_name` stands for a name that is new to the file, and
  /// any other `$name` for a local that shadows nothing.
  void define(const std::string& definition);
  void define_once(const std::string& text);
  // These may use the target's instructions.
  void define_function(std::string definition) { pending_.push_back(std::move(definition)); }
  void define_helper_of(const ir::Instruction& instruction);
  /// With several versions, each has those two kinds of definition to itself: their names end in
  /// `suffix`, and their functions get `attribute`.
  void start_version(std::string suffix, std::string attribute);
  /// Gives `code` with the names that the version's definitions now have.
  std::string finish_version(const std::string& code);
  /// What `$name` became.
  std::string spelling(const std::string& name) const;
  /// `wanted`, which starts with "lw_", with the first number that is free.
  std::string new_function_name(std::string wanted);

  /// In a header, gives the helpers in `code` names that those of no other file have, and makes
  /// new C valid as C++.
  std::string localized(std::string code);

  /// The lines for what was first requested since `start`.
  std::string finish(const Formatter& formatter);

 private:
  void define_helper(const std::string& helper);
  bool is_new(const std::string& request);

  const SourceFile& file_;
  Words file_words_;
  Words outer_words_;
  const ir::KernelSource* source_ = nullptr;
  Words requested_;
  Words helpers_;
  bool needs_bool_ = false;
  std::map<std::string, Words> includes_;  ///< By the macro that they depend on.
  std::vector<std::string> definitions_;
  std::vector<std::string> pending_;  ///< The current version's.
  std::string suffix_;
  std::string attribute_;
  std::map<std::string, Words> version_helpers_;  ///< By suffix.
};

}  // namespace lw::backends
