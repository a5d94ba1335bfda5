// Printing kernels that a test reads from text and then edits by hand.
#pragma once

#include <algorithm>

#include "backends/file.h"
#include "checker/prepare.h"
#include "frontend/translation_unit.h"
#include "ir/target.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"
#include "tests/unit/catch.h"

namespace lw::backends::testing {

using namespace ir;

/// Matches whatever the line breaks and indentation are.
inline bool has(std::string text, std::string part) {
  const auto is_space = [](char c) { return c == ' ' || c == '\n'; };
  std::erase_if(text, is_space);
  std::erase_if(part, is_space);
  return text.find(part) != std::string::npos;
}

inline int count(const std::string& text, const std::string& part) {
  int found = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++found;
  return found;
}

class Subject {
 public:
  /// The path lies outside the repository, whose `.clang-format` would apply.
  explicit Subject(std::string text, std::string path = "/nowhere/kernel.cpp")
      : file_(std::make_shared<SourceFile>(SourceFile{std::move(path), std::move(text)})) {
    const frontend::TranslationUnit unit(file_, {{}, LW_SOURCE_DIR "/include"});
    for (const std::string& name : unit.kernel_names()) {
      const Kernel kernel = checker::prepare(unit.read(name), solver_);
      kernels.push_back({kernel, kernel});
    }
  }

  Kernel& kernel() { return kernels.front().after; }

  Sym parameter(const std::string& name) {
    return *std::ranges::find(kernel().parameters, name, &Symbol::name);
  }
  Expr index(const std::string& name) { return cast(Type::Index, var(parameter(name))); }

  /// The top-level loop of that number, from 0.
  Stmt& loop(int number = 0, std::size_t of_kernel = 0) {
    return *std::ranges::find_if(kernels[of_kernel].after.body, [&](const Stmt& stmt) {
      return as<For>(stmt) != nullptr && number-- == 0;
    });
  }

  /// Makes a loop count as changed.
  Subject& touch(int number = 0, std::size_t of_kernel = 0) {
    Stmt& stmt = loop(number, of_kernel);
    stmt = with_node(stmt, stmt->node);
    return *this;
  }

  Stmt make(StmtKind node) {
    return make_stmt(next_id_++, {.where = kernel().where, .step = 1}, std::move(node));
  }

  std::string print(const PrintOptions& options = {}) {
    return print_file(*file_, sole_version(target, kernels), solver_, options);
  }

  Diagnostic refusal() {
    std::string text;
    try {
      text = print();
    } catch (const Failure& failure) {
      CHECK(failure.diagnostic.problem == Problem::Unsupported);
      CHECK(failure.diagnostic.where);
      return failure.diagnostic;
    }
    FAIL("it printed:\n" << text);
    return {};
  }

  std::vector<Scheduled> kernels;
  Target target{.name = "test", .includes = {"<vectors.h>"}, .flags = {"-mvectors"}};

 private:
  std::shared_ptr<const SourceFile> file_;
  checker::Solver solver_;
  StmtId next_id_ = 1000;
};

inline Sym scratch(std::string name, std::vector<Expr> shape,
                   std::shared_ptr<const Memory> memory = nullptr) {
  return make_symbol({.name = std::move(name),
                      .role = Role::Local,
                      .type = Type::F32,
                      .shape = std::move(shape),
                      .memory = std::move(memory),
                      .is_scratch = true});
}

}  // namespace lw::backends::testing

/// Shows the whole text on failure.
#define CHECK_HAS(text, part)                           \
  do {                                                  \
    const std::string& whole = (text);                  \
    INFO(whole);                                        \
    CHECK(::lw::backends::testing::has(whole, (part))); \
  } while (false)
