#include "cli/explain/story.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <sstream>
#include <unordered_map>

#include "cli/diff.h"
#include "cli/explain/setting.h"
#include "ir/kernel_source.h"
#include "ir/print.h"
#include "ir/target.h"
#include "ir/traverse.h"

namespace lw::cli {
namespace {

using engine::Journal;
using Steps = std::span<const Journal::Step>;

/// In a chapter. A trace has a line, and so a scene, for each of thousands of steps.
constexpr std::size_t kMostDrawn = 40;

std::string_view unindented(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(' '), line.size()));
}

/// Lists functions. Most statements outlive most steps, so each is printed once.
class Lister {
 public:
  explicit Lister(std::vector<std::string>& lines) : lines_(lines) {}

  Story::Code list(const ir::Function& function) {
    Story::Code code;
    for (const ir::Kernel& region : function.regions) {
      if (region.source->part != ir::Part::Whole) {
        const int line = region.source->statements.front().where.line();
        code.push_back(place_of(fmt::format("// from line {}", line), 0));
      }
      add(region.body, 0, code);
    }
    return code;
  }

  Story::Change change(const Story::Code& before, const Story::Code& after) const {
    const std::size_t head = std::ranges::mismatch(before, after).in1 - before.begin();
    const auto skipped = static_cast<std::ptrdiff_t>(head);
    const auto [old_end, new_end] = std::mismatch(before.rbegin(), before.rend() - skipped,
                                                  after.rbegin(), after.rend() - skipped);
    Story::Change change{.at = head, .lines = {after.begin() + skipped, new_end.base()}};
    change.marks =
        diff_marks(texts({before.begin() + skipped, old_end.base()}), texts(change.lines));
    return change;
  }

 private:
  struct Printed {
    std::size_t depth = 0;
    int place = -1;
  };

  void add(const ir::Block& block, std::size_t depth, Story::Code& code) {
    for (const ir::Stmt& stmt : block) {
      Printed& printed = printed_[stmt.get()];
      if (printed.place < 0 || printed.depth != depth)
        printed = {depth, place_of(ir::headline(stmt), depth)};
      code.push_back(printed.place);
      if (const auto* loop = ir::as<ir::For>(stmt)) {
        add(loop->body, depth + 1, code);
      } else if (const auto* branch = ir::as<ir::If>(stmt)) {
        add(branch->then, depth + 1, code);
        if (!branch->otherwise.empty()) code.push_back(place_of("else", depth));
        add(branch->otherwise, depth + 1, code);
      }
    }
  }

  int place_of(const std::string& text, std::size_t depth) {
    const auto [entry, is_new] =
        places_.try_emplace(std::string(2 * depth, ' ') + text, static_cast<int>(lines_.size()));
    if (is_new) lines_.push_back(entry->first);
    return entry->second;
  }

  std::vector<std::string_view> texts(const Story::Code& code) const {
    std::vector<std::string_view> all;
    all.reserve(code.size());
    for (const int place : code) all.push_back(unindented(lines_[place]));
    return all;
  }

  std::vector<std::string>& lines_;
  std::unordered_map<std::string, int> places_;
  std::unordered_map<const ir::StmtNode*, Printed> printed_;
};

Listing facts_of(const ir::Function& function) {
  Listing all;
  for (const ir::Kernel& region : function.regions) {
    const Listing own = list_facts(region);
    for (const auto part :
         {&Listing::shapes, &Listing::declared, &Listing::guarded, &Listing::allowed}) {
      for (const std::string& item : own.*part) {
        if (std::ranges::count(all.*part, item) == 0) (all.*part).push_back(item);
      }
    }
  }
  return all;
}

/// Runs of steps that the same lines took.
std::vector<Steps> group(const std::vector<Journal::Step>& steps) {
  const auto is_same_line = [](const SourceRange& a, const SourceRange& b) {
    return a.file == b.file && a.begin == b.begin;
  };
  std::vector<Steps> groups;
  for (auto first = steps.begin(); first != steps.end();) {
    const auto end = std::find_if(first, steps.end(), [&](const Journal::Step& step) {
      return !std::ranges::equal(step.lines, first->lines, is_same_line);
    });
    groups.emplace_back(std::exchange(first, end), end);
  }
  return groups;
}

/// The first region that differs, if any does.
std::optional<std::size_t> changed_region(const ir::Function& before, const ir::Function& after) {
  for (std::size_t r = 0; r < before.regions.size(); ++r) {
    if (before.regions[r].body != after.regions[r].body) return r;
  }
  return std::nullopt;
}

/// `states` has the function after each scene.
void illustrate(Story::Chapter& chapter, const std::vector<const ir::Function*>& states,
                const runner::GivenSizes& given) {
  std::vector<std::pair<std::size_t, std::size_t>> wanted = {{0, 0}};  // Scenes and regions.
  for (std::size_t s = 1; s < states.size(); ++s) {
    if (const auto region = changed_region(*states[s - 1], *states[s]))
      wanted.emplace_back(s, *region);
  }
  if (wanted.size() > 1) wanted[0].second = wanted[1].second;

  std::map<std::size_t, Sizes> sizes;
  std::optional<Nest> drawn;
  std::shared_ptr<const Pictures> pictures;
  const std::size_t count = std::min(wanted.size(), kMostDrawn);
  for (std::size_t n = 0; n < count; ++n) {
    const auto [scene, region] = wanted[n == 0 ? 0 : n * (wanted.size() - 1) / (count - 1)];
    if (!sizes.contains(region)) {
      sizes[region] =
          choose_sizes(states.front()->regions[region], states.back()->regions[region], given);
    }
    Nest nest(states[scene]->regions[region], sizes[region]);
    if (nest != drawn) pictures = std::make_shared<const Pictures>(draw(nest));
    drawn = std::move(nest);
    chapter.scenes[scene].sizes = sizes[region];
    chapter.scenes[scene].pictures = pictures;
  }
}

Story::Chapter tell(const Journal::Chapter& record, const Options& options, Lister& lister) {
  Story::Chapter chapter{.kernel = record.before.name,
                         .target = record.target->label(),
                         .caches = options.caches,
                         .ruled_out = record.ruled_out};
  if (chapter.caches.empty() && !record.target->gpu) chapter.caches = host_caches();

  Story::Code code = lister.list(record.before);
  chapter.scenes.push_back({.change = lister.change({}, code), .facts = facts_of(record.before)});
  std::vector<const ir::Function*> states = {&record.before};
  for (const Steps steps : group(record.steps)) {
    Story::Scene scene{.where = steps.front().lines, .facts = facts_of(steps.back().after)};
    const Story::Code before = code;
    for (const Journal::Step& step : steps) {
      const Story::Code earlier = std::exchange(code, lister.list(step.after));
      scene.steps.push_back({step.traced.step->primitive->name, rewrites::call_text(step.traced),
                             lister.change(earlier, code), step.ruled_out, step.questions});
      for (const checker::RuledOut& entry : step.ruled_out) merge_into(scene.ruled_out, entry);
    }
    scene.change = lister.change(before, code);
    chapter.scenes.push_back(std::move(scene));
    states.push_back(&steps.back().after);
  }
  illustrate(chapter, states, options.sizes);
  return chapter;
}

}  // namespace

Story::Story(const Journal& journal, const Options& options) {
  std::vector<ir::Kernel> regions;
  for (const Journal::Chapter& record : journal.chapters)
    std::ranges::copy(record.before.regions, std::back_inserter(regions));
  require_known_sizes(regions, options.sizes);
  Lister lister(lines);
  for (const Journal::Chapter& record : journal.chapters)
    chapters.push_back(tell(record, options, lister));
}

std::vector<std::string> region_entries(std::string_view output) {
  constexpr std::string_view kOpening = "// loopwright: begin, ";
  constexpr std::string_view kEntry = "//   ";
  std::vector<std::string> entries;
  std::istringstream stream{std::string(output)};
  bool is_inside = false;
  for (std::string line; std::getline(stream, line);) {
    if (line.ends_with('\r')) line.pop_back();
    line.erase(0, line.find_first_not_of(" \t"));
    if (line.starts_with(kOpening)) {
      entries.push_back(line.substr(kOpening.size()));
      is_inside = true;
    } else if (is_inside && line.starts_with(kEntry)) {
      line.erase(0, kEntry.size());
      if (!line.starts_with(' ')) entries.emplace_back();
      entries.back() += (entries.back().empty() ? "" : " ") + std::string(unindented(line));
    } else {
      is_inside = false;
    }
  }
  return entries;
}

}  // namespace lw::cli
