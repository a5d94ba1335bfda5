// group: Neural networks
// sizes: 56x56x64x64 28x28x128x128 14x14x256x256 80x100x128x128 33x35x24x40
// peers: onednn openblas
#include <algorithm>
#include <climits>
#include <stdexcept>
#include <utility>

#include "bench/harness/problem.h"

#if PEER_OPENBLAS
#include "bench/harness/float_gemm.h"
#elif PEER_ONEDNN
#include <dnnl.hpp>
#endif

void conv(int H, int W, int CI, int CO, const float* in, const float* weights, const float* bias,
          float* out);

#if PEER_ONEDNN
namespace {

// oneDNN chooses every layout, and converting to and from them is not timed.
void time_onednn(bench::Problem& p, float* in, float* weights, float* bias, float* out) {
  using dnnl::memory;
  using Tag = memory::format_tag;
  const int H = p.size(0), W = p.size(1), CI = p.size(2), CO = p.size(3);
  const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
  dnnl::stream stream(cpu);
  const auto floats = [](const memory::dims& extents, Tag tag) {
    return memory::desc(extents, memory::data_type::f32, tag);
  };
  const memory::dims image{1, CI, H + 2, W + 2}, filter{CO, CI, 3, 3}, result{1, CO, H, W};

  dnnl::post_ops relu;
  relu.append_eltwise(dnnl::algorithm::eltwise_relu, 0, 0);
  dnnl::primitive_attr attributes;
  attributes.set_post_ops(relu);
  const dnnl::convolution_forward::primitive_desc plan(
      cpu, dnnl::prop_kind::forward_inference, dnnl::algorithm::convolution_auto,
      floats(image, Tag::any), floats(filter, Tag::any), floats({CO}, Tag::x),
      floats(result, Tag::any), {1, 1}, {0, 0}, {0, 0}, attributes);

  const auto converted = [&](memory from, const memory::desc& layout) {
    if (from.get_desc() == layout) return from;
    memory to(layout, cpu);
    dnnl::reorder(from, to).execute(stream, from, to);
    return to;
  };
  const memory given_result(floats(result, Tag::nhwc), cpu, out);
  const std::unordered_map<int, memory> arguments = {
      {DNNL_ARG_SRC, converted({floats(image, Tag::nhwc), cpu, in}, plan.src_desc())},
      {DNNL_ARG_WEIGHTS, converted({floats(filter, Tag::hwio), cpu, weights}, plan.weights_desc())},
      {DNNL_ARG_BIAS, {plan.bias_desc(), cpu, bias}},
      {DNNL_ARG_DST, converted(given_result, plan.dst_desc())}};

  const dnnl::version_t& version = *dnnl::version();
  p.description = "oneDNN " + std::to_string(version.major) + "." + std::to_string(version.minor) +
                  ", " + plan.impl_info_str();
  p.run = [=, convolution = dnnl::convolution_forward(plan), is_first = true]() mutable {
    convolution.execute(stream, arguments);
    memory from = arguments.at(DNNL_ARG_DST), to = given_result;
    // Only the first result is checked.
    if (std::exchange(is_first, false) && from != to)
      dnnl::reorder(from, to).execute(stream, from, to);
    stream.wait();
  };
}

}  // namespace
#endif

void bench::define(Problem& p) {
  const int H = p.size(0), W = p.size(1), CI = p.size(2), CO = p.size(3);
  const double padded = (H + 2.0) * (W + 2.0);
  if (std::max({padded * CI, padded * CO, 9.0 * CI * CO}) > INT_MAX) {
    throw std::invalid_argument("the size overflows int subscripts");
  }
  [[maybe_unused]] float* in = p.input<float>(std::size_t(H + 2) * (W + 2) * CI, -1, 1);
  [[maybe_unused]] float* weights = p.input<float>(std::size_t{9} * CI * CO, -1, 1);
  [[maybe_unused]] float* bias = p.input<float>(CO, -1, 1);
  [[maybe_unused]] float* out =
      p.output<float>(std::size_t(H) * W * CO, {.ours = 1e-5, .peers = 1e-4});
  p.operations = 18.0 * H * W * CI * CO;
#if PEER_OPENBLAS
  time_float_gemm_of_as_many_operations(p);
#elif PEER_ONEDNN
  time_onednn(p, in, weights, bias, out);
#else
  p.run = [=] { conv(H, W, CI, CO, in, weights, bias, out); };
#endif
}
