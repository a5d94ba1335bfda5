// The tuner's end. trial_server.cpp is the other.
#include "tuner/trial.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>

#include "tuner/script.h"
#include "tuner/trial_wire.h"

namespace lw::tuner {
namespace {

using Seconds = std::chrono::duration<double>;

/// The child enforces the limit on a timing itself, to tell a hung launcher from a hung program.
constexpr double kMarginForTiming = 5;

/// The script as the user wrote it, without `prelude`.
void restore_script(SourceRange& where, const std::string& prelude) {
  if (!where || !where.file->text.starts_with(prelude)) return;
  const auto shifted = [&](std::size_t at) { return at - std::min(at, prelude.size()); };
  where = {std::make_shared<const SourceFile>(
               SourceFile{where.file->path, where.file->text.substr(prelude.size())}),
           shifted(where.begin), shifted(where.end)};
}

Answer without_answer(const runner::Exit& exit, const Order& order) {
  if (exit.timed_out) {
    return {Verdict::TimedOut,
            {.problem = Problem::Unsupported,
             .message = fmt::format("it takes more than {:.3g} s", order.limit),
             .help = "--limit allows more"}};
  }
  return {Verdict::Failed,
          {.problem = Problem::Internal,
           .message = exit.signal != 0 ? ::strsignal(exit.signal)
                                       : fmt::format("its process exits with {}", exit.code)}};
}

}  // namespace

std::string program_path(const runner::Workspace& workspace, const std::string& code) {
  return workspace.path(code);
}

Answer run_trial(const runner::Workspace& workspace, const Order& order) {
  const std::string name = fmt::format("trial{}", ::gettid());
  const std::string prelude = steering_prelude(order.choices);
  Envelope envelope{order, workspace.path()};
  envelope.order.job.script_text = prelude + without_preamble(order.job.script_text);
  workspace.write(name + ".order", encode(envelope));

  const Seconds limit(order.limit + (order.action == Order::Action::Time ? kMarginForTiming : 0));
  const auto start = std::chrono::steady_clock::now();
  const runner::Exit exit =
      runner::Child(workspace, name,
                    {.words = {"/proc/self/exe", std::string(kTrialCommand)},
                     .limit = std::chrono::ceil<std::chrono::milliseconds>(limit),
                     .input = name + ".order",
                     .output = name + ".answer"})
          .wait();
  // A candidate is not to blame for a signal that ended the whole job.
  workspace.stop_if_interrupted();
  const std::optional<Answer> given = decode_answer(workspace.read(name + ".answer"));
  Answer answer = given && exit.succeeded() ? *given : without_answer(exit, order);
  answer.cost = Seconds(std::chrono::steady_clock::now() - start).count();
  answer.path = decisions_in(exit.log);
  restore_script(answer.error.where, prelude);
  for (const char* ending : {".order", ".answer", ".log"})
    std::filesystem::remove(workspace.path(name + ending));
  return answer;
}

}  // namespace lw::tuner
