// The timing driver. `bench/run` builds it and the contenders, and supplies its arguments.
#include <cstdio>
#include <deque>
#include <exception>
#include <stdexcept>

#include "measure.h"
#include "operands.h"
#include "options.h"
#include "table.h"
#include "worker.h"

namespace bench {
namespace {

void compare(const Options& options, Operands& operands, int threads) {
  std::deque<Worker> workers;
  for (const auto& name : options.contenders) {
    workers.emplace_back(options.module_folder, name, threads, operands);
  }

  std::printf("\n## %d thread%s\n\n", threads, threads == 1 ? "" : "s");
  Table table(options.contenders);
  for (const Shape shape : options.shapes) {
    table.print_row(shape.name(), measure(workers, operands, shape, options));
  }
  table.print_summary();

  std::printf("\n");
  for (const Worker& worker : workers) {
    std::printf("- %s: %s\n", worker.name().c_str(), worker.description().c_str());
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    const bench::Options options = bench::parse_options({argv + 1, argv + argc});
    bench::Operands operands(options.shapes);
    for (const int threads : options.thread_counts) bench::compare(options, operands, threads);
    return 0;
  } catch (const std::invalid_argument& error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
    return 1;
  }
}
