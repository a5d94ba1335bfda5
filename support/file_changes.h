// Replacing files so that no failure, signal or second run leaves part of one.
#pragma once

#include <functional>
#include <list>
#include <optional>
#include <string>
#include <string_view>

namespace lw {

/// New texts for some files, none of which changes before `commit`. Permissions are kept and links
/// followed. Failures are bad input that names the path and the cause.
class FileChanges {
 public:
  FileChanges();
  ~FileChanges();
  FileChanges(const FileChanges&) = delete;
  FileChanges& operator=(const FileChanges&) = delete;

  /// Puts the text on the file's disk, so that a lack of room or of permission shows here.
  /// `based_on` is the file's old text, if the new one was made from it.
  void add(const std::string& path, std::string_view text,
           std::optional<std::string> based_on = std::nullopt);

  /// Replaces the files in the order given. Replaces none if one no longer holds what it is based
  /// on, since somebody's edit would be lost, or if `last_risk` throws.
  void commit(const std::function<void()>& last_risk = {});

 private:
  class Change;
  std::list<Change> changes_;
};

}  // namespace lw
