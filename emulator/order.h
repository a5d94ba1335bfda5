// The happens-before order within one block, as vector clocks.
//
// Asynchronous work has agents of its own, whose time nobody knows until a wait reveals it. Data
// can therefore move at once: whoever touches it too early is in a race with that agent.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace lw::emulator {

constexpr unsigned kLanes = 32;
constexpr unsigned kMostTransactionBarriers = 128;

/// Each thread has one agent of each kind, but a warp shares its `Products`, and a `TensorLoads`
/// belongs to an mbarrier. Those from `Products` on work through the async proxy.
enum class Role : std::uint8_t { Thread, Copies, Products, BulkReads, BulkWrites, TensorLoads };
constexpr std::size_t kOwnRoles = 5;

struct Event {
  Role role = Role::Thread;
  std::uint16_t agent = 0;
  std::uint32_t time = 0;
};

/// The latest known time of each agent. Threads that have just met share one.
using Clock = std::shared_ptr<const std::vector<std::uint32_t>>;

struct View {
  Clock clock;
  std::array<std::uint32_t, kOwnRoles> own{};  ///< Ahead of `clock`.
};

/// What one thread knows to have happened.
class Knowledge {
 public:
  /// `nothing` comes from `empty_clock`.
  void reset(unsigned thread, unsigned threads, const Clock& nothing);

  /// For work that this thread does or issues now.
  Event now(Role role) const {
    const auto r = static_cast<std::size_t>(role);
    return {role, agent(role), role == Role::Thread ? seen_.own[r] : committed_[r] + 1};
  }
  bool knows(Event event) const { return holds(seen_, event); }
  /// Whether a proxy fence lies between the event and now, too.
  bool knows_through_fence(Event event) const { return holds(fenced_, event); }

  void commit(Role queue) { ++committed_[static_cast<std::size_t>(queue)]; }
  /// Completes all committed groups but the latest `pending`.
  void wait(Role queue, std::uint64_t pending);
  void fence_proxy();

 private:
  friend class Handover;

  std::uint16_t agent(Role role) const {
    return static_cast<std::uint16_t>(role == Role::Products ? thread_ / kLanes : thread_);
  }
  bool holds(const View& view, Event event) const {
    const auto r = static_cast<std::size_t>(event.role);
    if (r < kOwnRoles && event.agent == agent(event.role) && event.time <= view.own[r]) return true;
    return event.time <= (*view.clock)[r * threads_ + event.agent];
  }

  unsigned thread_ = 0;
  unsigned threads_ = 0;
  View seen_;
  View fenced_;
  std::array<std::uint32_t, kOwnRoles> committed_{};
};

Clock empty_clock(unsigned threads);

/// What the threads that arrive at a barrier pass to those that leave it.
class Handover {
 public:
  void add(Knowledge& giver);
  void add(Event event, unsigned threads);
  /// Ends a round: what was added is now what `give` gives.
  void seal();
  void give(Knowledge& taker);

 private:
  struct Channel {
    std::vector<std::uint32_t> open;
    std::vector<Clock> sources;  ///< Those that are in `open`, lest one be merged twice.
    Clock sealed;
    std::vector<Clock> sealed_sources;
    Clock last_taken;  ///< With `last_given`, the latest merge for a taker that was no source.
    Clock last_given;

    void add(const Knowledge& giver, const View& view);
    void give(View& view);
  };

  Channel seen_;
  Channel fenced_;
};

}  // namespace lw::emulator
