// The inputs that `verify` makes for one choice of sizes.
#pragma once

#include <optional>
#include <vector>

#include "runner/layout.h"
#include "runner/random.h"
#include "runner/reference.h"
#include "runner/sizes.h"

namespace lw::runner {

struct Trial {
  const Sizes* sizes = nullptr;
  Arguments arguments;  ///< Those of `sizes`, with data for the parameters that steer nothing.
  Flavor flavor = Flavor::Whole;
  std::optional<Overlap> overlap;
  Reference reference;  ///< Found as if no arrays overlapped.
  Request request;
};

class TrialMaker {
 public:
  /// `number` is the kernel's place in its subject.
  TrialMaker(const KernelPair& kernel, std::size_t number, std::vector<bool> steers);

  /// More kinds of data for small sizes than for large.
  std::vector<Trial> make(const Sizes& sizes);
  /// How many inputs had no reference, and so were dropped.
  std::size_t dropped() const { return dropped_; }

 private:
  std::vector<Flavor> flavors_for(const Sizes& sizes) const;
  std::optional<Trial> make(const Sizes& sizes, const Recipe& recipe, bool overlapping);
  std::optional<Overlap> choose_overlap(const std::vector<Extent>& extents);

  const KernelPair& kernel_;
  std::size_t number_;
  std::vector<bool> steers_;
  Bytecode code_;
  float factor_unit_;
  std::vector<std::pair<std::size_t, std::size_t>> may_overlap_;
  Random random_;
  std::size_t dropped_ = 0;
};

}  // namespace lw::runner
