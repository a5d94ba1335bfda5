// hgemm or sgemm beside cuBLAS, with the same types. Any argument makes the matrices small.
#include "scheduled.cu"
// The scheduled file comes first, as it must compile on its own.
#include <cuda_fp16.h>

#include "harness.cuh"
#ifdef WITH_CUBLAS
#include <cublas_v2.h>
#endif

namespace {

using namespace harness;

#ifdef EXAMPLE_hgemm
using Factor = __half;
#else
using Factor = float;
#endif
/// sgemm adds to C, and hgemm overwrites it.
constexpr float kBeta = sizeof(Factor) == 2 ? 0 : 1;

struct Problem {
  explicit Problem(int size)
      : n(size), a(size_t(n) * n, -1, 1), b(size_t(n) * n, -1.5, 1.5), c(size_t(n) * n, -2, 2), bias(n, -3, 3) {}

  /// Runs `work` on the first C. Each row and each column then has an element that is checked.
  void check(const std::string& name, const Work& work, bool is_fused) const {
    require(cudaMemcpy(c.device.address, c.host.data(), c.bytes(), cudaMemcpyHostToDevice), "a copy");
    require(work(), name.c_str());
    const std::vector<float> result = c.fetch();
    for (size_t sample = 0; sample < 2 * size_t(n); ++sample) {
      const size_t i = sample % n, j = (sample * 2531 + sample / n * 77) % n;
      double sum = kBeta * c.host[i * n + j];
      double size = std::fabs(sum);
      for (size_t k = 0; k < size_t(n); ++k) {
        const double product = double(float(a.host[i * n + k])) * float(b.host[k * n + j]);
        sum += product;
        size += std::fabs(product);
      }
      if (is_fused) sum = std::max(sum + bias.host[j], 0.0);
      require_close(name, i * n + j, result[i * n + j], sum, 2e-5 * size);
    }
  }

  int n;
  Array<Factor> a, b;
  Array<float> c, bias;
};

#ifdef WITH_CUBLAS
Work by_cublas(const Problem& p) {
  cublasHandle_t handle;
  require(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS ? cudaSuccess : cudaErrorUnknown, "starting cuBLAS");
  return [handle, &p] {
    const float alpha = 1, beta = kBeta;
    const cudaDataType type = sizeof(Factor) == 2 ? CUDA_R_16F : CUDA_R_32F;
    // Row-major matrices are the transposes of what cuBLAS takes them for, so the factors swap.
    const cublasStatus_t status =
        cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, p.n, p.n, p.n, &alpha, p.b.device.address, type, p.n,
                     p.a.device.address, type, p.n, &beta, p.c.device.address, CUDA_R_32F, p.n,
                     CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    return status == CUBLAS_STATUS_SUCCESS ? cudaSuccess : cudaErrorUnknown;
  };
}
#endif

void measure(int n, bool is_small) {
  const Problem p(n);
#ifdef EXAMPLE_hgemm
  const std::vector<std::string> names = {"hgemm", "hgemm_bias_relu"};
  std::vector<Work> contenders = {
      [&] { return hgemm_device(n, n, n, p.a.device, p.b.device, p.c.device, nullptr); },
      [&] { return hgemm_bias_relu_device(n, n, n, p.a.device, p.b.device, p.bias.device, p.c.device, nullptr); }};
#else
  const std::vector<std::string> names = {"sgemm"};
  std::vector<Work> contenders = {[&] { return sgemm_device(n, n, n, p.a.device, p.b.device, p.c.device, nullptr); }};
#endif
  for (size_t c = 0; c < names.size(); ++c) p.check(names[c], contenders[c], c == 1);
#ifdef WITH_CUBLAS
  contenders.push_back(by_cublas(p));
  p.check("cuBLAS", contenders.back(), false);
#endif
  const std::vector<double> seconds = race(contenders, is_small);
  const double operations = 2e-12 * n * n * n;
  for (size_t c = 0; c < names.size(); ++c) {
    std::printf("%s %d^3: %.1f us, %.1f TFLOP/s", names[c].c_str(), n, 1e6 * seconds[c], operations / seconds[c]);
    if (seconds.size() > names.size()) {
      std::printf("; %.3f x cuBLAS (%.1f TFLOP/s)\n", seconds.back() / seconds[c], operations / seconds.back());
    } else {
      std::printf("; cuBLAS was not found\n");
    }
    std::fflush(stdout);
  }
}

}  // namespace

int main(int count, char**) {
  if (count > 1) return measure(48, true), 0;
  for (const int n : {4096, 2048, 4000}) measure(n, false);
}
