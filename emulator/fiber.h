// Stacks that take turns on one thread of the host.
#pragma once

#include <cstddef>
#include <cstdint>

#ifndef __x86_64__
#include <ucontext.h>
#endif

namespace lw::emulator {

/// One that was never started stands for the host's own stack.
class Fiber {
 public:
  /// `body` runs when the fiber is next switched to, and must not return.
  void start(void (*body)(), unsigned number);
  void switch_to(Fiber& next);
  bool holds(const void* pointer) const {
    return reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(stack_) <
           kStackBytes;
  }

 private:
  /// As much as CUDA gives a thread, and room for the emulator's own calls.
  static constexpr std::size_t kStackBytes = 640 << 10;

  char* stack_ = nullptr;
#ifdef __x86_64__
  void* top_ = nullptr;
#else
  ucontext_t context_{};
#endif
};

}  // namespace lw::emulator
