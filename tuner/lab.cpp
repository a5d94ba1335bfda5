#include "tuner/lab.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <future>
#include <numeric>

namespace lw::tuner {
namespace {

/// Sanitized builds, and some thousands of inputs.
constexpr double kLeastVerifyLimit = 1800;

}  // namespace

std::vector<std::size_t> share_out(std::size_t items, std::size_t lanes,
                                   const std::function<bool(std::size_t, std::size_t)>& work) {
  std::mutex mutex;
  std::vector<std::size_t> left(items);
  std::iota(left.rbegin(), left.rend(), 0);
  const auto run_lane = [&](std::size_t lane) {
    for (std::unique_lock lock(mutex); !left.empty();) {
      const std::size_t item = left.back();
      left.pop_back();
      lock.unlock();
      const bool is_done = work(item, lane);
      lock.lock();
      if (!is_done) return left.push_back(item);
    }
  };
  std::vector<std::future<void>> threads;
  for (std::size_t lane = 0; lane < std::min(lanes, items); ++lane)
    threads.push_back(std::async(std::launch::async, run_lane, lane));
  for (std::future<void>& thread : threads) thread.get();
  return left;
}

Lab::Lab(Order base, const Settings& settings, Say say)
    : base_(std::move(base)),
      flags_(settings.flag_options),
      launchers_(settings.launchers),
      say_(std::move(say)) {
  if (launchers_.empty()) launchers_.emplace_back();
  base_.tools.launcher = launchers_.front();
}

Answer Lab::build(Order order) {
  Answer answer = run_trial(workspace_, order);
  if (answer.is_blameless) throw Failure(answer.error);
  const std::scoped_lock lock(mutex_);
  if (arguments_.empty()) arguments_ = answer.arguments;
  return answer;
}

Answer Lab::build(const Choices& choices, const std::vector<std::string>& known, double limit) {
  const Path flags = flags_.decide(choices);
  Order order = base_;
  order.choices = choices;
  std::erase_if(order.choices, [](const auto& choice) { return is_about_flags(choice.first); });
  order.flags = flags_in(flags);
  order.known = known;
  order.limit = limit;
  Answer answer = build(std::move(order));
  if (!answer.code.empty()) answer.path.insert(answer.path.end(), flags.begin(), flags.end());
  return answer;
}

Answer Lab::build_original(double limit) {
  Order order = base_;
  order.job.script_text = fmt::format("kernel([==[{}]==])", order.kernel);
  order.limit = limit;
  return run_trial(workspace_, order);
}

bool Lab::has_program(const std::string& code) const {
  return std::filesystem::exists(program_path(workspace_, code));
}

void Lab::discard_program(const std::string& code) const {
  std::filesystem::remove(program_path(workspace_, code));
}

void Lab::time_on(std::size_t most_machines, const std::vector<std::string>& codes,
                  double local_limit, const std::function<void(std::size_t, const Answer&)>& done) {
  std::vector<std::size_t> left(codes.size());
  std::iota(left.begin(), left.end(), 0);
  while (!left.empty()) {
    std::map<std::size_t, std::string, std::greater<>> broken;
    const auto work = [&](std::size_t item, std::size_t lane) {
      Order order = base_;
      order.action = Order::Action::Time;
      order.code = codes[left[item]];
      order.tools.launcher = launchers_[lane];
      // A launcher may have to queue or to copy.
      if (order.tools.launcher.empty()) order.limit = std::min(order.limit, local_limit);
      const Answer answer = run_trial(workspace_, order);
      const std::scoped_lock lock(mutex_);
      if (answer.is_blameless) {
        broken[lane] = fmt::format("'{}' cannot start a program: {}",
                                   fmt::join(launchers_[lane], " "), answer.error.message);
        return false;
      }
      done(left[item], answer);
      return true;
    };
    std::vector<std::size_t> undone =
        share_out(left.size(), std::min(most_machines, launchers_.size()), work);
    for (std::size_t& item : undone) item = left[item];
    left = std::move(undone);
    for (const auto& [lane, complaint] : broken) {
      if (launchers_.size() == 1) fail(Problem::BadInput, complaint);
      say_(fmt::format("warning: {}; going on without it", complaint));
      launchers_.erase(launchers_.begin() + static_cast<std::ptrdiff_t>(lane));
    }
  }
}

void Lab::time(const std::vector<std::string>& codes, double local_limit,
               const std::function<void(std::size_t, const Answer&)>& done) {
  time_on(launchers_.size(), codes, local_limit, done);
}

Answer Lab::time_again(const std::string& code, double local_limit) {
  Answer result;
  time_on(1, {code}, local_limit, [&](std::size_t, const Answer& answer) { result = answer; });
  return result;
}

Answer Lab::verify(const std::string& script, const std::string& path) {
  Order order = base_;
  order.action = Order::Action::Verify;
  order.job.script = path;
  order.job.script_text = script;
  order.tools.launcher = launchers_.front();
  order.limit = std::max(order.limit, kLeastVerifyLimit);
  return run_trial(workspace_, order);
}

}  // namespace lw::tuner
