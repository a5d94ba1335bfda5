#include "runner/toolchain.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <functional>

#include "ir/target.h"
#include "runner/gpu/compilers.h"
#include "runner/lowering.h"
#include "runner/programs.h"
#include "support/diagnostic.h"
#include "support/files.h"
#include "support/processor.h"

namespace lw::runner {
namespace {

std::string emulator_for(const ir::Target& target) { return "qemu-" + target.architecture; }

bool any_holds(const Words& words, std::string_view part) {
  return std::ranges::any_of(
      words, [&](const std::string& word) { return word.find(part) != std::string::npos; });
}

[[noreturn]] void fail_missing(const std::string& what, const std::string& help) {
  throw Failure({.problem = Problem::BadInput, .message = "found no " + what, .help = help});
}

bool is_library(const std::string& flag) {
  return flag.starts_with("-l") ||
         (!flag.starts_with('-') &&
          (flag.ends_with(".a") || flag.ends_with(".o") || flag.ends_with(".so")));
}

/// A C++ compiler would otherwise take a C file as its own.
Words language_of(const Build& build) {
  return build.source.ends_with(".c") ? Words{"-xc"} : Words{};
}

std::vector<Exit> run_all(const Workspace& workspace, std::span<const Build> builds,
                          const std::function<Words(const Build&)>& command) {
  std::deque<Child> children;
  for (const Build& build : builds)
    children.emplace_back(workspace, build.name, Command{command(build)});
  std::vector<Exit> exits;
  for (Child& child : children) exits.push_back(child.wait());
  return exits;
}

/// One machine for each length if `pattern`'s launcher takes one, and else `pattern` itself.
std::vector<Machine> at_each_length(const Machine& pattern, const ir::Target& target,
                                    std::size_t fewest) {
  if (target.lengths.empty() ||
      !(any_holds(pattern.launcher, "{bits}") || any_holds(pattern.launcher, "{bytes}"))) {
    return {pattern};
  }
  std::vector<int> lengths = target.lengths;
  std::erase_if(lengths, [&](int bits) { return bits < target.vector_bits; });
  while (lengths.size() < fewest) lengths.push_back(2 * lengths.back());
  std::vector<Machine> machines;
  for (const int bits : lengths) {
    Machine& machine = machines.emplace_back(pattern);
    machine.vector_bits = bits;
    machine.is_optional = bits > target.lengths.back();
    for (std::string& word : machine.launcher) {
      word = replace_all(replace_all(word, "{bits}", std::to_string(bits)), "{bytes}",
                         std::to_string(bits / 8));
    }
  }
  return machines;
}

std::vector<Machine> machines_for_cuda(const ir::Target& target, const Words& launcher,
                                       bool has_nvcc, bool only_gpu) {
  const Machine emulation{Evidence::Emulation,
                          fmt::format("CUDA for sm_{} on the CPU", target.gpu->capability)};
  Machine real{Evidence::Launcher, fmt::format("'{}'", fmt::join(launcher, " ")), launcher};
  if (!launcher.empty() && !has_nvcc) fail_missing("nvcc", "put it on PATH, or name it in $NVCC");
  if (launcher.empty()) real = {.means = has_nvcc ? gpu::find_gpu(target.gpu->capability) : ""};
  if (real.means.empty()) return {emulation};
  real.suffix = ".gpu";
  return only_gpu ? std::vector{real} : std::vector{emulation, real};
}

}  // namespace

Toolchain::Toolchain(std::shared_ptr<const ir::Target> given, const Tools& tools,
                     const Needs& needs)
    : target_(std::move(given)), launcher_(tools.launcher) {
  const ir::Target& target = *target_;
  const Processor processor = this_processor();
  if (!target.architecture.empty()) {
    is_foreign_ = target.architecture != processor.architecture;
    missing_ = processor.lacks(needs.features.value_or(target.features));
  }
  if (needs.cuda) {
    route_ = Route::Cuda;
    nvcc_ = gpu::find_nvcc();
    cuda_machines_ = machines_for_cuda(target, launcher_, has_nvcc(), needs.only_gpu);
  } else if (!launcher_.empty()) {
    route_ = Route::Launched;
  } else if (is_foreign_ || !missing_.empty()) {
    const bool can_lower = !is_foreign_ && target.architecture == "x86_64";
    route_ = can_lower && target.emulator.empty() ? Route::Lowered : Route::Emulated;
    missing_ = processor.lacks(target.features);
  }
  if (route_ == Route::Emulated && !is_on_path(emulator_for(target))) {
    fail_missing(
        fmt::format("{}, and this processor cannot run '{}'", emulator_for(target), target.label()),
        "install qemu-user, or name a board or simulator with --launcher");
  }
  const bool needs_clang = needs.clang || target.compiler == "clang" || route_ == Route::Lowered;
  compiler_ = tools.compiler.empty() ? find_compiler(needs.is_c, needs_clang) : tools.compiler;
  is_cross_clang_ = is_foreign_ && any_holds(compiler_, "clang");
  if (is_cross_clang_ && !any_holds(compiler_, "-target")) {
    compiler_.push_back(fmt::format("--target={}-linux-gnu", target.architecture));
  }
}

Words Toolchain::find_compiler(bool is_c, bool needs_clang) const {
  const char* variable = is_c ? "CC" : "CXX";
  const char* setting = std::getenv(variable);
  Words chosen = split_command(setting != nullptr ? setting : "");
  if (!chosen.empty() && !is_foreign_ && (!needs_clang || any_holds(chosen, "clang")))
    return chosen;

  const std::string prefix = is_foreign_ ? target_->architecture + "-linux-gnu-" : "";
  const std::string clang = is_c ? "clang" : "clang++";
  Words usual = {clang + "-19", clang};
  if (!needs_clang) usual.insert(usual.begin(), prefix + (is_c ? "gcc" : "g++"));
  const auto found = std::ranges::find_if(usual, is_on_path);
  if (found == usual.end()) {
    fail_missing("compiler", fmt::format("install {}, or name one with --compiler", usual.front()));
  }
  return {*found};
}

std::string Toolchain::compiler() const { return fmt::format("{}", fmt::join(compiler_, " ")); }

std::vector<Machine> Toolchain::machines(std::size_t lengths) const {
  const Machine emulator{Evidence::Emulation, emulator_for(*target_),
                         joined({{emulator_for(*target_)}, target_->emulator})};
  switch (route_) {
    case Route::Emulated: return at_each_length(emulator, *target_, lengths);
    case Route::Lowered: return {{Evidence::Emulation, "LLVM IR compiled for this processor"}};
    case Route::Launched:
      return at_each_length(
          {Evidence::Launcher, fmt::format("'{}'", fmt::join(launcher_, " ")), launcher_}, *target_,
          lengths);
    case Route::Cuda: return cuda_machines_;
    case Route::Native: break;
  }
  if (target_->architecture.empty() && !target_->sources.empty())
    return {{Evidence::Emulation, "the library's simulator"}};
  return {Machine{}};
}

Words Toolchain::usable(const Words& flags) const {
  Words kept = flags;
  // Clang's OpenMP runtime is not packaged for cross builds, so the loops stay serial.
  if (is_cross_clang_) std::erase(kept, "-fopenmp");
  if (!target_->folder.empty()) kept.insert(kept.end(), {"-idirafter", target_->folder});
  return kept;
}

Words Toolchain::host_flags() const {
  Words flags = {"-march=native", "-ffp-contract=off"};
  for (const std::string& feature : missing_) {
    flags.push_back("-mno-" + replace_all(replace_all(feature, "512_", "512"), "_", "-"));
  }
  return flags;
}

Words Toolchain::link_flags() const {
  Words flags = {"-lm"};
  if (!std::ranges::all_of(target_->sources,
                           [](const std::string& s) { return s.ends_with(".c"); }))
    flags.emplace_back("-lstdc++");
  if (is_foreign_ || route_ == Route::Launched) flags.emplace_back("-static");
  if (is_cross_clang_) flags.emplace_back("-fuse-ld=lld");
  return flags;
}

std::string Toolchain::compile(const Workspace& workspace, const std::string& name,
                               const std::string& path, const Words& flags) const {
  const std::string object = workspace.path(name + ".o");
  const Words language =
      path.ends_with(".c") ? Words{"-xc", "-std=gnu17"} : Words{"-xc++", "-std=gnu++20"};
  const Exit exit =
      Child(
          workspace, name,
          {joined({compiler_, language, usable(flags), {"-w", "-fPIC", "-c", path, "-o", object}})})
          .wait();
  if (exit.succeeded()) return object;
  const bool is_ours = path.starts_with(workspace.path());
  throw Failure({.problem = Problem::BadInput,
                 .message = fmt::format("'{}' cannot compile {}", compiler(),
                                        is_ours ? "a C program" : "'" + path + "'"),
                 .details = gist(exit.log)});
}

Words Toolchain::library_objects(const Workspace& workspace) const {
  const bool is_lowered = route_ == Route::Lowered;
  const Words flags =
      joined({{"-O1", "-ffp-contract=off"}, is_lowered ? host_flags() : target_->flags});
  Words objects;
  for (const std::string& path :
       joined({target_->sources, is_lowered ? target_->stand_ins : Words{}})) {
    objects.push_back(compile(workspace, fmt::format("library{}", objects.size()), path, flags));
  }
  return objects;
}

std::vector<Exit> Toolchain::build(const Workspace& workspace,
                                   std::span<const Build> builds) const {
  if (route_ == Route::Lowered) return build_lowered(workspace, builds);
  if (route_ != Route::Cuda) return build_plainly(workspace, builds);
  std::vector<Exit> exits;
  for (const Build& build : builds) {
    exits.push_back(build.source.ends_with(".cu") ? build_cuda(workspace, build)
                                                  : build_plainly(workspace, {&build, 1}).front());
  }
  return exits;
}

Exit Toolchain::build_cuda(const Workspace& workspace, const Build& build) const {
  const std::string& suffix = cuda_machines_.back().suffix;
  std::optional<Child> real;
  if (has_nvcc()) {
    const Words result = suffix.empty()
                             ? Words{"-c", "-o", workspace.path(build.name + "_nvcc.o")}
                             : joined({build.objects, {"-o", workspace.path(build.name + suffix)}});
    real.emplace(
        workspace, build.name,
        Command{
            joined({nvcc_, {"-O3", build.source}, gpu::nvcc_flags(usable(build.flags)), result})});
  }
  Exit emulated;
  if (cuda_machines_.front().suffix.empty()) {
    emulated = gpu::build_emulated(workspace, {compiler_, target_->gpu->capability, build.name,
                                               build.source, usable(build.flags), build.objects});
  }
  const Exit exit = real ? real->wait() : Exit{};
  return exit.succeeded() ? emulated : exit;
}

std::vector<Exit> Toolchain::build_plainly(const Workspace& workspace,
                                           std::span<const Build> builds) const {
  return run_all(workspace, builds, [&](const Build& build) {
    Words flags = usable(build.flags);
    Words libraries = flags;
    std::erase_if(flags, is_library);
    std::erase_if(libraries, std::not_fn(is_library));
    // The objects come first, where no `-x` applies to them.
    return joined({compiler_,
                   build.objects,
                   language_of(build),
                   flags,
                   {build.source, "-xnone"},
                   libraries,
                   link_flags(),
                   {"-o", workspace.path(build.name)}});
  });
}

std::vector<Exit> Toolchain::build_lowered(const Workspace& workspace,
                                           std::span<const Build> builds) const {
  std::vector<Exit> exits = run_all(workspace, builds, [&](const Build& build) {
    return joined({compiler_,
                   language_of(build),
                   usable(build.flags),
                   {"-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", build.source, "-o",
                    workspace.path(build.name + ".ll")}});
  });
  if (!std::ranges::all_of(exits, &Exit::succeeded)) return exits;
  std::string stand_ins;
  for (const std::string& path : target_->stand_ins) stand_ins += read_file(path)->text;
  return run_all(workspace, builds, [&](const Build& build) {
    const std::string code = build.name + ".ll";
    Words flags = build.flags;
    std::erase_if(flags, [](const std::string& flag) {
      return !(flag.starts_with("-O") || is_library(flag) || flag.starts_with("-L") ||
               flag.starts_with("-Wl,") || flag.ends_with("-sections") || flag == "-fopenmp");
    });
    return joined({compiler_,
                   build.objects,
                   {workspace.write(code, lower(workspace.read(code), missing_, stand_ins)), "-w"},
                   flags,
                   host_flags(),
                   link_flags(),
                   {"-o", workspace.path(build.name)}});
  });
}

}  // namespace lw::runner
