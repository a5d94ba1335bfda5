// The new code for one region, with a version for each target and the choice among them.
#pragma once

#include <string>

#include "backends/changes.h"
#include "backends/excerpt.h"
#include "backends/format.h"
#include "backends/lifted.h"
#include "backends/prelude.h"

namespace lw::backends {

/// One for a file. Changes come in file order.
class RegionPrinter {
 public:
  RegionPrinter(const SourceFile& file, const std::vector<Version>& versions,
                checker::Solver& solver, const PrintOptions& options);

  struct Printed {
    std::string banner;
    std::string code;  ///< Formatted, with a fallback's mark wherever the original must run.
  };
  Printed print(const Change& change, const Excerpt& excerpt, const Formatter& formatter);

  Prelude& prelude() { return prelude_; }
  /// The lines at file scope for all that was printed since the last call.
  std::string finish(const Formatter& formatter);

 private:
  struct Chain;
  std::string print_architecture(const Change& change, const Excerpt& excerpt,
                                 const std::string& architecture, Prelude& prelude,
                                 std::vector<std::string>& guarded);
  /// Whether another version may follow it.
  bool add_version(const Alternative& alternative, const Excerpt& excerpt, Chain& chain);
  /// Puts the test of its requirements first, and its own fallback last.
  void finish_lifted(const Change& change, const Excerpt& excerpt, Chain& chain);

  const std::vector<Version>& versions_;
  checker::Solver& solver_;
  const PrintOptions& options_;
  Prelude prelude_;
  std::optional<Lifted> lifted_;  ///< If the current region replaces vector code.
  /// With several targets, what each architecture needs; the last, unnamed, is any other.
  std::vector<std::pair<std::string, Prelude>> architectures_;
};

}  // namespace lw::backends
