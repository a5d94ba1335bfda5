// Running checks in the test program. worker.c is the other end.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "runner/gpu/export.h"
#include "runner/hwcheck/hwcheck.h"
#include "runner/hwcheck/samples.h"
#include "runner/machine.h"
#include "runner/workspace.h"

namespace lw::runner::hwcheck {

struct Job {
  std::size_t number = 0;  ///< In the program's table.
  const Check* check = nullptr;
  std::vector<Sample> samples;
};

struct Finding {
  Status status = Status::Passed;
  std::string reason;
  Words details;    ///< The input.
  double ulps = 0;  ///< The largest error of an approximation.
};

/// One finding for each job, or none if the machine is optional and does not start or its vectors
/// are shorter than `least_bits`. Notes the machine's vector length.
std::vector<Finding> run_jobs(const Workspace& workspace, const std::string& program,
                              Machine& machine, int least_bits, std::span<const Job> jobs);

/// The requests of a job for a GPU, and what the replies must be.
void record_job(const Job& job, gpu::Recording& recording);

}  // namespace lw::runner::hwcheck
