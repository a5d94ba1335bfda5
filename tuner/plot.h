// A run's progress as an SVG image.
#pragma once

#include "tuner/measurement.h"

namespace lw::tuner {

/// Each candidate's speed as a share of the fastest's, and the best so far. One must have a time.
std::string convergence_plot(const std::string& title,
                             const std::vector<Measurement>& measurements);

}  // namespace lw::tuner
