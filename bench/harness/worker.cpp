// One contender on one problem. measure.py starts it as
//   PROGRAM CONTENDER THREADS ARENA_FD EXPECTED_FD SIZE...
// It prints a line about the problem, then answers each line of input with one of output:
//   expect                      makes the first call, and keeps its outputs as the right ones
//   check ours|peers            makes the first call; answers "right", or what is wrong
//   time WHAT WARM_UPS CALLS    the seconds that CALLS took; WHAT is "run" or a roof
#include <malloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstring>
#include <iostream>
#include <sstream>
#include <stdexcept>

#include "problem.h"

namespace bench {

// roof.cpp replaces this.
[[gnu::weak]] std::function<void()> roof(const std::string&, const Problem&) { return {}; }

namespace {

std::byte* map_shared(int file) {
  struct stat status{};
  fstat(file, &status);
  void* memory =
      mmap(nullptr, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, file, 0);
  if (memory == MAP_FAILED) throw std::runtime_error("cannot map the arrays");
  return static_cast<std::byte*>(memory);
}

// Empty if the array is close enough to `expected`.
std::string difference(const Array& array, const std::byte* expected, double tolerance) {
  if (std::memcmp(array.data, expected, array.bytes()) == 0) return {};
  if (array.is_float) {
    double largest = 0;
    for (std::size_t i = 0; i < array.count; ++i) {
      const double magnitude = std::abs(array.element(expected, i));
      if (std::isfinite(magnitude)) largest = std::max(largest, magnitude);
    }
    tolerance *= largest;
  }
  for (std::size_t i = 0; i < array.count; ++i) {
    const double got = array.element(array.data, i), wanted = array.element(expected, i);
    if (got == wanted || std::abs(got - wanted) <= tolerance) continue;
    if (std::isnan(got) && std::isnan(wanted)) continue;
    std::ostringstream text;
    text.precision(9);
    text << "element " << i << " is " << got << ", not " << wanted;
    return text.str();
  }
  return {};
}

// `expected` mirrors the layout of `arena`.
std::string check(const Problem& problem, const std::byte* arena, const std::byte* expected,
                  bool is_ours) {
  problem.run();
  if (problem.check) return problem.check() ? "right" : "its check fails";
  for (const Array& array : problem.arrays()) {
    if (array.role == Array::Role::Input) continue;
    const std::string wrong = difference(array, expected + (array.data - arena),
                                         is_ours ? array.tolerance.ours : array.tolerance.peers);
    if (!wrong.empty()) return wrong;
  }
  return "right";
}

void expect(const Problem& problem, const std::byte* arena, std::byte* expected) {
  if (problem.check) return;
  problem.run();
  for (const Array& array : problem.arrays()) {
    if (array.role == Array::Role::Input) continue;
    std::memcpy(expected + (array.data - arena), array.data, array.bytes());
  }
}

double seconds(const std::function<void()>& call, const std::function<void()>& restore, int calls) {
  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double> total{};
  const int batch = restore ? 1 : calls;
  for (int done = 0; done < calls; done += batch) {
    if (restore) restore();
    const auto start = Clock::now();
    for (int i = 0; i < batch; ++i) call();
    total += Clock::now() - start;
  }
  return total.count();
}

void serve(const std::vector<std::string>& arguments) {
  std::byte* arena = map_shared(std::stoi(arguments.at(2)));
  std::byte* expected = map_shared(std::stoi(arguments.at(3)));
  std::vector<int> sizes;
  for (std::size_t i = 4; i < arguments.size(); ++i) sizes.push_back(std::stoi(arguments[i]));
  Problem problem(arguments[0], std::stoi(arguments[1]), sizes, arena);
  define(problem);

  std::cout.precision(12);
  std::cout << problem.operations << ' ' << problem.peak_factor << ' ' << kPeakOperations << ' '
            << problem.description << std::endl;
  for (std::string command, what; std::cin >> command; std::cout << std::endl) {
    if (command == "expect") {
      expect(problem, arena, expected);
    } else if (command == "check" && std::cin >> what) {
      std::cout << check(problem, arena, expected, what == "ours");
    } else if (int warm_ups = 0, calls = 0; std::cin >> what >> warm_ups >> calls) {
      const auto call = what == "run" ? problem.run : roof(what, problem);
      const auto restore = what == "run" ? problem.restore : nullptr;
      seconds(call, restore, warm_ups);
      std::cout << seconds(call, restore, calls);
    }
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // A stopped process would not notice its input closing.
  // Freed scratch stays with the process, so that no contender is timed on page faults.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  try {
    bench::serve({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "bench: " << error.what() << '\n';
    return dynamic_cast<const std::invalid_argument*>(&error) ? 2 : 1;
  }
}
