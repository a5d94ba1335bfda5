#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/listing.h"
#include "cli/output.h"

namespace lw::cli {
namespace {

/// With a script, the kernels as it leaves them; otherwise as the file has them.
std::vector<engine::Survey> kernels_to_show(const Options& options) {
  std::vector<engine::Survey> scheduled;
  if (!options.job.script.empty()) {
    const engine::Outcome outcome = engine::run(options.job);
    for (const backends::Scheduled& kernel : outcome.kernels) {
      scheduled.push_back({kernel.after.name, kernel.after});
    }
  }
  if (options.kernel.empty() && !scheduled.empty()) return scheduled;

  // A name can be spelled in several ways, and only the front end knows which function it means.
  std::vector<engine::Survey> surveys = engine::survey(options.job, options.kernel);
  for (engine::Survey& survey : surveys) {
    const auto* read = std::get_if<ir::Kernel>(&survey.reading);
    if (read == nullptr) continue;
    const auto newer = std::ranges::find(scheduled, read->name, &engine::Survey::name);
    if (newer != scheduled.end()) survey = *newer;
  }
  return surveys;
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

}  // namespace

void show(const Options& options) {
  std::vector<std::string> texts;
  Json kernels = Json::array();
  for (const engine::Survey& survey : kernels_to_show(options)) {
    if (const auto* kernel = std::get_if<ir::Kernel>(&survey.reading)) {
      const Listing listing = list_kernel(*kernel);
      texts.push_back(as_text(listing));
      kernels.push_back(as_json(*kernel, listing));
      continue;
    }
    const auto& obstacle = std::get<Diagnostic>(survey.reading);
    if (!options.kernel.empty() || obstacle.problem == Problem::Internal) throw Failure(obstacle);
    texts.push_back(fmt::format("{} cannot be read:\n{}", survey.name, render(obstacle)));
    kernels.push_back({{"name", survey.name}, {"error", to_json(obstacle)}});
  }
  if (texts.empty())
    texts.push_back(fmt::format("{} has no function with a loop\n", options.job.source));
  print_result(options, fmt::format("{}", fmt::join(texts, "\n")), {{"kernels", kernels}});
}

}  // namespace lw::cli
