// Verifying and timing through the user's own main program.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runner/subject.h"

namespace lw::runner {

struct Driven {
  std::string compiler;
  std::vector<Machine> machines;
  bool has_address_sanitizer = false;
  std::size_t output_bytes = 0;
};

/// Builds the subject's drivers against each version, and compares what they print. A difference,
/// a fault, or a region whose new code never ran is thrown as unsafe.
Driven verify_with_driver(const Subject& subject);

struct DrivenTimes {
  std::string compiler;
  std::vector<Machine> machines;
  double original_seconds = 0;  ///< The best seen, for the whole program.
  double scheduled_seconds = 0;
  bool took_fast_path = false;  ///< In every region.
};

DrivenTimes bench_with_driver(const Subject& subject);

/// Builds the drivers against the scheduled version alone, for timing, and copies that to `path`.
void build_driven_program(const Subject& subject, const std::string& path);

struct DriverReport {
  bool has_started = false;
  bool took_fast_path = false;    ///< In any region.
  std::optional<double> seconds;  ///< If it ended in order.
};

/// From what such a program wrote to standard error.
DriverReport read_driver_report(const std::string& log);

}  // namespace lw::runner
