// The threads of a launch. Blocks run one after another, and a block's threads take turns.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "emulator/fiber.h"
#include "emulator/include/lw_emulator/calls.h"
#include "emulator/memory.h"

namespace lw::emulator {

class Block;

/// Registers that a wgmma has used.
struct HeldRegisters {
  const char* begin = nullptr;
  const char* end = nullptr;
  Event use;
  Site site = 0;
  bool needs_fence = false;
};

struct Thread {
  Block* block = nullptr;
  unsigned number = 0;
  std::array<unsigned, 3> index{};
  Fiber fiber;
  Knowledge knowledge;
  Site site = 0;                    ///< Of its latest call into the emulator.
  const char* waits_for = nullptr;  ///< In words.
  bool has_exited = false;

  std::vector<HeldRegisters> held;
  bool has_fenced_registers = false;
  unsigned products = 0;
  Event last_bulk_read;

  unsigned lane() const { return number % kLanes; }
  std::string name() const;
  Access access(Use use, Role role = Role::Thread) const;
  /// These check and record an access, and return where its bytes are.
  char* shared(std::uint64_t address, std::size_t bytes, const Access& access) const;
  char* global(std::uint64_t address, std::size_t bytes, const Access& access) const;
};

/// Null on the host. The compiler's hooks have no other way to find it.
extern constinit thread_local Thread* running;  // NOLINT(*-avoid-non-const-global-variables)

/// An mbarrier.
struct TransactionBarrier {
  std::uint16_t number = 0;
  std::int64_t expected = 0;
  std::int64_t pending = 0;
  std::int64_t bytes = 0;
  std::uint64_t phase = 0;
  std::uint32_t loads = 0;
  Site last_load = 0;
  Handover handover;
};

/// For each lane, what it brought to a meeting of its warp.
using Parts = std::array<void*, kLanes>;

class Block {
 public:
  Block(GlobalMemory& memory, int capability);

  void run_grid(const LaunchRequest& request);

  int capability() const { return capability_; }
  std::size_t shared_capacity() const { return (capability_ >= 90 ? 227 : 163) << 10; }
  unsigned size() const { return size_; }
  std::uint32_t number() const { return number_; }
  std::string name(std::uint32_t number) const;
  Thread& thread(unsigned number) { return threads_[number]; }
  bool is_argument(const void* pointer) const;

  /// Arrives at one of the 16 barriers. A `line` other than 0 must be the same for all. Returns the
  /// number of votes, if it waits.
  int arrive(unsigned barrier, unsigned count, bool waits, int line = 0, bool vote = false);

  /// Waits for the lanes in `mask`, which must all name the same `operation`. One of them runs
  /// `action` on the parts of all.
  template <class Action>
  void meet(unsigned mask, const void* operation, void* part, const Action& action) {
    if (const Parts* parts = join_meeting(mask, operation, part)) action(*parts);
  }

  /// Lets others run until `note_progress` is called, or none can.
  void poll(const char* what);
  void note_progress();

  GlobalMemory& global;
  SharedMemory shared;
  std::map<std::uint64_t, TransactionBarrier> transaction_barriers;  ///< By address.

 private:
  struct Barrier {
    unsigned count = 0;
    unsigned arrived = 0;
    int line = 0;
    int votes = 0;
    std::vector<std::pair<Thread*, int*>> waiting;
    Handover handover;
  };
  struct Meeting {
    unsigned mask = 0;
    unsigned arrived = 0;
    const void* operation = nullptr;
  };
  struct Warp {
    Parts parts{};
    std::vector<Meeting> meetings;
  };

  static void run_thread();
  void run_block();
  void require_finished_work();
  [[noreturn]] void report_deadlock();
  /// Null for all but the last to come, which return only once that one has acted.
  const Parts* join_meeting(unsigned mask, const void* operation, void* part);
  void suspend(const char* what);
  void resume_next(Fiber& from);

  int capability_;
  LaunchRequest request_{};
  unsigned size_ = 0;
  std::uint32_t number_ = 0;
  Clock nothing_;
  std::vector<Thread> threads_;
  std::array<Warp, 32> warps_;
  std::array<Barrier, 16> barriers_;
  std::vector<Thread*> ready_;  ///< The last runs next, which keeps a warp together in the cache.
  std::vector<Thread*> polling_;
  unsigned idle_rounds_ = 0;
  Fiber host_;
};

/// The running thread, which now stands at `site`. It is a fault if the host is running.
Thread& enter(Site site);

}  // namespace lw::emulator
