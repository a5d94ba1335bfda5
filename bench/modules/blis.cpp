#include <blis.h>

#include <string>

#include "module.h"

void bench_sgemm(int M, int N, int K, const float* A, const float* B, float* C) {
  float one = 1.0f;
  // BLIS 0.9 takes its inputs through non-const pointers, but only reads them.
  bli_sgemm(BLIS_NO_TRANSPOSE, BLIS_NO_TRANSPOSE, M, N, K, &one, const_cast<float*>(A), K, 1,
            const_cast<float*>(B), N, 1, &one, C, N, 1);
}

const char* bench_describe() {
  bli_init();
  static const std::string text = std::string("BLIS ") + bli_info_get_version_str() + ", kernel " +
                                  bli_arch_string(bli_arch_query_id());
  return text.c_str();
}
