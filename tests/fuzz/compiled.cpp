#include "tests/fuzz/compiled.h"

#include <fmt/format.h>

#include <algorithm>

#include "runner/process.h"

namespace lw::fuzz {
namespace {

constexpr std::size_t kLongestLog = 1500;

/// The cells [first, last) of one object: those that the original touches, or a shape covers.
std::pair<std::int64_t, std::int64_t> reach(const ir::Kernel& kernel, const Trial& trial,
                                            const ir::Argument& object) {
  ir::Valuation values;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i)
    values.emplace_back(kernel.parameters[i], trial.inputs.arguments[i].value);
  std::int64_t first = object.end;
  std::int64_t last = object.begin;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const ir::Argument& array = trial.inputs.arguments[i];
    if (array.end != object.end) continue;
    std::int64_t length = 1;
    for (const ir::Expr& extent : kernel.parameters[i]->shape) {
      const ir::Wide size = extent ? ir::evaluate(extent, values).value().integer : 0;
      length *= std::max<std::int64_t>(static_cast<std::int64_t>(size), 0);
    }
    first = std::min(first, array.start);
    last = std::max(last, array.start + length);
  }
  for (std::int64_t at = object.begin; at < object.end; ++at) {
    if (!trial.original.memory[static_cast<std::size_t>(at)].was_accessed()) continue;
    first = std::min(first, at);
    last = std::max(last, at + 1);
  }
  return {first, last};
}

/// In the form that driver.h reads.
std::string describe(const ir::Kernel& kernel, const Trial& trial) {
  const auto type_of = [&](ir::Type type) {
    return fmt::format("{} {}", ir::bytes(type), ir::is_float(type) ? 1 : 0);
  };
  const std::vector<ir::Argument>& arguments = trial.inputs.arguments;
  std::string text = fmt::format("{} {}\n", kernel.allowed.empty() ? 1 : 0, arguments.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const ir::Type type = kernel.parameters[i]->type;
    const auto owner = std::ranges::find(arguments, arguments[i].end, &ir::Argument::end);
    if (kernel.parameters[i]->role != ir::Role::Array) {
      text += fmt::format("value {}\n", ir::to_bits(arguments[i].value, type));
    } else if (&*owner != &arguments[i]) {
      text += fmt::format("alias {} {}\n", owner - arguments.begin(),
                          (arguments[i].start - owner->start) * ir::bytes(type));
    } else {
      const auto [first, last] = reach(kernel, trial, arguments[i]);
      text += fmt::format("array {} {} {}", type_of(type), owner->start - first, last - first);
      for (auto at = static_cast<std::size_t>(first); at < static_cast<std::size_t>(last); ++at)
        text += fmt::format(" {} {}", trial.inputs.memory[at].bits, trial.original.memory[at].bits);
      text += '\n';
    }
  }
  if (!kernel.result) return text + "0 0 0\n";
  return text + fmt::format("{} {}\n", type_of(*kernel.result),
                            ir::to_bits(trial.original.result.value(), *kernel.result));
}

MaybeFinding build_and_run(const runner::Workspace& workspace, std::vector<std::string> words) {
  words.insert(words.end(), {"-std=c++20", "-w", "-fno-sanitize-recover=all", "-I", LW_FUZZ_DIR,
                             workspace.path("main.cpp"), "-o", workspace.path("main")});
  const runner::Exit built = runner::Child(workspace, "build", {words}).wait();
  if (!built.succeeded()) return Finding{"does not compile", built.log.substr(0, kLongestLog)};
  const runner::Command command{
      {workspace.path("main"), workspace.path("trials")},
      {"OMP_NUM_THREADS=3", "OMP_WAIT_POLICY=passive", "ASAN_OPTIONS=detect_leaks=0",
       // Tells TSan how OpenMP's threads wait for each other.
       std::string("OMP_TOOL_LIBRARIES=") + LW_ARCHER,
       "TSAN_OPTIONS=ignore_noninstrumented_modules=1:halt_on_error=1"}};
  const runner::Exit ran = runner::Child(workspace, "run", command).wait();
  if (ran.succeeded()) return {};
  return Finding{"wrong when compiled", ran.log.substr(0, kLongestLog)};
}

MaybeFinding run_under(const std::vector<std::string>& compiler, const SourceFile& file,
                       const std::vector<const Sample*>& samples, const ir::Target& target,
                       checker::Solver& solver) {
  std::vector<backends::Scheduled> kernels;
  std::string table;
  std::string trials;
  for (const Sample* sample : samples) {
    for (const Trial& trial : sample->trials)
      trials += fmt::format("{} {}", kernels.size(), describe(sample->kernel.after, trial));
    table += fmt::format("{{\"{0}\", call<original::{0}>, call<scheduled::{0}>}},\n",
                         sample->kernel.after.name);
    kernels.push_back(sample->kernel);
  }
  const std::string printed =
      backends::print_file(file, backends::sole_version(target, kernels), solver);

  // Headers come first, so that each text can go in a namespace of its own.
  std::string main = "#include \"driver.h\"\n";
  for (std::size_t at = 0; (at = printed.find("#include", at)) != std::string::npos; ++at)
    main += printed.substr(at, printed.find('\n', at) + 1 - at);
  main += fmt::format(
      "namespace {{\nnamespace original {{\n{}}}\nnamespace scheduled {{\n{}}}\n}}\n"
      "int main(int, char** words) {{ return run_trials(words[1], {{\n{}}}); }}\n",
      file.text, printed, table);

  const runner::Workspace workspace;
  workspace.write("main.cpp", main);
  workspace.write("trials", trials);
  std::vector<std::string> words = compiler;
  for (const std::string& flag : backends::compiler_flags(backends::sole_version(target, kernels)))
    words.push_back(flag);
  return build_and_run(workspace, words);
}

}  // namespace

MaybeFinding run_compiled(const SourceFile& file, const std::vector<Sample>& samples,
                          const ir::Target& target, checker::Solver& solver) {
  std::vector<const Sample*> all;
  std::vector<const Sample*> threaded;
  for (const Sample& sample : samples) {
    all.push_back(&sample);
    if (std::ranges::count(
            backends::compiler_flags(backends::sole_version(target, {sample.kernel})), "-fopenmp") >
        0)
      threaded.push_back(&sample);
  }
  MaybeFinding found =
      run_under({"clang++-19", "-fsanitize=address,undefined"}, file, all, target, solver);
  if (found || threaded.empty()) return found;
  return run_under({"clang++-19", "-fsanitize=thread"}, file, threaded, target, solver);
}

}  // namespace lw::fuzz
