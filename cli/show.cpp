#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/listing.h"
#include "cli/output.h"
#include "engine/survey.h"
#include "ir/kernel_source.h"
#include "rewrites/fact_primitives.h"
#include "rewrites/function_schedule.h"
#include "rewrites/selector.h"

namespace lw::cli {
namespace {

/// The script's steps that are taken on trust, for any target. Each opt-in has its own entry.
Json promises_in(const engine::Outcome& outcome) {
  Json promises = Json::array();
  for (const engine::Outcome::Run& run : outcome.runs) {
    for (const auto& [kernel, steps] : run.histories) {
      for (const rewrites::TracedStep& traced : steps) {
        const std::string& name = traced.step->primitive->name;
        if (std::ranges::count(rewrites::kFactPrimitives, name) > 0) {
          promises.push_back(
              {{"kernel", kernel}, {"kind", name}, {"step", rewrites::call_text(traced)}});
        }
        if (name != "allow") continue;
        for (const std::string& opt_in : traced.step->arguments.texts("name")) {
          promises.push_back({{"kernel", kernel},
                              {"kind", opt_in},
                              {"step", fmt::format("k:allow(\"{}\")", opt_in)}});
        }
      }
    }
  }
  return promises;
}

/// As a script has left them, or else as the file has them.
std::vector<ir::Function> functions_to_show(const Options& options,
                                            const std::vector<ir::Function>& scheduled) {
  if (options.kernel.empty() && !scheduled.empty()) return scheduled;

  // A name can be spelled in several ways, and only the front end knows which function it means.
  checker::Solver solver;
  std::vector<ir::Function> functions = engine::survey(options.job, options.kernel, &solver);
  for (ir::Function& function : functions) {
    const auto newer = std::ranges::find(scheduled, function.name, &ir::Function::name);
    if (newer != scheduled.end()) function = *newer;
  }
  return functions;
}

std::string loop_names(const ListedLine& line) {
  return line.label.empty() ? line.loop : line.loop + ", " + line.label;
}

std::string as_text(const Listing& listing) {
  std::string text = listing.signature + "\n";
  const auto section = [&](std::string_view title, const std::vector<std::string>& items,
                           std::string_view separator) {
    if (!items.empty()) text += fmt::format("  {:<10}{}\n", title, fmt::join(items, separator));
  };
  const std::string next_line = "\n" + std::string(12, ' ');
  section("shapes", listing.shapes, ", ");
  section("declared", listing.declared, next_line);
  section("guarded", listing.guarded, next_line);
  section("allowed", listing.allowed, ", ");

  std::size_t width = 8;
  for (const ListedLine& line : listing.body) width = std::max(width, loop_names(line).size());
  text += "\n";
  for (const ListedLine& line : listing.body) {
    text += fmt::format("  {:<{}}{}\n", loop_names(line),
                        width + 2 + 2 * static_cast<std::size_t>(line.depth), line.text);
  }
  return text;
}

Json as_json(const ir::Kernel& kernel, const Listing& listing) {
  Json body = Json::array();
  for (const ListedLine& line : listing.body) {
    Json entry = {{"depth", line.depth}, {"text", line.text}, {"location", to_json(line.where)}};
    if (!line.loop.empty()) entry["loop"] = line.loop;
    if (!line.label.empty()) entry["label"] = line.label;
    body.push_back(entry);
  }
  return {{"name", kernel.name},
          {"location", to_json(kernel.where)},
          {"signature", listing.signature},
          {"shapes", listing.shapes},
          {"declared", listing.declared},
          {"guarded", listing.guarded},
          {"allowed", listing.allowed},
          {"body", body}};
}

/// Adds a text and an entry for each region and each unread loop, in source order.
void show_function(const ir::Function& function, std::vector<std::string>& texts, Json& entries) {
  const ir::Outline outline(function);
  const auto add_region = [&](const ir::Kernel& kernel) {
    const Listing listing = list_kernel(kernel, outline.statements);
    texts.push_back(as_text(listing));
    entries.push_back(as_json(kernel, listing));
    entries.back()["name"] = function.name;
    if (kernel.source->part == ir::Part::Whole) return;
    const SourceRange& first = kernel.source->statements.front().where;
    const SourceRange& last = kernel.source->statements.back().where;
    const int end = SourceRange{last.file, last.end, last.end}.line();
    texts.back().insert(
        0, fmt::format("{}, lines {} to {}, as if it were\n", function.name, first.line(), end));
    entries.back()["lines"] = {first.line(), end};
  };
  std::size_t shown = 0;
  for (std::size_t position = 0; position < outline.entries.size(); ++position) {
    const auto [is_read, index] = outline.entries[position];
    for (; is_read && shown <= index; ++shown) add_region(function.regions[shown]);
    if (is_read) continue;
    const ir::UnreadLoop& loop = function.unread[index];
    const std::string name = rewrites::selector_for(
        outline.statements, outline.statements[position], rewrites::Kind::Loop);
    const Diagnostic reason = rewrites::why_unread(loop);
    texts.push_back(fmt::format("{} cannot be read in its loop \"{}\" at line {}:\n{}",
                                function.name, name, loop.where.line(), render(reason)));
    entries.push_back({{"name", function.name}, {"loop", name}, {"error", to_json(reason)}});
  }
  for (; shown < function.regions.size(); ++shown) add_region(function.regions[shown]);
}

}  // namespace

void show(const Options& options) {
  std::vector<std::string> texts;
  Json kernels = Json::array();
  const engine::Outcome outcome = options.job.script.empty()
                                      ? engine::Outcome{.runs = {engine::Outcome::Run{}}}
                                      : engine::run(options.job);
  for (const ir::Function& function : functions_to_show(options, outcome.runs.front().functions)) {
    if (!options.kernel.empty() && function.regions.empty())
      throw Failure(rewrites::why_unread(function));
    show_function(function, texts, kernels);
  }
  if (texts.empty())
    texts.push_back(fmt::format("{} has no function with a loop\n", options.job.source));
  print_result(options, fmt::format("{}", fmt::join(texts, "\n")),
               {{"kernels", kernels}, {"promises", promises_in(outcome)}});
}

}  // namespace lw::cli
