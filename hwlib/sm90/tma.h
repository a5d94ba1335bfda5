// TMA: a block's asynchronous copy of a box of a global array into swizzled shared memory. Each
// group of copies reports to the next of a ring of mbarriers.
#pragma once

#include "../sm80/cp_async.h"
#include "../sm80/tiles.h"

constexpr lw::queue tma{.needs_fence = true,
                        .depth = 8,
                        .setup = "lw_tma_queue lw_tma = lw_tma_start({0})",
                        .shared_bytes = 64};

namespace copied {

/// `from` is a whole array of `rows` by `columns`, beyond which the box has zeros.
template <class T>
void box(lw::window<T, &shared_swizzled128> to, lw::index to_stride, lw::window<T> from,
         lw::index stride, lw::index rows, lw::index columns, lw::index row, lw::index column,
         lw::immediate height) {
  lw::aligned(to, 1024);
  lw::aligned(from, 16);
  lw::assume(to_stride == kCount<T, 128> && 1 <= height && height <= 256);
  lw::assume(columns <= stride && stride <= 0x7fffffff && stride % kCount<T, 16> == 0);
  lw::assume(1 <= rows && rows <= 0x7fffffff && 1 <= columns && columns <= 0x7fffffff);
  lw::assume(0 <= row && row <= 0x7fffffff);
  lw::assume(0 <= column && column <= 0x7fffffff && column % kCount<T, 16> == 0);
  for (lw::index i = 0; i < height; ++i)
    for (lw::index j = 0; j < kCount<T, 128>; ++j)
      to[i][j] = row + i < rows ? (column + j < columns ? from[row + i][column + j] : T(0)) : T(0);
}

}  // namespace copied

#define LW_TMA_QUEUE                                                                             \
  LW_SHARED_ADDRESS                                                                              \
  "// Group n of the copies completes phase n / 8 of mbarrier n % 8.\n"                          \
  "struct lw_tma_queue {\n"                                                                      \
  "  unsigned barriers, committed, awaited;\n"                                                   \
  "};\n\n"                                                                                       \
  "static __device__ __forceinline__ lw_tma_queue lw_tma_start(void* place) {\n"                 \
  "  const unsigned barriers = lw_shared_address(place);\n"                                      \
  "  if (threadIdx.x == 0) {\n"                                                                  \
  "    for (unsigned n = 0; n < 8; ++n)\n"                                                       \
  "      asm volatile(\"mbarrier.init.shared::cta.b64 [%0], 1;\" : : \"r\"(barriers + 8 * n) : " \
  "\"memory\");\n"                                                                               \
  "    asm volatile(\"fence.proxy.async.shared::cta;\" ::: \"memory\");\n"                       \
  "  }\n"                                                                                        \
  "  __syncthreads();\n"                                                                         \
  "  return {barriers, 0, 0};\n"                                                                 \
  "}\n\n"

namespace copied {

constexpr const char* kBox =
    "#include <cuda.h>\n\n" LW_TMA_QUEUE
    R"(// Describes an array for copies of `height` rows of 128 bytes. No copy uses one that is left blank.
template <class T>
static cudaError_t lw_tensor_map(CUtensorMap& map, const T* array, long long stride, long long rows,
                                 long long columns, int height) {
  map = CUtensorMap();
  if (rows < 1 || rows > 0x7fffffff || columns < 1 || columns > stride || stride > 0x7fffffff ||
      stride * sizeof(T) % 16 != 0)
    return cudaSuccess;
  static const auto encode = [] {
    void* function = nullptr;
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000, cudaEnableDefault);
    return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(function);
  }();
  if (encode == nullptr) return cudaErrorNotSupported;
  const cuuint64_t extents[] = {cuuint64_t(columns), cuuint64_t(rows)};
  const cuuint64_t strides[] = {cuuint64_t(stride) * sizeof(T)};
  const cuuint32_t box[] = {128 / sizeof(T), cuuint32_t(height)};
  const cuuint32_t steps[] = {1, 1};
  const CUtensorMapDataType type = sizeof(T) == 1   ? CU_TENSOR_MAP_DATA_TYPE_UINT8
                                   : sizeof(T) == 2 ? CU_TENSOR_MAP_DATA_TYPE_UINT16
                                                    : CU_TENSOR_MAP_DATA_TYPE_UINT32;
  const CUresult result =
      encode(&map, type, 2, const_cast<T*>(array), extents, strides, box, steps,
             CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
             CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return result == CUDA_SUCCESS ? cudaSuccess : cudaErrorInvalidValue;
}

static __device__ __forceinline__ void lw_tma_load(const lw_tma_queue& queue, void* to,
                                                   const CUtensorMap& map, int row, int column, int height) {
  if (threadIdx.x != 0) return;
  const unsigned barrier = queue.barriers + queue.committed % 8 * 8;
  asm volatile("mbarrier.expect_tx.relaxed.cta.shared::cta.b64 [%0], %1;"
               :
               : "r"(barrier), "r"(height * 128)
               : "memory");
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
               "[%0], [%1, {%2, %3}], [%4];"
               :
               : "r"(lw_shared_address(to)), "l"(&map), "r"(column), "r"(row), "r"(barrier)
               : "memory");
})";

constexpr lw::details kTma{.form = "lw_tma_load(lw_tma, {0}, {9}, {6}, {7}, {8})",
                           .helper = kBox,
                           .team = lw::team::block,
                           .issues = &tma,
                           .prepared_type = "CUtensorMap",
                           .prepare = "lw_tensor_map({9}, {2}, {3}, {4}, {5}, {8})"};

}  // namespace copied

constexpr lw::instruction tma_load_f16{copied::box<_Float16>, copied::kTma};
constexpr lw::instruction tma_load_bf16{copied::box<__bf16>, copied::kTma};
constexpr lw::instruction tma_load_f32{copied::box<float>, copied::kTma};
constexpr lw::instruction tma_load_i8{copied::box<signed char>, copied::kTma};
constexpr lw::instruction tma_load_u8{copied::box<unsigned char>, copied::kTma};

constexpr lw::instruction tma_commit{
    copied::signal,
    {.form = "lw_tma_commit(lw_tma)",
     .helper =
         LW_TMA_QUEUE R"(static __device__ __forceinline__ void lw_tma_commit(lw_tma_queue& queue) {
  const unsigned barrier = queue.barriers + queue.committed++ % 8 * 8;
  if (threadIdx.x == 0)
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" : : "r"(barrier) : "memory");
})",
     .team = lw::team::block,
     .commits = &tma}};

// The barrier at its end keeps a thread from missing a phase.
constexpr lw::instruction tma_wait{copied::wait,
                                   {.form = "lw_tma_wait<{0}>(lw_tma)",
                                    .helper = LW_TMA_QUEUE R"(template <unsigned Groups>
static __device__ __forceinline__ void lw_tma_wait(lw_tma_queue& queue) {
#pragma unroll 1
  while (queue.committed - queue.awaited > Groups) {
    unsigned is_complete;
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; "
                 "selp.u32 %0, 1, 0, p; }"
                 : "=r"(is_complete)
                 : "r"(queue.barriers + queue.awaited % 8 * 8), "r"(queue.awaited / 8 % 2)
                 : "memory");
    queue.awaited += is_complete;
  }
  __syncthreads();
})",
                                    .team = lw::team::block,
                                    .synchronizes = true,
                                    .waits = &tma}};

#undef LW_TMA_QUEUE
