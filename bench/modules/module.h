#pragma once

// What every contender's shared object exports. The driver finds both by name.
extern "C" {

// C += A * B, all row-major and dense.
void bench_sgemm(int M, int N, int K, const float* A, const float* B, float* C);

// One line that identifies the build: the compiler, or the library and the kernel it chose.
const char* bench_describe();
}
