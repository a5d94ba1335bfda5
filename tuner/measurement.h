// A candidate, and what came of trying it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace lw::tuner {

/// One call of `choose`. Options are Lua literals.
struct Decision {
  std::string name;
  std::string taken;
  std::vector<std::string> options;

  bool operator==(const Decision&) const = default;
};

/// The decisions of one run of a script, in order, as far as it got.
using Path = std::vector<Decision>;
/// The options to take, by the decisions' names. Any other decision takes its first.
using Choices = std::map<std::string, std::string>;

enum class Verdict : std::uint8_t {
  Measured,
  Refused,  ///< By the checker.
  Failed,   ///< An error in the script or the compiler, or a crash.
  TimedOut,
};

struct Measurement {
  Path path;
  Verdict verdict = Verdict::Failed;
  double seconds = 0;  ///< For one call, as a geometric mean over the sizes; 0 unless measured.
  double cost = 0;     ///< The seconds that trying it took.
  std::string code;    ///< A digest of the output and its flags, if it got that far.
  std::string note;    ///< Why it was not measured.
  std::string proposer;

  bool is_measured() const { return verdict == Verdict::Measured; }
};

Choices choices_of(const Path& path);
/// "measured", "refused", "failed" or "timed-out".
std::string_view name(Verdict verdict);
/// The measured ones, fastest first.
std::vector<const Measurement*> ranked(const std::vector<Measurement>& measurements);

/// Such as "1.25 ms".
std::string duration(double seconds);
/// Sixteen hexadecimal digits that are the same in every version and on every machine.
std::string digest(std::string_view text);
/// The parts between the separators, empty ones included.
std::vector<std::string> split(std::string_view text, char separator);

}  // namespace lw::tuner
