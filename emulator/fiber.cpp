#include "emulator/fiber.h"

#include <sys/mman.h>

#include "emulator/fault.h"

#ifdef __x86_64__
// swapcontext makes a system call, which would take most of the time.
extern "C" void lw_emulator_switch(void** save, void* load);
__asm__(R"(
  .pushsection .text
  .globl lw_emulator_switch
lw_emulator_switch:
  .irp name, rbp, rbx, r12, r13, r14, r15
  push %\name
  .endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  .irp name, r15, r14, r13, r12, rbx, rbp
  pop %\name
  .endr
  ret
  .popsection
)");
#endif

namespace lw::emulator {

void Fiber::start(void (*body)(), unsigned number) {
  if (stack_ == nullptr) {
    constexpr std::size_t kGuardBytes = 1 << 16;
    void* mapping = ::mmap(nullptr, kGuardBytes + kStackBytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED) report("there is no memory for the threads' stacks", {});
    ::mprotect(mapping, kGuardBytes, PROT_NONE);
    stack_ = static_cast<char*>(mapping) + kGuardBytes;
  }
  // Staggered, lest all stacks compete for the same cache sets.
  const std::size_t bytes = kStackBytes - std::size_t{number % 64} * 576;
#ifdef __x86_64__
  void** words = reinterpret_cast<void**>(stack_ + bytes);
  words[-1] = nullptr;
  words[-2] = reinterpret_cast<void*>(body);
  top_ = words - 8;
#else
  ::getcontext(&context_);
  context_.uc_stack = {.ss_sp = stack_, .ss_size = bytes};
  ::makecontext(&context_, body, 0);
#endif
}

void Fiber::switch_to(Fiber& next) {
  if (&next == this) return;
#ifdef __x86_64__
  lw_emulator_switch(&top_, next.top_);
#else
  ::swapcontext(&context_, &next.context_);
#endif
}

}  // namespace lw::emulator
