// The printed code, compiled and run under sanitizers, against the interpreter.
#pragma once

#include <memory>
#include <vector>

#include "backends/file.h"
#include "tests/fuzz/oracle.h"

namespace lw::fuzz {

struct Sample {
  backends::Scheduled kernel;
  std::vector<Trial> trials;  ///< Those on which the interpreter found that both agree.
};

/// Runs the original and the printed text of each sample, all from `file`, under ASan and UBSan,
/// and again under TSan if they start threads. Arrays are cut to what may be touched.
MaybeFinding run_compiled(const SourceFile& file, const std::vector<Sample>& samples,
                          const ir::Target& target, checker::Solver& solver);

}  // namespace lw::fuzz
