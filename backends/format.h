// New text in the style of the file that it goes into.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "backends/layout.h"

namespace lw::backends {

/// Follows the `.clang-format` that governs `path`. Without a usable one, the style is Google's at
/// 100 columns with the layout's indentation. Lines end in line feeds.
class Formatter {
 public:
  Formatter(const std::string& path, Layout layout);
  ~Formatter();
  Formatter(const Formatter&) = delete;
  Formatter& operator=(const Formatter&) = delete;

  /// Code for file scope.
  std::string definitions(const std::string& code) const;
  /// Code for a function's body, indented to the layout's margin.
  std::string statements(const std::string& code) const;
  /// How many columns a line at the margin has.
  std::size_t width() const;

 private:
  struct Style;
  std::unique_ptr<const Style> style_;
  Layout layout_;
};

}  // namespace lw::backends
