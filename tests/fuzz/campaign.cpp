#include "tests/fuzz/campaign.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <span>
#include <unordered_set>

#include "engine/home.h"
#include "ir/print.h"
#include "ir/traverse.h"
#include "tests/fuzz/compiled.h"
#include "tests/fuzz/shrink.h"
#include "tests/fuzz/workbench.h"

namespace lw::fuzz {
namespace {

using rewrites::Schedule;

constexpr std::size_t kKernelsInAFile = 100;
constexpr std::size_t kSamplesInAProgram = 32;
constexpr int kWalks = 10;
constexpr int kMostDraws = 24;
constexpr std::size_t kMostMoves = 7;
/// A walk ends when its kernel has grown past this.
constexpr std::size_t kMostStatements = 60;
/// A few kernels, whose questions are not linear, would otherwise take most of the time.
constexpr std::size_t kMostZ3Questions = 12;

/// Adds the processor time of its life to a move's.
class Stopwatch {
 public:
  explicit Stopwatch(Usage& usage) : usage_(usage) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() {
    const double seconds = static_cast<double>(std::clock() - start_) / CLOCKS_PER_SEC;
    usage_.seconds += seconds;
    usage_.slowest = std::max(usage_.slowest, seconds);
  }

 private:
  Usage& usage_;
  std::clock_t start_ = std::clock();
};

/// What all the kernels of one file share.
struct Batch {
  const Settings& settings;
  const ir::Target& target;
  Tally& tally;
  std::shared_ptr<const SourceFile> file;
  frontend::TranslationUnit unit{file, {{}, engine::home_folder("include")}};

  /// False if `action` was refused. An internal error is passed on.
  template <class Action>
  bool succeeds(const std::string& name, const Action& action) {
    Usage& usage = tally.moves[name];
    const Stopwatch stopwatch(usage);
    ++usage.tried;
    try {
      action();
    } catch (const Failure& failure) {
      if (failure.diagnostic.problem == Problem::Internal) throw;
      const std::vector<Note>& notes = failure.diagnostic.notes;
      if (settings.verbose != 0)
        fmt::print("  {} [{}] {}\n", name, tag(failure.diagnostic),
                   notes.empty() ? failure.what() : notes.front().message);
      return false;
    }
    ++usage.accepted;
    return true;
  }

  void report(const Failing& failing) {
    ++tally.failures;
    fmt::print("\n{}\n", as_case(shrink(failing, target), target));
    std::fflush(stdout);
  }
};

/// Takes random walks from one kernel, and judges the schedule after each move.
class Explorer {
 public:
  Explorer(Batch& batch, std::int64_t seed, std::string function)
      : batch_(batch), seed_(seed), failing_{kernel_name(seed), std::move(function)} {}

  /// The sample is the last schedule of one walk; the `Failing` says how to replay it.
  std::optional<std::pair<Sample, Failing>> explore() {
    ++batch_.tally.kernels;
    if (batch_.settings.verbose != 0) fmt::print("{}", failing_.function);
    MaybeFinding found;
    try {
      if (!batch_.succeeds("(read)", [&] { open(); })) {
        ++batch_.tally.unread;
        return {};
      }
      found = oracle_->compare(workbench_->schedule().kernel()).finding;
      for (int i = 0; i < kWalks && !found; ++i) found = walk();
      if (!found) return print_sample();
    } catch (const std::exception& error) {
      found = Finding{"internal error", error.what()};
    }
    record_moves();
    failing_.finding = *found;
    batch_.report(failing_);
    return {};
  }

 private:
  void open() {
    workbench_.emplace(batch_.unit, failing_.name, batch_.target, solver_);
    workbench_->seed(seed_);
    oracle_.emplace(workbench_->schedule().first_state().as_read);
    seen_.insert(ir::to_string(workbench_->schedule().kernel().body));
  }

  void record_moves() {
    failing_.moves.clear();
    for (const Move& move : moves_) failing_.moves.push_back(move.text());
  }

  MaybeFinding walk() {
    Schedule& schedule = workbench_->schedule();
    schedule.restore(schedule.first_state());
    moves_.clear();
    counted_steps_ = 0;
    bool has_changed = true;
    for (int i = 0; i < kMostDraws && moves_.size() < kMostMoves; ++i) {
      if (solver_.statistics().z3 > kMostZ3Questions) break;
      std::optional<Move> move;
      {
        const Stopwatch stopwatch(batch_.tally.moves["(draw)"]);
        move = workbench_->draw(moves_.empty() ? "" : moves_.back().name, has_changed);
      }
      has_changed = move && play(*move);
      if (!has_changed) continue;
      if (MaybeFinding found = judge()) return found;
      if (ir::count_statements(schedule.kernel().body) > kMostStatements) break;
    }
    return {};
  }

  bool play(const Move& move) {
    if (batch_.settings.verbose != 0) {
      fmt::print("{}\n", move.text());
      std::fflush(stdout);
    }
    Schedule::State before = workbench_->schedule().state();
    moves_.push_back(move);
    if (batch_.succeeds(move.name, [&] { workbench_->play(move); })) return true;
    moves_.pop_back();
    workbench_->schedule().restore(std::move(before));
    return false;
  }

  MaybeFinding judge() {
    const Schedule& schedule = workbench_->schedule();
    const ir::Kernel& kernel = schedule.kernel();
    if (kernel.body == schedule.state().original.body || !seen_.insert(fingerprint(kernel)).second)
      return {};
    // A walk goes on from here, since later moves may complete the schedule.
    if (!batch_.succeeds("(prove)", [&] { schedule.prove(); })) {
      ++batch_.tally.unproved;
      const MaybeFinding averted = oracle_->compare(kernel).finding;
      batch_.tally.averted += averted ? 1 : 0;
      if (averted) {
        fmt::print("only the final proof stops {} ({}) after:\n", failing_.name, averted->kind);
        for (const Move& move : moves_) fmt::print("  {}\n", move.text());
      }
      return {};
    }
    Comparison comparison;
    batch_.succeeds("(interpret)", [&] { comparison = oracle_->compare(kernel); });
    // The interpreter's indices have 64 bits. It is for the back end to refuse a larger one.
    if (comparison.finding && comparison.finding->kind == "undefined arithmetic" &&
        !prints({schedule.state().original, kernel})) {
      ++batch_.tally.unproved;
      return {};
    }
    if (comparison.finding || !comparison.did_work) return comparison.finding;

    ++batch_.tally.schedules;
    batch_.tally.comparisons += static_cast<std::int64_t>(comparison.agreed.size());
    for (const rewrites::Step* step = schedule.state().last.get();
         step != nullptr && step->number > counted_steps_; step = step->previous.get())
      ++batch_.tally.moves[step->primitive->name].steps;
    counted_steps_ = schedule.steps();
    if (!longest_ || schedule.steps() > longest_->state.last->number)
      longest_ = {schedule.state(), moves_, std::move(comparison.agreed)};
    return {};
  }

  /// The text, with what it does not show.
  static std::string fingerprint(const ir::Kernel& kernel) {
    std::string text = ir::to_string(kernel.body);
    ir::walk(kernel.body, [&](const ir::Stmt& stmt) {
      const auto* loop = ir::as<ir::For>(stmt);
      if (loop != nullptr && (loop->unroll_hint > 1 || !loop->function.empty()))
        text += fmt::format("{} {} {}", ir::headline(stmt), loop->unroll_hint, loop->function);
    });
    return text;
  }

  bool prints(const backends::Scheduled& kernel) {
    return batch_.succeeds("(print)", [&] {
      backends::print_file(*batch_.file, backends::sole_version(batch_.target, {kernel}), solver_);
    });
  }

  std::optional<std::pair<Sample, Failing>> print_sample() {
    if (!longest_) return {};
    moves_ = longest_->moves;
    Sample sample{{longest_->state.original, longest_->state.current}};
    if (!prints(sample.kernel)) return {};
    ++batch_.tally.printed;
    for (const Trial* trial : longest_->agreed) sample.trials.push_back(*trial);
    record_moves();
    return std::pair(std::move(sample), failing_);
  }

  struct Walk {
    Schedule::State state;
    std::vector<Move> moves;
    std::vector<const Trial*> agreed;
  };

  Batch& batch_;
  std::int64_t seed_;
  Failing failing_;
  checker::Solver solver_;
  std::optional<Workbench> workbench_;
  std::optional<Oracle> oracle_;
  std::unordered_set<std::string> seen_;
  std::vector<Move> moves_;
  int counted_steps_ = 0;
  std::optional<Walk> longest_;
};

/// Compiles them as one program, and halves that until each failure stands alone.
void compile(Batch& batch, std::span<const std::pair<Sample, Failing>> samples) {
  std::vector<Sample> together;
  for (const auto& [sample, failing] : samples) together.push_back(sample);
  checker::Solver solver;
  const MaybeFinding found = run_compiled(*batch.file, together, batch.target, solver);
  if (!found) return;
  if (samples.size() == 1) {
    Failing failing = samples.front().second;
    failing.finding = *found;
    return batch.report(failing);
  }
  for (const auto half : {samples.first(samples.size() / 2), samples.subspan(samples.size() / 2)}) {
    if (batch.tally.failures < batch.settings.failures) compile(batch, half);
  }
}

}  // namespace

std::vector<std::string> seldom_accepted(const Tally& tally, const Settings& settings) {
  std::vector<std::string> names;
  for (const rewrites::Primitive& primitive : rewrites::primitives()) {
    if (primitive.name == "distribute" || primitive.name == "insert") continue;
    const auto usage = tally.moves.find(primitive.name);
    if ((usage != tally.moves.end() ? usage->second.steps : 0) < settings.each)
      names.push_back(primitive.name);
  }
  return names;
}

Tally run_campaign(const Settings& settings, const ir::Target& target) {
  Tally tally;
  const auto is_done = [&] {
    const bool is_covered = seldom_accepted(tally, settings).empty();
    return tally.schedules >= settings.schedules * (is_covered ? 1 : 2) ||
           tally.failures >= settings.failures;
  };
  for (std::int64_t seed = settings.seed; !is_done();) {
    const std::vector<std::string> functions = draw_kernels(seed, kKernelsInAFile);
    std::string text;
    for (const std::string& function : functions) text += function + "\n";
    Batch batch{settings, target, tally, source_file(text)};

    std::vector<std::pair<Sample, Failing>> samples;
    for (std::size_t i = 0; i < functions.size() && !is_done(); ++i) {
      if (auto sample = Explorer(batch, seed++, functions[i]).explore())
        samples.push_back(std::move(*sample));
    }
    if (tally.kernels == tally.unread)
      fail(Problem::Internal, "no kernel could be opened; '--verbose 1' says why");
    // The compiled samples are spread evenly over the run.
    const std::int64_t due =
        settings.compile * std::min(tally.schedules, settings.schedules) / settings.schedules;
    for (std::span rest(samples); tally.compiled < due && !rest.empty();) {
      const std::size_t count = std::min(
          {rest.size(), kSamplesInAProgram, static_cast<std::size_t>(due - tally.compiled)});
      compile(batch, rest.first(count));
      tally.compiled += static_cast<std::int64_t>(count);
      rest = rest.subspan(count);
    }
    fmt::print(stderr, "{} schedules, up to seed {}\n", tally.schedules, seed - 1);
  }
  return tally;
}

}  // namespace lw::fuzz
