// A kernel in words, for `show`.
#pragma once

#include <string>
#include <vector>

#include "ir/kernel.h"

namespace lw::cli {

struct ListedLine {
  int depth = 0;
  std::string text;
  std::string loop;  ///< For a loop, the name that a script would use: "i" or "j#2".
  std::string label;
  SourceRange where;
};

struct Listing {
  std::string signature;
  std::vector<std::string> shapes;  ///< Such as "A[M][K]"; an unknown length is left empty.
  std::vector<std::string> declared;
  std::vector<std::string> guarded;
  std::vector<std::string> allowed;
  std::vector<ListedLine> body;
};

/// All but the body.
Listing list_facts(const ir::Kernel& kernel);
/// Loops are numbered through `outline`, which is that of the kernel's function.
Listing list_kernel(const ir::Kernel& kernel, const ir::Block& outline);

}  // namespace lw::cli
