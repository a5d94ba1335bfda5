// Source text, and places in it.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace lw {

struct SourceFile {
  std::string path;  ///< As the user spelled it.
  std::string text;  ///< Every byte, unconverted.
};

/// The bytes [begin, end) of a file. Without a file it stands for "nowhere".
struct SourceRange {
  std::shared_ptr<const SourceFile> file;
  std::size_t begin = 0;
  std::size_t end = 0;

  explicit operator bool() const { return file != nullptr; }
  std::string_view text() const;
  int line() const;    ///< Of `begin`, from 1.
  int column() const;  ///< Of `begin`, in bytes, from 1.
  /// The whole line that holds `begin`, without its line end.
  SourceRange first_line() const;
};

/// Line `number` of `file` without its line end, or the last line if there are fewer.
SourceRange line_of(std::shared_ptr<const SourceFile> file, int number);

}  // namespace lw
