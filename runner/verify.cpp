#include "runner/verify.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/gpu.h"
#include "ir/print.h"
#include "runner/inventable.h"
#include "runner/programs.h"
#include "runner/worker_text.h"
#include "support/diagnostic.h"

namespace lw::runner {
namespace {

constexpr std::size_t kBatchBytes = std::size_t{16} << 20;
/// A kernel with few sizes to choose from gets this many rounds of data in all.
constexpr std::size_t kFewestRounds = 24;
constexpr std::size_t kFewestUsefulInputs = 8;
constexpr double kFallbackWork = 1 << 13;

std::vector<const Request*> requests_of(std::span<const Trial> trials) {
  std::vector<const Request*> requests;
  for (const Trial& trial : trials) requests.push_back(&trial.request);
  return requests;
}

class Verifier {
 public:
  Verifier(const Workspace& workspace, const Subject& subject, const Programs& programs,
           const KernelPair& kernel)
      : workspace_(workspace),
        subject_(subject),
        programs_(programs),
        kernel_(kernel),
        outline_(kernel.after.body),
        reached_(outline_.mark_count()),
        report_{.kernel = kernel.before.name,
                .compiler = programs.compiler,
                .branches = outline_.branches(),
                .machines = programs.machines,
                .has_address_sanitizer = programs.has_address_sanitizer,
                .passed_nvcc = programs.passed_nvcc} {}

  Verified verify(std::size_t number, gpu::Recording* recording) {
    recording_ = recording;
    const SizePlan plan = plan_sizes(kernel_, outline_);
    TrialMaker maker(kernel_, number, plan.steers);
    const std::size_t rounds = 1 + kFewestRounds / (plan.sizes.size() + 1);
    std::vector<Trial> batch;
    std::size_t bytes = 0;
    for (const Sizes& sizes : plan.sizes) {
      workspace_.stop_if_interrupted();
      for (std::size_t round = 0; round < rounds; ++round) {
        for (Trial& trial : maker.make(sizes)) {
          for (const Region& region : trial.request.regions) bytes += region.bytes.size();
          batch.push_back(std::move(trial));
        }
      }
      if (bytes < kBatchBytes && &sizes != &plan.sizes.back()) continue;
      run(std::exchange(batch, {}));
      bytes = 0;
    }
    report_.skipped += maker.dropped();
    report_.branches_reached = outline_.branches_entered(reached_);
    require_evidence();
    return report_;
  }

 private:
  /// Removes the trials on which the original is undefined, and returns its replies to the rest.
  std::vector<Reply> run_original(std::vector<Trial>& trials) {
    std::vector<Reply> replies;
    while (replies.size() < trials.size()) {
      Replies some = call(workspace_, programs_.original,
                          requests_of(std::span(trials).subspan(replies.size())),
                          {.threads = 1,
                           .locates_faults = first_fault_.empty(),
                           .machine = programs_.source_machine.value_or(report_.machines.front())});
      std::ranges::move(some.replies, std::back_inserter(replies));
      if (!some.crash) break;
      if (some.crash->exit.timed_out) {
        fail(Problem::Unsupported,
             fmt::format("the original '{}' does not finish with {}", report_.kernel,
                         describe(kernel_.before, trials[replies.size()].arguments)),
             kernel_.before.where);
      }
      if (first_fault_.empty()) first_fault_ = gist(some.crash->exit.log);
      trials.erase(trials.begin() + std::ssize(replies));
      ++report_.skipped;
    }
    return replies;
  }

  Replies run_scheduled(std::span<const Trial> trials, const std::vector<Reply>& expected,
                        const Setting& setting, Tally& tally) {
    Replies actual = call(workspace_, programs_.scheduled, requests_of(trials), setting);
    try {
      for (std::size_t t = 0; t < actual.replies.size(); ++t) {
        compare_replies(kernel_, trials[t], expected[t], actual.replies[t], tally);
      }
      if (actual.crash)
        report_crash(subject_, kernel_, trials[actual.replies.size()], *actual.crash);
    } catch (Failure& failure) {
      if (setting.machine.evidence != Evidence::Hardware)
        failure.diagnostic.details.push_back("it ran " + describe({setting.machine}));
      throw;
    }
    return actual;
  }

  /// On a GPU, the fallback would hide a launch that fails.
  void require_same_path(const Reply& emulated, const Reply& real, const Trial& trial,
                         const Machine& machine) const {
    if (real.took_fast_path || !emulated.took_fast_path) return;
    throw Failure({.problem = Problem::Unsafe,
                   .message = fmt::format("the scheduled '{}' falls back to the original code {}",
                                          report_.kernel, describe({machine})),
                   .where = kernel_.before.where,
                   .rule = "unverified",
                   .details = {"with " + describe(kernel_.before, trial.arguments),
                               "under emulation it uses the GPU, so a call of CUDA has failed"}});
  }

  /// Returns the replies of the first machine.
  std::vector<Reply> run_everywhere(const std::vector<Trial>& trials,
                                    const std::vector<Reply>& expected) {
    std::vector<Reply> first;
    Tally repeated;
    std::vector<Machine> usable;
    for (Machine machine : report_.machines) {
      Replies actual =
          run_scheduled(trials, expected, {Mode::GuardEnd, kVerifiedThreads, true, machine},
                        usable.empty() ? report_.elements : repeated);
      if (!actual.has_started) continue;
      for (std::size_t t = 0; t < first.size() && !machine.suffix.empty(); ++t)
        require_same_path(first[t], actual.replies[t], trials[t], machine);
      if (usable.empty()) first = std::move(actual.replies);
      machine.vector_bits = actual.vector_bits;
      usable.push_back(machine);
    }
    report_.machines = usable;
    if (ir::uses_gpu(kernel_.after.body)) {
      run_without_gpu(trials, expected, usable.front());
    } else {
      run_scheduled(trials, expected, {Mode::GuardStart, 1, true, usable.back()}, repeated);
    }
    return first;
  }

  /// The host entry must fall back where the emulation has no device, or fails its first or its
  /// second allocation.
  void run_without_gpu(std::span<const Trial> trials, const std::vector<Reply>& expected,
                       Machine machine) {
    const auto is_cheap = [](const Trial& trial) { return trial.sizes->work <= kFallbackWork; };
    trials = trials.first(std::ranges::find_if_not(trials, is_cheap) - trials.begin());
    const std::string means = machine.means;
    Tally repeated;
    for (const char* setting : {"CUDA_VISIBLE_DEVICES=", "LOOPWRIGHT_GPU_ALLOCATIONS=0",
                                "LOOPWRIGHT_GPU_ALLOCATIONS=1"}) {
      machine.environment = {setting};
      machine.means = fmt::format("{}, with {}", means, setting);
      run_scheduled(trials, expected, {Mode::GuardStart, 1, true, machine}, repeated);
    }
    report_.fallbacks += trials.size();
  }

  void run(std::vector<Trial> trials) {
    const std::vector<Reply> expected = run_original(trials);
    const std::vector<Reply> actual = run_everywhere(trials, expected);
    for (std::size_t t = 0; t < trials.size(); ++t) {
      const Trial& trial = trials[t];
      ++report_.inputs;
      if (recording_ != nullptr && !trial.overlap)
        gpu::record_trial(kernel_, trial, expected[t], actual[t].took_fast_path, *recording_);
      if (trial.overlap) ++report_.overlapping;
      if (trial.reference.did_work) ++useful_;
      if (!actual[t].took_fast_path && is_changed()) continue;
      if (actual[t].took_fast_path) ++report_.fast_path;
      new_code_worked_ = new_code_worked_ || trial.reference.did_work;
      for (std::size_t m = 0; m < reached_.size(); ++m) {
        reached_[m] = reached_[m] || trial.sizes->marks[m];
      }
    }
  }

  bool is_changed() const { return kernel_.before.body != kernel_.after.body; }

  void require_evidence() const {
    if (useful_ < kFewestUsefulInputs) {
      throw Failure(
          {.problem = Problem::Unsupported,
           .message = fmt::format("cannot invent inputs for '{}': only {} of {} were valid and not "
                                  "empty",
                                  report_.kernel, useful_, report_.inputs + report_.skipped),
           .where = kernel_.before.where,
           .details = first_fault_,
           .help = "say what the kernel needs with lw::assume and lw::range, or give a main() with "
                   "--driver"});
    }
    if (const Tally& all = report_.elements; all.unjudged > all.exact + all.bounded) {
      throw Failure({.problem = Problem::Unsupported,
                     .message = fmt::format("cannot judge '{}': most results differ, and rounding "
                                            "could explain any difference",
                                            report_.kernel),
                     .where = kernel_.before.where,
                     .help = "narrow the inputs with lw::range, or verify with fewer opt-ins"});
    }
    if (new_code_worked_) return;
    Diagnostic never{.problem = Problem::Unsafe,
                     .message = fmt::format(
                         "the fast path of '{}' never ran, so it is not verified", report_.kernel),
                     .where = kernel_.before.where,
                     .rule = "unverified",
                     .details = {"every input that was not empty took the original code"}};
    for (const ir::Fact& fact : kernel_.after.guarded) {
      never.details.push_back("guarded: " + ir::to_string(fact.condition));
    }
    throw Failure(std::move(never));
  }

  const Workspace& workspace_;
  const Subject& subject_;
  const Programs& programs_;
  const KernelPair& kernel_;
  gpu::Recording* recording_ = nullptr;
  Outline outline_;
  Outline::Marks reached_;
  Verified report_;
  std::size_t useful_ = 0;
  bool new_code_worked_ = false;
  std::vector<std::string> first_fault_;
};

}  // namespace

std::vector<Verified> verify(const Subject& subject, gpu::Folder* exported) {
  for (const KernelPair& kernel : subject.kernels) require_inventable_inputs(kernel);
  const Workspace workspace;
  const Programs programs = build_programs(workspace, subject, Purpose::Checking);
  std::vector<Verified> reports;
  gpu::Recording recording;
  for (std::size_t number = 0; number < subject.kernels.size(); ++number) {
    reports.push_back(Verifier(workspace, subject, programs, subject.kernels[number])
                          .verify(number, exported != nullptr ? &recording : nullptr));
  }
  if (exported != nullptr) {
    *exported =
        recording.to_folder("Compares a scheduled file on a GPU with what its original gave.",
                            scheduled_program(subject), worker_text(),
                            joined({subject.user_flags, subject.output_flags}), " end");
    gpu::add_headers(subject, *exported);
  }
  return reports;
}

}  // namespace lw::runner
