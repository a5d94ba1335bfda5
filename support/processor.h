// The processor that Loopwright itself runs on.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace lw {

struct Processor {
  std::string architecture;        ///< "x86_64", "aarch64", "riscv64", or empty for any other.
  std::set<std::string> features;  ///< In lower case, without punctuation.

  /// Those of `wanted` that it does not have. Compilers' spellings and Linux's are both understood.
  std::vector<std::string> lacks(const std::vector<std::string>& wanted) const;
};

/// As Linux reports it, without the features that begin with a word of $LOOPWRIGHT_HIDE_FEATURES.
Processor this_processor();

}  // namespace lw
