#include "cli/apply.h"
#include "cli/commands.h"
#include "cli/explain/telling.h"
#include "support/files.h"

namespace lw::cli {
namespace {

void require_a_kernel(const engine::Journal& journal, const Options& options) {
  if (!journal.chapters.empty()) return;
  throw Failure({.problem = Problem::BadInput,
                 .message = "'" + options.job.script + "' opens no kernel, so it has no steps",
                 .help = "a script starts with: local k = kernel(\"name\")"});
}

void print_story(const engine::Journal& journal, const Options& options,
                 const std::optional<std::string>& output) {
  const Story story(journal, options);
  print_result(options, options.json ? "" : as_text(story, output),
               options.json ? as_json(story, output) : Json());
}

}  // namespace

void explain(const Options& options) {
  require_own_file(options, "-o", options.output);
  engine::Journal journal;
  const engine::Outcome outcome = engine::run(options.job, journal);
  require_a_kernel(journal, options);
  const std::string page = as_page(Story(journal, options), *outcome.source, outcome.text());
  if (options.output.empty()) {
    print_result(options, page, {{"output", page}});
    return;
  }
  write_atomically(options.output, page);
  print_result(options, "", {{"written", options.output}});
}

void show_steps(const Options& options) {
  engine::Journal journal;
  std::string output;
  try {
    output = engine::run(options.job, journal).text();
  } catch (const Failure&) {
    // The steps that led to a refusal are what explains it.
    if (!journal.chapters.empty()) print_story(journal, options, std::nullopt);
    throw;
  }
  require_a_kernel(journal, options);
  print_story(journal, options, output);
}

}  // namespace lw::cli
