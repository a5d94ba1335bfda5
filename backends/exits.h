// Turning the flags that stand for early exits back into `break`.
#pragma once

#include <vector>

#include "ir/stmt.h"

namespace lw::backends {

class Exits {
 public:
  explicit Exits(const ir::Block& body) { plan(body); }

  /// The block without the declarations of the flags that became `break`, and with the statements
  /// that they guard in the open.
  ir::Block opened(const ir::Block& block) const;
  bool is_break(const ir::Assign& assign) const;
  /// A flag that did not become `break`, and that leaves the loop nothing to do; or null.
  ir::Sym stopping_flag(const ir::For& loop) const;

 private:
  void plan(const ir::Block& block);

  std::vector<ir::Sym> breaks_;
};

}  // namespace lw::backends
