#include "runner/hwcheck/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "runner/hwcheck/compare.h"
#include "runner/hwcheck/program.h"
#include "runner/lowering.h"
#include "runner/process.h"
#include "runner/programs.h"
#include "runner/wire.h"
#include "support/diagnostic.h"

namespace lw::runner::hwcheck {
namespace {

enum WireKind : std::uint8_t { kScalar, kMemory, kRow, kRowOfBools };

/// Memory goes against an inaccessible page at its end, then at its start, then is misaligned.
int placements(const Check& check) {
  return !check.is_on_gpu && std::ranges::count(check.operands, Kind::Pointer, &Operand::kind) > 0
             ? 3
             : 1;
}

void encode(const Job& job, const Sample& sample, int placement, std::string& out) {
  put(out, static_cast<std::int64_t>(job.number));
  put(out, static_cast<std::int64_t>(sample.variant));
  put(out, placement);
  put(out, std::ssize(sample.operands));
  for (std::size_t o = 0; o < sample.operands.size(); ++o) {
    const Kind kind = job.check->operands[o].kind;
    const ir::Type type = job.check->operands[o].declared->type;
    const Contents& contents = sample.operands[o];
    put(out, kind == Kind::Scalar     ? kScalar
             : kind == Kind::Pointer  ? kMemory
             : type == ir::Type::Bool ? kRowOfBools
                                      : kRow);
    if (kind == Kind::Scalar) {
      put(out, ir::to_bits(contents.scalar, type));
      continue;
    }
    put(out, std::ssize(contents.before));
    put(out, -contents.first * ir::bytes(type));
    put(out, contents.after.empty() ? 0 : 1);
    // A result starts as what no description is likely to give.
    out += job.check->operands[o].is_result ? std::string(contents.before.size(), '\x5A')
                                            : contents.before;
  }
}

class Listener {
 public:
  Listener(ReplyReader& replies, const Exit& exit, const Machine& machine)
      : replies_(replies), exit_(exit), machine_(machine) {}

  bool has_ended() const { return has_ended_; }

  /// Reads all of the job's replies, unless the program ended among them.
  Finding hear(const Job& job) {
    finding_ = {};
    for (const Sample& sample : job.samples) {
      for (int placement = 0; placement < placements(*job.check) && !has_ended_; ++placement)
        hear(*job.check, sample);
    }
    return finding_;
  }

 private:
  void conclude(Status status, std::string reason, Words details = {}) {
    if (finding_.status != Status::Passed) return;
    finding_ = {status, std::move(reason), std::move(details), finding_.ulps};
  }

  void hear_silence() {
    has_ended_ = true;
    if (const std::string intrinsic = missing_stand_in(exit_.log); !intrinsic.empty()) {
      return conclude(Status::NotRun,
                      fmt::format("this processor lacks it, and {} has no stand-in", intrinsic));
    }
    conclude(Status::Failed, exit_.timed_out ? "it does not finish" : "it ends the program",
             gist(exit_.log));
  }

  void hear(const Check& check, const Sample& sample) {
    const std::int64_t returned = replies_.word();
    const auto signal = static_cast<int>(replies_.word());
    const std::int64_t misused = replies_.word();
    const std::int64_t offset = replies_.word();
    if (replies_.ran_out()) return hear_silence();
    const auto report = [&](std::string reason, const Words& more = {}) {
      if (finding_.status == Status::Passed)
        conclude(Status::Failed, std::move(reason), joined({list_inputs(check, sample), more}));
    };
    if (misused >= 0 && misused < std::ssize(check.operands)) {
      report(fmt::format("it {} byte {} of '{}', which the description does not touch",
                         signal != 0 ? "accesses" : "writes", offset,
                         check.operands[static_cast<std::size_t>(misused)].declared->name));
    }
    if (signal != 0) {
      has_ended_ = true;
      if (signal == SIGILL && machine_.evidence != Evidence::Hardware)
        conclude(Status::NotRun, fmt::format("{} lacks it", machine_.means));
      return report(signal == SIGALRM ? "it does not finish"
                                      : fmt::format("it crashes ({})", ::strsignal(signal)),
                    gist(exit_.log));
    }
    if (returned == kUnavailable) conclude(Status::NotRun, "this machine lacks its unit");
    for (std::size_t o = 0; o < sample.operands.size(); ++o) {
      if (sample.operands[o].after.empty()) continue;
      const std::string_view actual = replies_.take(sample.operands[o].before.size());
      if (replies_.ran_out()) return hear_silence();
      if (finding_.status != Status::Passed) continue;
      if (auto reason = difference(check, sample, o, actual, finding_.ulps)) report(*reason);
    }
    if (returned == kStrayBits) {
      report("its result has the right elements, but not the bits that loading them gives",
             {"if the row leaves bits unspecified, declare an lw::packing for it"});
    }
  }

  ReplyReader& replies_;
  const Exit& exit_;
  const Machine& machine_;
  Finding finding_;
  bool has_ended_ = false;
};

}  // namespace

void record_job(const Job& job, gpu::Recording& recording) {
  recording.begin_case(job.check->subject->name);
  for (const Sample& sample : job.samples) {
    std::string request;
    encode(job, sample, 0, request);
    recording.add_request(request);
    recording.skip(sizeof(std::int64_t));
    recording.expect_word(0, "it crashes, or does not finish");
    recording.skip(2 * sizeof(std::int64_t));
    for (std::size_t o = 0; o < sample.operands.size(); ++o) {
      const std::string& after = sample.operands[o].after;
      const ir::Symbol& array = *job.check->operands[o].declared;
      if (after.empty()) continue;
      // A matrix unit may give a zero of either sign.
      std::vector<gpu::Recording::Leeway> leeways;
      if (job.check->instruction->own_rounding && ir::is_float(array.type)) {
        for (std::size_t e = 0; e < after.size() / static_cast<std::size_t>(ir::bytes(array.type));
             ++e) {
          const double value = ir::from_bits(element_at(after, e, array.type), array.type).real;
          leeways.push_back({value, value});
        }
      }
      recording.expect_elements(array.name, array.type, after, leeways);
    }
  }
}

std::vector<Finding> run_jobs(const Workspace& workspace, const std::string& program,
                              Machine& machine, int least_bits, std::span<const Job> jobs) {
  std::string requests;
  std::vector<std::size_t> starts;
  for (const Job& job : jobs) {
    starts.push_back(requests.size());
    for (const Sample& sample : job.samples) {
      for (int placement = 0; placement < placements(*job.check); ++placement)
        encode(job, sample, placement, requests);
    }
  }
  std::vector<Finding> findings;
  while (findings.size() < jobs.size()) {
    workspace.write("requests", std::string_view(requests).substr(starts[findings.size()]));
    const Exit exit = Child(workspace, "run",
                            {.words = joined({machine.launcher, {program + machine.suffix}}),
                             .limit = std::chrono::minutes(30),
                             .input = "requests",
                             .output = "replies"})
                          .wait();
    const std::string bytes = workspace.read("replies");
    ReplyReader replies(bytes);
    const auto bits = static_cast<int>(replies.word());
    if (replies.ran_out() && machine.is_optional) return {};
    if (replies.ran_out()) {
      throw Failure({.problem = Problem::Unsupported,
                     .message = "the test program does not start " + describe({machine}),
                     .details = gist(exit.log)});
    }
    machine.vector_bits = bits;
    if (bits < least_bits) return {};
    Listener listener(replies, exit, machine);
    while (findings.size() < jobs.size() && !listener.has_ended())
      findings.push_back(listener.hear(jobs[findings.size()]));
  }
  return findings;
}

}  // namespace lw::runner::hwcheck
