// A product by TMA and wgmma, for emulator_test.py. The argument names a mistake to make.
#include <cuda.h>
#include <cuda_fp16.h>
#include <stdio.h>

enum Mistake { kNone, kNoWait, kFewBytes, kManyBytes, kNoProxyFence, kNoFence, kEarlySum, kEarlyWrite };
constexpr int kRows = 60;  // The box has 64.

/// c = a b', where a arrives swizzled and b is written as core matrices of 8 rows of 16 bytes.
__global__ void product(const __grid_constant__ CUtensorMap a, const __half* b, float* c, Mistake mistake) {
  extern __shared__ __align__(1024) __half tiles[];
  __shared__ unsigned long long full;
  const unsigned left = __cvta_generic_to_shared(tiles);
  const unsigned barrier = __cvta_generic_to_shared(&full);
  __half* right = tiles + 64 * 64;
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1; fence.proxy.async;" ::"r"(barrier));
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier),
                 "r"(mistake == kFewBytes ? 0 : mistake == kManyBytes ? 8208 : 8192));
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {0, 0}], [%2];" ::"r"(left), "l"(&a), "r"(barrier));
  }
  for (int e = threadIdx.x; e < 8 * 64; e += 128) right[e % 64 / 8 * 64 + e / 64 * 8 + e % 8] = b[e];
  if (mistake != kNoProxyFence) asm volatile("fence.proxy.async;");
  __syncthreads();
  if (mistake != kNoWait) {
    asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], 0;"
                 " @!p bra again; }" ::"r"(barrier));
  }
  float d[4] = {};
  if (mistake != kNoFence) asm volatile("wgmma.fence.sync.aligned;");
  for (unsigned k = 0; k < 4; ++k) {
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %6, 0;"
                 " wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, p, 1, 1, 0, 0; }"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                 : "l"((left + 32 * k) / 16 | 64ULL << 32 | 1ULL << 62),
                   "l"((left + 8192 + 256 * k) / 16 | 8ULL << 16), "r"(k));
  }
  asm volatile("wgmma.commit_group.sync.aligned;");
  if (mistake != kEarlySum) asm volatile("wgmma.wait_group.sync.aligned 0;");
  if (mistake == kEarlyWrite && threadIdx.x == 0) right[0] = 0.0f;
  for (int e = 0; e < 4; ++e)
    c[(threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4 + e / 2 * 8) * 8 + threadIdx.x % 4 * 2 + e % 2] = d[e];
}

int main(int, char** arguments) {
  static __half a[kRows * 64], b[8 * 64];
  static float c[64 * 8];
  for (int e = 0; e < kRows * 64; ++e) a[e] = float(e * 7 % 11 - 5);
  for (int e = 0; e < 8 * 64; ++e) b[e] = float(e * 5 % 13 - 6);
  __half *device_a, *device_b;
  float* device_c;
  cudaMalloc(&device_a, sizeof a);
  cudaMalloc(&device_b, sizeof b);
  cudaMalloc(&device_c, sizeof c);
  cudaMemcpy(device_a, a, sizeof a, cudaMemcpyHostToDevice);
  cudaMemcpy(device_b, b, sizeof b, cudaMemcpyHostToDevice);
  CUtensorMap map;
  const cuuint64_t sizes[] = {64, kRows}, strides[] = {128};
  const cuuint32_t box[] = {64, 64}, steps[] = {1, 1};
  cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, device_a, sizes, strides, box, steps,
                         CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                         CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  product<<<1, 128, 9216>>>(map, device_b, device_c, Mistake(atoi(arguments[1])));
  cudaMemcpy(c, device_c, sizeof c, cudaMemcpyDeviceToHost);
  int right = 0;
  for (int e = 0; e < 64 * 8; ++e) {
    float sum = 0;
    for (int k = 0; k < 64 && e / 8 < kRows; ++k) sum += float(a[e / 8 * 64 + k]) * float(b[e % 8 * 64 + k]);
    right += sum == c[e];
  }
  printf("%d right\n", right);
}
