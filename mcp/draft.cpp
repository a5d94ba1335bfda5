#include "mcp/draft.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <cstring>

#include "runner/process.h"
#include "support/diagnostic.h"
#include "support/files.h"
#include "tuner/measurement.h"

namespace lw::mcp {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::minutes kLimit(10);
constexpr std::size_t kMostPrintedLines = 200;
constexpr std::size_t kMostOutlineLines = 100;
/// scripts/loopwright/results.lua prints this.
constexpr std::string_view kResultsLead = "loopwright: results ";

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

bool has_word(const std::string& text, const std::string& word) {
  for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    if ((at == 0 || !is_word_character(text[at - 1])) && !is_word_character(text[at + word.size()]))
      return true;
  }
  return false;
}

std::string quoted_in_lua(const std::string& text) {
  std::string literal = "\"";
  for (const unsigned char c : text) {
    if (c == '"' || c == '\\') literal += '\\';
    literal += c < ' ' ? fmt::format("\\{:03}", c) : std::string(1, static_cast<char>(c));
  }
  return literal + '"';
}

/// A hidden file that lasts as long as one command.
class ScriptFile {
 public:
  ScriptFile(const fs::path& folder, const std::string& text)
      : path_(folder / fmt::format(".draft-{}.lua", ::getpid())) {
    write_atomically(path_, text);
  }
  ~ScriptFile() { ::unlink(path_.c_str()); }
  ScriptFile(const ScriptFile&) = delete;
  ScriptFile& operator=(const ScriptFile&) = delete;

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

/// The lines of `show`, each with the name of its loop before it.
std::vector<std::string> listing(const Json& region, bool only_structure) {
  std::vector<std::string> lines;
  const Json body = region.value("body", Json::array());
  for (std::size_t l = 0; l < body.size(); ++l) {
    const std::size_t depth = body[l]["depth"];
    const bool has_body = l + 1 < body.size() && body[l + 1]["depth"] > depth;
    if (only_structure && !has_body) continue;
    lines.push_back(fmt::format("{:<{}} {}", body[l].value("loop", ""), 7 + 2 * depth,
                                body[l].value("text", "")));
  }
  return lines;
}

/// Whether the value holds a handle.
bool name_handles(Json& value, const std::string& name) {
  if (value.is_object() && value.contains("handle")) {
    value["handle"] = "@" + name;
    return true;
  }
  bool has_any = false;
  if (!value.is_structured()) return false;
  for (const auto& [key, item] : value.items()) {
    const std::string inner = value.is_array() ? fmt::format("{}[{}]", name, std::stoul(key) + 1)
                                               : fmt::format("{}.{}", name, key);
    has_any = name_handles(item, inner) || has_any;
  }
  return has_any;
}

}  // namespace

Json run_command(const runner::Words& arguments, const runner::Words& flags) {
  const runner::Workspace workspace;
  const runner::Command command{
      .words = runner::joined({{"/proc/self/exe"}, arguments, {"--json", "--"}, flags}),
      .limit = kLimit,
      .output = "result"};
  const runner::Exit exit = runner::Child(workspace, "command", command).wait();
  if (exit.timed_out)
    fail(Problem::Unsupported, fmt::format("this takes over {} minutes", kLimit.count()));
  std::vector<std::string> lines = tuner::split(exit.log, '\n');
  lines.pop_back();
  const bool has_error = !exit.succeeded() && !lines.empty();
  Json data = Json::parse(has_error ? lines.back() : workspace.read("result"), nullptr, false);
  if (exit.signal != 0 || !data.is_object())
    fail(Problem::Internal, fmt::format("'{}' ended without a result", arguments.front()));
  if (has_error) {
    lines.pop_back();
    Json witness = data["error"]["details"];
    for (const Json& note : data["error"]["notes"])
      witness.insert(witness.end(), note["details"].begin(), note["details"].end());
    if (data["error"]["kind"] == "unsafe") data["error"]["witness"] = witness;
  }
  if (lines.size() > kMostPrintedLines) lines.erase(lines.begin(), lines.end() - kMostPrintedLines);
  if (!lines.empty()) data["printed"] = lines;
  return data;
}

std::string to_lua(const Json& value) {
  if (value.is_null()) return "nil";
  if (value.is_string()) {
    const std::string text = value;
    const bool is_handle =
        text.size() > 1 && text[0] == '@' && std::all_of(text.begin() + 1, text.end(), [](char c) {
          return is_word_character(c) || c == '[' || c == ']' || c == '.';
        });
    return is_handle ? text.substr(1) : quoted_in_lua(text);
  }
  if (!value.is_structured()) return value.dump();
  std::vector<std::string> fields;
  for (const auto& [key, item] : value.items()) {
    const bool is_bare = !key.empty() && std::ranges::all_of(key, is_word_character);
    fields.push_back(value.is_array() ? to_lua(item)
                     : is_bare        ? fmt::format("{} = {}", key, to_lua(item))
                                      : fmt::format("[{}] = {}", quoted_in_lua(key), to_lua(item)));
  }
  return fields.empty() ? "{}" : fmt::format("{{ {} }}", fmt::join(fields, ", "));
}

const Opening& Draft::opening() const {
  if (!opening_) fail(Problem::BadInput, "no kernel is open; call 'open' first");
  return *opening_;
}

Json Draft::open(Opening opening) {
  Draft fresh(grants_);
  fresh.saved_ = saved_;
  if (!opening.script.empty()) fresh.head_ = read_file(opening.script)->text;
  const auto own = saved_.find(fresh.head_);
  if (!fresh.head_.empty() && !fresh.head_.ends_with('\n')) fresh.head_ += '\n';
  const std::string line = fmt::format("local k = kernel({})\n", quoted_in_lua(opening.kernel));
  if (('\n' + fresh.head_).find('\n' + line) == std::string::npos) fresh.head_ += line;
  fresh.opening_ = std::move(opening);
  Json shown = fresh.show();
  if (shown.contains("error")) return shown;
  fresh.grants_.inherit(own == saved_.end() ? shown["promises"] : own->second);
  fresh.grants_.check(shown["promises"]);
  *this = std::move(fresh);
  return shown;
}

Json Draft::save(const std::string& path) {
  Json shown = run("show");
  if (shown.contains("error")) return shown;
  grants_.check(shown["promises"]);
  Json applied = run("apply");
  if (applied.contains("error")) return applied;
  write_atomically(path, script());
  saved_[script()] = shown["promises"];
  return {{"written", path}, {"script", script()}, {"flags", applied["flags"]}};
}

std::string Draft::render(const std::vector<Step>& steps, const std::string& ending) const {
  std::string text = ending;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    std::vector<std::string> names = step->names;
    for (std::string& name : names) name = has_word(text, name) ? name : "_";
    while (!names.empty() && names.back() == "_") names.pop_back();
    text.insert(0, (names.empty() ? "" : fmt::format("local {} = ", fmt::join(names, ", "))) +
                       step->code + '\n');
  }
  return head_ + text;
}

Json Draft::run_script(const std::string& text, const std::string& command,
                       const runner::Words& options) const {
  const Opening& job = opening();
  // It holds back signals until the file is gone.
  const runner::Workspace shield;
  const ScriptFile file(fs::path(job.script.empty() ? job.file : job.script).parent_path(), text);
  const Json data = run_command(
      runner::joined({{command, job.file, "-s", file.path(), "-t", job.target},
                      job.build.empty() ? runner::Words{} : runner::Words{"-p", job.build},
                      options}),
      job.flags);
  return Json::parse(
      runner::replace_all(one_line(data), file.path().filename().string(), "script"));
}

Json Draft::run(const std::string& command, const runner::Words& options) const {
  return run_script(script(), command, options);
}

Json Draft::show() const {
  Json shown = run("show");
  if (shown.contains("error")) return shown;
  for (Json& region : shown["kernels"]) {
    if (region.contains("body")) region["body"] = listing(region, false);
  }
  shown["script"] = script();
  shown["steps"] = steps_.size();
  return shown;
}

Json Draft::evaluate(const std::vector<Step>& steps, const std::string& call) const {
  const std::string ending = fmt::format(";require(\"loopwright.results\")(\n{}\n)\n", call);
  Json shown = run_script(render(steps, ending), "show", {});
  if (shown.contains("error")) return shown;
  grants_.check(shown["promises"]);
  Json printed = shown.value("printed", Json::array());
  const std::string last = printed.empty() ? "" : printed.back();
  if (!last.starts_with(kResultsLead))
    fail(Problem::BadInput, "the script returns early, so no later step could run");
  printed.erase(printed.size() - 1);

  std::vector<std::string> loops;
  for (const Json& region : shown["kernels"])
    loops = runner::joined({loops, listing(region, true)});
  if (loops.size() > kMostOutlineLines) {
    loops.resize(kMostOutlineLines);
    loops.emplace_back("... 'show' has the rest");
  }
  Json data = {{"results", Json::parse(last.substr(kResultsLead.size()))}, {"loops", loops}};
  if (!printed.empty()) data["printed"] = printed;
  return data;
}

Draft::Step Draft::name_results(const std::string& call, Json& results) {
  Step step{call};
  const std::string earlier = script();
  for (Json& result : results) {
    while (has_word(earlier, fmt::format("h{}", handles_ + 1))) ++handles_;
    const std::string name = fmt::format("h{}", handles_ + 1);
    const bool has_handle = name_handles(result, name);
    step.names.push_back(has_handle ? name : "_");
    if (has_handle) ++handles_;
  }
  return step;
}

Json Draft::take_step(const std::string& call) {
  Json data = evaluate(steps_, call);
  if (data.contains("error")) return data;
  steps_.push_back(name_results(call, data["results"]));
  data["steps"] = steps_.size();
  return data;
}

Json Draft::append(const std::string& code) {
  std::vector<Step> longer = steps_;
  longer.push_back({code.substr(0, code.find_last_not_of(" \n") + 1)});
  Json data = evaluate(longer, "");
  if (data.contains("error")) return data;
  steps_ = std::move(longer);
  data.erase("results");
  data["steps"] = steps_.size();
  return data;
}

Json Draft::ask(const std::string& call) {
  Json data = evaluate(steps_, call);
  if (data.contains("error")) return data;
  Step step = name_results(call, data["results"]);
  if (std::ranges::count(step.names, "_") < std::ssize(step.names))
    steps_.push_back(std::move(step));
  return {{"results", data["results"]}, {"steps", steps_.size()}};
}

Json Draft::undo(std::size_t count) {
  if (count > steps_.size())
    fail(Problem::BadInput, fmt::format("there are only {} steps to undo", steps_.size()));
  std::vector<Step> shorter(steps_.begin(), steps_.end() - static_cast<std::ptrdiff_t>(count));
  Json data = evaluate(shorter, "");
  if (data.contains("error")) return data;
  steps_ = std::move(shorter);
  data.erase("results");
  data["steps"] = steps_.size();
  return data;
}

}  // namespace lw::mcp
