// The calls that a compiler plants for ThreadSanitizer and UBSan. Neither one's library is linked.
#include <cstring>

#include "emulator/device.h"

// From the linker: the program's own code and data lie between them.
extern "C" const char __executable_start[], _end[];

namespace lw::emulator {
namespace {

void touch_registers(Thread& thread, const char* at, std::size_t bytes, Use use, Site site) {
  for (HeldRegisters& held : thread.held) {
    if (at + bytes <= held.begin || at >= held.end) continue;
    if (!thread.knowledge.knows(held.use)) {
      report("a race on the registers of a wgmma that has not been awaited",
             {"the wgmma was issued at " + source_line(held.site),
              thread.name() + " touches them at " + source_line(site)});
    }
    if (use != Use::Read) held.needs_fence = true;
  }
}

void touch_elsewhere(const void* at, std::size_t bytes, Use use, Site site) {
  Thread& thread = *running;
  Block& block = *thread.block;
  const Access access{use, thread.knowledge.now(Role::Thread), site, block.number()};
  if (thread.fiber.holds(at))
    return touch_registers(thread, static_cast<const char*>(at), bytes, use, site);
  if (block.shared.spans(at))
    return block.shared.touch(block.shared.address_of(at), bytes, access, thread);
  if (block.global.spans(at)) return block.global.touch(at, bytes, access, thread);
  if (use == Use::Read && (block.is_argument(at) || (at >= __executable_start && at < _end)))
    return;
  fault("device code touches memory that is not the device's", site);
}

inline void touch(const void* at, std::size_t bytes, Use use, Site site) {
  const Thread* thread = running;
  if (thread == nullptr) {
    if (device().memory.spans(at)) fault("the host touches global memory directly", site);
  } else if (!thread->fiber.holds(at) || !thread->held.empty()) {
    touch_elsewhere(at, bytes, use, site);
  }
}

void* copy_from(Site site, void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return to;
  touch(from, bytes, Use::Read, site);
  touch(to, bytes, Use::Write, site);
  return std::memmove(to, from, bytes);
}

void* set_from(Site site, void* to, int value, std::size_t bytes) {
  if (bytes == 0) return to;
  touch(to, bytes, Use::Write, site);
  return std::memset(to, value, bytes);
}

}  // namespace

void* copy_bytes(void* to, const void* from, size_t bytes) {
  return copy_from(LW_CALLER, to, from, bytes);
}
void* set_bytes(void* to, int value, size_t bytes) { return set_from(LW_CALLER, to, value, bytes); }

void begin_atomic(void* pointer, size_t bytes) {
  const Site site = enter(LW_CALLER).site;
  if (reinterpret_cast<std::uintptr_t>(pointer) % bytes != 0) fault("a misaligned atomic", site);
  touch(pointer, bytes, Use::Atomic, site);
}

#define LW_ACCESS_HOOKS(kind, bytes)                                                    \
  void __tsan_##kind##read##bytes(void* at) { touch(at, bytes, Use::Read, LW_CALLER); } \
  void __tsan_##kind##write##bytes(void* at) { touch(at, bytes, Use::Write, LW_CALLER); }
#define LW_ACCESS_HOOKS_OF_SIZE(bytes) LW_ACCESS_HOOKS(, bytes) LW_ACCESS_HOOKS(unaligned_, bytes)
// One thread of the host at a time runs device code, so these serve the host's own atomics alone.
#define LW_ATOMIC_HOOK(bits, name)                                                   \
  std::uint##bits##_t __tsan_atomic##bits##_##name(std::uint##bits##_t* at,          \
                                                   std::uint##bits##_t value, int) { \
    return __atomic_##name(at, value, __ATOMIC_SEQ_CST);                             \
  }
#define LW_ATOMIC_HOOKS(bits)                                                                 \
  std::uint##bits##_t __tsan_atomic##bits##_load(const std::uint##bits##_t* at, int) {        \
    return __atomic_load_n(at, __ATOMIC_SEQ_CST);                                             \
  }                                                                                           \
  void __tsan_atomic##bits##_store(std::uint##bits##_t* at, std::uint##bits##_t value, int) { \
    __atomic_store_n(at, value, __ATOMIC_SEQ_CST);                                            \
  }                                                                                           \
  LW_ATOMIC_HOOK(bits, fetch_add)                                                             \
  LW_ATOMIC_HOOK(bits, fetch_sub)
#define LW_UNDEFINED_HOOK(name, what) \
  void __ubsan_handle_##name##_abort() { fault(what, LW_CALLER); }

extern "C" {

void __tsan_init() {}
void __tsan_func_entry(void*) {}
void __tsan_func_exit() {}
void __tsan_vptr_read(void**) {}
void __tsan_vptr_update(void**, void*) {}
void __tsan_read_range(void* at, std::size_t bytes) { touch(at, bytes, Use::Read, LW_CALLER); }
void __tsan_write_range(void* at, std::size_t bytes) { touch(at, bytes, Use::Write, LW_CALLER); }
void* __tsan_memcpy(void* to, const void* from, std::size_t bytes) {
  return copy_from(LW_CALLER, to, from, bytes);
}
void* __tsan_memmove(void* to, const void* from, std::size_t bytes) {
  return copy_from(LW_CALLER, to, from, bytes);
}
void* __tsan_memset(void* to, int value, std::size_t bytes) {
  return set_from(LW_CALLER, to, value, bytes);
}

LW_ACCESS_HOOKS(, 1)
LW_ACCESS_HOOKS_OF_SIZE(2)
LW_ACCESS_HOOKS_OF_SIZE(4)
LW_ACCESS_HOOKS_OF_SIZE(8)
LW_ACCESS_HOOKS_OF_SIZE(16)
LW_ATOMIC_HOOKS(8)
LW_ATOMIC_HOOKS(32)
LW_ATOMIC_HOOKS(64)

LW_UNDEFINED_HOOK(type_mismatch_v1, "an access is not aligned as its type needs")
LW_UNDEFINED_HOOK(alignment_assumption, "a pointer is not aligned as it is assumed to be")
LW_UNDEFINED_HOOK(add_overflow, "a signed sum overflows")
LW_UNDEFINED_HOOK(sub_overflow, "a signed difference overflows")
LW_UNDEFINED_HOOK(mul_overflow, "a signed product overflows")
LW_UNDEFINED_HOOK(negate_overflow, "a signed negation overflows")
LW_UNDEFINED_HOOK(divrem_overflow, "a division by zero, or one that overflows")
LW_UNDEFINED_HOOK(shift_out_of_bounds, "a shift is out of range")
LW_UNDEFINED_HOOK(out_of_bounds, "a subscript is out of bounds")

}  // extern "C"
}  // namespace lw::emulator
