#include "emulator/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "emulator/block.h"

namespace lw::emulator {
namespace {

constexpr int kPoison = 0xFF;
/// From an allocation's first slot to its start: an odd multiple of 256.
constexpr std::size_t kLeadBytes = (1 << 16) + 256;

std::string describe(const Access& access, const Block& block, bool is_earlier) {
  const unsigned agent = access.event.agent;
  std::string who;
  switch (access.event.role) {
    case Role::Thread: who = formatted("thread %u", agent); break;
    case Role::Copies: who = formatted("a cp.async of thread %u", agent); break;
    case Role::Products: who = formatted("a wgmma of warp %u", agent); break;
    case Role::BulkReads:
    case Role::BulkWrites: who = formatted("a bulk store of thread %u", agent); break;
    case Role::TensorLoads: who = "a bulk load"; break;
  }
  const char* verb = access.use == Use::Read    ? (is_earlier ? "read" : "reads")
                     : access.use == Use::Write ? (is_earlier ? "wrote" : "writes")
                                                : (is_earlier ? "updated" : "updates");
  return formatted("%s of %s %s it at %s", who.c_str(), block.name(access.block).c_str(), verb,
                   source_line(access.site).c_str());
}

[[noreturn]] void report_race(const std::string& place, const Access& earlier, const Access& later,
                              const Thread& thread) {
  const char* reason = earlier.block != later.block ? "nothing orders the blocks of one launch"
                       : thread.knowledge.knows(earlier.event)
                           ? "no fence.proxy.async lies between them"
                       : earlier.event.role == Role::Thread
                           ? "no barrier lies between them"
                           : "the first is asynchronous, and no wait and barrier lie between them";
  report("a race on " + place,
         {describe(earlier, *thread.block, true), describe(later, *thread.block, false), reason});
}

/// `place` puts an offset into words.
template <class Place>
void touch_cells(Shadow& shadow, Cell* cells, std::size_t offset, std::size_t bytes,
                 const Access& access, const Thread& thread, const Place& place) {
  for (const std::size_t end = offset + bytes; offset < end;) {
    const std::size_t count = std::min(end - offset, kCellBytes - offset % kCellBytes);
    const auto mask = static_cast<std::uint16_t>(((1U << count) - 1) << offset % kCellBytes);
    if (const Access* earlier =
            shadow.touch(cells[offset / kCellBytes], mask, access, thread.knowledge))
      report_race(place(offset), *earlier, access, thread);
    offset += count;
  }
}

}  // namespace

GlobalMemory::GlobalMemory() : owners_(kSlots) {
  void* mapping = ::mmap(nullptr, kSlots * kSlotBytes, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) report("there are no addresses to spare for the device's memory", {});
  base_ = static_cast<char*>(mapping);
}

char* GlobalMemory::allocate(std::size_t bytes) {
  if (bytes > kSlots * kSlotBytes / 4) return nullptr;
  const std::size_t slots = (bytes + 2 * kLeadBytes) / kSlotBytes + 1;
  for (std::size_t tried = 0, run = 0; run < slots; ++tried, ++next_slot_) {
    if (tried > kSlots + slots) return nullptr;
    if (next_slot_ == kSlots) next_slot_ = run = 0;
    run = owners_[next_slot_] ? 0 : run + 1;
  }
  char* first = base_ + (next_slot_ - slots) * kSlotBytes;
  if (::mprotect(first, slots * kSlotBytes, PROT_READ | PROT_WRITE) != 0) return nullptr;
  std::memset(first + kLeadBytes, kPoison, bytes);
  std::fill_n(&owners_[next_slot_ - slots], slots,
              std::make_shared<Allocation>(Allocation{first + kLeadBytes, bytes, slots,
                                                      std::vector<Cell>(bytes / kCellBytes + 1)}));
  return first + kLeadBytes;
}

void GlobalMemory::release(void* pointer, Site site) {
  const std::size_t slot = distance(pointer) / kSlotBytes;
  if (!spans(pointer) || !owners_[slot] || owners_[slot]->start != pointer)
    fault("cudaFree is given what is no live allocation", site);
  const std::size_t slots = owners_[slot]->slots;
  ::madvise(base_ + slot * kSlotBytes, slots * kSlotBytes, MADV_DONTNEED);
  std::fill_n(&owners_[slot], slots, nullptr);
}

GlobalMemory::Allocation& GlobalMemory::find(const void* pointer, std::size_t bytes, Site site) {
  if (!spans(pointer)) fault("a pointer that must be to global memory is not", site);
  Allocation* owner = owners_[distance(pointer) / kSlotBytes].get();
  if (owner == nullptr) fault("an access to global memory that is not allocated", site);
  const std::ptrdiff_t offset = static_cast<const char*>(pointer) - owner->start;
  if (offset < 0 || bytes > owner->bytes ||
      static_cast<std::size_t>(offset) > owner->bytes - bytes) {
    fault(formatted("an access out of bounds: %zu bytes at byte %td of an allocation of %zu", bytes,
                    offset, owner->bytes),
          site);
  }
  return *owner;
}

void GlobalMemory::touch(const void* pointer, std::size_t bytes, const Access& access,
                         const Thread& thread) {
  Allocation& owner = find(pointer, bytes, access.site);
  touch_cells(shadow_, owner.cells.data(), distance(pointer) - distance(owner.start), bytes, access,
              thread, [&](std::size_t offset) {
                return formatted("global memory, at byte %zu of an allocation of %zu", offset,
                                 owner.bytes);
              });
}

void SharedMemory::begin_block(std::size_t dynamic_bytes) {
  end_ = kFirstAddress + dynamic_bytes;
  std::memset(at(kFirstAddress), kPoison, dynamic_bytes);
  variables_.clear();
  shadow_.begin_era();
}

char* SharedMemory::variable(int number, std::size_t bytes, std::size_t alignment,
                             std::size_t capacity, Site site) {
  char*& start = variables_[number];
  if (start != nullptr) return start;
  const std::size_t address = (end_ + alignment - 1) / alignment * alignment;
  end_ = address + bytes;
  if (end_ - kFirstAddress > capacity)
    fault(formatted("a block needs more than the %zu bytes of shared memory that it may have",
                    capacity),
          site);
  start = at(address);
  std::memset(start, kPoison, bytes);
  return start;
}

void SharedMemory::touch(std::uint64_t address, std::size_t bytes, const Access& access,
                         const Thread& thread) {
  if (address < kFirstAddress || address > end_ || bytes > end_ - address) {
    fault(formatted("an access out of bounds: %zu bytes at byte %td of %zu of shared memory", bytes,
                    static_cast<std::ptrdiff_t>(address - kFirstAddress), end_ - kFirstAddress),
          access.site);
  }
  touch_cells(shadow_, cells_.data(), address, bytes, access, thread, [](std::size_t offset) {
    return formatted("shared memory, at byte %zu", offset - kFirstAddress);
  });
}

}  // namespace lw::emulator
