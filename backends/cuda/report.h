// What a kernel asks of a GPU's memories, computed from its IR. docs/cuda.md explains the model.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "backends/file.h"
#include "ir/target.h"

namespace lw::backends::cuda {

/// Counts are for one call of the function.
struct AccessReport {
  std::string element;
  std::string instruction;  ///< Empty for plain code.
  SourceRange where;
  bool is_write = false;
  bool is_shared = false;
  bool is_in_main_loop = false;
  bool has_addresses = true;  ///< If not, each lane is taken to need its own sector.
  bool is_sure = true;        ///< If not, the counts are guesses.
  double requests = 0;
  double bytes = 0;    ///< The distinct ones of each request.
  double sectors = 0;  ///< For global memory.
  int worst_ways = 0;  ///< For shared memory; 1 means that there is no conflict.
  double mean_ways = 0;
};

struct KernelReport {
  std::string function;
  std::string name;  ///< As it is printed.
  SourceRange where;
  std::vector<std::pair<std::string, std::int64_t>> sizes;
  double launches = 0;
  double blocks = 0;  ///< Of all launches together.
  std::int64_t threads = 0;
  std::int64_t shared_bytes = 0;
  std::string main_loop;               ///< Its counter; empty if it has none.
  std::vector<AccessReport> accesses;  ///< Those that happen at these sizes.
};

/// One for each launch in `text`, which is what `print_file` made of the version. Integer
/// parameters that `given` does not name are 1024. A name that no function has, or a size against a
/// fact, is bad input.
std::vector<KernelReport> report_kernels(const Version& version, std::string_view text,
                                         const std::map<std::string, double>& given,
                                         checker::Solver& solver);

struct Occupancy {
  std::int64_t blocks = 0;  ///< On one multiprocessor.
  double share = 0;         ///< Of its threads.
  std::string limit;        ///< What there is no more of.
};

/// Without `registers` for each thread, it is an upper bound.
Occupancy occupancy(const ir::Gpu& gpu, const KernelReport& kernel, std::optional<int> registers);

}  // namespace lw::backends::cuda
