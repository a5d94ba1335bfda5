#pragma once

#include <sys/types.h>

#include <string>

#include "operands.h"
#include "shape.h"

namespace bench {

// One contender in a process of its own, which is stopped between its turns. So idle OpenMP
// threads cannot spin into another contender's timing, and runtimes that define the same symbols
// (libgomp and libomp, OpenBLAS and BLIS) never meet. Throws if the process dies.
class Worker {
 public:
  // Loads `folder`/`name`.so, which implements modules/module.h.
  Worker(const std::string& folder, std::string name, int threads, const Operands& operands);
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  // Makes `warm_ups` untimed calls, then returns the seconds that `calls` more took.
  double time(Shape shape, int warm_ups, int calls);

  const std::string& name() const { return name_; }
  int threads() const { return threads_; }
  const std::string& description() const { return description_; }

 private:
  void suspend() const;
  void terminate() const;

  std::string name_;
  int threads_;
  std::string description_;
  pid_t process_;
  int socket_;
};

}  // namespace bench
