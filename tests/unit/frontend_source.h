// Reading source text that a test holds.
#pragma once

#include "frontend/translation_unit.h"
#include "ir/print.h"
#include "ir/verify.h"
#include "support/diagnostic.h"
#include "tests/unit/catch.h"

namespace lw::frontend::testing {

inline constexpr const char* kIncludeFolder = LW_SOURCE_DIR "/include";

struct Source {
  std::string text;
  std::string path = "kernel.cpp";
  std::vector<std::string> flags;

  ir::Kernel read(const std::string& name = "f") const {
    const TranslationUnit unit(std::make_shared<SourceFile>(SourceFile{path, text}),
                               {flags, kIncludeFolder});
    ir::Kernel kernel = unit.read(name);
    ir::verify(kernel.body, kernel.parameters);
    return kernel;
  }

  std::string body() const { return ir::to_string(read().body); }
};

/// What `action` fails with.
template <class Action>
Diagnostic failure_of(const Action& action) {
  try {
    action();
  } catch (const Failure& failure) {
    return failure.diagnostic;
  }
  FAIL("it did not fail");
  return {};
}

inline bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace lw::frontend::testing
