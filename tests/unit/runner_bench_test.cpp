#include "runner/bench.h"
#include "tests/unit/catch.h"
#include "tests/unit/runner_kernels.h"

namespace lw::runner::testing {
namespace {

TEST_CASE("bench times both versions and counts their threads") {
  Subject subject =
      squares_subject(squares(), std::string(kFastPathProbe) +
                                     "\n#pragma omp parallel for num_threads(2)\n"
                                     "for (int i = 0; i < n; ++i)"
                                     "  for (volatile int k = 0; k < 999; k = k + 1) y[i] = k;");
  subject.output_flags = {"-fopenmp"};
  const Timed report = bench(subject, {{"n", 1000}}).at(0);
  CHECK(report.arguments.at(0).second == 1000);
  CHECK(report.took_fast_path);
  CHECK(report.original.threads == 1);
  CHECK(report.scheduled.threads == 2);
  CHECK(report.original.seconds > 0);
  CHECK(report.scheduled.seconds > 10 * report.original.seconds);
}

TEST_CASE("bench refuses sizes that the kernel cannot take") {
  Subject subject = squares_subject(squares(), "");
  ir::Kernel& after = subject.kernels[0].after;
  after.declared = {{ir::eq(index(after.parameters[0]) % 8, 0), {}}};
  const auto says = [&](const GivenSizes& given, std::string_view words) {
    return failure_of([&] { bench(subject, given); }).find(words) != std::string::npos;
  };
  CHECK(says({{"m", 8}}, "no scalar parameter 'm'"));
  CHECK(says({{"n", 0.5}}, "'n' cannot be 0.5"));
  CHECK(says({{"n", 9}}, "declared facts and --size"));
}

}  // namespace
}  // namespace lw::runner::testing
