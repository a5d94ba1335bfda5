#include "backends/cuda/report.h"
#include "tests/unit/backends_printing.h"

namespace lw::backends::testing {
namespace {

constexpr Gpu kA100 = {.capability = 80,
                       .block_threads = 1024,
                       .block_shared_bytes = 163 << 10,
                       .threads = 2048,
                       .blocks = 32,
                       .shared_bytes = 164 << 10,
                       .registers = 64 << 10};

TEST_CASE("the probe runs after the GPU has done the work") {
  Subject subject("void f(int n, float* y) { for (int i = 0; i < n; ++i) y[i] = 0; } int g;");
  subject.target.gpu = kA100;
  For loop = *as<For>(subject.loop());
  loop.level = Level::GpuBlocks;
  subject.loop() = with_node(subject.loop(), loop);
  const std::string text = subject.print({.fast_path_probe = "probe();"});
  CHECK(has(text, "if (lw_f_on_gpu(n, y)) { probe(); } else { for (int i = 0;"));
  CHECK(has(text, "bool f_used_gpu() { return lw_f_used_gpu; } int g;"));
}

TEST_CASE("occupancy is that of the scarcest resource") {
  const auto check = [](int threads, int shared, int registers, int blocks, const char* limit) {
    const cuda::Occupancy found =
        cuda::occupancy(kA100, {.threads = threads, .shared_bytes = shared}, registers);
    CHECK(found.blocks == blocks);
    CHECK(found.limit == limit);
  };
  check(256, 0, 32, 8, "threads");
  check(32, 0, 32, 32, "blocks");
  check(256, 0, 33, 6, "registers");
  check(256, 0, 128, 2, "registers");
  check(256, 0, 129, 1, "registers");
  check(256, 81 << 10, 32, 2, "shared memory");
  check(256, (81 << 10) + 1, 32, 1, "shared memory");
}

}  // namespace
}  // namespace lw::backends::testing
