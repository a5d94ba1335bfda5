// Running one kernel from its source on a given input.
#pragma once

#include <optional>
#include <string>

#include "runner/calls.h"
#include "runner/subject.h"

namespace lw::runner {

struct Observed {
  std::optional<Reply> reply;  ///< Nothing if it crashed, or stored outside its regions.
  std::string report;          ///< Then what the sanitizers or the guards said.
};

/// The subject's original text, built with sanitizers for its target.
class Specimen {
 public:
  explicit Specimen(const Subject& subject);

  Observed run(const Request& request, Mode mode) const;
  /// As in "g++, on hardware".
  std::string describe() const;

 private:
  Workspace workspace_;
  std::string compiler_;
  Machine machine_;
};

}  // namespace lw::runner
