// Every measurement, in an SQLite file that several runs may share. docs/tuning.md has the tables.
#pragma once

#include <memory>

#include "tuner/measurement.h"
#include "tuner/traits.h"

struct sqlite3;

namespace lw::tuner {

/// One script for one kernel, at some sizes on some machine.
struct Task {
  std::string key;  ///< A digest of all that its times depend on.
  std::string kernel;
  std::string target;
  std::string sizes;
  Traits traits;
};

/// Failures are bad input that names the file.
class Records {
 public:
  /// Makes the file if there is none. Another program's, or a later format, is left untouched.
  explicit Records(std::string path);

  /// In the order in which they were first seen.
  std::vector<Task> tasks() const;
  /// In the order in which they were added.
  std::vector<Measurement> measurements(const Task& task) const;
  /// When this returns, it is on the disk.
  void add(const Task& task, const Measurement& measurement);

  /// The best choices of other tasks for similar kernels, the most similar first.
  std::vector<Choices> best_of_similar(const Task& task) const;

 private:
  class Statement;
  class Transaction;

  void execute(const char* sql) const;
  std::int64_t integer(const char* sql) const;
  [[noreturn]] void fail_to_use() const;

  std::string path_;
  std::shared_ptr<sqlite3> database_;
};

/// In the user's cache folder, which it makes.
std::string default_records_path();

}  // namespace lw::tuner
