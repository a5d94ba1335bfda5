#include "worker.h"

#include <dlfcn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "modules/module.h"

namespace bench {
namespace {

struct Request {
  Shape shape;
  int warm_ups;
  int calls;
};

template <typename Message>
bool send_message(int socket, const Message& message) {
  return send(socket, &message, sizeof message, MSG_NOSIGNAL) == ssize_t{sizeof message};
}

template <typename Message>
bool receive_message(int socket, Message& message) {
  return recv(socket, &message, sizeof message, 0) == ssize_t{sizeof message};
}

template <typename Function>
Function* load(const std::string& path, const char* symbol) {
  void* module = dlopen(path.c_str(), RTLD_NOW);
  void* address = module ? dlsym(module, symbol) : nullptr;
  if (!address) {
    std::fprintf(stderr, "bench: %s\n", dlerror());
    _exit(1);
  }
  return reinterpret_cast<Function*>(address);
}

// The child's whole life: it sends its description, then answers requests.
[[noreturn]] void serve(int socket, const std::string& path, int threads,
                        const Operands& operands) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // A stopped process would not notice its socket closing.
  for (const char* variable : {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS"}) {
    setenv(variable, std::to_string(threads).c_str(), 1);
  }
  // OpenBLAS picks its kernels as it is loaded.
  if (path.ends_with("/openblas-avx2.so")) setenv("OPENBLAS_CORETYPE", "Haswell", 1);
  const auto sgemm = load<decltype(bench_sgemm)>(path, "bench_sgemm");
  const char* description = load<decltype(bench_describe)>(path, "bench_describe")();
  send(socket, description, std::strlen(description), MSG_NOSIGNAL);

  for (Request request; receive_message(socket, request);) {
    const auto repeat = [&](int calls) {
      const auto [m, n, k] = request.shape;
      for (int i = 0; i < calls; ++i) sgemm(m, n, k, operands.a(), operands.b(), operands.c());
    };
    repeat(request.warm_ups);
    const auto start = std::chrono::steady_clock::now();
    repeat(request.calls);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    send_message(socket, elapsed.count());
  }
  _exit(0);
}

}  // namespace

Worker::Worker(const std::string& folder, std::string name, int threads, const Operands& operands)
    : name_(std::move(name)), threads_(threads) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) != 0 || (process_ = fork()) < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start " + name_);
  }
  if (process_ == 0) {
    close(ends[0]);
    serve(ends[1], folder + "/" + name_ + ".so", threads, operands);
  }
  close(ends[1]);
  socket_ = ends[0];

  char text[1024];
  const ssize_t length = recv(socket_, text, sizeof text, 0);
  if (length <= 0) {
    terminate();
    throw std::runtime_error("cannot load " + name_);
  }
  description_.assign(text, length);
  suspend();
}

Worker::~Worker() { terminate(); }

double Worker::time(Shape shape, int warm_ups, int calls) {
  kill(process_, SIGCONT);
  double seconds;
  if (!send_message(socket_, Request{shape, warm_ups, calls}) ||
      !receive_message(socket_, seconds)) {
    throw std::runtime_error(name_ + " crashed on " + shape.name());
  }
  suspend();
  return seconds;
}

void Worker::suspend() const {
  kill(process_, SIGSTOP);
  waitpid(process_, nullptr, WUNTRACED);
}

void Worker::terminate() const {
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
  close(socket_);
}

}  // namespace bench
