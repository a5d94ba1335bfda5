// Running a kernel in a worker.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runner/machine.h"
#include "runner/process.h"

namespace lw::runner {

/// Memory that holds one array, or two that overlap, and not a byte more.
struct Region {
  std::string bytes;
  bool writable = false;
};

struct Argument {
  std::int64_t region = -1;  ///< Negative for a scalar.
  std::int64_t value = 0;    ///< A scalar's bits, or a pointer's offset in bytes into its region.
};

struct Request {
  std::size_t kernel = 0;
  std::vector<Region> regions;
  std::vector<Argument> arguments;
};

/// An address near a region, in bytes from its start.
struct Place {
  std::int64_t region = 0;
  std::int64_t offset = 0;
};

struct Reply {
  bool took_fast_path = false;
  std::int64_t result = 0;           ///< As bits.
  std::vector<std::string> regions;  ///< Empty for those that are not writable.
  std::optional<Place> stray_store;
  double seconds = 0;  ///< For one call.
  int threads = 0;     ///< Only in `Mode::Time`.
};

struct Crash {
  Exit exit;
  std::optional<Place> access;  ///< What it touched, if that was near a region.
};

/// There is a reply for each request, or for each before the one that crashed.
struct Replies {
  std::vector<Reply> replies;
  std::optional<Crash> crash;
  bool has_started = true;  ///< False only on a machine that is optional.
  int vector_bits = 0;
};

enum class Mode : std::uint8_t {
  GuardStart,  ///< Each region starts at an inaccessible page.
  GuardEnd,    ///< Each ends at one.
  Time,
};

struct Setting {
  Mode mode = Mode::GuardEnd;
  std::optional<int> threads;  ///< Without it, OpenMP chooses as it would for the user.
  bool locates_faults = true;  ///< Finding a crash's source line takes a tenth of a second.
  Machine machine;
};

/// What a worker reads.
std::string encode(std::span<const Request* const> requests);

Replies call(const Workspace& workspace, const std::string& program,
             std::span<const Request* const> requests, const Setting& setting);

}  // namespace lw::runner
