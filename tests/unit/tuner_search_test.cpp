#include <cmath>
#include <set>

#include "tests/unit/catch.h"
#include "tuner/records.h"
#include "tuner/script.h"
#include "tuner/search.h"

namespace lw::tuner {
namespace {

/// Stands for a script that is run with some choices.
class Script {
 public:
  explicit Script(Choices choices) : choices_(std::move(choices)) {}

  int choose(const std::string& name, const std::vector<std::string>& options) {
    const bool is_offered = std::ranges::count(options, choices_[name]) > 0;
    path.push_back({name, is_offered ? choices_[name] : options.front(), options});
    return std::stoi(path.back().taken);
  }

  Measurement taking(double seconds) const {
    return {path, Verdict::Measured, seconds, 0, steering_prelude(choices_of(path))};
  }

  Path path;

 private:
  Choices choices_;
};

/// Its options depend on earlier decisions, and it has 1 + 1 + 3 + 2 * 2 paths.
Measurement branching(const Choices& choices) {
  Script script(choices);
  const int form = script.choose("form", {"1", "2", "3", "4"});
  if (form == 2) return {script.path, Verdict::Refused};
  if (form == 3) script.choose("size", {"8", "16", "32"});
  if (form == 4 && script.choose("rows", {"1", "2"}) > 0) script.choose("size", {"4", "8"});
  return script.taking(form);
}

/// Like a register tile: larger is better until it spills. It has 4,320 paths.
Measurement tiled(const Choices& choices) {
  Script script(choices);
  const int rows = script.choose("rows", {"1", "2", "3", "4", "6", "8", "12", "14"});
  const int vectors = script.choose("vectors", {"1", "2", "3", "4", "6", "8"});
  const int block = script.choose("block", {"32", "64", "128", "256", "512", "1024"});
  const int unroll = script.choose("unroll", {"1", "2", "4", "8", "16"});
  const int form = script.choose("form", {"1", "2", "3"});
  return script.taking((1.0 / rows + 1.0 / vectors + (rows * vectors > 26 ? 1.5 : 0.5)) *
                       (1 + 0.15 * std::abs(std::log2(block / 256.0))) *
                       (1 + 0.08 * std::abs(std::log2(unroll / 4.0))) * (form == 2 ? 1 : 1.3));
}

std::vector<Measurement> explore(Search search, Measurement (*run)(const Choices&),
                                 std::size_t most, std::size_t width = 1) {
  while (search.measurements().size() < most) {
    const std::vector<Proposal> proposals = search.propose(width);
    if (proposals.empty()) break;
    for (const Proposal& proposal : proposals) {
      Measurement measurement = run(proposal.choices);
      measurement.proposer = proposal.proposer;
      search.record(measurement);
    }
  }
  return search.measurements();
}

TEST_CASE("a search tries each path of a branching script once, and then ends") {
  for (const bool is_guided : {false, true}) {
    const std::vector<Measurement> tried = explore({is_guided, 1}, branching, 100);
    std::set<Choices> different;
    for (const Measurement& each : tried) different.insert(choices_of(each.path));
    CHECK(tried.size() == 9);
    CHECK(different.size() == 9);
  }
  CHECK(explore({true, 1}, branching, 100, 4).size() < 100);
}

TEST_CASE("the guided search beats the random one, and uses each explorer") {
  double log_gain = 0;
  std::set<std::string> proposers;
  for (std::uint32_t seed = 1; seed <= 5; ++seed) {
    const std::vector<Measurement> guided = explore({true, seed}, tiled, 40);
    const std::vector<Measurement> random = explore({false, seed}, tiled, 40);
    log_gain += std::log(ranked(random).front()->seconds / ranked(guided).front()->seconds);
    for (const Measurement& each : guided) proposers.insert(each.proposer);
  }
  CHECK(std::exp(log_gain / 5) > 1.05);
  for (const char* explorer : {"evolution", "annealing", "random"})
    CHECK(proposers.count(explorer) == 1);
}

TEST_CASE("options are read as numbers where they are") {
  CHECK(numbers_in(R"({ 6, -2.5, f32 = "x\"4", 1e+20 })") == std::vector<double>{6, -2.5, 1e20});
  CHECK(distance("16", "32") < distance("16", "64"));
  CHECK(distance(R"({ "i", "j", "k" })", R"({ "j", "i", "k" })") == 2);
}

TEST_CASE("another script's choices carry over by their last words, to the nearest options") {
  Space space;
  space.learn(tiled({}).path, true);
  const Choices adapted = space.adapt({{"nest1.rows7", "13"}, {"block", "200"}, {"form", "\"x\""}});
  CHECK(
      adapted ==
      Choices{{"rows", "14"}, {"vectors", "1"}, {"block", "256"}, {"unroll", "1"}, {"form", "1"}});
}

TEST_CASE("a tuned script's heading comes off again") {
  const Path path = {{"end", "{ a = 1, 2 }"}, {"nest1.rows", "\"x = y\""}, {"size", "8"}};
  const std::string script = "-- Mine.\nlocal k = kernel(\"f\")\n";
  const std::string tuned = with_heading(script, path, {"two\nlines"});
  CHECK(without_heading(tuned).script == script);
  CHECK(without_heading(tuned).preferred == choices_of(path));
  CHECK(without_heading(script).script == script);
  const std::string edited = tuned.substr(0, tuned.find("size = 8,") + 8);
  CHECK(without_heading(edited).script == edited);
}

TEST_CASE("records of format 1 are read") {
  const Records records(LW_SOURCE_DIR "/tests/records/format-1.sqlite");
  const std::vector<Task> tasks = records.tasks();
  REQUIRE(tasks.size() == 1);
  CHECK(tasks[0].kernel == "sweep");
  CHECK(tasks[0].traits.at("loops at depth 0") == 1);
  const std::vector<Measurement> tried = records.measurements(tasks[0]);
  REQUIRE(tried.size() == 6);
  CHECK(std::ranges::count(tried, Verdict::Refused, &Measurement::verdict) == 1);
  CHECK(tried[0].path ==
        Path{{"threads", "false", {"false", "true"}}, {"tile", "2", {"2", "4", "8", "16", "32"}}});

  Task other = tasks[0];
  other.key = "another";
  CHECK(records.best_of_similar(other) == std::vector<Choices>{choices_of(ranked(tried)[0]->path)});
  other.traits = {{"loops at depth 0", 9}, {"loops at depth 1", 9}, {"stores of u8", 9}};
  CHECK(records.best_of_similar(other).empty());
}

}  // namespace
}  // namespace lw::tuner
