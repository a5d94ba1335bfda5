// Where candidates are built, several at once, and timed, one at a time on each machine.
#pragma once

#include <mutex>

#include "tuner/flags.h"
#include "tuner/settings.h"
#include "tuner/trial.h"

namespace lw::tuner {

/// Takes a line for the user, who may not be listening.
using Say = std::function<void(const std::string&)>;

/// Calls `work(item, lane)` for each item, on so many threads. A lane whose work gives false hands
/// the item back and stops. Gives the items that no lane was left to do.
std::vector<std::size_t> share_out(std::size_t items, std::size_t lanes,
                                   const std::function<bool(std::size_t, std::size_t)>& work);

class Lab {
 public:
  /// `base` says what all orders have in common.
  Lab(Order base, const Settings& settings, Say say);

  /// Its path ends with the decisions on flags. Several threads may call this at once.
  Answer build(const Choices& choices, const std::vector<std::string>& known, double limit);
  /// The file as it is.
  Answer build_original(double limit);
  bool has_program(const std::string& code) const;
  void discard_program(const std::string& code) const;

  /// Times the programs, and calls `done(index, answer)` for each at once, never from two threads
  /// together. A launcher that cannot start a program is given up; it fails if none is left.
  void time(const std::vector<std::string>& codes, double local_limit,
            const std::function<void(std::size_t, const Answer&)>& done);
  /// Always on the same machine, so that the times compare.
  Answer time_again(const std::string& code, double local_limit);

  Answer verify(const std::string& script, const std::string& path);

  std::size_t machines() const { return launchers_.size(); }
  /// Those of the timed calls, once a candidate has been built.
  const std::string& arguments() const { return arguments_; }

 private:
  Answer build(Order order);
  void time_on(std::size_t most_machines, const std::vector<std::string>& codes, double local_limit,
               const std::function<void(std::size_t, const Answer&)>& done);

  Order base_;
  FlagSpace flags_;
  std::vector<runner::Words> launchers_;  ///< An empty one is this machine.
  Say say_;
  runner::Workspace workspace_;
  std::mutex mutex_;
  std::string arguments_;
};

}  // namespace lw::tuner
