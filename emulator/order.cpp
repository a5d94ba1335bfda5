#include "emulator/order.h"

#include <algorithm>

namespace lw::emulator {
namespace {

using Times = std::vector<std::uint32_t>;

std::size_t agent_count(unsigned threads) { return kOwnRoles * threads + kMostTransactionBarriers; }

void merge(Times& into, const Times& other) {
  into.resize(other.size());
  std::uint32_t* latest = into.data();
  for (const std::uint32_t time : other) {
    *latest = std::max(*latest, time);
    ++latest;
  }
}

bool is_among(const std::vector<Clock>& clocks, const Clock& clock) {
  return std::find(clocks.rbegin(), clocks.rend(), clock) != clocks.rend();
}

}  // namespace

Clock empty_clock(unsigned threads) { return std::make_shared<const Times>(agent_count(threads)); }

void Knowledge::reset(unsigned thread, unsigned threads, const Clock& nothing) {
  thread_ = thread;
  threads_ = threads;
  seen_.clock = fenced_.clock = nothing;
  seen_.own = {1};
  fenced_.own = committed_ = {};
}

void Knowledge::wait(Role queue, std::uint64_t pending) {
  const auto r = static_cast<std::size_t>(queue);
  if (committed_[r] > pending)
    seen_.own[r] = std::max(seen_.own[r], committed_[r] - static_cast<std::uint32_t>(pending));
}

void Knowledge::fence_proxy() {
  fenced_ = seen_;
  ++seen_.own[0];
}

void Handover::Channel::add(const Knowledge& giver, const View& view) {
  if (!is_among(sources, view.clock)) {
    merge(open, *view.clock);
    sources.push_back(view.clock);
  }
  for (std::size_t r = 0; r < kOwnRoles; ++r) {
    std::uint32_t& time = open[r * giver.threads_ + giver.agent(static_cast<Role>(r))];
    time = std::max(time, view.own[r]);
  }
}

void Handover::Channel::give(View& view) {
  if (!sealed || view.clock == sealed || view.clock == last_given) return;
  if (is_among(sealed_sources, view.clock)) {
    view.clock = sealed;
    return;
  }
  if (view.clock != last_taken) {
    Times merged = *view.clock;
    merge(merged, *sealed);
    last_taken = view.clock;
    last_given = std::make_shared<const Times>(std::move(merged));
  }
  view.clock = last_given;
}

void Handover::add(Knowledge& giver) {
  seen_.add(giver, giver.seen_);
  fenced_.add(giver, giver.fenced_);
  ++giver.seen_.own[0];
}

void Handover::add(Event event, unsigned threads) {
  seen_.open.resize(agent_count(threads));
  seen_.open[static_cast<std::size_t>(event.role) * threads + event.agent] = event.time;
}

void Handover::seal() {
  for (Channel* channel : {&seen_, &fenced_}) {
    *channel = {.sealed = std::make_shared<const Times>(std::move(channel->open)),
                .sealed_sources = std::move(channel->sources)};
  }
}

void Handover::give(Knowledge& taker) {
  seen_.give(taker.seen_);
  fenced_.give(taker.fenced_);
}

}  // namespace lw::emulator
