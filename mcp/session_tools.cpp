#include <fmt/core.h>

#include "mcp/toolbox.h"
#include "support/diagnostic.h"

namespace lw::mcp {
namespace {

/// For `verify` and `bench`.
runner::Words run_options(const Json& given, const Confinement& folder) {
  runner::Words options = size_options(given);
  for (const Json& driver : given.value("drivers", Json::array()))
    options.push_back("--driver=" + folder.inside(driver));
  return options;
}

Tool& with_drivers(Tool& tool) {
  return tool.may_take("drivers", list_of(of_type("string")),
                       "Files with a main() that makes the inputs and prints the results, for a "
                       "kernel whose inputs cannot be invented");
}

Json save(Draft& draft, const std::string& path, bool overwrites) {
  if (!path.ends_with(".lua"))
    fail(Problem::BadInput, fmt::format("'{}' must end in .lua, to be taken for a script", path));
  if (!overwrites && std::filesystem::exists(path))
    fail(Problem::BadInput, fmt::format("'{}' exists; give 'overwrite' to replace it", path));
  return draft.save(path);
}

}  // namespace

Tool& with_sizes(Tool& tool) {
  return tool.may_take("sizes", {{"type", "object"}, {"additionalProperties", of_type("number")}},
                       "Values for scalar parameters, by name");
}

runner::Words size_options(const Json& given) {
  runner::Words options;
  const Json sizes = given.value("sizes", Json::object());
  for (const auto& [name, value] : sizes.items())
    options.push_back(fmt::format("--size={}={}", name, value.dump()));
  return options;
}

Tool& with_source_arguments(Tool& tool) {
  return tool
      .may_take("flags", list_of(of_type("string")), "For the compiler: -DNAME, -IFOLDER, -std=")
      .may_take("build", of_type("string"), "A folder whose compile_commands.json has the flags");
}

Opening read_opening(const Json& arguments, const Confinement& folder) {
  Opening opening{.file = folder.inside(arguments["file"]),
                  .kernel = arguments.value("kernel", ""),
                  .target = folder.target(arguments.value("target", "host"))};
  for (const Json& flag : arguments.value("flags", Json::array()))
    opening.flags.push_back(folder.flag(flag));
  if (arguments.contains("build")) opening.build = folder.inside(arguments["build"]);
  if (arguments.contains("script")) opening.script = folder.inside(arguments["script"]);
  return opening;
}

std::vector<Tool> session_tools(Draft& draft, const Confinement& folder) {
  Tool open{"open",
            "Start a script for a function, and show its loops. Any earlier one is dropped.",
            [&](const Json& given) { return draft.open(read_opening(given, folder)); }};
  open.takes("file", of_type("string"), "A C or C++ file")
      .takes("kernel", of_type("string"), "The function, such as dsp::mix")
      .may_take("target", of_type("string"), "host (the default), avx2, avx512, neon and so on")
      .may_take("script", of_type("string"), "A script to go on from");
  Tool verify{"verify", "Compile the original and the result under sanitizers, and compare them.",
              [&](const Json& given) { return draft.run("verify", run_options(given, folder)); },
              true};
  Tool time{"time", "Time the original and the result.",
            [&](const Json& given) { return draft.run("bench", run_options(given, folder)); },
            true};
  Tool profile{"profile",
               "Time the result, and give its share of this machine's roofline, its hottest loops, "
               "and what llvm-mca says holds each back.",
               [&](const Json& given) {
                 return draft.run("bench",
                                  runner::joined({run_options(given, folder), {"--profile"}}));
               },
               true};
  return {
      with_source_arguments(open),
      {"show", "The kernel as the steps so far leave it, with its facts, and the script.",
       [&](const Json& /*given*/) { return draft.show(); }, true},
      Tool{"undo", "Take back the last steps.",
           [&](const Json& given) { return draft.undo(given.value("steps", std::size_t{1})); }}
          .may_take("steps", {{"type", "integer"}, {"minimum", 1}}, "How many; 1 by default"),
      {"diff", "The C or C++ that the script gives, as a change to the file, which is not written.",
       [&](const Json& /*given*/) { return draft.run("apply", {"--diff"}); }, true},
      with_drivers(verify),
      with_drivers(with_sizes(time)),
      with_sizes(profile),
      Tool{"save", "Write the script, for 'loopwright apply'.",
           [&](const Json& given) {
             return save(draft, folder.inside(given["path"]), given.value("overwrite", false));
           }}
          .takes("path", of_type("string"), "Ending in .lua")
          .may_take("overwrite", of_type("boolean"), "Replace the file if it exists")};
}

}  // namespace lw::mcp
