#include "engine/home.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <map>
#include <set>

#include "engine/library_cache.h"
#include "frontend/hardware_library.h"
#include "frontend/library_summary.h"
#include "ir/target.h"
#include "support/diagnostic.h"
#include "support/installation.h"
#include "support/processor.h"

namespace lw::engine {
namespace {

namespace fs = std::filesystem;

bool is_library(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / "library.h", ignored);
}

std::string host_target() {
  const Processor processor = this_processor();
  std::string best = "scalar";
  int highest = 0;
  for (const std::string& name : bundled_names()) {
    const auto summary = frontend::summarize_library(home_folder("hwlib/" + name));
    if (summary.preference > highest && summary.architecture == processor.architecture &&
        processor.lacks(summary.features).empty()) {
      best = name;
      highest = summary.preference;
    }
  }
  return best;
}

std::optional<fs::path> find_library(const std::string& name) {
  if (name.empty()) return std::nullopt;
  const fs::path shipped = home_folder("hwlib/" + (name == "host" ? host_target() : name));
  if (name.find('/') == std::string::npos && is_library(shipped)) return shipped;
  const fs::path given = name;
  const fs::path folder = given.filename() == "library.h" ? given.parent_path() / "." : given;
  return is_library(folder) ? std::optional(folder) : std::nullopt;
}

/// `suffixes` is a series of "+EXTRA" and "@BITS".
frontend::Variant parse_variant(std::string_view suffixes) {
  frontend::Variant variant;
  while (!suffixes.empty()) {
    const std::string_view suffix = suffixes.substr(0, suffixes.find_first_of("+@", 1));
    suffixes.remove_prefix(suffix.size());
    if (suffix.front() == '+') {
      variant.extras.emplace_back(suffix.substr(1));
      continue;
    }
    const bool is_repeated = variant.vector_bits != 0;
    const char* end = suffix.data() + suffix.size();
    if (std::from_chars(suffix.data() + 1, end, variant.vector_bits).ptr != end ||
        variant.vector_bits <= 0 || is_repeated) {
      fail(Problem::BadInput,
           fmt::format("a target takes one length in bits, as in 'sve@256', and not '{}'", suffix));
    }
  }
  return variant;
}

/// A library keeps under this extra the intrinsics that only sources use, so that selection need
/// not consider them.
constexpr std::string_view kReadingExtra = "reading";

std::shared_ptr<const ir::Target> load_for_reading(const std::string& name) {
  const std::optional<fs::path> whole = find_library(name);
  const std::optional<fs::path> folder =
      whole ? whole : find_library(name.substr(0, name.find_first_of("+@", name.rfind('/') + 1)));
  const bool has_more =
      folder && std::ranges::count(frontend::summarize_library(*folder).extras, kReadingExtra) > 0;
  return std::make_shared<const ir::Target>(
      load_target(has_more ? fmt::format("{}+{}", name, kReadingExtra) : name));
}

std::vector<std::string> flags_for_source(const ir::Target& library) {
  std::vector<std::string> flags = library.flags;
  flags.push_back("-idirafter" + library.folder);
  if (!library.architecture.empty() && library.architecture != this_processor().architecture)
    flags.push_back(fmt::format("--target={}-linux-gnu", library.architecture));
  return flags;
}

}  // namespace

std::string home_folder(const std::string& name) {
  // In a build folder each of these is a link, which callers' prefixes must see through too.
  const std::size_t end = std::min(name.find('/'), name.size());
  return installed_path("share/loopwright/" + name.substr(0, end)) + name.substr(end);
}

std::set<std::string> bundled_names() {
  std::set<std::string> names;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(home_folder("hwlib"), ignored)) {
    if (is_library(entry.path())) names.insert(entry.path().filename().string());
  }
  return names;
}

ir::Target load_target(const std::string& name) {
  // A folder's own name may hold these signs too.
  for (std::size_t end = name.size(); end != std::string::npos && end > 0;
       end = name.find_last_of("+@", end - 1)) {
    if (const std::optional<fs::path> folder = find_library(name.substr(0, end))) {
      const auto read = [&](std::vector<SourceFile>& files) {
        return frontend::read_hardware_library(folder->string(), home_folder("include"),
                                               parse_variant(std::string_view(name).substr(end)),
                                               &files);
      };
      return cached_library(folder->string() + name.substr(end), read);
    }
  }
  fail(Problem::BadInput,
       fmt::format("there is no target '{}'; give host, {} or a folder that holds library.h", name,
                   fmt::join(bundled_names(), ", ")));
}

std::vector<std::string> base_features(const ir::Target& target) {
  const std::vector<std::string> literal = frontend::summarize_library(target.folder).features;
  return literal.empty() ? target.features : literal;
}

std::vector<std::string> flags_to_parse_with(const ir::Target& target,
                                             const std::vector<std::string>& flags) {
  std::vector<std::string> all = flags;
  const auto names_machine = [](const std::string& flag) {
    return flag.starts_with("--target") || flag == "-target";
  };
  if (!target.architecture.empty() && std::ranges::none_of(flags, names_machine) &&
      target.architecture != this_processor().architecture) {
    all.insert(all.begin(), target.architecture == "x86_64" ? "-fsigned-char" : "-funsigned-char");
  }
  return all;
}

frontend::ParseOptions parse_options(
    std::vector<std::string> flags, const std::vector<std::string>& named,
    const std::vector<std::shared_ptr<const ir::Target>>& targets) {
  frontend::ParseOptions options{std::move(flags), home_folder("include")};
  const auto add = [&](const std::shared_ptr<const ir::Target>& library) {
    options.libraries.push_back(
        {library->folder, library->architecture, library->includes, [library] { return library; }});
  };
  for (const std::string& name : named) {
    const auto library = load_for_reading(name);
    add(library);
    const std::vector<std::string> own = flags_for_source(*library);
    options.flags.insert(options.flags.begin(), own.begin(), own.end());
  }
  for (const auto& target : targets) {
    if (!target->folder.starts_with(home_folder("hwlib/"))) add(target);
  }
  // The least library that has an intrinsic says what a machine needs to run the source.
  std::multimap<int, std::pair<std::string, frontend::LibrarySummary>> bundled;
  for (const std::string& name : bundled_names()) {
    const auto summary = frontend::summarize_library(home_folder("hwlib/" + name));
    if (summary.preference > 0 && summary.lengths.empty() && !summary.architecture.empty())
      bundled.emplace(summary.preference, std::pair(name, summary));
  }
  for (const auto& [preference, entry] : bundled) {
    const auto& [name, summary] = entry;
    std::vector<std::string> variants = {name};
    for (const std::string& extra : summary.extras) {
      if (extra != kReadingExtra) variants.push_back(name + "+" + extra);
    }
    for (const std::string& variant : variants) {
      options.libraries.push_back({home_folder("hwlib/" + name), summary.architecture,
                                   summary.includes,
                                   [variant] { return load_for_reading(variant); }});
    }
  }
  return options;
}

}  // namespace lw::engine
