#include <cblas.h>

#include <string>

#include "module.h"

void bench_sgemm(int M, int N, int K, const float* A, const float* B, float* C) {
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, M, N, K, 1.0f, A, K, B, N, 1.0f, C, N);
}

const char* bench_describe() {
  static const std::string text =
      std::string(openblas_get_config()) + ", kernel " + openblas_get_corename();
  return text.c_str();
}
