// Each command prints its result, or throws a `Failure`.
#pragma once

#include <string>
#include <vector>

#include "cli/options.h"

namespace lw::cli {

void apply(const Options& options);
void port(const Options& options);
void lift(const Options& options);
void show(const Options& options);
void show_steps(const Options& options);
void explain(const Options& options);
void scan(const Options& options);
void verify(const Options& options);
void bench(const Options& options);
void auto_schedule(const Options& options);
void tune(const Options& options);
void tune_trial();
void equiv(const Options& options);
void hwcheck(const Options& options);
void report(const Options& options);

/// Parses the command line and runs it. Reports every exception, and returns the exit code.
int run(const std::vector<std::string>& arguments);

}  // namespace lw::cli
