// Orders and answers as bytes. Both ends are the same program.
#pragma once

#include "tuner/trial.h"

namespace lw::tuner {

struct Envelope {
  Order order;
  std::string folder;  ///< The tuner's workspace.
};

std::string encode(const Envelope& envelope);
std::string encode(const Answer& answer);
/// Nothing for bytes that are cut short or damaged.
std::optional<Envelope> decode_envelope(const std::string& bytes);
std::optional<Answer> decode_answer(const std::string& bytes);

}  // namespace lw::tuner
