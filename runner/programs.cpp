#include "runner/programs.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "ir/target.h"
#include "runner/entry.h"
#include "runner/includes.h"
#include "runner/lowering.h"
#include "runner/source_machine.h"
#include "runner/worker_text.h"

namespace lw::runner {
namespace {

/// Without those that suit only the machine or the language for which the source was parsed.
Words portable_flags(const Subject& subject, const Toolchain& toolchain, bool in_c) {
  Words flags = subject.user_flags;
  const auto names_machine = [](const std::string& flag) { return flag.starts_with("--target="); };
  const bool was_parsed_for_host = std::ranges::none_of(flags, names_machine);
  const bool crosses = crosses_architectures(subject);
  std::erase_if(flags, [&](const std::string& flag) {
    if (flag.starts_with("-std=")) return in_c != is_c(subject);
    if (crosses && (names_machine(flag) || flag.starts_with("-m"))) return true;
    return toolchain.is_foreign() &&
           (names_machine(flag) || (was_parsed_for_host && flag.starts_with("-m")));
  });
  return flags;
}

Words worker_objects(const Workspace& workspace, const Toolchain& toolchain, Purpose purpose) {
  const bool is_sanitized = purpose == Purpose::Checking && toolchain.is_native();
  Words objects = toolchain.library_objects(workspace);
  objects.push_back(
      toolchain.compile(workspace, "worker", workspace.write("worker.c", worker_text()),
                        is_sanitized ? Words{"-O1", "-DLW_SANITIZED"} : Words{"-O1"}));
  return objects;
}

Build original_build(const Workspace& workspace, const Subject& subject, Words flags,
                     Words objects) {
  const std::string text = with_entry(subject, subject.original->text, subject.original->path) +
                           length_function(subject, nullptr);
  return {"original", workspace.write(is_c(subject) ? "original.c" : "original.cpp", text),
          std::move(flags), std::move(objects)};
}

Build scheduled_build(const Workspace& workspace, const Subject& subject, const Words& flags,
                      Words objects) {
  const bool has_length = subject.target && !subject.target->length.empty();
  const char* file = uses_gpu(subject) ? "scheduled.cu"
                     : is_c(subject)   ? "scheduled.c"
                                       : "scheduled.cpp";
  return {"scheduled", workspace.write(file, scheduled_program(subject)),
          joined({flags, has_length ? subject.target->flags : Words{}, subject.output_flags}),
          std::move(objects)};
}

void require_original(const Exit& exit, const Subject& subject, const Toolchain& toolchain) {
  require_built(exit, Problem::Unsupported,
                fmt::format("'{}' cannot build a test program from '{}'", toolchain.compiler(),
                            subject.original->path));
}

/// Gives the machine on which it runs.
Machine build_original(const Workspace& workspace, const Subject& source, Purpose purpose) {
  const Toolchain toolchain = toolchain_for(source, purpose);
  const Build build = original_build(
      workspace, source,
      joined({source.output_flags, flags_for(source, toolchain, purpose, is_c(source))}),
      worker_objects(workspace, toolchain, purpose));
  require_original(toolchain.build(workspace, {&build, 1}).front(), source, toolchain);
  return toolchain.machines(1).front();
}

}  // namespace

Toolchain toolchain_for(const Subject& subject, Purpose purpose) {
  const bool is_all_c =
      is_c(subject) && std::ranges::all_of(subject.drivers, [](const std::string& path) {
        return path.ends_with(".c");
      });
  const bool is_cuda = uses_gpu(subject);
  Toolchain toolchain(
      subject.target ? subject.target : std::make_shared<const ir::Target>(), subject.tools,
      {.is_c = is_all_c && !is_cuda,
       .clang = is_cuda && subject.original->text.find("__bf16") != std::string::npos,
       .cuda = is_cuda,
       .only_gpu = purpose == Purpose::Timing});
  const Machine machine = toolchain.machines(1).front();
  if (purpose == Purpose::Timing && machine.evidence == Evidence::Emulation) {
    throw Failure({.problem = Problem::Unsupported,
                   .message = fmt::format("cannot time '{}' here: it would run {}",
                                          subject.target->label(), describe({machine})),
                   .help = is_cuda
                               ? "--export DIR writes a folder for a machine with a GPU and nvcc"
                               : "run on a machine that has it, or name one with --launcher"});
  }
  return toolchain;
}

/// The user's flags may override the language standard and, for timing, the optimization level.
Words flags_for(const Subject& subject, const Toolchain& toolchain, Purpose purpose, bool in_c) {
  const std::filesystem::path source = std::filesystem::absolute(subject.original->path);
  Words defaults = {in_c ? "-std=gnu17" : "-std=gnu++20"};
  if (!subject.drivers.empty() || uses_gpu(subject) || hides_includes(subject.original->text))
    defaults = joined({defaults, {"-iquote", source.parent_path()}});
  const Words users = portable_flags(subject, toolchain, in_c);
  // Dropping unused sections lets the file's other functions call what is defined elsewhere.
  Words fixed = {"-w", "-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"};
  if (!subject.include_folder.empty())
    fixed = joined({fixed, {"-idirafter", subject.include_folder}});
  if (purpose == Purpose::Timing) {
    return joined({defaults,
                   {"-O3"},
                   toolchain.is_native() ? Words{"-march=native"} : Words{},
                   users,
                   fixed});
  }
  // Elsewhere the sanitizers' libraries may be missing, and ASan does not run under qemu-user.
  const Words sanitizers =
      toolchain.is_native()
          ? Words{"-g1", "-fsanitize=address,undefined,float-cast-overflow",
                  "-fno-sanitize-recover=all"}
          : Words{"-fsanitize=undefined,float-cast-overflow", "-fsanitize-undefined-trap-on-error"};
  return joined(
      {defaults, users, fixed, {"-O1", "-fno-fast-math", "-ffp-contract=off"}, sanitizers});
}

Words test_environment(std::optional<int> threads, bool locates_faults) {
  // Fresh scratch is filled with NaN, so that reading it shows.
  Words settings = {fmt::format("ASAN_OPTIONS=detect_leaks=0:malloc_fill_byte=255:"
                                "max_malloc_fill_size=1073741824:allocator_may_return_null=1:"
                                "color=never:symbolize={:d}",
                                locates_faults),
                    "UBSAN_OPTIONS=color=never"};
  if (!threads) return settings;
  return joined({settings,
                 {fmt::format("OMP_NUM_THREADS={}", *threads), "OMP_WAIT_POLICY=passive",
                  "MALLOC_PERTURB_=1"}});
}

void require_built(const Exit& exit, Problem problem, const std::string& message) {
  if (exit.succeeded()) return;
  throw Failure({.problem = problem,
                 .message = message,
                 .details = exit.timed_out ? Words{"the compiler took too long"} : gist(exit.log)});
}

void require_stand_ins(const std::string& log) {
  const std::string intrinsic = missing_stand_in(log);
  if (intrinsic.empty()) return;
  fail(Problem::Unsupported,
       fmt::format("this processor cannot run {}, and the library has no stand-in for it",
                   intrinsic));
}

std::vector<std::string> gist(const std::string& log) {
  constexpr std::size_t kMostLines = 8;
  constexpr std::size_t kLongestLine = 300;
  Words lines;
  std::istringstream stream(log);
  for (std::string line; std::getline(stream, line);) lines.push_back(line.substr(0, kLongestLine));
  const auto error = std::ranges::find_if(lines, [](const std::string& line) {
    return std::ranges::any_of(
        Words{"error:", "error #", "error   :", "ERROR:", "undefined reference"},
        [&](const std::string& word) { return line.find(word) != line.npos; });
  });
  if (error != lines.end()) lines.erase(lines.begin(), error);
  // What follows the kernel's own frames is about the worker.
  lines.erase(std::ranges::find_if(lines,
                                   [](const std::string& line) {
                                     return line.empty() || line.find(" in lw_") != line.npos ||
                                            line.find(" lw_invoke") != line.npos;
                                   }),
              lines.end());
  lines.resize(std::min(lines.size(), kMostLines));
  return lines;
}

std::string scheduled_program(const Subject& subject) {
  if (uses_gpu(subject)) {
    return with_entry(subject, subject.scheduled, subject.scheduled_path, true) +
           "extern \"C\" long lw_vector_bits() { return 0; }\n";
  }
  const bool has_length = subject.target && !subject.target->length.empty();
  return with_entry(subject, subject.scheduled, subject.scheduled_path) +
         length_function(subject, has_length ? subject.target.get() : nullptr);
}

std::string build_scheduled_program(const Workspace& workspace, const Subject& subject,
                                    Purpose purpose) {
  const Toolchain toolchain = toolchain_for(subject, purpose);
  const Build build =
      scheduled_build(workspace, subject, flags_for(subject, toolchain, purpose, is_c(subject)),
                      worker_objects(workspace, toolchain, purpose));
  require_built(toolchain.build(workspace, {&build, 1}).front(), Problem::Unsupported,
                fmt::format("'{}' cannot compile the output", toolchain.compiler()));
  return workspace.path(build.name);
}

Programs build_programs(const Workspace& workspace, const Subject& subject, Purpose purpose) {
  const Toolchain toolchain = toolchain_for(subject, purpose);
  Programs programs{toolchain.compiler(),
                    workspace.path("original"),
                    workspace.path("scheduled"),
                    toolchain.machines(kVerifiedLengths),
                    purpose == Purpose::Checking && toolchain.is_native(),
                    toolchain.has_nvcc()};
  const std::optional<Subject> source = on_source_machine(subject);
  if (source) programs.source_machine = build_original(workspace, *source, purpose);

  const Words objects = worker_objects(workspace, toolchain, purpose);
  const Words flags = flags_for(subject, toolchain, purpose, is_c(subject));
  std::vector<Build> builds = {scheduled_build(workspace, subject, flags, objects)};
  if (!source) builds.insert(builds.begin(), original_build(workspace, subject, flags, objects));
  const std::vector<Exit> exits = toolchain.build(workspace, builds);
  if (!source) require_original(exits[0], subject, toolchain);
  const bool is_edited = subject.scheduled_path != kOutputName;
  // The rest of a file with intrinsics may have more of them.
  require_built(exits.back(),
                is_edited ? Problem::BadInput
                : source  ? Problem::Unsupported
                          : Problem::Internal,
                fmt::format("'{}'{} cannot compile {}", programs.compiler,
                            programs.passed_nvcc ? " or nvcc" : "",
                            is_edited ? "'" + subject.scheduled_path + "'" : "the output"));
  return programs;
}

}  // namespace lw::runner
