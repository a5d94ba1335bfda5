#include <fmt/core.h>

#include "engine/home.h"
#include "engine/survey.h"
#include "frontend/database.h"
#include "mcp/toolbox.h"
#include "support/files.h"
#include "tuner/traits.h"

namespace lw::mcp {
namespace {

namespace fs = std::filesystem;

std::set<fs::path> entries_of(const std::string& folder) {
  std::error_code missing;
  std::set<fs::path> paths;
  for (const auto& entry : fs::directory_iterator(engine::home_folder(folder), missing))
    paths.insert(entry.path());
  return paths;
}

struct Example {
  fs::path stem;  ///< Of its source and its script.
  tuner::Traits traits;
};

std::vector<Example> read_examples() {
  std::vector<Example> examples;
  for (const fs::path& folder : entries_of("examples")) {
    const fs::path stem = folder / folder.filename();
    const std::string source = stem.string() + ".cpp";
    std::error_code missing;
    if (!fs::exists(source, missing) || !fs::exists(stem.string() + ".lua", missing)) continue;
    const std::vector<ir::Function> functions = engine::survey({.source = source}, "");
    // Helpers come before the kernel.
    if (!functions.empty()) examples.push_back({stem, tuner::traits_of(functions.back())});
  }
  return examples;
}

Json similar_examples(std::vector<Example>& examples, const Opening& opening, std::size_t count) {
  engine::Job job{.source = opening.file, .compiler_flags = opening.flags};
  if (!opening.build.empty()) {
    job.compiler_flags =
        runner::joined({frontend::Database(opening.build).flags_for(opening.file), opening.flags});
  }
  const tuner::Traits traits = tuner::traits_of(engine::survey(job, opening.kernel).front());
  if (examples.empty()) examples = read_examples();
  std::set<std::pair<double, fs::path>> ranked;
  for (const Example& example : examples)
    ranked.emplace(tuner::dissimilarity(traits, example.traits), example.stem);
  Json found = Json::array();
  for (const auto& [distance, stem] : ranked) {
    if (found.size() == count) break;
    found.push_back({{"name", stem.filename().string()},
                     {"similarity", 1 - distance},
                     {"source", read_file(stem.string() + ".cpp")->text},
                     {"script", read_file(stem.string() + ".lua")->text}});
  }
  return {{"examples", found}};
}

Json scan(const Opening& opening) {
  runner::Words command = {"scan", opening.file};
  if (!opening.build.empty()) command = runner::joined({command, {"-p", opening.build}});
  return run_command(command, opening.flags);
}

Json suggest(const Opening& opening, const Json& given) {
  runner::Words command = {"auto", opening.file, "--kernel=" + opening.kernel, "-t",
                           opening.target};
  if (!opening.build.empty()) command = runner::joined({command, {"-p", opening.build}});
  for (const std::string opt_in : given.value("allow", Json::array()))
    command.push_back("--allow=" + opt_in);
  return run_command(runner::joined({command, size_options(given)}), opening.flags);
}

Tool manual_tool() {
  Json pages = Json::array();
  for (const fs::path& path : entries_of("docs")) {
    if (path.extension() == ".md") pages.push_back(path.stem().string());
  }
  const auto read = [](const Json& given) -> Json {
    return {{"text", read_file(fmt::format("{}/{}.md", engine::home_folder("docs"),
                                           given.value("page", "schedules")))
                         ->text}};
  };
  return Tool{"manual", "Read a page of the manual.", read, true}.may_take(
      "page", {{"type", "string"}, {"enum", pages}},
      "By default 'schedules', which has the operators");
}

}  // namespace

std::vector<Tool> reading_tools(const Draft& draft, const Confinement& folder) {
  Tool scanner{"scan", "List a file's loop nests, and which could run on threads or in vectors.",
               [&](const Json& given) { return scan(read_opening(given, folder)); }, true};
  scanner.takes("file", of_type("string"), "A C or C++ file");
  const auto find = [&, examples = std::vector<Example>()](const Json& given) mutable {
    return similar_examples(examples, draft.opening(), given.value("count", std::size_t{2}));
  };
  Tool suggester{"suggest",
                 "A whole script for the open kernel from 'loopwright auto', which does not "
                 "measure. Give it to 'lua' to start from it.",
                 [&](const Json& given) { return suggest(draft.opening(), given); }, true};
  suggester.may_take("allow", list_of(of_type("string")), "The opt-ins that the user has granted");
  return {
      with_source_arguments(scanner), with_sizes(suggester),
      Tool{"examples", "The solved kernels that are most like the open one, with their scripts.",
           find, true}
          .may_take("count", {{"type", "integer"}, {"minimum", 1}}, "How many; 2 by default"),
      manual_tool()};
}

}  // namespace lw::mcp
