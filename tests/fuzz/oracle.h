// The promise, tested in the interpreter.
#pragma once

#include <vector>

#include "ir/interpret.h"
#include "tests/fuzz/finding.h"

namespace lw::fuzz {

/// An input on which the original is defined.
struct Trial {
  ir::Inputs inputs;
  ir::Execution original;
  /// Nothing was rounded, infinite or NaN, so that no opt-in can change the result.
  bool is_exact = false;
  bool has_overlap = false;  ///< Only for compiled code, whose guards must notice.
};

struct Comparison {
  MaybeFinding finding;
  /// The trials that show the two to agree, or on which a guard chooses the original.
  std::vector<const Trial*> agreed;
  bool did_work = false;  ///< On one of them the scheduled kernel ran, and stored to an array.
};

class Oracle {
 public:
  /// `as_read` is straight from the front end, so that `checker::prepare` is tested too.
  explicit Oracle(const ir::Kernel& as_read);

  Comparison compare(const ir::Kernel& scheduled) const;

 private:
  std::vector<Trial> trials_;
};

}  // namespace lw::fuzz
