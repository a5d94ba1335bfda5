// Pairs that ordinary tests cannot tell apart, though the second cannot replace the first.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

void shifted(int n, int s, const float* __restrict a, float* __restrict y) {
  for (int i = 0; i < n; ++i) {
    y[i] = a[i * s];
    y[i + s] = 1;
  }
}

void shifted_swapped(int n, int s, const float* __restrict a, float* __restrict y) {
  for (int i = 0; i < n; ++i) {
    y[i + s] = 1;
    y[i] = a[i * s];
  }
}

void echo(int n, int delay, float* y) {
  for (int i = 0; i < n; ++i) {
    y[2 * i + 2 * delay] += y[2 * i];
    y[2 * i + 2 * delay + 1] += y[2 * i + 1];
  }
}

void echo_by_pairs(int n, int delay, float* y) {
  int i = 0;
  for (; i + 2 <= n; i += 2) {
    const float frames[] = {y[2 * i], y[2 * i + 1], y[2 * i + 2], y[2 * i + 3]};
    for (int j = 0; j < 4; ++j) y[2 * i + 2 * delay + j] += frames[j];
  }
  for (; i < n; ++i) {
    y[2 * i + 2 * delay] += y[2 * i];
    y[2 * i + 2 * delay + 1] += y[2 * i + 1];
  }
}

void swap_rows(int n, int i, int j, int* y) {
  for (int k = 0; k < n; ++k) {
    const int kept = y[n * i + k];
    y[n * i + k] = y[n * j + k];
    y[n * j + k] = kept;
  }
}

void swap_rows_by_bits(int n, int i, int j, int* y) {
  for (int k = 0; k < n; ++k) {
    y[n * i + k] ^= y[n * j + k];
    y[n * j + k] ^= y[n * i + k];
    y[n * i + k] ^= y[n * j + k];
  }
}

void compact(int n, int from, int to, int* y) {
  for (int i = 0; i < n; ++i) y[i * to] = y[i * from];
}

void compact_clearing(int n, int from, int to, int* y) {
  if (n > 0) y[0] = y[0];
  for (int i = 1; i < n; ++i) {
    y[i * to] = 0;
    y[i * to] = y[i * from];
  }
}

void clear(int n, int* y) {
  for (int i = 0; i < n; ++i) y[i] = 0;
}

void clear_until(int n, int* y) {
  for (int i = 0; i != n; ++i) y[i] = 0;
}

void clear_bytes(int n, int* y) { std::memset(y, 0, n * sizeof(int)); }

std::uint64_t mix(std::uint64_t key, const std::uint64_t* table) {
  return table[key & 255] + (key >> 56);
}

std::uint64_t mix_low_bits(std::uint64_t key, const std::uint64_t* table) {
  return table[key & 255];
}

int is_unseen(int n, const float* x) {
  float most = -INFINITY;
  for (int i = 0; i < n; ++i) most = i > 2000 ? std::max(most, x[i]) : most;
  return n == 1500 && most == -INFINITY;
}

int is_unseen_never(int n, const float* x) {
  float most = -INFINITY;
  for (int i = 0; i < n; ++i) most = i > 2000 ? std::max(most, x[i]) : most;
  return 0;
}

void step(int n, const float* x, float* y) {
  for (int i = 0; i < n; ++i) y[i] = x[i + 1] - x[i];
}

void step_on_threads(int n, const float* x, float* y) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) y[i] = x[i + 1] - x[i];
}

void scan(int n, float* y) {
  for (int i = 1; i < n; ++i) y[i] += y[i - 1];
}

void scan_on_threads(int n, float* y) {
#pragma omp parallel for
  for (int i = 1; i < n; ++i) y[i] += y[i - 1];
}

void scan_on_lanes(int n, float* y) {
#pragma omp simd
  for (int i = 1; i < n; ++i) y[i] += y[i - 1];
}

float total(int n, const float* x) {
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += x[i];
  return sum;
}

float total_on_threads(int n, const float* x) {
  float sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; ++i) sum += x[i];
  return sum;
}
