// The child's end. trial.cpp is the other.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmath>
#include <fstream>
#include <iostream>

#include "runner/driver.h"
#include "runner/entry.h"
#include "runner/programs.h"
#include "runner/verify.h"
#include "tuner/trial_wire.h"

namespace lw::tuner {
namespace {

namespace fs = std::filesystem;

/// The compiler and the program inherit the limits. If the tuner is killed, this process is asked
/// to end, and ends them.
void restrain(const Order& order) {
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  const rlimit no_core{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core);
  // AddressSanitizer maps terabytes.
  if (order.action == Order::Action::Verify) return;
  rlimit data{};
  ::getrlimit(RLIMIT_DATA, &data);
  data.rlim_cur = std::min<rlim_t>(data.rlim_cur, order.memory << 20);
  ::setrlimit(RLIMIT_DATA, &data);
}

std::string input_path(const Envelope& envelope, std::size_t size) {
  return fs::path(envelope.folder) / fmt::format("input{}", size);
}

/// Others may be making the same file, so it appears whole or not at all.
void publish(const std::string& path, const std::function<void(const std::string&)>& make) {
  const std::string draft = fmt::format("{}.{}", path, ::getpid());
  make(draft);
  fs::rename(draft, path);
}

void make_inputs(const Envelope& envelope, const runner::Subject& subject, Answer& answer) {
  const std::vector<runner::GivenSizes>& sizes = envelope.order.sizes;
  if (fs::exists(input_path(envelope, sizes.size() - 1))) return;
  for (std::size_t s = 0; s < sizes.size(); ++s) {
    const runner::TimedInput input = runner::timed_input(subject, sizes[s]);
    answer.arguments += (s == 0 ? "" : "; ") + input.arguments;
    publish(input_path(envelope, s), [&](const std::string& path) {
      if (!(std::ofstream(path, std::ios::binary) << input.bytes << std::flush))
        fail(Problem::BadInput, fmt::format("cannot write '{}'", path));
    });
  }
}

void build(const Envelope& envelope, runner::Subject subject, Answer& answer) {
  const Order& order = envelope.order;
  answer.is_blameless = true;
  if (runner::uses_gpu(subject)) fail(Problem::Unsupported, "'tune' cannot time a kernel on a GPU");
  runner::toolchain_for(subject, runner::Purpose::Timing);
  answer.is_unchanged = subject.scheduled == subject.original->text;
  std::erase_if(subject.kernels, [&](const runner::KernelPair& kernel) {
    return subject.drivers.empty() && kernel.before.name != order.kernel;
  });
  if (subject.kernels.empty()) {
    fail(Problem::BadInput,
         fmt::format("'{}' does not open the kernel '{}'", order.job.script, order.kernel));
  }
  if (subject.drivers.empty()) make_inputs(envelope, subject, answer);
  answer.is_blameless = false;

  subject.output_flags = runner::joined({subject.output_flags, order.flags});
  answer.code =
      digest(fmt::format("{}\n{}", fmt::join(subject.output_flags, " "), subject.scheduled));
  if (std::ranges::count(order.known, answer.code) > 0) return;
  publish(fs::path(envelope.folder) / answer.code,
          [&](const std::string& path) { runner::build_timed_program(subject, path); });
}

void time(const Envelope& envelope, Answer& answer) {
  using End = runner::Lap::End;
  const Order& order = envelope.order;
  const auto deadline =
      std::chrono::steady_clock::now() + std::chrono::duration<double>(order.limit);
  answer.seconds = 1;
  for (std::size_t s = 0; s < order.sizes.size(); ++s) {
    const runner::Lap lap = runner::time_program(
        order.tools.launcher, fs::path(envelope.folder) / order.code,
        order.drivers.empty() ? input_path(envelope, s) : "",
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now()));
    if (lap.end != End::Finished) {
      answer = {lap.end == End::TimedOut ? Verdict::TimedOut : Verdict::Failed,
                {.problem = Problem::Unsupported, .message = lap.complaint},
                lap.end == End::NeverStarted && !order.tools.launcher.empty()};
      return;
    }
    answer.seconds *= std::pow(lap.seconds, 1 / static_cast<double>(order.sizes.size()));
    answer.results = answer.results * 31 + lap.results;
    answer.took_fast_path = answer.took_fast_path || lap.took_fast_path;
  }
}

void compare_versions(const runner::Subject& subject) {
  if (subject.scheduled == subject.original->text) return;
  if (subject.drivers.empty()) {
    runner::verify(subject);
  } else {
    runner::verify_with_driver(subject);
  }
}

}  // namespace

void serve_trial(const MakeSubjects& make_subjects) {
  const std::optional<Envelope> envelope =
      decode_envelope({std::istreambuf_iterator<char>(std::cin), {}});
  if (!envelope) fail(Problem::BadInput, "only 'loopwright tune' runs this command");
  const Order& order = envelope->order;
  restrain(order);
  Answer answer;
  try {
    switch (order.action) {
      case Order::Action::Build: build(*envelope, make_subjects(order).front(), answer); break;
      case Order::Action::Time: time(*envelope, answer); break;
      case Order::Action::Verify: compare_versions(make_subjects(order).front()); break;
    }
  } catch (const Failure& failure) {
    answer.error = failure.diagnostic;
    const bool is_refused = is_refusal(answer.error.problem) && answer.code.empty();
    answer.verdict = is_refused ? Verdict::Refused : Verdict::Failed;
  } catch (const std::bad_alloc&) {
    answer = {Verdict::Failed,
              {.problem = Problem::Unsupported,
               .message = fmt::format("it needs more than {} MB", order.memory),
               .help = "--memory allows more"}};
  }
  std::cout << encode(answer) << std::flush;
}

}  // namespace lw::tuner
