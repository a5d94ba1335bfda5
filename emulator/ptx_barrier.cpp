// Named barriers, mbarriers and fences.
#include "emulator/ptx.h"

namespace lw::emulator {
namespace {

constexpr std::size_t kBarrierBytes = 8;
constexpr std::int64_t kLargestCount = (1 << 20) - 1;

TransactionBarrier& barrier_at(Frame& frame, std::uint64_t address) {
  Thread& thread = frame.thread;
  const auto found = thread.block->transaction_barriers.find(address);
  if (found == thread.block->transaction_barriers.end() || found->second.expected == 0)
    frame.fail("an mbarrier is used that is not initialized");
  thread.shared(address, kBarrierBytes, thread.access(Use::Atomic));
  return found->second;
}

void settle(Frame& frame, TransactionBarrier& barrier) {
  if (barrier.pending < 0) frame.fail("more threads arrive at an mbarrier than it expects");
  if (std::abs(barrier.bytes) > kLargestCount) frame.fail("an mbarrier's count of bytes overflows");
  if (barrier.pending != 0 || barrier.bytes != 0) return;
  barrier.handover.seal();
  barrier.pending = barrier.expected;
  ++barrier.phase;
  frame.thread.block->note_progress();
}

struct BarrierPlace {
  Operand place;
  bool is_generic;

  std::uint64_t address(const Frame& frame) const {
    const std::uint64_t given = place.address(frame);
    return is_generic ? frame.thread.block->shared.address_of(reinterpret_cast<void*>(given))
                      : given;
  }
};

Action decode_initialization(const BarrierPlace& place, Slot count) {
  return [=](Frame& frame) {
    const std::uint64_t address = place.address(frame);
    frame.require_aligned(address, kBarrierBytes, "an mbarrier");
    frame.thread.shared(address, kBarrierBytes, frame.thread.access(Use::Write));
    auto& all = frame.thread.block->transaction_barriers;
    const TransactionBarrier fresh{.number = static_cast<std::uint16_t>(all.size())};
    TransactionBarrier& barrier = all.try_emplace(address, fresh).first->second;
    if (all.size() > kMostTransactionBarriers)
      frame.fail("a block has too many mbarriers to emulate");
    const std::int64_t expected = frame.word(count);
    if (expected == 0 || expected > kLargestCount)
      frame.fail("an mbarrier's count is out of range");
    barrier = {.number = barrier.number,
               .expected = expected,
               .pending = expected,
               .loads = barrier.loads};
  };
}

Action decode_arrival(Syntax& syntax, const BarrierPlace& place) {
  const bool expects = syntax.take("expect_tx");
  syntax.need_operands(expects ? 3 : 2, 3);
  const std::optional<Slot> amount =
      syntax.operands.size() == 3 ? std::optional(syntax.scalar(2)) : std::nullopt;
  return [=, state = syntax.scalar(0)](Frame& frame) {
    TransactionBarrier& barrier = barrier_at(frame, place.address(frame));
    if (expects) barrier.bytes += frame.word(*amount);
    barrier.pending -= amount && !expects ? frame.word(*amount) : 1;
    barrier.handover.add(frame.thread.knowledge);
    frame[state] = barrier.phase;
    settle(frame, barrier);
  };
}

/// A state is the number of a phase, so its parity serves for it too.
Action decode_test(Syntax& syntax, const BarrierPlace& place) {
  syntax.take("parity");
  syntax.need_operands(3, 4);
  return [=, result = syntax.scalar(0), phase = syntax.scalar(2)](Frame& frame) {
    TransactionBarrier& barrier = barrier_at(frame, place.address(frame));
    const auto has_ended = [&] { return (barrier.phase ^ frame[phase]) % 2 != 0; };
    if (!has_ended()) frame.thread.block->poll("an mbarrier");
    if (has_ended()) barrier.handover.give(frame.thread.knowledge);
    frame[result] = has_ended() ? 1 : 0;
  };
}

Action decode_transaction_barrier(Syntax& syntax) {
  syntax.need({"b64"});
  syntax.take_any({"release", "acquire"});
  syntax.take_any({"cta", "cluster"});
  const bool is_generic = syntax.take_any({"shared", "shared::cta", "shared::cluster"}).empty();
  const std::string verb =
      syntax.take_any({"init", "inval", "arrive", "expect_tx", "test_wait", "try_wait"});
  if (verb == "init")
    return decode_initialization({syntax.address(0), is_generic}, syntax.scalar(1));
  if (verb == "arrive") return decode_arrival(syntax, {syntax.address(1), is_generic});
  if (verb.ends_with("wait")) return decode_test(syntax, {syntax.address(1), is_generic});
  if (verb.empty()) syntax.reject_unknown();
  const BarrierPlace place{syntax.address(0), is_generic};
  if (verb == "inval") {
    return [=](Frame& frame) {
      barrier_at(frame, place.address(frame)).expected = 0;
      frame.thread.shared(place.address(frame), kBarrierBytes, frame.thread.access(Use::Write));
    };
  }
  syntax.take("relaxed");
  return [=, bytes = syntax.scalar(1)](Frame& frame) {
    TransactionBarrier& barrier = barrier_at(frame, place.address(frame));
    barrier.bytes += frame.word(bytes);
    settle(frame, barrier);
  };
}

Action decode_named_barrier(Syntax& syntax) {
  syntax.take("cta");
  syntax.take("aligned");
  const bool waits = !syntax.take("arrive");
  if (waits) syntax.need({"sync"});
  syntax.need_operands(waits ? 1 : 2, 2);
  const std::optional<Slot> count =
      syntax.operands.size() == 2 ? std::optional(syntax.scalar(1)) : std::nullopt;
  return [=, number = syntax.scalar(0)](Frame& frame) {
    Block& block = *frame.thread.block;
    if (count && frame.word(*count) % kLanes != 0)
      frame.fail("a barrier's count is not a multiple of 32");
    block.arrive(frame.word(number), count ? frame.word(*count) : block.size(), waits);
  };
}

Action decode_fence(Syntax& syntax) {
  if (syntax.take("mbarrier_init")) {
    syntax.need({"release", "cluster"});
    return [](Frame&) {};
  }
  syntax.need({"proxy", "async"});
  syntax.need_capability(90);
  syntax.take_any({"shared::cta", "shared::cluster", "global"});
  return [](Frame& frame) { frame.thread.knowledge.fence_proxy(); };
}

}  // namespace

Access begin_bulk_load(Frame& frame, std::uint64_t address) {
  TransactionBarrier& barrier = barrier_at(frame, address);
  barrier.last_load = frame.thread.site;
  return {Use::Write,
          {Role::TensorLoads, barrier.number, ++barrier.loads},
          frame.thread.site,
          frame.thread.block->number()};
}

void end_bulk_load(Frame& frame, std::uint64_t address, std::size_t bytes) {
  TransactionBarrier& barrier = barrier_at(frame, address);
  barrier.bytes -= static_cast<std::int64_t>(bytes);
  barrier.handover.add({Role::TensorLoads, barrier.number, barrier.loads},
                       frame.thread.block->size());
  settle(frame, barrier);
}

Action decode_barrier(Syntax& syntax) {
  if (syntax.name == "mbarrier") return decode_transaction_barrier(syntax);
  if (syntax.name == "bar" || syntax.name == "barrier") return decode_named_barrier(syntax);
  if (syntax.name == "fence") return decode_fence(syntax);
  return {};
}

}  // namespace lw::emulator
