#include "support/deep_stack.h"

#include <pthread.h>

#include <csignal>
#include <exception>

namespace lw {
namespace {

/// Pages that are never touched cost nothing.
constexpr std::size_t kStackBytes = std::size_t{512} << 20;

struct Task {
  const std::function<void()>& work;
  std::exception_ptr thrown;
};

void* perform(void* pointer) {
  auto& task = *static_cast<Task*>(pointer);
  try {
    task.work();
  } catch (...) {
    task.thrown = std::current_exception();
  }
  return nullptr;
}

}  // namespace

void on_deep_stack(const std::function<void()>& work) {
  Task task{work};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_t thread{};
  if (pthread_create(&thread, &attributes, perform, &task) == 0) {
    // Signals must go to the working thread, which may hold them back until it has cleaned up.
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &previous);
    pthread_join(thread, nullptr);
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  } else {
    perform(&task);
  }
  pthread_attr_destroy(&attributes);
  if (task.thrown) std::rethrow_exception(task.thrown);
}

}  // namespace lw
