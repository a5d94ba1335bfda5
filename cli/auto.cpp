#include "engine/auto.h"

#include <fmt/core.h>

#include <filesystem>

#include "cli/commands.h"
#include "cli/output.h"
#include "support/files.h"

namespace lw::cli {

void auto_schedule(const Options& options) {
  std::error_code ignored;
  if (std::filesystem::equivalent(options.output, options.job.source, ignored))
    fail(Problem::BadInput, fmt::format("-o would overwrite the source '{}'", options.job.source));
  engine::AutoFindings findings;
  const std::string script = engine::auto_schedule(
      options.job, {options.kernel, options.allowed, options.sizes, options.with_choices},
      &findings);

  Json data = {{"kernel", options.kernel},
               {"changed", findings.changes_kernel},
               {"would_pay", findings.would_pay}};
  if (options.output.empty()) {
    data["script"] = script;
  } else {
    write_atomically(options.output, script);
    data["written"] = options.output;
  }
  print_result(options, options.output.empty() ? script : "", data);
  if (options.json) return;
  if (!findings.changes_kernel)
    fmt::print(stderr, "note: found nothing that would speed up '{}'\n", options.kernel);
  for (const std::string& opt_in : findings.would_pay)
    fmt::print(stderr, "note: '--allow {}' would pay, and may change the result\n", opt_in);
}

}  // namespace lw::cli
