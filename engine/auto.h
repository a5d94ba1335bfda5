// Finding a schedule without measuring. The rules and the cost model are in
// scripts/loopwright/auto.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/run.h"

namespace lw::engine {

struct AutoRequest {
  std::string kernel;
  std::vector<std::string> allowed;
  std::map<std::string, double> sizes;  ///< Typical values; the script is right for all.
  bool with_choices = false;            ///< Decisions become `choose` calls, the best option first.
};

struct AutoFindings {
  bool changes_kernel = false;
  std::vector<std::string> would_pay;  ///< Opt-ins that were not given.
};

/// The text of a script, all of whose steps and whose result have been proved. The job's own script
/// is ignored.
std::string auto_schedule(const Job& job, const AutoRequest& request,
                          AutoFindings* findings = nullptr);

}  // namespace lw::engine
