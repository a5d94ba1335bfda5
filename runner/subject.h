// What `verify` and `bench` are given.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ir/kernel.h"
#include "runner/machine.h"

namespace lw::ir {
struct Target;
}  // namespace lw::ir

namespace lw::runner {

/// The statement that the scheduled text must run whenever it takes its new code.
inline constexpr std::string_view kFastPathProbe = "lw_took_fast_path = 1;";

inline constexpr std::string_view kOutputName = "<output>";

/// One function, with the same parameters on both sides.
struct KernelPair {
  ir::Kernel before;  ///< Gives the meaning.
  ir::Kernel after;   ///< Gives the facts, the opt-ins and the sizes worth trying.
};

struct Subject {
  std::shared_ptr<const SourceFile> original;  ///< C if its path ends in ".c", else C++.
  std::string
      scheduled;  ///< The new text, with `kFastPathProbe` unless only a GPU's entries need one.
  std::vector<KernelPair> kernels;
  std::vector<std::string> user_flags;       ///< For both texts.
  std::vector<std::string> output_flags;     ///< What the new text needs besides.
  std::string include_folder;                ///< Holds <loopwright.h>.
  std::shared_ptr<const ir::Target> target;  ///< Null for any machine.
  Tools tools;
  /// What messages call `scheduled`. If it is the user's own file, its faults are not Loopwright's.
  std::string scheduled_path = std::string(kOutputName);
  Words drivers;  ///< The paths of the user's main program, if inputs are not to be invented.
};

}  // namespace lw::runner
