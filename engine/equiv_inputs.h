// The two kernels that `equiv` compares, and the facts given for them.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "checker/equiv/pair.h"
#include "engine/equiv_job.h"
#include "frontend/translation_unit.h"

namespace lw::engine {

struct GivenFact {
  std::string text;
  std::string source;  ///< A kernel's name in quotes, "both" or "the command line".
};

struct EquivSide {
  std::string name;
  std::shared_ptr<const SourceFile> file;
  std::vector<std::string> flags;
  std::vector<std::string> libraries;
  std::shared_ptr<const frontend::TranslationUnit> unit;
};

struct EquivQuestion {
  std::array<EquivSide, 2> sides;
  checker::equiv::Pair pair;
  std::vector<GivenFact> facts;
  std::vector<ir::OptIn> allowed;
};

EquivQuestion read_question(const EquivJob& inputs);

}  // namespace lw::engine
