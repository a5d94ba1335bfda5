#include <cmath>

// The Euclidean norm. In double precision no square overflows or vanishes.
float nrm2(int n, const float* x) {
  double sum = 0.0;
  for (int i = 0; i < n; ++i) sum += double(x[i]) * double(x[i]);
  return float(std::sqrt(sum));
}
