// The accesses to each byte that a later one could still be in a race with.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "emulator/fault.h"
#include "emulator/order.h"

namespace lw::emulator {

enum class Use : std::uint8_t { Read, Write, Atomic };

struct Access {
  Use use = Use::Read;
  Event event;
  Site site = 0;
  std::uint32_t block = 0;
};

constexpr std::size_t kCellBytes = 16;

struct Cell {
  std::uint32_t era = 0;                 ///< The lists are stale unless this is the shadow's.
  std::array<std::uint32_t, 3> lists{};  ///< For each `Use`, the newest first.
};

class Shadow {
 public:
  /// Orders all that was recorded before all that follows.
  void begin_era();

  /// Returns an earlier access that conflicts and is not ordered before this one, or records this
  /// one and returns null. `mask` has a bit for each byte of the cell.
  const Access* touch(Cell& cell, std::uint16_t mask, const Access& access,
                      const Knowledge& knowledge);

 private:
  struct Entry {
    Access access;
    std::uint32_t next = 0;
    std::uint16_t mask = 0;
  };

  void unlink(std::uint32_t& link);
  void forget(std::uint32_t& list, std::uint16_t mask);
  void drop_implied(std::uint32_t& list, std::uint16_t mask, const Access& access,
                    const Knowledge& knowledge);

  std::uint32_t era_ = 0;
  std::vector<Entry> entries_;  ///< The first is unused, so that 0 ends a list.
  std::uint32_t free_ = 0;
};

}  // namespace lw::emulator
