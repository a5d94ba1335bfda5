#include "cli/explain/telling.h"

namespace lw::cli {
namespace {

Json describe(const Story::Change& change) {
  return {{"at", change.at}, {"marks", change.marks}, {"lines", change.lines}};
}

Json describe(const std::vector<checker::RuledOut>& ruled_out) {
  Json list = Json::array();
  for (const auto& [rule, hazard, times] : ruled_out)
    list.push_back({{"rule", rule}, {"hazard", hazard}, {"times", times}});
  return list;
}

Json describe(const Amount& amount) {
  return {{"bytes", amount.extent == Touches::Extent::Unknown ? Json() : Json(amount.bytes)},
          {"at_least", amount.extent == Touches::Extent::Some}};
}

/// Each three numbers are the first cell, the step to the next, and the count.
std::vector<int> as_progressions(const std::vector<int>& order) {
  std::vector<int> numbers;
  for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
    const int step = first + 1 < order.size() ? order[first + 1] - order[first] : 0;
    for (end = first + 1; end < order.size() && order[end] - order[end - 1] == step;) ++end;
    numbers.insert(numbers.end(), {order[first], step, static_cast<int>(end - first)});
  }
  return numbers;
}

Json describe(const Traversal& grid) {
  return {{"origin", {grid.box.top, grid.box.left}},
          {"elements", {grid.box.rows, grid.box.columns}},
          {"cells", {grid.rows, grid.columns}},
          {"order", as_progressions(grid.order)}};
}

Json describe(const Pictures& pictures, const Sizes& sizes) {
  Json buffers = Json::array();
  for (const Pictures::Buffer& buffer : pictures.buffers) {
    Json traversals = Json::array();
    for (const Traversal& grid : buffer.traversals) traversals.push_back(describe(grid));
    buffers.push_back(
        {{"name", buffer.name}, {"local", buffer.is_local}, {"traversals", traversals}});
  }
  Json sets = Json::array();
  for (const WorkingSet& set : pictures.working_sets) {
    Json amounts = Json::array();
    for (const Amount& amount : set.amounts) amounts.push_back(describe(amount));
    sets.push_back({{"loop", set.loop.empty() ? Json() : Json(set.loop)},
                    {"depth", set.depth},
                    {"trips", set.trips},
                    {"buffers", amounts},
                    {"total", describe(set.total)}});
  }
  return {{"sizes", sizes}, {"buffers", buffers}, {"working_sets", sets}};
}

Json describe(const Story::Scene& scene) {
  Json where = Json::array();
  for (const SourceRange& line : scene.where)
    where.push_back({{"file", line.file->path}, {"line", line.line()}, {"text", line.text()}});
  Json steps = Json::array();
  for (const Story::Step& step : scene.steps) {
    steps.push_back({{"primitive", step.primitive},
                     {"call", step.call},
                     {"change", describe(step.change)},
                     {"ruled_out", describe(step.ruled_out)},
                     {"questions", step.questions}});
  }
  return {{"where", where},
          {"steps", steps},
          {"change", describe(scene.change)},
          {"ruled_out", describe(scene.ruled_out)},
          {"shapes", scene.facts.shapes},
          {"allowed", scene.facts.allowed},
          {"declared", scene.facts.declared},
          {"guarded", scene.facts.guarded},
          {"pictures", scene.pictures ? describe(*scene.pictures, scene.sizes) : Json()}};
}

}  // namespace

Json as_json(const Story& story, const std::optional<std::string>& output) {
  Json kernels = Json::array();
  for (const Story::Chapter& chapter : story.chapters) {
    Json scenes = Json::array();
    for (const Story::Scene& scene : chapter.scenes) scenes.push_back(describe(scene));
    kernels.push_back({{"name", chapter.kernel},
                       {"target", chapter.target},
                       {"caches", chapter.caches},
                       {"scenes", std::move(scenes)},
                       {"ruled_out", describe(chapter.ruled_out)}});
  }
  return {{"kernels", std::move(kernels)},
          {"lines", story.lines},
          {"regions", output ? Json(region_entries(*output)) : Json()}};
}

}  // namespace lw::cli
