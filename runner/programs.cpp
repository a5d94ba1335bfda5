#include "runner/programs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <sstream>

#include "runner/entry.h"
#include "runner/process.h"
#include "runner/worker_text.h"
#include "support/diagnostic.h"

namespace lw::runner {
namespace {

using Words = std::vector<std::string>;

Words joined(std::initializer_list<Words> parts) {
  Words all;
  for (const Words& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

Words find_compiler(bool for_c) {
  const char* variable = for_c ? "CC" : "CXX";
  const char* chosen = std::getenv(variable);
  std::istringstream stream(chosen != nullptr ? chosen : "");
  Words words(std::istream_iterator<std::string>(stream), {});
  if (!words.empty()) return words;
  const Words usual =
      for_c ? Words{"gcc", "clang", "clang-19"} : Words{"g++", "clang++", "clang++-19"};
  const auto found = std::ranges::find_if(usual, is_on_path);
  if (found == usual.end()) {
    fail(Problem::BadInput,
         fmt::format("found no compiler: install {} or set {}", usual.front(), variable));
  }
  return {*found};
}

/// The user's flags may override the language standard and, for timing, the optimization level.
Words flags_for(const Subject& subject, Purpose purpose) {
  const std::filesystem::path source = std::filesystem::absolute(subject.original->path);
  Words defaults = {is_c(subject) ? "-std=gnu17" : "-std=gnu++20", "-iquote", source.parent_path()};
  // Dropping unused sections lets the file's other functions call what is defined elsewhere.
  Words fixed = {"-w", "-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"};
  if (!subject.include_folder.empty())
    fixed = joined({fixed, {"-idirafter", subject.include_folder}});
  if (purpose == Purpose::Timing) {
    return joined({defaults, {"-O3", "-march=native"}, subject.user_flags, fixed});
  }
  return joined(
      {defaults,
       subject.user_flags,
       fixed,
       {"-O1", "-g1", "-fno-fast-math", "-ffp-contract=off",
        "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"}});
}

void require_built(const Exit& exit, Problem problem, const std::string& message) {
  if (exit.succeeded()) return;
  throw Failure({.problem = problem,
                 .message = message,
                 .details = exit.timed_out ? Words{"the compiler took too long"} : gist(exit.log)});
}

}  // namespace

std::vector<std::string> gist(const std::string& log) {
  constexpr std::size_t kMostLines = 8;
  constexpr std::size_t kLongestLine = 300;
  Words lines;
  std::istringstream stream(log);
  for (std::string line; std::getline(stream, line);) lines.push_back(line.substr(0, kLongestLine));
  const auto error = std::ranges::find_if(lines, [](const std::string& line) {
    return std::ranges::any_of(
        Words{"error:", "ERROR:", "undefined reference"},
        [&](const std::string& word) { return line.find(word) != line.npos; });
  });
  if (error != lines.end()) lines.erase(lines.begin(), error);
  // What follows the kernel's own frames is about the worker.
  lines.erase(std::ranges::find_if(lines,
                                   [](const std::string& line) {
                                     return line.empty() || line.find(" in lw_") != line.npos ||
                                            line.find(" lw_invoke") != line.npos;
                                   }),
              lines.end());
  lines.resize(std::min(lines.size(), kMostLines));
  return lines;
}

Programs build_programs(const Workspace& workspace, const Subject& subject, Purpose purpose) {
  const Words compiler = find_compiler(is_c(subject));
  const Programs programs{fmt::format("{}", fmt::join(compiler, " ")), workspace.path("original"),
                          workspace.path("scheduled")};

  const std::string worker = workspace.path("worker.o");
  Words build_worker = joined({compiler,
                               {"-x", "c", "-std=gnu17", "-O1", "-fPIC", "-c",
                                workspace.write("worker.c", worker_text()), "-o", worker}});
  if (purpose == Purpose::Checking) build_worker.emplace_back("-DLW_SANITIZED");
  require_built(Child(workspace, "worker", {build_worker}).wait(), Problem::BadInput,
                fmt::format("'{}' cannot compile a C program", programs.compiler));

  const auto command = [&](const std::string& version, std::string_view text,
                           std::string_view shown_as, const Words& extra_flags) {
    const std::string source = workspace.write(version + (is_c(subject) ? ".c" : ".cpp"),
                                               with_entry(subject, text, shown_as));
    // The object comes first, where a `-x` among the user's flags does not apply to it.
    return Command{joined({compiler,
                           {worker},
                           flags_for(subject, purpose),
                           extra_flags,
                           {source, "-lm", "-o", workspace.path(version)}})};
  };
  const std::string& path = subject.original->path;
  Child original(workspace, "original", command("original", subject.original->text, path, {}));
  Child scheduled(workspace, "scheduled",
                  command("scheduled", subject.scheduled, "<output>", subject.output_flags));
  require_built(original.wait(), Problem::Unsupported,
                fmt::format("'{}' cannot build a test program from '{}'", programs.compiler, path));
  require_built(scheduled.wait(), Problem::Internal,
                fmt::format("'{}' cannot compile the output", programs.compiler));
  return programs;
}

}  // namespace lw::runner
