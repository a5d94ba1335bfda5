// What went wrong, where, and what to do about it.
#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <vector>

#include "support/source.h"

namespace lw {

enum class Problem : std::uint8_t {
  Unsafe,       ///< The request would change what the kernel computes.
  Undecided,    ///< The checker found neither a proof nor a counterexample.
  Unsupported,  ///< Valid input that Loopwright cannot handle.
  BadInput,     ///< A mistake in a file or on the command line.
  Internal,     ///< A fault in Loopwright.
};

struct Note {
  std::string message;
  SourceRange where;
  std::vector<std::string> details;  ///< Lines printed under the excerpt, such as a witness.
};

struct Diagnostic {
  Problem problem = Problem::Internal;
  std::string message;
  SourceRange where;
  bool whole_line = false;  ///< `where` is known only to the line, as in scripts.
  std::string rule;         ///< What an unsafe request breaks, such as "dependence".
  std::vector<std::string> details;
  std::vector<Note> notes;
  std::string help;
};

/// The word that messages show in brackets; empty for bad input.
std::string tag(const Diagnostic& diagnostic);
/// Text in the form that compilers print, ending in a newline.
std::string render(const Diagnostic& diagnostic);
int exit_code(Problem problem);
/// Whether `k:try` catches it: true for unsafe, undecided and unsupported.
bool is_refusal(Problem problem);

/// The only exception that Loopwright throws.
class Failure : public std::exception {
 public:
  explicit Failure(Diagnostic what) : diagnostic(std::move(what)) {}
  const char* what() const noexcept override { return diagnostic.message.c_str(); }

  Diagnostic diagnostic;
};

[[noreturn]] void fail(Problem problem, std::string message, SourceRange where = {});

}  // namespace lw
