#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "cli/commands.h"
#include "cli/output.h"
#include "engine/prospects.h"
#include "engine/survey.h"
#include "frontend/database.h"
#include "rewrites/selector.h"

namespace lw::cli {
namespace {

using Words = std::vector<std::string>;

struct Totals {
  int files = 0;
  int failed_files = 0;
  int nests = 0;
  int readable = 0;
  int parallel = 0;
  int vector = 0;
};

std::string place(const SourceRange& where) {
  return where ? fmt::format("{}:{}:{}: ", where.file->path, where.line(), where.column()) : "";
}

std::string counted(int count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

Words names_of(const std::vector<ir::OptIn>& opt_ins) {
  Words names;
  for (const ir::OptIn opt_in : opt_ins) names.emplace_back(ir::name(opt_in));
  return names;
}

std::string as_text(const engine::Prospect& prospect) {
  const auto needing = [](std::string_view what, const std::vector<ir::OptIn>& opt_ins) {
    return fmt::format("{}{}{}", what, opt_ins.empty() ? "" : " with ",
                       fmt::join(names_of(opt_ins), " and "));
  };
  if (!prospect.parallel)
    return fmt::format("serial: may depend through {}", fmt::join(prospect.dependences, ", "));
  std::string text = needing("parallel", prospect.parallel_needs);
  if (prospect.vector) text += ", " + needing("vector", prospect.vector_needs);
  const auto remark = [&](std::string_view what, const Words& names) {
    if (!names.empty()) text += fmt::format("; {} {}", what, fmt::join(names, ", "));
  };
  remark("reduces into", prospect.reductions);
  remark("needs its own", prospect.temporaries);
  remark("has no vector", prospect.scalar_calls);
  return text;
}

Json as_json(const std::string& name, const engine::Prospect& prospect) {
  return {{"loop", name},
          {"depth", prospect.depth},
          {"location", to_json(prospect.loop->origin.where)},
          {"parallel", prospect.parallel},
          {"parallel_needs", names_of(prospect.parallel_needs)},
          {"vector", prospect.vector},
          {"vector_needs", names_of(prospect.vector_needs)},
          {"reductions", prospect.reductions},
          {"temporaries", prospect.temporaries},
          {"dependences", prospect.dependences},
          {"scalar_calls", prospect.scalar_calls}};
}

/// The nests of one file, as text or as data.
class FileReport {
 public:
  FileReport(const engine::Job& job, bool wants_json) : wants_json_(wants_json) {
    for (const ir::Function& function :
         engine::survey(job, "", &solver_, checker::Effort::WithoutZ3)) {
      const ir::Outline outline(function);
      for (const engine::Nest& nest : engine::nests_of(function)) add(function, outline, nest);
    }
  }

  std::string text;
  Json nests = Json::array();
  Totals totals;

 private:
  void add(const ir::Function& function, const ir::Outline& outline, const engine::Nest& nest) {
    ++totals.nests;
    text += fmt::format("{}{}: loop {} is {}\n", place(nest.where), function.name, nest.name,
                        nest.region ? "readable" : "not readable");
    Json obstacles = Json::array();
    for (const Diagnostic& obstacle : nest.obstacles) {
      text += fmt::format("  {}{}\n", place(obstacle.where), obstacle.message);
      if (wants_json_) obstacles.push_back(to_json(obstacle));
    }
    const Json loops =
        nest.region ? add_loops(function.regions[*nest.region], outline, nest.loop) : Json::array();
    if (!wants_json_) return;
    nests.push_back({{"function", function.name},
                     {"loop", nest.name},
                     {"location", to_json(nest.where)},
                     {"readable", nest.region.has_value()},
                     {"loops", loops},
                     {"obstacles", obstacles}});
  }

  Json add_loops(const ir::Kernel& region, const ir::Outline& outline, ir::StmtId nest) {
    const std::vector<engine::Prospect> prospects = engine::prospects_of(region, nest, solver_);
    ++totals.readable;
    totals.parallel += std::ranges::any_of(prospects, &engine::Prospect::parallel) ? 1 : 0;
    totals.vector += std::ranges::any_of(prospects, &engine::Prospect::vector) ? 1 : 0;
    Json loops = Json::array();
    for (const engine::Prospect& prospect : prospects) {
      const std::string name =
          rewrites::selector_for(outline.statements, prospect.loop, rewrites::Kind::Loop);
      const std::string indent(2 * static_cast<std::size_t>(prospect.depth), ' ');
      text += fmt::format("  {:<11} {}\n", indent + name, as_text(prospect));
      if (wants_json_) loops.push_back(as_json(name, prospect));
    }
    return loops;
  }

  bool wants_json_;
  checker::Solver solver_;
};

/// Those under the working folder are named from there.
Words files_of(const frontend::Database& database) {
  Words files = database.files();
  for (std::string& file : files) {
    const std::string near =
        std::filesystem::path(file).lexically_proximate(std::filesystem::current_path());
    if (!near.starts_with("..")) file = near;
  }
  return files;
}

/// On a terminal, each line takes the place of the last; an empty one clears it.
void show_progress(const std::string& line) {
  if (isatty(STDERR_FILENO) != 0) {
    std::fputs(("\r\033[K" + line).c_str(), stderr);
  } else if (!line.empty()) {
    std::fputs((line + "\n").c_str(), stderr);
  }
}

std::string summary(const Totals& totals) {
  std::string text = fmt::format(
      "{} in {}: {} readable, of which {} could be parallel and {} vector\n",
      counted(totals.nests, "nest"), counted(totals.files - totals.failed_files, "file"),
      totals.readable, totals.parallel, totals.vector);
  if (totals.failed_files > 0)
    text += fmt::format("{} could not be read\n", counted(totals.failed_files, "more file"));
  return text;
}

}  // namespace

void scan(const Options& options) {
  std::optional<frontend::Database> database;
  if (!options.build.empty()) database.emplace(options.build);
  const Words files = options.files.empty() ? files_of(database.value()) : options.files;
  Totals totals;
  Json reports = Json::array();
  std::optional<Diagnostic> first_failure;
  for (const std::string& file : files) {
    ++totals.files;
    if (files.size() > 1)
      show_progress(fmt::format("[{}/{}] {}", totals.files, files.size(), file));
    std::string text;
    std::optional<Diagnostic> failure;
    try {
      engine::Job job{.source = file};
      if (database) job.compiler_flags = database->flags_for(file);
      std::ranges::copy(options.job.compiler_flags, std::back_inserter(job.compiler_flags));
      FileReport report(job, options.json);
      totals.nests += report.totals.nests;
      totals.readable += report.totals.readable;
      totals.parallel += report.totals.parallel;
      totals.vector += report.totals.vector;
      text = std::move(report.text);
      reports.push_back({{"file", file}, {"nests", std::move(report.nests)}});
    } catch (const Failure& error) {
      failure = error.diagnostic;
    } catch (const std::exception& error) {
      failure = {.problem = Problem::Internal, .message = error.what()};
    }
    if (failure) {
      ++totals.failed_files;
      text = fmt::format("{}: the file is not readable\n  {}{}\n", file, place(failure->where),
                         failure->message);
      reports.push_back({{"file", file}, {"nests", Json::array()}, {"error", to_json(*failure)}});
      if (!first_failure) first_failure = failure;
    }
    if (files.size() > 1) show_progress("");
    if (!options.json) print_result(options, text, {});
  }
  print_result(options, summary(totals),
               {{"files", reports},
                {"total",
                 {{"files", totals.files},
                  {"failed_files", totals.failed_files},
                  {"nests", totals.nests},
                  {"readable", totals.readable},
                  {"parallel", totals.parallel},
                  {"vector", totals.vector}}}});
  // A whole build may well hold a file that Clang cannot compile.
  if (first_failure && (!options.files.empty() || totals.failed_files == totals.files))
    throw Failure(*first_failure);
}

}  // namespace lw::cli
