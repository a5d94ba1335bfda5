#include "runner/gpu/compilers.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "ir/target.h"
#include "runner/gpu/translate.h"
#include "runner/programs.h"
#include "runner/toolchain.h"
#include "support/diagnostic.h"
#include "support/files.h"
#include "support/installation.h"

namespace lw::runner::gpu {
namespace {

bool starts_with_any(std::string_view flag, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](std::string_view prefix) { return flag.starts_with(prefix); });
}

struct SortedFlags {
  Words preprocessor;  ///< Both compilers take these, like `libraries`.
  Words host;
  Words device;
  Words libraries;
  Words files;
  std::string output;
};

SortedFlags sort_flags(const Words& flags) {
  SortedFlags sorted;
  for (std::size_t f = 0; f < flags.size(); ++f) {
    const std::string& flag = flags[f];
    const auto value_of = [&](std::string_view option) {
      if (flag == option) return f + 1 < flags.size() ? flags[++f] : "";
      return flag.substr(option.size() + (flag[option.size()] == '=' ? 1 : 0));
    };
    const auto option_among = [&](std::initializer_list<std::string_view> options) {
      const auto* found =
          std::ranges::find_if(options, [&](std::string_view o) { return flag.starts_with(o); });
      return found == options.end() ? std::string() : std::string(*found);
    };
    if (const std::string folder = option_among({"-I", "-iquote", "-isystem", "-idirafter"});
        !folder.empty()) {
      sorted.preprocessor.push_back("-I" + value_of(folder));
    } else if (const std::string macro = option_among({"-D", "-U"}); !macro.empty()) {
      sorted.preprocessor.push_back(macro + value_of(macro));
    } else if (flag == "-include") {
      sorted.preprocessor.insert(sorted.preprocessor.end(), {flag, value_of(flag)});
    } else if (flag.starts_with("-Xcompiler")) {
      sorted.host =
          joined({sorted.host, split_command(replace_all(value_of("-Xcompiler"), ",", " "))});
    } else if (const std::string option = option_among({"-arch", "-gencode", "-fmad"});
               !option.empty()) {
      sorted.device.push_back(option + "=" + value_of(option));
    } else if (flag == "-o") {
      sorted.output = value_of(flag);
    } else if (starts_with_any(flag, {"-l", "-L"})) {
      sorted.libraries.push_back(flag);
    } else if (starts_with_any(flag, {"-m", "-fsigned-char", "-funsigned-char", "-fwrapv",
                                      "-fopenmp", "-fno-strict-aliasing", "-ffp-contract"})) {
      sorted.host.push_back(flag);
    } else if (!flag.starts_with('-')) {
      (flag.ends_with(".a") || flag.ends_with(".so") || flag.ends_with(".o") ? sorted.libraries
                                                                             : sorted.files)
          .push_back(flag);
    }
  }
  return sorted;
}

}  // namespace

Words find_nvcc() {
  if (const char* setting = std::getenv("NVCC")) return split_command(setting);
  return is_on_path("nvcc") ? Words{"nvcc"} : Words{};
}

std::string find_gpu(int capability) {
  // The driver starts threads, so it is never unloaded.
  void* driver = ::dlopen("libcuda.so.1", RTLD_NOW);
  const auto succeeds = [&](const char* name, auto... arguments) {
    void* function = driver != nullptr ? ::dlsym(driver, name) : nullptr;
    return function != nullptr &&
           reinterpret_cast<int (*)(decltype(arguments)...)>(function)(arguments...) == 0;
  };
  constexpr int kMajor = 75;
  constexpr int kMinor = 76;
  int device = 0;
  int major = 0;
  int minor = 0;
  std::array<char, 256> name{};
  if (!succeeds("cuInit", 0U) || !succeeds("cuDeviceGet", &device, 0) ||
      !succeeds("cuDeviceGetAttribute", &major, kMajor, device) ||
      !succeeds("cuDeviceGetAttribute", &minor, kMinor, device) ||
      !succeeds("cuDeviceGetName", name.data(), 255, device))
    return "";
  // From 9.0 on, the matrix instructions are each generation's own.
  const int found = 10 * major + minor;
  return found == capability || (found > capability && capability < 90) ? name.data() : "";
}

Words nvcc_flags(const Words& flags) {
  const SortedFlags sorted = sort_flags(flags);
  Words kept = joined({{"-std=c++20", "-w"}, sorted.device, sorted.preprocessor, sorted.libraries});
  for (const std::string& flag : sorted.host) kept.push_back("-Xcompiler=" + flag);
  return kept;
}

Exit build_emulated(const Workspace& workspace, const EmulatedBuild& build) {
  const std::string library = installed_path("lib/loopwright/liblw_emulator.a");
  const std::string headers = installed_path("share/loopwright/emulator/include");
  if (!std::filesystem::exists(library))
    fail(Problem::BadInput, fmt::format("the emulation of CUDA is missing: no '{}'", library));
  const SortedFlags flags = sort_flags(build.flags);
  const auto run = [&](const Words& words) {
    return Child(workspace, build.name + "_emulated", {joined({build.compiler, {"-w"}, words})})
        .wait();
  };
  const Words common =
      joined({{"-std=gnu++20", "-O1", "-march=native"}, flags.host, {"-ffp-contract=off"}});
  const std::string code = build.name + ".ii";
  const std::string object = workspace.path(build.name + "_emulated.o");
  Exit exit = run(joined({common,
                          {"-E", "-xc++", "-I" + headers, "-include", "cuda_runtime.h"},
                          flags.preprocessor,
                          {build.source, "-o", workspace.path(code)}}));
  if (!exit.succeeded()) return exit;
  // A GPU's compiler tells types apart less keenly, and unrolling would only take time.
  workspace.write(
      code,
      replace_all(translate(workspace.read(code)), "#pragma unroll", "#pragma lw_unroll") +
          fmt::format("\nextern \"C\" const int lw_emulator_capability = {};\n", build.capability));
  exit = run(joined({common,
                     {"-g1", "-gdwarf-4", "-fno-pie", "-fno-strict-aliasing", "-ffunction-sections",
                      "-fdata-sections",
                      "-fsanitize=thread,alignment,bounds,shift-exponent,signed-integer-overflow",
                      "-fsanitize=integer-divide-by-zero", "-fno-sanitize-recover=all", "-c",
                      workspace.path(code), "-o", object}}));
  if (!exit.succeeded()) return exit;
  Words libraries = flags.libraries;
  std::erase_if(libraries,
                [](const std::string& flag) { return flag == "-lcuda" || flag == "-lcudart"; });
  return run(joined({{object},
                     build.objects,
                     {library},
                     libraries,
                     flags.host,
                     {"-lstdc++", "-lm", "-pthread", "-no-pie", "-Wl,--gc-sections", "-o",
                      workspace.path(build.name)}}));
}

void stand_in_for_nvcc(const Words& arguments) {
  SortedFlags flags = sort_flags(arguments);
  const auto is_cuda = [](const std::string& file) { return file.ends_with(".cu"); };
  if (flags.output.empty() || flags.files.empty() ||
      std::ranges::count_if(flags.files, is_cuda) > 1) {
    throw Failure({.problem = Problem::BadInput,
                   .message = "expected -o PROGRAM, and sources of which at most one ends in .cu",
                   .help = "loopwright emulate -- -arch=sm_80 main.cu -o main"});
  }
  const Workspace workspace;
  const Toolchain host(std::make_shared<const ir::Target>(), {}, {});
  EmulatedBuild build{.compiler = split_command(host.compiler()),
                      .name = "program",
                      .source = workspace.write("empty.cu", ""),
                      .flags = arguments};
  for (const std::string& flag : flags.device) {
    if (const std::size_t at = flag.find('_'); at != std::string::npos)
      build.capability = std::atoi(&flag[at + 1]);
  }
  for (const std::string& file : flags.files) {
    read_file(file);
    if (is_cuda(file)) {
      build.source = file;
    } else {
      build.objects.push_back(host.compile(workspace, fmt::format("object{}", build.objects.size()),
                                           file,
                                           joined({{"-O1"}, flags.preprocessor, flags.host})));
    }
  }
  require_built(
      build_emulated(workspace, build), Problem::BadInput,
      fmt::format("'{}' cannot build '{}' for the emulation", host.compiler(), build.source));
  write_atomically(flags.output, workspace.read(build.name));
  std::filesystem::permissions(flags.output,
                               std::filesystem::status(workspace.path(build.name)).permissions());
}

}  // namespace lw::runner::gpu
