#pragma once

#include <span>
#include <string>
#include <vector>

#include "frontend/tokens.h"

namespace lw::frontend {

/// Hands out a function's comments in source order, each once.
class CommentQueue {
 public:
  CommentQueue() = default;
  /// `body` runs from brace to brace.
  explicit CommentQueue(std::span<const Token> body) : rest_(body) {}

  /// Adds those that are left and begin before `offset`.
  void take_before(std::size_t offset, std::vector<std::string>& taken);
  /// The comment that ends the line if only an opening brace parts it from `offset`, else nothing.
  /// All before `offset` must have been taken.
  std::string take_beside(std::size_t offset);

 private:
  std::span<const Token> rest_;
};

}  // namespace lw::frontend
