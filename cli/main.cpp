#include <pthread.h>

#include <csignal>
#include <string>
#include <vector>

#include "cli/commands.h"

namespace {

/// Clang and the IR's traversals recurse as deeply as the user's expressions nest.
constexpr std::size_t kStackBytes = std::size_t{512} << 20;

struct Work {
  std::vector<std::string> arguments;
  int exit_code = 0;
};

void* do_work(void* pointer) {
  auto& work = *static_cast<Work*>(pointer);
  work.exit_code = lw::cli::run(work.arguments);
  return nullptr;
}

}  // namespace

int main(int argc, char** argv) {
  Work work{{argv + 1, argv + argc}};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_t thread{};
  if (pthread_create(&thread, &attributes, do_work, &work) == 0) {
    // Signals must go to the working thread, which may hold them back until it has cleaned up.
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    pthread_join(thread, nullptr);
  } else {
    do_work(&work);
  }
  pthread_attr_destroy(&attributes);
  return work.exit_code;
}
