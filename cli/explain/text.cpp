#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/explain/telling.h"

namespace lw::cli {
namespace {

using Words = std::vector<std::string>;

constexpr std::size_t kContext = 2;
constexpr std::size_t kFewHazards = 6;
constexpr int kSketchRows = 8;
constexpr int kSketchColumns = 16;
constexpr std::size_t kSketchesAcross = 4;

std::string section(std::string_view title, const Words& items) {
  return items.empty()
             ? ""
             : fmt::format("  {:<11}{}\n", title, fmt::join(items, "\n" + std::string(13, ' ')));
}

std::string in_units(std::int64_t bytes) {
  auto amount = static_cast<double>(bytes);
  for (const char* unit : {"B", "KiB", "MiB"}) {
    if (amount < 1024) return fmt::format("{:.{}g} {}", amount, amount < 1000 ? 3 : 4, unit);
    amount /= 1024;
  }
  return fmt::format("{:.1f} GiB", amount);
}

std::string in_units(const Amount& amount) {
  if (amount.extent == Touches::Extent::Unknown) return "?";
  if (amount.extent == Touches::Extent::Some) return ">= " + in_units(amount.bytes);
  return amount.bytes == 0 ? "-" : in_units(amount.bytes);
}

std::string where_it_fits(const Amount& total, const std::vector<std::int64_t>& caches) {
  if (caches.empty() || total.extent != Touches::Extent::All) return "";
  const auto cache = std::ranges::find_if(caches, [&](auto bytes) { return total.bytes <= bytes; });
  return cache == caches.end() ? "  memory" : fmt::format("  L{}", cache - caches.begin() + 1);
}

std::string working_sets(const Pictures& pictures, const std::vector<std::int64_t>& caches) {
  std::vector<Words> rows = {{"working set"}};
  for (const Pictures::Buffer& buffer : pictures.buffers) rows[0].push_back(buffer.name);
  rows[0].emplace_back("all");
  for (const WorkingSet& set : pictures.working_sets) {
    Words& row = rows.emplace_back();
    row.push_back(set.loop.empty()
                      ? "the whole call"
                      : fmt::format("{:{}}one {} of {}", "", set.depth, set.loop, set.trips));
    for (const Amount& amount : set.amounts) row.push_back(in_units(amount));
    row.push_back(in_units(set.total));
  }
  std::vector<std::size_t> widths(rows[0].size());
  for (const Words& row : rows) {
    for (std::size_t c = 0; c < row.size(); ++c) widths[c] = std::max(widths[c], row[c].size());
  }
  std::string text;
  for (std::size_t r = 0; r < rows.size(); ++r) {
    text += fmt::format("  {:<{}}", rows[r][0], widths[0]);
    for (std::size_t c = 1; c < widths.size(); ++c)
      text += fmt::format("  {:>{}}", rows[r][c], widths[c]);
    text += (r == 0 ? "" : where_it_fits(pictures.working_sets[r - 1].total, caches)) + "\n";
  }
  return text;
}

/// Rows of digits: the tenth of the order in which each part is first touched.
Words sketch(const Traversal& grid) {
  const int rows = std::min(grid.rows, kSketchRows);
  const int columns = std::min(grid.columns, kSketchColumns);
  Words lines(rows, std::string(columns, '.'));
  std::vector<char*> order;
  for (const int cell : grid.order) {
    char& part =
        lines[cell / grid.columns * rows / grid.rows][cell % grid.columns * columns / grid.columns];
    if (std::exchange(part, '0') == '.') order.push_back(&part);
  }
  for (std::size_t n = 0; n < order.size(); ++n)
    *order[n] = static_cast<char>('0' + 10 * n / order.size());
  return lines;
}

std::string sketches(const Pictures& pictures) {
  std::vector<Words> all;
  for (const Pictures::Buffer& buffer : pictures.buffers) {
    if (buffer.traversals.empty()) continue;
    all.push_back(sketch(buffer.traversals.front()));
    all.back().insert(all.back().begin(), buffer.name);
  }
  std::string text = all.empty() ? "" : "  first touched, from 0 (early) to 9 (late)\n";
  for (std::size_t first = 0; first < all.size(); first += kSketchesAcross) {
    for (std::size_t row = 0; row <= kSketchRows; ++row) {
      std::string line;
      for (std::size_t b = first; b < std::min(all.size(), first + kSketchesAcross); ++b)
        line += fmt::format("  {:<{}} ", row < all[b].size() ? all[b][row] : "", kSketchColumns);
      line.erase(line.find_last_not_of(' ') + 1);
      if (!line.empty()) text += line + "\n";
    }
  }
  return text;
}

/// Makes the change to `code`, and shows it with a little of what is around it.
std::string diff(const Story& story, const Story::Change& change, Story::Code& code) {
  std::vector<std::pair<char, int>> rows;
  auto old = code.begin();
  auto next = change.lines.begin();
  while (rows.size() < change.at) rows.emplace_back(' ', *old++);
  for (const char mark : change.marks) {
    rows.emplace_back(mark, mark == '-' ? *old : *next++);
    if (mark != '+') ++old;
  }
  while (old != code.end()) rows.emplace_back(' ', *old++);

  code.clear();
  std::vector<bool> is_shown(rows.size() + 2 * kContext);
  for (std::size_t r = 0; r < rows.size(); ++r) {
    if (rows[r].first != '-') code.push_back(rows[r].second);
    for (std::size_t near = 0; rows[r].first != ' ' && near <= 2 * kContext; ++near)
      is_shown[r + near] = true;
  }
  std::string text;
  for (std::size_t r = 0; r < rows.size(); ++r) {
    if (!is_shown[r + kContext]) continue;
    if (!text.empty() && !is_shown[r + kContext - 1]) text += "    ...\n";
    text += fmt::format("  {} {}\n", rows[r].first, story.lines[rows[r].second]);
  }
  return text;
}

/// Such as "split, 2 reorder", in the order of first use.
std::string tally(const std::vector<Story::Step>& steps) {
  Words names;
  for (const Story::Step& step : steps) {
    if (std::ranges::count(names, step.primitive) == 0) names.push_back(step.primitive);
  }
  for (std::string& name : names) {
    const auto count = std::ranges::count(steps, name, &Story::Step::primitive);
    if (count > 1) name.insert(0, fmt::format("{} ", count));
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

/// The first for each rule, unless there are few.
Words hazards(const std::vector<checker::RuledOut>& ruled_out) {
  Words lines;
  for (const checker::RuledOut& entry : ruled_out) {
    const auto others = std::ranges::count(ruled_out, entry.rule, &checker::RuledOut::rule) - 1;
    if (ruled_out.size() <= kFewHazards || others == 0) {
      lines.push_back(fmt::format("{} [{}]", entry.hazard, entry.rule));
    } else if (&*std::ranges::find(ruled_out, entry.rule, &checker::RuledOut::rule) == &entry) {
      lines.push_back(fmt::format("{} [{}, and {} more]", entry.hazard, entry.rule, others));
    }
  }
  return lines;
}

Words added(Words now, const Words& before) {
  std::erase_if(now, [&](const std::string& item) { return std::ranges::count(before, item) > 0; });
  return now;
}

std::string heading(const Story::Scene& scene) {
  std::string text;
  for (const SourceRange& line : scene.where) {
    std::string_view code = line.text();
    code.remove_prefix(std::min(code.find_first_not_of(" \t"), code.size()));
    text += fmt::format("{}{}:{}: {}\n", text.empty() ? "" : "  in ", line.file->path, line.line(),
                        code);
  }
  return text.empty() ? "the script's last call\n" : text;
}

std::string chapter_text(const Story& story, const Story::Chapter& chapter) {
  std::string text = fmt::format("{}, for {}\n", chapter.kernel, chapter.target);
  Words caches;
  for (const std::int64_t bytes : chapter.caches)
    caches.push_back(fmt::format("L{} {}", caches.size() + 1, in_units(bytes)));
  if (!caches.empty()) text += section("caches", {fmt::format("{}", fmt::join(caches, ", "))});

  Story::Code code;
  Listing known;
  Sizes sizes;
  Words drawn;
  for (const Story::Scene& scene : chapter.scenes) {
    if (!scene.steps.empty())
      text += "\n" + heading(scene) + section("steps", {tally(scene.steps)});
    text += section("ruled out", hazards(scene.ruled_out)) +
            section("allowed", added(scene.facts.allowed, known.allowed)) +
            section("declared", added(scene.facts.declared, known.declared)) +
            section("guarded", added(scene.facts.guarded, known.guarded));
    known = scene.facts;
    if (scene.pictures && scene.sizes != std::exchange(sizes, scene.sizes)) {
      Words settings;
      for (const auto& [name, value] : sizes)
        settings.push_back(fmt::format("{} = {}", name, value));
      text += section("sizes", {fmt::format("{}", fmt::join(settings, ", "))});
    }
    Words parts = {diff(story, scene.change, code)};
    if (scene.pictures && !scene.pictures->buffers.empty()) {
      const Words next = {working_sets(*scene.pictures, chapter.caches), sketches(*scene.pictures)};
      std::ranges::copy(added(next, std::exchange(drawn, next)), std::back_inserter(parts));
    }
    for (const std::string& part : parts) text += part.empty() ? "" : "\n" + part;
  }
  return text;
}

}  // namespace

std::string as_text(const Story& story, const std::optional<std::string>& output) {
  Words parts;
  for (const Story::Chapter& chapter : story.chapters) {
    parts.push_back(chapter_text(story, chapter));
    if (output && !chapter.ruled_out.empty())
      parts.push_back("the result, proved again\n" +
                      section("ruled out", hazards(chapter.ruled_out)));
  }
  const Words entries = region_entries(output.value_or(""));
  if (!entries.empty())
    parts.push_back(fmt::format("the output\n  {}\n", fmt::join(entries, "\n  ")));
  return fmt::format("{}", fmt::join(parts, "\n"));
}

}  // namespace lw::cli
