// Where a test program runs.
#pragma once

#include <cstdint>
#include <string>

#include "runner/words.h"

namespace lw::runner {

/// What `--compiler` and `--launcher` give; empty for Loopwright's own choice.
struct Tools {
  Words compiler;
  Words launcher;
};

enum class Evidence : std::uint8_t { Hardware, Emulation, Launcher };

struct Machine {
  Evidence evidence = Evidence::Hardware;
  std::string means;    ///< The emulator or launcher, in words.
  Words launcher;       ///< What goes before the program's path.
  int vector_bits = 0;  ///< What is asked for, and after a run what the program saw; or 0.
  /// It has a length that the library does not list, so the emulator may not offer it.
  bool is_optional = false;
  std::string suffix;  ///< On the path of a CUDA program that is built for it alone.
  Words environment;
};

/// "hardware", "emulation" or "launcher".
std::string_view name(Evidence evidence);
/// As in "under emulation (qemu-aarch64 at 128, 256, 512 bits)".
std::string describe(const std::vector<Machine>& machines);

}  // namespace lw::runner
