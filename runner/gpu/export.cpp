#include "runner/gpu/export.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <sstream>

#include "ir/scalar.h"
#include "runner/gpu/compilers.h"
#include "runner/programs.h"
#include "runner/wire.h"
#include "runner/worker_text.h"
#include "support/diagnostic.h"
#include "support/files.h"

namespace lw::runner::gpu {
namespace {

namespace fs = std::filesystem;

enum Record : std::uint8_t { kCase, kGap, kWord, kElements };
constexpr std::string_view kScriptStart = "#!/bin/sh\n# Written by loopwright.";
constexpr std::size_t kWordBytes = 8;

/// Nothing if every element must have the original's bits.
std::vector<Recording::Leeway> leeways_of(const KernelPair& kernel, ir::Type type,
                                          std::string_view original,
                                          const std::vector<Tolerance>& tolerances) {
  const bool zero_has_a_sign =
      !kernel.after.allows(ir::OptIn::Finite) && !kernel.after.allows(ir::OptIn::Reassociate);
  const auto width = static_cast<std::size_t>(ir::bytes(type));
  std::vector<Recording::Leeway> leeways(original.size() / width);
  bool has_any = false;
  for (std::size_t e = 0; e < leeways.size() && ir::is_float(type); ++e) {
    std::int64_t bits = 0;
    std::memcpy(&bits, &original[e * width], width);
    const double value = ir::from_bits(bits, type).real;
    const Tolerance tolerance = tolerances.empty() ? Tolerance{} : tolerances[e];
    const auto precise = static_cast<double>(tolerance.precise);
    if (tolerance.bound == 0 && (zero_has_a_sign || value != 0)) continue;
    leeways[e] =
        tolerance.bound == 0 ? Recording::Leeway{0, 0}
        : !std::isfinite(tolerance.bound)
            ? Recording::Leeway{NAN, NAN}
            : Recording::Leeway{std::max(precise - tolerance.bound, value - 2 * tolerance.bound),
                                std::min(precise + tolerance.bound, value + 2 * tolerance.bound)};
    has_any = true;
  }
  if (!has_any) leeways.clear();
  return leeways;
}

std::string quoted_for_shell(const std::string& word) {
  const bool is_plain = std::ranges::all_of(word, [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("-_=+,./").find(static_cast<char>(c)) != std::string_view::npos;
  });
  return is_plain ? word : "'" + replace_all(word, "'", "'\\''") + "'";
}

/// The files that the subject's own includes, apart from the system's.
Words included_files(const Subject& subject, const Words& flags, const Toolchain& toolchain) {
  const Workspace workspace;
  const Exit exit = Child(workspace, "headers",
                          {.words = joined({split_command(toolchain.compiler()),
                                            {"-xc++", "-std=gnu++20", "-w", "-MM"},
                                            flags,
                                            {subject.original->path}}),
                           .output = "rule"})
                        .wait();
  require_built(exit, Problem::Unsupported,
                fmt::format("cannot list the headers of '{}'", subject.original->path));
  std::istringstream rule(
      replace_all(replace_all(workspace.read("rule"), "\\\n", " "), "\\ ", "\1"));
  Words files;
  for (std::string word; rule >> word;) files.push_back(replace_all(word, "\1", " "));
  files.erase(files.begin(), files.begin() + std::min<std::ptrdiff_t>(2, std::ssize(files)));
  return files;
}

}  // namespace

void Recording::put_text(std::string_view text) {
  put(expected_, std::ssize(text));
  expected_ += text;
}

void Recording::begin_case(std::string_view name) {
  put(expected_, kCase);
  put_text(name);
  put(expected_, std::ssize(requests_));
}

void Recording::skip(std::size_t bytes) {
  put(expected_, kGap);
  put(expected_, static_cast<std::int64_t>(bytes));
}

void Recording::expect_word(std::int64_t value, std::string_view otherwise) {
  put(expected_, kWord);
  put_text(otherwise);
  put(expected_, value);
}

void Recording::expect_elements(std::string_view name, ir::Type type, std::string_view bytes,
                                const std::vector<Leeway>& leeways) {
  put(expected_, kElements);
  put_text(name);
  put(expected_, type == ir::Type::BF16 ? 2 : ir::is_float(type) ? 1 : 0);
  put(expected_, ir::bytes(type));
  put(expected_, std::ssize(bytes) / ir::bytes(type));
  put(expected_, leeways.empty() ? 0 : 1);
  expected_ += bytes;
  expected_.append(reinterpret_cast<const char*>(leeways.data()), leeways.size() * sizeof(Leeway));
}

Folder Recording::to_folder(std::string_view title, std::string program, std::string_view worker,
                            const Words& flags, std::string_view arguments) const {
  return {
      {"program.cu", std::move(program)},
      {"worker.c", std::string(worker)},
      {"compare.c", std::string(compare_text())},
      {"requests", requests_},
      {"expected", expected_},
      {"run", run_script(title, flags, " worker.c",
                         fmt::format("$NVCC -O2 compare.c -o compare\n./compare './program{}'\n",
                                     arguments))}};
}

void record_trial(const KernelPair& kernel, const Trial& trial, const Reply& original,
                  bool takes_fast_path, Recording& recording) {
  const ir::Kernel& before = kernel.before;
  recording.begin_case(fmt::format("{} with {}, on {}", before.name,
                                   describe(before, trial.arguments), name(trial.flavor)));
  recording.add_request(encode(std::vector{&trial.request}));
  recording.skip(kWordBytes * trial.request.regions.size());
  if (takes_fast_path) {
    recording.expect_word(1, "it falls back to the original code");
  } else {
    recording.skip(kWordBytes);
  }
  const std::string_view result(
      reinterpret_cast<const char*>(&original.result),
      before.result ? static_cast<std::size_t>(ir::bytes(*before.result)) : 0);
  if (before.result) {
    recording.expect_elements("the returned value", *before.result, result,
                              leeways_of(kernel, *before.result, result, {trial.reference.result}));
  }
  recording.skip(kWordBytes - result.size());
  recording.expect_word(0, "it writes outside an array");
  recording.skip(2 * kWordBytes);
  for (std::size_t p = 0; p < trial.request.arguments.size(); ++p) {
    const std::int64_t region = trial.request.arguments[p].region;
    if (region < 0 || !trial.request.regions[region].writable) continue;
    const ir::Symbol& array = *before.parameters[p];
    recording.expect_elements(
        array.name, array.type, original.regions[region],
        leeways_of(kernel, array.type, original.regions[region], trial.reference.tolerances[p]));
  }
}

std::string run_script(std::string_view title, const Words& flags, std::string_view sources,
                       std::string_view commands) {
  std::string options;
  for (const std::string& flag : nvcc_flags(flags)) {
    if (!flag.starts_with("-I")) options += quoted_for_shell(flag) + " ";
  }
  return fmt::format(
      "{} {}\n# It needs nvcc, on PATH or in $NVCC. Run it with: sh run\n"
      "set -eu\ncd \"$(dirname \"$0\")\"\nNVCC=${{NVCC:-nvcc}}\n"
      "$NVCC -O3 -Iinclude {}program.cu{} -o program\n{}",
      kScriptStart, title, options, sources, commands);
}

void add_headers(const Subject& subject, Folder& folder) {
  Words flags = nvcc_flags(subject.user_flags);
  std::erase_if(flags, [](const std::string& flag) {
    return !flag.starts_with("-I") && !flag.starts_with("-D") && !flag.starts_with("-U");
  });
  flags.push_back("-I" + subject.include_folder);
  const auto whole = [](const fs::path& path) { return fs::absolute(path).lexically_normal(); };
  std::vector<fs::path> roots;
  for (const std::string& flag : flags) {
    if (flag.starts_with("-I") && flag.size() > 2) roots.push_back(whole(flag.substr(2)));
  }
  roots.push_back(whole(subject.original->path).parent_path());
  folder["include/loopwright.h"] = read_file(subject.include_folder + "/loopwright.h")->text;
  for (const std::string& file :
       included_files(subject, flags, toolchain_for(subject, Purpose::Checking))) {
    bool is_placed = false;
    for (const fs::path& root : roots) {
      const std::string relative = whole(file).lexically_relative(root).string();
      if (relative.starts_with("..")) continue;
      folder.try_emplace("include/" + relative, read_file(file)->text);
      is_placed = true;
    }
    if (is_placed) continue;
    throw Failure(
        {.problem = Problem::Unsupported,
         .message = fmt::format(
             "cannot export '{}': it lies outside the source's folder and the include path", file),
         .help = "include it by a path without '..', and name its folder with -I"});
  }
}

void write_folder(const std::string& path, const Folder& folder) {
  std::error_code error;
  const fs::path script = fs::path(path) / "run";
  const bool is_ours =
      fs::is_regular_file(script, error) && read_file(script)->text.starts_with(kScriptStart);
  if (fs::exists(path, error) && !is_ours &&
      !(fs::is_directory(path, error) && fs::is_empty(path, error)))
    fail(Problem::BadInput,
         fmt::format("'{}' exists, and is neither empty nor an earlier export", path));
  for (const auto& [name, text] : folder) {
    const fs::path file = fs::path(path) / name;
    fs::create_directories(file.parent_path(), error);
    write_atomically(file, text);
  }
  fs::permissions(script, fs::perms::owner_exec, fs::perm_options::add, error);
}

}  // namespace lw::runner::gpu
