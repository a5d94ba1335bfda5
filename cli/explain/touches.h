// Which elements of one buffer a part of a nest touches, found without running all of it.
#pragma once

#include "cli/explain/nest.h"

namespace lw::cli {

constexpr std::int64_t kLineBytes = 64;

/// Elements that are touched one after another along a row.
struct Stretch {
  std::int64_t row = 0;
  std::int64_t column = 0;
  std::int64_t length = 0;
};

struct Touches {
  enum class Extent : std::uint8_t { All, Some, Unknown };
  /// In order of time. An element that is touched again is often left out.
  std::vector<Stretch> stretches;
  /// `Some` if the walk took too long, and `Unknown` if data decides.
  Extent extent = Extent::All;
};

/// The least rectangle around some elements; the ends are past it.
struct Box {
  std::int64_t top = 0;
  std::int64_t left = 0;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
};

/// A loop that cannot move over the buffer runs only its first iteration, and its last if a bound
/// or a condition inside reads its counter. Both arms of a test on data count.
Touches find_touches(const std::vector<Nest::Node>& nodes, std::size_t buffer,
                     Nest::Counters counters);

Box box_around(const std::vector<Stretch>& stretches);
/// In whole cache lines, for a buffer that starts on one. Nothing if they lie too far apart.
std::optional<std::int64_t> bytes_touched(const std::vector<Stretch>& stretches,
                                          const Nest::Buffer& buffer);

}  // namespace lw::cli
