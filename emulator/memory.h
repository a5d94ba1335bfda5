// The device's global and shared memory, with a check on every access.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <vector>

#include "emulator/shadow.h"

namespace lw::emulator {

struct Thread;

class GlobalMemory {
 public:
  GlobalMemory();

  /// Filled with NaN, and aligned to no more than CUDA promises. Null if there is no room.
  char* allocate(std::size_t bytes);
  void release(void* pointer, Site site);
  /// Whether it lies in the range that is reserved for the device, allocated or not.
  bool spans(const void* pointer) const { return distance(pointer) < kSlots * kSlotBytes; }
  /// Faults unless one allocation holds it all.
  void require(const void* pointer, std::size_t bytes, Site site) { find(pointer, bytes, site); }

  void begin_launch() { shadow_.begin_era(); }
  void touch(const void* pointer, std::size_t bytes, const Access& access, const Thread& thread);

 private:
  static constexpr std::size_t kSlotBytes = std::size_t{1} << 20;
  static constexpr std::size_t kSlots = std::size_t{1} << 14;

  struct Allocation {
    char* start = nullptr;
    std::size_t bytes = 0;
    std::size_t slots = 0;
    std::vector<Cell> cells;
  };

  std::size_t distance(const void* pointer) const {
    return reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(base_);
  }
  Allocation& find(const void* pointer, std::size_t bytes, Site site);

  char* base_ = nullptr;
  std::vector<std::shared_ptr<Allocation>> owners_;  ///< For each slot.
  std::size_t next_slot_ = 0;  ///< Moves on, so that what was freed stays unused for long.
  Shadow shadow_;
};

/// The running block's. An address is an offset into the window, whose first kilobyte is reserved.
class SharedMemory {
 public:
  static constexpr std::size_t kFirstAddress = 1024;

  /// Fills it with NaN.
  void begin_block(std::size_t dynamic_bytes);
  char* variable(int number, std::size_t bytes, std::size_t alignment, std::size_t capacity,
                 Site site);

  char* at(std::uint64_t address) { return window_.data() + address % window_.size(); }
  std::size_t address_of(const void* pointer) const {
    return reinterpret_cast<std::uintptr_t>(pointer) -
           reinterpret_cast<std::uintptr_t>(window_.data());
  }
  bool spans(const void* pointer) const { return address_of(pointer) < window_.size(); }
  void touch(std::uint64_t address, std::size_t bytes, const Access& access, const Thread& thread);

 private:
  static constexpr std::size_t kWindowBytes = 256 << 10;

  alignas(1024) std::array<char, kWindowBytes> window_;
  std::array<Cell, kWindowBytes / kCellBytes> cells_;
  std::size_t end_ = 0;
  std::map<int, char*> variables_;
  Shadow shadow_;
};

}  // namespace lw::emulator
