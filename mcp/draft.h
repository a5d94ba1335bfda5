// The script that an agent is writing. Each use runs it from the start, in a child process.
#pragma once

#include <map>
#include <optional>

#include "mcp/grants.h"
#include "mcp/tool.h"
#include "runner/words.h"

namespace lw::mcp {

/// Runs a command of this tool with --json. Gives its result, or its `error` with a `witness`;
/// and under `printed`, any other lines of its standard error.
Json run_command(const runner::Words& arguments, const runner::Words& flags = {});

/// All paths are inside the folder.
struct Opening {
  std::string file;
  std::string kernel;
  std::string target;
  runner::Words flags;
  std::string build;
  std::string script;  ///< To go on from; its folder, or else the file's, is where `require` looks.
};

class Draft {
 public:
  explicit Draft(Grants grants) : grants_(std::move(grants)) {}

  /// Like all below, it changes nothing if the result has an `error`.
  Json open(Opening opening);
  /// Bad input if nothing is open.
  const Opening& opening() const;

  /// Appends a call, and names the handles that it returns: "@h1", "@h2[1]".
  Json take_step(const std::string& call);
  Json append(const std::string& code);
  /// Evaluates a call, and keeps it only if it returns handles.
  Json ask(const std::string& call);
  Json undo(std::size_t count);

  /// With the facts and every statement.
  Json show() const;
  std::string script() const { return render(steps_, ""); }
  /// Writes the script, if it applies.
  Json save(const std::string& path);
  /// Runs `command FILE -s SCRIPT` with more options.
  Json run(const std::string& command, const runner::Words& options = {}) const;

 private:
  struct Step {
    std::string code;
    std::vector<std::string> names;  ///< For its results; "_" for one that holds no handle.
  };

  /// Declares only the names that something uses.
  std::string render(const std::vector<Step>& steps, const std::string& ending) const;
  Json run_script(const std::string& text, const std::string& command,
                  const runner::Words& options) const;
  /// The kernel's loops and the call's `results`, after `steps`.
  Json evaluate(const std::vector<Step>& steps, const std::string& call) const;
  Step name_results(const std::string& call, Json& results);

  Grants grants_;
  std::optional<Opening> opening_;
  std::string head_;
  std::vector<Step> steps_;
  int handles_ = 0;
  /// The promises of each text that was saved. For another target or other flags it may make more,
  /// which are not the user's.
  std::map<std::string, Json> saved_;
};

/// A Lua literal. A string such as "@h1" or "@h2[1]" stands for that handle.
std::string to_lua(const Json& value);

}  // namespace lw::mcp
