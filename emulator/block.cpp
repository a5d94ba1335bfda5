#include "emulator/block.h"

#include <algorithm>
#include <bit>

// Device code reads these as threadIdx and the like.
// NOLINTBEGIN(*-avoid-non-const-global-variables)
extern "C" {
std::array<unsigned, 3> lw_emulator_thread_index;
std::array<unsigned, 3> lw_emulator_block_index;
std::array<unsigned, 3> lw_emulator_block_shape;
std::array<unsigned, 3> lw_emulator_grid_shape;
}
constinit thread_local lw::emulator::Thread* lw::emulator::running = nullptr;
// NOLINTEND(*-avoid-non-const-global-variables)

namespace lw::emulator {
namespace {

constexpr unsigned kMostThreads = 1024;
/// For so long may threads poll while nothing else happens.
constexpr unsigned kMostIdleRounds = 1000;

std::array<unsigned, 3> coordinates(unsigned number, const unsigned (&shape)[3]) {
  return {number % shape[0], number / shape[0] % shape[1], number / shape[0] / shape[1]};
}

}  // namespace

std::string Thread::name() const {
  return formatted("thread %u of %s", number, block->name(block->number()).c_str());
}

Access Thread::access(Use use, Role role) const {
  return {use, knowledge.now(role), site, block->number()};
}

char* Thread::shared(std::uint64_t address, std::size_t bytes, const Access& access) const {
  block->shared.touch(address, bytes, access, *this);
  return block->shared.at(address);
}

char* Thread::global(std::uint64_t address, std::size_t bytes, const Access& access) const {
  char* pointer = reinterpret_cast<char*>(address);
  block->global.touch(pointer, bytes, access, *this);
  return pointer;
}

Thread& enter(Site site) {
  if (running == nullptr) fault("the host runs code that only a device can", site);
  running->site = site;
  return *running;
}

Block::Block(GlobalMemory& memory, int capability)
    : global(memory), capability_(capability), threads_(kMostThreads) {}

std::string Block::name(std::uint32_t number) const {
  const auto [x, y, z] = coordinates(number, request_.grid);
  if (request_.grid[2] > 1) return formatted("block (%u, %u, %u)", x, y, z);
  return request_.grid[1] > 1 ? formatted("block (%u, %u)", x, y) : formatted("block %u", x);
}

bool Block::is_argument(const void* pointer) const {
  return reinterpret_cast<std::uintptr_t>(pointer) -
             reinterpret_cast<std::uintptr_t>(request_.closure) <
         request_.closure_bytes;
}

void Block::run_grid(const LaunchRequest& request) {
  request_ = request;
  std::ranges::copy(request.block, lw_emulator_block_shape.begin());
  std::ranges::copy(request.grid, lw_emulator_grid_shape.begin());
  size_ = request.block[0] * request.block[1] * request.block[2];
  nothing_ = empty_clock(size_);
  for (unsigned t = 0; t < size_; ++t) {
    threads_[t].block = this;
    threads_[t].number = t;
    threads_[t].index = coordinates(t, request.block);
  }
  global.begin_launch();
  const std::uint64_t blocks = std::uint64_t{request.grid[0]} * request.grid[1] * request.grid[2];
  if (blocks > UINT32_MAX) report("a launch has too many blocks to emulate", {});
  for (number_ = 0; number_ < blocks; ++number_) run_block();
}

void Block::run_block() {
  lw_emulator_block_index = coordinates(number_, request_.grid);
  shared.begin_block(request_.shared_bytes);
  transaction_barriers.clear();
  for (Barrier& barrier : barriers_) {
    if (barrier.arrived != 0) barrier = {};
  }
  for (unsigned t = size_; t-- > 0;) {
    Thread& thread = threads_[t];
    thread.fiber.start(run_thread, t);
    thread.knowledge.reset(t, size_, nothing_);
    thread.held.clear();
    thread.has_exited = thread.has_fenced_registers = false;
    thread.products = 0;
    thread.last_bulk_read = {};
    ready_.push_back(&thread);
  }
  for (idle_rounds_ = 0; !ready_.empty() && idle_rounds_ < kMostIdleRounds; ++idle_rounds_) {
    resume_next(host_);
    ready_.swap(polling_);
  }
  if (!std::all_of(threads_.begin(), threads_.begin() + size_,
                   [](const Thread& t) { return t.has_exited; }))
    report_deadlock();
  require_finished_work();
}

void Block::run_thread() {
  Thread& thread = *running;
  Block& block = *thread.block;
  block.request_.run(block.request_.closure);
  thread.has_exited = true;
  block.idle_rounds_ = 0;
  block.resume_next(thread.fiber);
}

/// Another block may get this one's shared memory as soon as it ends.
void Block::require_finished_work() {
  constexpr unsigned kGroupThreads = 4 * kLanes;
  const auto end = threads_.begin() + size_;
  for (auto thread = threads_.begin(); thread != end; ++thread) {
    if (thread->products != threads_[thread->number / kGroupThreads * kGroupThreads].products)
      report("the warps of a warp group did not all run each wgmma", {"see " + thread->name()});
    if (!thread->knowledge.knows(thread->last_bulk_read))
      report("a thread ends before its bulk store has read shared memory",
             {"see " + thread->name()});
  }
  for (const auto& [address, barrier] : transaction_barriers) {
    const Event last{Role::TensorLoads, barrier.number, barrier.loads};
    if (std::none_of(threads_.begin(), end,
                     [&](const Thread& t) { return t.knowledge.knows(last); })) {
      report("a block ends without waiting for a bulk load",
             {"in " + name(number_) + ", issued at " + source_line(barrier.last_load)});
    }
  }
}

void Block::report_deadlock() {
  std::vector<std::string> lines;
  std::vector<Site> seen;
  for (unsigned t = 0; t < size_ && lines.size() < 6; ++t) {
    const Thread& thread = threads_[t];
    const Site site = thread.has_exited ? 0 : thread.site;
    if (std::ranges::count(seen, site) != 0) continue;
    seen.push_back(site);
    lines.push_back(thread.name() + (thread.has_exited
                                         ? " has exited"
                                         : formatted(" waits for %s at %s", thread.waits_for,
                                                     source_line(site).c_str())));
  }
  report("a deadlock: some threads wait for what never comes", lines);
}

void Block::resume_next(Fiber& from) {
  if (ready_.empty()) {
    running = nullptr;
    return from.switch_to(host_);
  }
  running = ready_.back();
  ready_.pop_back();
  lw_emulator_thread_index = running->index;
  from.switch_to(running->fiber);
}

void Block::suspend(const char* what) {
  running->waits_for = what;
  resume_next(running->fiber);
}

void Block::poll(const char* what) {
  polling_.push_back(running);
  suspend(what);
}

void Block::note_progress() {
  idle_rounds_ = 0;
  ready_.insert(ready_.begin(), polling_.rbegin(), polling_.rend());
  polling_.clear();
}

int Block::arrive(unsigned number, unsigned count, bool waits, int line, bool vote) {
  Thread& thread = *running;
  if (number >= barriers_.size()) fault(formatted("there is no barrier %u", number), thread.site);
  Barrier& barrier = barriers_[number];
  if (barrier.arrived++ == 0) {
    barrier.count = count;
    barrier.line = line;
    barrier.votes = 0;
  } else if (barrier.count != count) {
    fault(formatted("threads disagree on how many take part in barrier %u", number), thread.site);
  } else if (line != 0 && barrier.line != 0 && barrier.line != line) {
    const Thread& first = *barrier.waiting.front().first;
    report("a divergent barrier: threads wait at different calls of __syncthreads",
           {first.name() + " waits at " + source_line(first.site),
            thread.name() + " waits at " + source_line(thread.site)});
  }
  int votes = 0;
  barrier.votes += vote ? 1 : 0;
  barrier.handover.add(thread.knowledge);
  if (waits) barrier.waiting.emplace_back(&thread, &votes);
  if (barrier.arrived == count) {
    barrier.handover.seal();
    for (auto waiter = barrier.waiting.rbegin(); waiter != barrier.waiting.rend(); ++waiter) {
      barrier.handover.give(waiter->first->knowledge);
      *waiter->second = barrier.votes;
      ready_.push_back(waiter->first);
    }
    barrier.waiting.clear();
    barrier.arrived = 0;
  }
  if (waits) suspend("a barrier");
  return votes;
}

const Parts* Block::join_meeting(unsigned mask, const void* operation, void* part) {
  Thread& thread = *running;
  const unsigned first = thread.number - thread.lane();
  if (size_ - first < kLanes) mask &= (1U << (size_ - first)) - 1;
  if ((mask >> thread.lane() & 1) == 0)
    fault("a thread is not in the mask that it gives", thread.site);
  Warp& warp = warps_[first / kLanes];
  auto meeting = std::ranges::find(warp.meetings, mask, &Meeting::mask);
  if (meeting == warp.meetings.end()) meeting = warp.meetings.insert(meeting, {mask, 0, operation});
  if (meeting->operation != operation) {
    const Thread& other = threads_[first + std::countr_zero(meeting->arrived)];
    report("a divergent warp: its lanes wait at different instructions",
           {other.name() + " waits at " + source_line(other.site),
            thread.name() + " waits at " + source_line(thread.site)});
  }
  warp.parts[thread.lane()] = part;
  meeting->arrived |= 1U << thread.lane();
  if (meeting->arrived != mask) {
    suspend("the rest of its warp");
    return nullptr;
  }
  warp.meetings.erase(meeting);
  for (unsigned lane = kLanes; lane-- > 0;) {
    if ((mask >> lane & 1) != 0 && lane != thread.lane()) ready_.push_back(&threads_[first + lane]);
  }
  return &warp.parts;
}

}  // namespace lw::emulator
