#include "emulator/teams.h"

#include <algorithm>
#include <bit>

#include "emulator/device.h"
#include "emulator/products.h"

namespace lw::emulator {
namespace {

/// Calls `visit` with each lane in `mask` that the running thread's warp has.
template <class Visit>
void for_lanes(unsigned mask, const Visit& visit) {
  const unsigned count =
      std::min(kLanes, running->block->size() - (running->number - running->lane()));
  for (unsigned lane = 0; lane < count; ++lane) {
    if ((mask >> lane & 1) != 0) visit(lane);
  }
}

unsigned source_lane(unsigned lane, Shuffle kind, unsigned operand, unsigned width) {
  const unsigned first = lane / width * width;
  if (kind == Shuffle::Index) return first + operand % width;
  operand %= kLanes;
  if (kind == Shuffle::Up) return lane - first >= operand ? lane - operand : lane;
  const unsigned source = kind == Shuffle::Down ? lane + operand : lane ^ operand;
  return source < first + width ? source : lane;
}

}  // namespace

void require_launch_bounds(int threads, int, int) {
  const Thread& thread = enter(LW_CALLER);
  if (thread.block->size() > static_cast<unsigned>(threads))
    fault(formatted("a block has more than the %d threads of its __launch_bounds__", threads),
          thread.site);
}

void* dynamic_shared() { return device().block.shared.at(SharedMemory::kFirstAddress); }

void* static_shared(int number, size_t bytes, size_t alignment) {
  const Thread& thread = enter(LW_CALLER);
  return thread.block->shared.variable(number, bytes, alignment, thread.block->shared_capacity(),
                                       thread.site);
}

size_t shared_address(const void* pointer) {
  return enter(LW_CALLER).block->shared.address_of(pointer);
}
void* shared_pointer(size_t address) { return enter(LW_CALLER).block->shared.at(address); }

int synchronize_block(int line, bool vote) {
  Block& block = *enter(LW_CALLER).block;
  return block.arrive(0, block.size(), true, line, vote);
}

void synchronize_warp(unsigned mask) {
  Thread& thread = enter(LW_CALLER);
  thread.block->meet(mask, "__syncwarp", &thread.knowledge, [&](const Parts& parts) {
    Handover handover;
    for_lanes(mask, [&](unsigned lane) { handover.add(*static_cast<Knowledge*>(parts[lane])); });
    handover.seal();
    for_lanes(mask, [&](unsigned lane) { handover.give(*static_cast<Knowledge*>(parts[lane])); });
  });
}

uint64_t shuffle(unsigned mask, uint64_t value, Shuffle kind, int operand, int width) {
  return shuffle(enter(LW_CALLER), mask, value, kind, static_cast<unsigned>(operand),
                 static_cast<unsigned>(width));
}

std::uint64_t shuffle(Thread& thread, unsigned mask, std::uint64_t value, Shuffle kind,
                      unsigned operand, unsigned width) {
  if (width > kLanes || !std::has_single_bit(width))
    fault(formatted("a shuffle has a width of %u", width), thread.site);
  struct Part {
    std::uint64_t given;
    unsigned source;
    std::uint64_t taken = UINT64_MAX;  ///< A lane that takes no part gives NaN.
  } own{value, source_lane(thread.lane(), kind, operand, width)};
  thread.block->meet(mask, "a shuffle", &own, [&](const Parts& parts) {
    unsigned present = 0;
    for_lanes(mask, [&](unsigned lane) { present |= 1U << lane; });
    for_lanes(mask, [&](unsigned lane) {
      Part& part = *static_cast<Part*>(parts[lane]);
      if ((present >> part.source & 1) != 0)
        part.taken = static_cast<Part*>(parts[part.source])->given;
    });
  });
  return own.taken;
}

unsigned ballot(unsigned mask, bool vote) {
  Thread& thread = enter(LW_CALLER);
  unsigned votes = vote ? 1U << thread.lane() : 0;
  thread.block->meet(mask, "a vote", &votes, [&](const Parts& parts) {
    unsigned all = 0;
    for_lanes(mask, [&](unsigned lane) { all |= *static_cast<unsigned*>(parts[lane]); });
    for_lanes(mask, [&](unsigned lane) { *static_cast<unsigned*>(parts[lane]) = all; });
  });
  return votes;
}

void require_whole_warp(const Thread& thread) {
  if (thread.block->size() - (thread.number - thread.lane()) < kLanes)
    fault("a warp of fewer than 32 threads runs a matrix instruction", thread.site);
}

void begin_tile_access(const void* tile, size_t stride_bytes) {
  Thread& thread = enter(LW_CALLER);
  require_whole_warp(thread);
  if (reinterpret_cast<std::uintptr_t>(tile) % 32 != 0 || stride_bytes % 16 != 0)
    fault("a WMMA tile must be aligned to 32 bytes, and its stride to 16", thread.site);
  std::pair own(tile, stride_bytes);
  thread.block->meet(~0U, "a tile access", &own, [&](const Parts& parts) {
    for (void* part : parts) {
      if (*static_cast<decltype(own)*>(part) != own)
        fault("the lanes of a warp disagree on a WMMA tile", thread.site);
    }
  });
}

void multiply_tiles(int m, int n, int k, const double* a, const double* b, double* c,
                    bool is_integer) {
  Thread& thread = enter(LW_CALLER);
  require_whole_warp(thread);
  struct Part {
    const double* a;
    const double* b;
    double* c;
  } own{a, b, c};
  thread.block->meet(~0U, "mma_sync", &own, [&](const Parts& parts) {
    std::vector<double> left, right, sums;
    for (void* each : parts) {
      const Part& part = *static_cast<Part*>(each);
      left.insert(left.end(), part.a, part.a + m * k / kLanes);
      right.insert(right.end(), part.b, part.b + k * n / kLanes);
      sums.insert(sums.end(), part.c, part.c + m * n / kLanes);
    }
    multiply(m, n, k, left.data(), right.data(), sums.data(), is_integer);
    const std::size_t share = sums.size() / kLanes;
    for (std::size_t lane = 0; lane < kLanes; ++lane)
      std::copy_n(&sums[lane * share], share, static_cast<Part*>(parts[lane])->c);
  });
}

}  // namespace lw::emulator
