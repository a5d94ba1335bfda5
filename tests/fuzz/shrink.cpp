#include "tests/fuzz/shrink.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "engine/home.h"
#include "ir/target.h"
#include "tests/fuzz/compiled.h"
#include "tests/fuzz/workbench.h"

namespace lw::fuzz {
namespace {

using Lines = std::vector<std::string>;

Lines lines_of(const std::string& text) {
  Lines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

MaybeFinding replay(const Failing& failing, const ir::Target& target) {
  try {
    const auto file = source_file(failing.function);
    const frontend::TranslationUnit unit(file, {{}, engine::home_folder("include")});
    checker::Solver solver;
    Workbench workbench(unit, failing.name, target, solver);
    const Oracle oracle(workbench.schedule().first_state().as_read);
    for (const std::string& move : failing.moves) workbench.play(move);
    workbench.schedule().prove();
    const rewrites::Schedule::State& state = workbench.schedule().state();
    const Comparison comparison = oracle.compare(state.current);
    if (comparison.finding) return comparison.finding;

    Sample sample{{state.original, state.current}};
    backends::print_file(*file, backends::sole_version(target, {sample.kernel}), solver);
    if (failing.finding.kind.find("compile") == std::string::npos) return {};
    for (const Trial* trial : comparison.agreed) sample.trials.push_back(*trial);
    return run_compiled(*file, {sample}, target, solver);
  } catch (const Failure& failure) {
    if (failure.diagnostic.problem != Problem::Internal) return {};
    return Finding{"internal error", failure.what()};
  } catch (const std::exception& error) {
    return Finding{"internal error", error.what()};
  }
}

/// The function without the statement that starts on this line.
std::string without_statement(Lines lines, std::size_t first) {
  std::size_t end = first;
  std::ptrdiff_t depth = 0;
  do {
    depth += std::ranges::count(lines[end], '{') - std::ranges::count(lines[end], '}');
    ++end;
  } while (depth > 0 && end < lines.size());
  lines.erase(lines.begin() + static_cast<std::ptrdiff_t>(first),
              lines.begin() + static_cast<std::ptrdiff_t>(end));
  return fmt::format("{}\n", fmt::join(lines, "\n"));
}

}  // namespace

Failing shrink(Failing failing, const ir::Target& target) {
  const auto adopt = [&](Failing smaller) {
    const MaybeFinding found = replay(smaller, target);
    if (!found || found->kind != failing.finding.kind) return;
    failing = std::move(smaller);
    failing.finding = *found;
  };
  for (std::size_t i = failing.moves.size(); i-- > 0;) {
    Failing smaller = failing;
    smaller.moves.erase(smaller.moves.begin() + static_cast<std::ptrdiff_t>(i));
    adopt(std::move(smaller));
  }
  for (std::size_t i = lines_of(failing.function).size() - 1; i-- > 1;) {
    const Lines lines = lines_of(failing.function);
    if (lines[i][lines[i].find_first_not_of(' ')] == '}') continue;
    Failing smaller = failing;
    smaller.function = without_statement(lines, i);
    adopt(std::move(smaller));
  }
  return failing;
}

std::string as_case(const Failing& failing, const ir::Target& target) {
  return fmt::format(
      "# {}: {}\n--- verdict\nsafe\n--- target\n{}\n--- kernel.cpp\n{}--- schedule.lua\n"
      "local k = kernel(\"{}\")\n{}\n",
      failing.finding.kind, fmt::join(lines_of(failing.finding.details), "\n# "), target.name,
      source_file(failing.function)->text, failing.name, fmt::join(failing.moves, "\n"));
}

}  // namespace lw::fuzz
