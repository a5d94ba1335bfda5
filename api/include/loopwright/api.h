// Loopwright as a library: load a file, schedule it, print it. Link Loopwright::library.
//
// Every function may throw `Error`. None writes a file, the cache of hardware libraries aside.
#ifndef LOOPWRIGHT_API_H
#define LOOPWRIGHT_API_H

#include <stdexcept>
#include <string>
#include <vector>

#pragma GCC visibility push(default)

namespace loopwright {

/// Such as "0.1.0".
std::string version();

/// `what()` is the whole diagnostic, as the command line prints it.
class Error : public std::runtime_error {
 public:
  enum class Kind { Unsafe, Undecided, Unsupported, BadInput, Internal };

  using std::runtime_error::runtime_error;

  Kind kind = Kind::Internal;
  std::string message;  ///< One line, without the place.
  std::string file;     ///< Empty if there is no place.
  int line = 0;
};

/// A file as a script left it, with every step proved.
class Scheduled {
 public:
  /// The whole new file.
  const std::string& print() const { return text_; }
  /// What a compiler needs to build that.
  const std::vector<std::string>& compiler_flags() const { return flags_; }
  /// The primitive steps, as a script that gives the same file.
  const std::string& trace() const { return trace_; }
  /// The paths of the files that it was made from.
  const std::vector<std::string>& inputs() const { return inputs_; }

 private:
  friend class Source;

  std::string text_;
  std::vector<std::string> flags_;
  std::string trace_;
  std::vector<std::string> inputs_;
};

struct Loop {
  std::string name;  ///< As a script gives it: "i", or "j#2".
  int line = 0;
  std::vector<std::string> obstacles;  ///< Why it cannot be scheduled; empty if it can.
};

struct Function {
  std::string name;         ///< As `kernel(...)` takes it.
  std::vector<Loop> nests;  ///< Its outermost loops, and those inside one that cannot be read.
};

/// A C or C++ file. Each schedule starts from the file as it then is on disk.
class Source {
 public:
  /// `flags` are as a compiler takes them. A file that does not compile is bad input.
  static Source load(std::string path, std::vector<std::string> flags = {});

  /// Those that hold a loop.
  const std::vector<Function>& functions() const { return functions_; }

  /// Runs the Lua in `script`. `target` is as for `-t`.
  Scheduled schedule(const std::string& script, const std::string& target = "host") const;
  /// The same for the script in a file, which may `require` its neighbours.
  Scheduled schedule_file(const std::string& path, const std::string& target = "host") const;

 private:
  Source() = default;
  Scheduled run(const std::string& path, const std::string& text, const std::string& target) const;

  std::string path_;
  std::vector<std::string> flags_;
  std::vector<Function> functions_;
};

}  // namespace loopwright

#pragma GCC visibility pop

#endif
