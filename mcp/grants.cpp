#include "mcp/grants.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ir/kernel.h"
#include "rewrites/fact_primitives.h"
#include "support/diagnostic.h"

namespace lw::mcp {

Grants::Grants(std::vector<std::string> names) : names_(std::move(names)) {
  std::vector<std::string> known(rewrites::kFactPrimitives.begin(),
                                 rewrites::kFactPrimitives.end());
  for (const ir::OptIn opt_in : ir::all_opt_ins()) known.emplace_back(ir::name(opt_in));
  for (const std::string& name : names_) {
    if (std::ranges::count(known, name) > 0) continue;
    fail(Problem::BadInput,
         fmt::format("--allow does not take '{}'; it takes {}", name, fmt::join(known, ", ")));
  }
}

void Grants::check(const Json& promises) const {
  for (const Json& promise : promises) {
    const std::string kind = promise["kind"];
    if (std::ranges::count(names_, kind) > 0 ||
        std::find(inherited_.begin(), inherited_.end(), promise) != inherited_.end()) {
      continue;
    }
    throw Failure({.problem = Problem::BadInput,
                   .message = fmt::format("the user has not granted {}, which can change results",
                                          promise["step"].get<std::string>()),
                   .help = fmt::format("ask the user to start the server with '--allow {}', or to "
                                       "put the step in a script for 'open'",
                                       kind)});
  }
}

}  // namespace lw::mcp
