// Small kernels, right and wrong, for emulator_test.py. The argument names the one to run.
#include <stdio.h>

struct Scenario {
  const char* name;
  void (*kernel)(float*);
  int blocks;
  int threads;
  size_t shared_bytes;
};

template <bool kFirst, bool kSecond>
__global__ void rotate(float* x) {
  extern __shared__ __align__(16) float tile[];
  for (int round = 0; round < 2; ++round) {
    tile[threadIdx.x] = x[threadIdx.x];  // writes the tile
    if (kFirst) __syncthreads();
    x[threadIdx.x] = tile[(threadIdx.x + 1) % 64];  // reads the tile
    if (kSecond) __syncthreads();
  }
}

template <int kPartner>
__global__ void swap_in_warp(float* x) {
  __shared__ float tile[64];
  tile[threadIdx.x] = x[threadIdx.x];
  __syncwarp();
  x[threadIdx.x] = tile[threadIdx.x ^ kPartner];
}

template <int kPartner>
__global__ void swap_in_half(float* x) {
  __shared__ float tile[128];
  tile[threadIdx.x] = x[threadIdx.x];
  asm volatile("bar.sync %0, 64;" ::"r"(1 + threadIdx.x / 64) : "memory");
  x[threadIdx.x] = tile[threadIdx.x ^ kPartner];
}

__global__ void __launch_bounds__(64) total(float* x) {
  float sum = x[1 + blockIdx.x * 64 + threadIdx.x];
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0u, sum, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(x, sum);
}

__global__ void neighbouring_bytes(float* x) { ((char*)x)[threadIdx.x] = 0; }
__global__ void same_in_each_block(float* x) { x[threadIdx.x] = 1; }
__global__ void read_beside_atomic(float* x) { threadIdx.x == 5 ? x[1] = x[0] : atomicAdd(x, 1); }
__global__ void past_the_end(float* x) { x[threadIdx.x + 225] = 1; }
__global__ void misaligned(float* x) { *(float4*)(x + 1) = *(float4*)(x + 8); }
__global__ void poisoned(float* x) {
  extern __shared__ float tile[];
  x[threadIdx.x] = tile[threadIdx.x];
}
__global__ void early_exit(float*) {
  if (threadIdx.x < 40) __syncthreads();
}
__global__ void two_barriers(float* x) {
  if (threadIdx.x < 32) {
    __syncthreads();
  } else {
    __syncthreads();
  }
}
__global__ void unknown(float* x) { asm("sin.approx.f32 %0, %0;" : "+f"(x[0])); }
__global__ void too_new(float*) { asm volatile("wgmma.fence.sync.aligned;"); }

/// Two groups; the first fills the tile's first half, and the second has 8 bytes of zeros.
template <int kPending, bool kBarrier>
__global__ void copy_later(float* x) {
  __shared__ __align__(16) float tile[256];
  for (int group = 0; group < 2; ++group) {
    const int at = group * 128 + threadIdx.x * 4;
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;\n cp.async.commit_group;"
                 :
                 : "r"((unsigned)__cvta_generic_to_shared(tile + at)), "l"(x + at), "r"(16 - 8 * group));
  }
  asm volatile("cp.async.wait_group %0;" ::"n"(kPending));
  if (kBarrier) __syncthreads();
  const float* piece = tile + 128 + (threadIdx.x + 1) % 32 * 4;
  x[threadIdx.x] = piece[1] + piece[2];
}

const Scenario kScenarios[] = {
    {"rotate", rotate<true, true>, 1, 64, 256},
    {"read_early", rotate<false, true>, 1, 64, 256},
    {"write_early", rotate<true, false>, 1, 64, 256},
    {"small_tile", rotate<true, true>, 1, 64, 252},
    {"large_tile", rotate<true, true>, 1, 64, 50000},
    {"in_warp", swap_in_warp<1>, 1, 64, 0},
    {"across_warps", swap_in_warp<32>, 1, 64, 0},
    {"in_half", swap_in_half<32>, 1, 128, 0},
    {"across_halves", swap_in_half<64>, 1, 128, 0},
    {"total", total, 3, 64, 0},
    {"beyond_bounds", total, 1, 96, 0},
    {"no_blocks", total, 0, 64, 0},
    {"neighbouring_bytes", neighbouring_bytes, 1, 8, 0},
    {"same_in_each_block", same_in_each_block, 2, 32, 0},
    {"read_beside_atomic", read_beside_atomic, 1, 32, 0},
    {"past_the_end", past_the_end, 1, 32, 0},
    {"misaligned", misaligned, 1, 1, 0},
    {"poisoned", poisoned, 1, 32, 128},
    {"early_exit", early_exit, 1, 64, 0},
    {"two_barriers", two_barriers, 1, 64, 0},
    {"unknown", unknown, 1, 1, 0},
    {"too_new", too_new, 1, 128, 0},
    {"copy", copy_later<0, true>, 1, 32, 0},
    {"copy_pending", copy_later<1, true>, 1, 32, 0},
    {"copy_of_another", copy_later<0, false>, 1, 32, 0},
};

int main(int, char** arguments) {
  float host[256];
  for (int i = 0; i < 256; ++i) host[i] = i;
  float* x = nullptr;
  if (cudaMalloc(&x, sizeof host) != cudaSuccess) return puts("no GPU"), 0;
  cudaMemcpy(x, host, sizeof host, cudaMemcpyHostToDevice);
  for (const Scenario& s : kScenarios) {
    if (strcmp(s.name, arguments[1]) == 0) s.kernel<<<s.blocks, s.threads, s.shared_bytes>>>(x);
  }
  if (strcmp(arguments[1], "host_pointer") == 0) same_in_each_block<<<1, 1>>>(host);
  if (strcmp(arguments[1], "device_pointer") == 0) printf("%g\n", x[0]);
  cudaMemcpy(host, x, sizeof host, cudaMemcpyDeviceToHost);
  printf("%g %g %g\n", host[0], host[1], host[63]);
}
