// The text that the tuner adds to a script. scripts/loopwright/choose.lua is the other end.
#pragma once

#include "tuner/measurement.h"

namespace lw::tuner {

/// Goes before a script, on its first line. It makes the choices, and has each decision reported.
std::string steering_prelude(const Choices& choices);
/// Without a byte order mark, or the text of a first line that starts with '#'.
std::string without_preamble(std::string script);
/// Those reported in a steered run's standard error.
Path decisions_in(const std::string& log);

/// The script after comments and a call of `prefer`, which make it take this path.
std::string with_heading(const std::string& script, const Path& path,
                         const std::vector<std::string>& comments);

struct Parted {
  Choices preferred;
  std::string script;
};
/// Undoes `with_heading`. A heading that was edited into another form stays in the script.
Parted without_heading(const std::string& text);

}  // namespace lw::tuner
