// A kernel that memory limits, beside a copy of as many bytes. Any argument makes the arrays small.
#include "scheduled.cu"
// The scheduled file comes first, as it must compile on its own.
#include "harness.cuh"

#define JOIN_EXPANDED(a, b) a##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define QUOTE_EXPANDED(a) #a
#define QUOTE(a) QUOTE_EXPANDED(a)

// Its headers have all been seen, so they stay out of the namespace.
namespace original {
#include "original.cpp"
}

namespace {

using namespace harness;

__global__ void copy_pieces(const float4* from, float4* to, size_t count) {
  const size_t piece = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (piece < count) to[piece] = from[piece];
}

/// Each element counts once, whatever the kernel reads twice. The peer is the faster of two copies.
template <class T, class... Sizes>
void measure(bool is_small, Array<T>&& in, Array<T>&& out, double tolerance, Sizes... sizes) {
  std::string label = QUOTE(EXAMPLE);
  for (const size_t size : {size_t(sizes)...}) label += " " + std::to_string(size);
  const Work ours = [&] { return JOIN(EXAMPLE, _device)(sizes..., in.device, out.device, nullptr); };
  require(ours(), label.c_str());
  const std::vector<T> result = out.fetch();
  original::EXAMPLE(sizes..., in.host.data(), out.host.data());
  double largest = 0;
  for (const T element : out.host) largest = std::max(largest, std::fabs(double(element)));
  for (size_t e = 0; e < result.size(); ++e)
    require_close(label, e, result[e], out.host[e], tolerance * (std::fabs(double(out.host[e])) + largest / 100));

  const size_t bytes = in.bytes() + out.bytes(), pieces = bytes / 32;
  const Array<float> from(4 * pieces, 0, 1), to(4 * pieces, 0, 2);
  const Work by_runtime = [&] {
    return cudaMemcpyAsync(to.device.address, from.device.address, 16 * pieces, cudaMemcpyDeviceToDevice);
  };
  const Work by_kernel = [&] {
    copy_pieces<<<unsigned((pieces + 255) / 256), 256>>>(from.device, to.device, pieces);
    return cudaGetLastError();
  };
  const std::vector<double> seconds = race({ours, by_runtime, by_kernel}, is_small);
  const double copy = std::min(seconds[1], seconds[2]);
  std::printf("%s: %.1f us, %.0f GB/s; %.1f%% of the copy bandwidth (%.0f GB/s)\n", label.c_str(),
              1e6 * seconds[0], 1e-9 * bytes / seconds[0], 100 * copy / seconds[0], 1e-9 * bytes / copy);
  std::fflush(stdout);
}

}  // namespace

int main(int count, char**) {
  const bool is_small = count > 1;
#if defined(EXAMPLE_gelu)
  const size_t n = is_small ? 5000 : 1 << 26;
  measure<float>(is_small, {n, -4, 4}, {n, 0, 1}, 1e-4, n);
#elif defined(EXAMPLE_blur)
  const size_t side = is_small ? 70 : 8192;
  measure<uint16_t>(is_small, {(side + 2) * (side + 2), 0, 4095}, {side * side, 0, 9}, 0, int(side), int(side));
#else
  for (const size_t n : {4096, 1024, 16384}) {
    const size_t rows = is_small ? 2 : (1 << 26) / n;
#if defined(EXAMPLE_softmax)
    measure<float>(is_small, {rows * n, -4, 4}, {rows * n, 0, 1}, 1e-4, int(rows), int(n));
#else
    measure<float>(is_small, {rows * n, 0, 1}, {rows, 0, 1}, 1e-4, int(rows), int(n));
#endif
  }
#endif
}
