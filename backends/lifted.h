// A region whose source used vectors. Its text may not compile where the new code does, so its
// fallback is printed from the IR: the original's meaning, lane by lane.
#pragma once

#include "backends/changes.h"
#include "backends/guards.h"
#include "ir/vector_use.h"

namespace lw::backends {

/// Whether it only rules out sizes that no memory holds.
bool is_beyond_memory(const ir::Expr& guard);

bool uses_vectors(const ir::Kernel& kernel, const ir::SourceStatement& statement);
/// Null unless the region replaces vector code.
const ir::VectorUse* lifted_vectors(const ir::Kernel& kernel, const Region& region);

/// The IR means what the source does only while sizes are within limits. Beyond them no code can
/// stand for the original, so the program stops. Any other condition of that kind is refused.
constexpr std::string_view kStop = "__builtin_trap();";

class Lifted {
 public:
  /// `first` is the region's first version.
  Lifted(const Alternative& first, checker::Solver& solver);

  /// What must hold for any of the region's code to run.
  const Guards& requirements() const { return requirements_; }
  /// With those as declared facts.
  ir::Kernel knowing(ir::Kernel kernel) const;

  /// The original, which is right even where arrays overlap. Refuses if it would not be.
  const ir::Kernel& fallback() const;
  const ir::Kernel& original() const { return original_; }
  const Region& region() const { return region_; }

 private:
  void take_limits(const Guards& guards);

  const ir::Kernel& scheduled_;
  const ir::Block& prepared_;
  ir::Kernel original_;
  Region region_;
  Guards requirements_;
};

}  // namespace lw::backends
