// The bytes of a region, and what becomes of its comments, labels and pragmas.
#pragma once

#include <string>
#include <vector>

#include "backends/region.h"
#include "ir/kernel_source.h"

namespace lw::backends {

class Excerpt {
 public:
  /// Refuses a region that a `goto` may enter.
  Excerpt(const Region& region, const ir::KernelSource& source);

  /// The region's statements, with the loop pragmas before them and the comment beside their end.
  const SourceRange& where() const { return where_; }

  /// The text as the user wrote it, with each loop's label in a comment, since nothing jumps to it.
  std::string fallback() const;

  /// A line for each pragma that is not about a loop, such as `#pragma endscop`.
  std::string markers() const;

  /// Whether the name of a type, as the excerpt spells it, means the same without the excerpt.
  bool outlives(const std::string& spelling) const;

  /// Whether this comment of the IR stays in the file, outside the excerpt.
  bool is_outside(const std::string& comment) const;
  /// The comments that would be lost, since no statement of `block` carries them.
  std::vector<std::string> comments_missing_from(const ir::Block& block) const;

  /// One of which no comment is missing.
  Excerpt without_comments() const;

 private:
  std::vector<std::string_view> labels() const;

  SourceRange where_;
  bool is_kept_;  ///< For other branches of `#if`, with all its comments.
  bool declares_types_ = false;
};

}  // namespace lw::backends
