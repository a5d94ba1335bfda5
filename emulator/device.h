// The one emulated GPU of a process.
#pragma once

#include <map>
#include <mutex>

#include "emulator/block.h"

/// Defined by the emulated program: 80 for sm_80.
extern "C" const int lw_emulator_capability;

namespace lw::emulator {

struct Device {
  Device();

  bool is_visible = true;
  /// How many more allocations may be live at once; negative for any number.
  long allocations_left = -1;
  bool has_launched = false;
  std::mutex lock;
  GlobalMemory memory;
  Block block{memory, lw_emulator_capability};
  std::map<const void*, std::size_t> shared_allowances;  ///< By kernel.
};

Device& device();

}  // namespace lw::emulator
