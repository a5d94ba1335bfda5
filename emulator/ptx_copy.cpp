// Asynchronous copies: cp.async, its bulk forms, and the tensor maps that those use.
#include <algorithm>
#include <cstring>

#include "emulator/device.h"
#include "emulator/include/cuda.h"
#include "emulator/products.h"
#include "emulator/ptx.h"

namespace lw::emulator {
namespace {

constexpr unsigned kMostRank = 5;
constexpr std::uint32_t kEncoded = 0x544D4150;

struct TensorMap {
  std::uint32_t mark;
  std::uint32_t rank;
  std::uint32_t span;  ///< Of the swizzle; 16 for none.
  std::uint64_t base;
  std::uint64_t sizes[kMostRank];
  std::uint64_t strides[kMostRank];  ///< In bytes; the first is the size of an element.
  std::uint16_t box[kMostRank];
};
static_assert(sizeof(TensorMap) <= sizeof(CUtensorMap));

Action decode_small_copy(Syntax& syntax) {
  const std::string cache = syntax.take_any({"ca", "cg"});
  if (cache.empty() || syntax.take_any({"shared", "shared::cta"}).empty()) syntax.reject_unknown();
  syntax.need({"global"});
  syntax.take_any({"L2::64B", "L2::128B", "L2::256B"});
  syntax.need_operands(3, 4);
  return [to = syntax.address(0), from = syntax.address(1), size = syntax.scalar(2),
          source_size = syntax.scalar(syntax.operands.size() - 1),
          must_be_whole = cache == "cg"](Frame& frame) {
    const Thread& thread = frame.thread;
    const std::uint32_t bytes = frame.word(size);
    const std::uint32_t given = frame.word(source_size);
    if ((bytes != 16 && (must_be_whole || (bytes != 4 && bytes != 8))) || given > bytes)
      frame.fail(formatted("a cp.async of %u bytes from %d", bytes, static_cast<int>(given)));
    frame.require_aligned(to.address(frame), bytes, "the target of a cp.async");
    frame.require_aligned(from.address(frame), bytes, "the source of a cp.async");
    char* target = thread.shared(to.address(frame), bytes, thread.access(Use::Write, Role::Copies));
    std::memset(target, 0, bytes);
    if (given != 0)
      std::memcpy(target,
                  thread.global(from.address(frame), given, thread.access(Use::Read, Role::Copies)),
                  given);
  };
}

/// One bulk copy, in either direction.
struct BulkCopy {
  Frame& frame;
  bool is_load;
  Access on_shared;
  Access on_global;

  /// Of `bytes` in shared memory, only those from `begin` to `end` have a match in global memory.
  void move(std::uint64_t shared, std::uint64_t global, std::size_t bytes, std::size_t begin,
            std::size_t end) const {
    char* near = frame.thread.shared(shared, bytes, on_shared);
    if (is_load) std::memset(near, 0, bytes);
    if (begin >= end) return;
    char* far = frame.thread.global(global + begin, end - begin, on_global);
    std::memcpy(is_load ? near + begin : far, is_load ? far : near + begin, end - begin);
  }

  /// Returns the bytes in the box.
  std::size_t move_box(std::uint64_t shared, const Operand& tensor) const {
    TensorMap map;
    const void* encoded = reinterpret_cast<const void*>(tensor.address(frame));
    frame.require_aligned(tensor.address(frame), alignof(CUtensorMap), "a tensor map");
    copy_bytes(&map, encoded, sizeof map);
    if (map.mark != kEncoded || map.rank + 1 != tensor.slots.size())
      frame.fail("a tensor map is not encoded, or has another rank");
    frame.require_aligned(shared, 128, "a box in shared memory");
    const auto corner = [&](unsigned d) -> std::int64_t {
      return static_cast<std::int32_t>(frame.word(tensor.slots[d + 1]));
    };
    const auto element = static_cast<std::int64_t>(map.strides[0]);
    frame.require_aligned(static_cast<std::uint64_t>(corner(0) * element), 16,
                          "a box in global memory");
    const std::size_t row_bytes = map.box[0] * map.strides[0];
    if (map.span != 16 && row_bytes != map.span)
      frame.fail("a box that is narrower than its swizzle is not emulated");
    std::size_t rows = 1;
    for (unsigned d = 1; d < map.rank; ++d) rows *= map.box[d];
    for (std::size_t row = 0; row < rows; ++row) {
      std::uint64_t global = map.base;
      bool is_inside = true;
      for (std::size_t d = 1, rest = row; d < map.rank; rest /= map.box[d++]) {
        const auto at =
            static_cast<std::uint64_t>(corner(static_cast<unsigned>(d))) + rest % map.box[d];
        is_inside = is_inside && at < map.sizes[d];
        global += at * map.strides[d];
      }
      const std::int64_t length = is_inside ? static_cast<std::int64_t>(map.sizes[0]) * element : 0;
      for (std::size_t piece = 0; piece < row_bytes; piece += 16) {
        const std::int64_t at = corner(0) * element + static_cast<std::int64_t>(piece);
        move(swizzled(shared + row * row_bytes + piece, map.span), global + at, 16,
             std::clamp<std::int64_t>(-at, 0, 16), std::clamp<std::int64_t>(length - at, 0, 16));
      }
    }
    return rows * row_bytes;
  }
};

Action decode_bulk_copy(Syntax& syntax) {
  const bool is_tensor = syntax.take("tensor");
  const std::string rank = syntax.take_any({"1d", "2d", "3d", "4d", "5d"});
  const bool is_load = !syntax.take("bulk_group");
  if (is_load) syntax.need({"mbarrier::complete_tx::bytes"});
  syntax.need({"global"});
  syntax.take("tile");
  if (syntax.take_any({"shared::cta", "shared::cluster"}).empty() || is_tensor == rank.empty())
    syntax.reject_unknown();
  const std::size_t count = 2 + (is_tensor ? 0 : 1) + (is_load ? 1 : 0);
  const std::size_t hints = syntax.take("L2::cache_hint") ? 1 : 0;
  syntax.need_operands(count + hints, count + hints);
  return [=, near = syntax.address(is_load ? 0 : 1),
          far = syntax.address(is_load ? 1 : 0,
                               is_tensor ? static_cast<std::size_t>(rank[0] - '0') : 0),
          size = is_tensor ? Slot{} : syntax.scalar(2),
          barrier = is_load ? syntax.address(count - 1) : Operand{}](Frame& frame) {
    Thread& thread = frame.thread;
    BulkCopy copy{frame, is_load, thread.access(Use::Read, Role::BulkReads),
                  thread.access(Use::Write, Role::BulkWrites)};
    if (is_load) {
      copy.on_global = copy.on_shared = begin_bulk_load(frame, barrier.address(frame));
      copy.on_global.use = Use::Read;
    } else {
      thread.last_bulk_read = copy.on_shared.event;
    }
    const std::size_t bytes =
        is_tensor ? copy.move_box(near.address(frame), far) : frame.word(size);
    if (!is_tensor) {
      frame.require_aligned(near.address(frame) | far.address(frame) | bytes, 16, "a bulk copy");
      copy.move(near.address(frame), far.address(frame), bytes, 0, bytes);
    }
    if (is_load) end_bulk_load(frame, barrier.address(frame), bytes);
  };
}

Action decode_bulk(Syntax& syntax) {
  syntax.need_capability(90);
  if (syntax.take("commit_group")) {
    return [](Frame& frame) {
      frame.thread.knowledge.commit(Role::BulkReads);
      frame.thread.knowledge.commit(Role::BulkWrites);
    };
  }
  if (!syntax.take("wait_group")) return decode_bulk_copy(syntax);
  return [only_reads = syntax.take("read"), pending = syntax.scalar(0)](Frame& frame) {
    frame.thread.knowledge.wait(Role::BulkReads, frame.word(pending));
    if (!only_reads) frame.thread.knowledge.wait(Role::BulkWrites, frame.word(pending));
  };
}

}  // namespace

Action decode_copy(Syntax& syntax) {
  if (syntax.name != "cp") return {};
  syntax.need({"async"});
  if (syntax.take("bulk")) return decode_bulk(syntax);
  if (syntax.take("commit_group"))
    return [](Frame& frame) { frame.thread.knowledge.commit(Role::Copies); };
  if (syntax.take("wait_group")) {
    return [pending = syntax.scalar(0)](Frame& frame) {
      frame.thread.knowledge.wait(Role::Copies, frame.word(pending));
    };
  }
  if (!syntax.take("wait_all")) return decode_small_copy(syntax);
  return [](Frame& frame) {
    frame.thread.knowledge.commit(Role::Copies);
    frame.thread.knowledge.wait(Role::Copies, 0);
  };
}

extern "C" CUresult cuTensorMapEncodeTiled(CUtensorMap* encoded, CUtensorMapDataType type,
                                           cuuint32_t rank, void* base, const cuuint64_t* sizes,
                                           const cuuint64_t* strides, const cuuint32_t* box,
                                           const cuuint32_t* steps, CUtensorMapInterleave,
                                           CUtensorMapSwizzle swizzle, CUtensorMapL2promotion,
                                           CUtensorMapFloatOOBfill) {
  const auto require = [site = LW_CALLER](bool holds, const char* what) {
    if (!holds) fault(formatted("a tensor map needs %s", what), site);
  };
  constexpr std::array<std::uint64_t, 10> kElementBytes = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2};
  require(lw_emulator_capability >= 90, "sm_90");
  require(reinterpret_cast<std::uintptr_t>(encoded) % 64 == 0, "to be aligned to 64 bytes");
  require(rank >= 1 && rank <= kMostRank, "a rank from 1 to 5");
  TensorMap map{kEncoded, rank, 16U << swizzle, reinterpret_cast<std::uint64_t>(base), {}, {}, {}};
  require(device().memory.spans(base) && map.base % 16 == 0,
          "global memory that is aligned to 16 bytes");
  for (unsigned d = 0; d < rank; ++d) {
    map.sizes[d] = sizes[d];
    map.strides[d] = d == 0 ? kElementBytes[type] : strides[d - 1];
    map.box[d] = static_cast<std::uint16_t>(box[d]);
    require(sizes[d] >= 1 && sizes[d] <= std::uint64_t{1} << 32, "sizes from 1 to 2^32");
    require(d == 0 || (map.strides[d] % 16 == 0 && map.strides[d] >> 40 == 0),
            "strides that are multiples of 16 bytes");
    require(box[d] >= 1 && box[d] <= 256, "a box of 1 to 256 elements each way");
    require(steps[d] == 1, "element strides of 1 to be emulated");
  }
  const std::uint64_t row_bytes = box[0] * map.strides[0];
  require(row_bytes % 16 == 0, "a box whose rows are multiples of 16 bytes");
  require(swizzle == CU_TENSOR_MAP_SWIZZLE_NONE || row_bytes <= map.span,
          "a box no wider than its swizzle");
  std::memcpy(encoded, &map, sizeof map);
  return CUDA_SUCCESS;
}

}  // namespace lw::emulator
