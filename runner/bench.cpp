#include "runner/bench.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "ir/gpu.h"
#include "ir/print.h"
#include "ir/traverse.h"
#include "runner/entry.h"
#include "runner/facts.h"
#include "runner/gpu/timing.h"
#include "runner/inventable.h"
#include "runner/layout.h"
#include "runner/outline.h"
#include "runner/programs.h"
#include "runner/reference.h"
#include "runner/timed_call.h"
#include "support/diagnostic.h"

namespace lw::runner {
namespace {

constexpr double kDefaultWork = 1 << 28;
constexpr std::int64_t kDefaultElements = 1 << 20;
/// A GPU's arrays should be several times larger than its cache.
constexpr double kDefaultGpuWork = 0x1.2p36;
constexpr std::int64_t kDefaultGpuElements = 3 << 25;
/// The original of a GPU's kernel is not timed beyond this.
constexpr double kMostOriginalWork = 0x1p32;
constexpr std::int64_t kMostElements = 1 << 28;
/// The versions take turns, so that a busy spell does not fall on one alone.
constexpr int kRounds = 5;
constexpr double kSecondsPerVersion = 2;
constexpr Recipe kData{.flavor = Flavor::Rough, .positive = true};

void require_known_names(const Subject& subject, const GivenSizes& given) {
  std::set<std::string> names;
  for (const KernelPair& kernel : subject.kernels) {
    for (const ir::Sym& parameter : kernel.before.parameters) {
      if (parameter->role != ir::Role::Parameter) continue;
      names.insert(parameter->name);
      const auto found = given.find(parameter->name);
      if (found != given.end() && !accepts(parameter->type, found->second)) {
        fail(Problem::BadInput, fmt::format("'{}' cannot be {}", parameter->name, found->second),
             parameter->where);
      }
    }
  }
  for (const auto& [name, value] : given) {
    if (names.contains(name)) continue;
    throw Failure(
        {.problem = Problem::BadInput,
         .message = fmt::format("there is no scalar parameter '{}'", name),
         .help = names.empty() ? "" : fmt::format("there are {}", fmt::join(names, ", "))});
  }
}

bool bounds_a_loop(const ir::Kernel& kernel, const ir::Sym& parameter) {
  bool found = false;
  const std::vector<ir::Expr> controls = Outline(kernel.body).controls();
  for (const ir::Expr& control : controls) {
    found = found || (control.type() != ir::Type::Bool && ir::mentions(control, parameter));
  }
  return found;
}

/// Whether it is the length of an array's rows, like `lda`.
bool is_stride(const ir::Kernel& kernel, const ir::Sym& parameter) {
  return std::ranges::any_of(kernel.parameters, [&](const ir::Sym& array) {
    return std::ranges::any_of(array->shape, [&](const ir::Expr& length) {
      return length && ir::mentions(length, parameter);
    });
  });
}

/// With `size` for the sizes that were not given, as far as the facts allow.
std::optional<Arguments> arguments_at(const KernelPair& kernel, const GivenSizes& given,
                                      double size) {
  const ir::Kernel& before = kernel.before;
  Arguments arguments(before.parameters.size());
  std::vector<std::size_t> pinned;
  for (std::size_t p = 0; p < arguments.size(); ++p) {
    const ir::Sym& parameter = before.parameters[p];
    if (parameter->role != ir::Role::Parameter) continue;
    if (const auto found = given.find(parameter->name); found != given.end()) {
      arguments[p] = found->second;
      pinned.push_back(p);
    } else if (ir::is_float(parameter->type)) {
      arguments[p] = 0.75;
    } else {
      const bool is_size = bounds_a_loop(before, parameter) || is_stride(before, parameter);
      arguments[p] = is_size && accepts(parameter->type, size) ? size : 1;
    }
  }
  const std::vector<ir::Expr> declared = conditions_of(kernel.after.declared);
  std::vector<ir::Expr> all = conditions_of(kernel.after.guarded);
  all.insert(all.end(), declared.begin(), declared.end());
  const std::optional<Arguments> fast = satisfy(before, all, arguments, pinned);
  return fast ? fast : satisfy(before, declared, arguments, pinned);
}

std::optional<std::vector<Extent>> extents_at(const KernelPair& kernel,
                                              const Arguments& arguments) {
  if (auto extents = estimate_extents(kernel.before, arguments)) return extents;
  const auto reference = run_reference(kernel.before, to_bytecode(kernel.before), arguments,
                                       contents_of(kernel.after, arguments, kData), false);
  return reference ? std::optional(reference->extents) : std::nullopt;
}

std::int64_t total_size(const std::vector<Extent>& extents) {
  std::int64_t total = 0;
  for (const Extent& extent : extents) total += extent.size();
  return total;
}

/// Local arrays of fixed length limit the sizes in a way that only running shows.
bool overruns_a_local(const KernelPair& kernel, const Arguments& arguments) {
  bool has_fixed_local = false;
  ir::walk(kernel.before.body, [&](const ir::Stmt& stmt) {
    const auto* alloc = ir::as<ir::Alloc>(stmt);
    if (alloc == nullptr) return;
    for (const ir::Expr& length : alloc->buffer->shape) {
      has_fixed_local = has_fixed_local || ir::constant(length).has_value();
    }
  });
  return has_fixed_local && !run_reference(kernel.before, to_bytecode(kernel.before), arguments,
                                           contents_of(kernel.after, arguments, kData), false);
}

Arguments choose_arguments(const KernelPair& kernel, const GivenSizes& given) {
  const Outline outline(kernel.before.body);
  std::optional<Arguments> chosen;
  // Given sizes may be beyond the defaults' limits; the others are then still worth raising.
  const double smallest = given.empty() ? 1 : 64;
  const bool is_for_gpu = ir::uses_gpu(kernel.after.body);
  const double most_work = is_for_gpu ? kDefaultGpuWork : kDefaultWork;
  const std::int64_t most_elements = is_for_gpu ? kDefaultGpuElements : kDefaultElements;
  for (std::int64_t size = 1; size <= most_elements; size *= 2) {
    const auto arguments = arguments_at(kernel, given, static_cast<double>(size));
    if (!arguments || arguments == chosen) continue;
    if (chosen && static_cast<double>(size) > smallest) {
      if (outline.estimate(Scope(kernel.before, *arguments)).work > most_work) break;
      const auto extents = extents_at(kernel, *arguments);
      if (!extents || total_size(*extents) > most_elements) break;
    }
    if (chosen && overruns_a_local(kernel, *arguments)) break;
    chosen = arguments;
  }
  if (chosen) return *chosen;
  Diagnostic refusal{
      .problem = given.empty() ? Problem::Unsupported : Problem::BadInput,
      .message = fmt::format("found no sizes for '{}' that agree with its declared facts{}",
                             kernel.before.name, given.empty() ? "" : " and --size"),
      .where = kernel.before.where};
  for (const ir::Fact& fact : kernel.after.declared) {
    refusal.details.push_back(ir::to_string(fact.condition));
  }
  throw Failure(std::move(refusal));
}

std::vector<Extent> required_extents(const KernelPair& kernel, const Arguments& arguments) {
  const auto extents = extents_at(kernel, arguments);
  if (!extents || total_size(*extents) > kMostElements) {
    fail(Problem::Unsupported,
         fmt::format("cannot make arrays for '{}' with {}: they are too large or their size is "
                     "not known",
                     kernel.before.name, describe(kernel.before, arguments)),
         kernel.before.where);
  }
  return *extents;
}

Request request_for(const KernelPair& kernel, const Arguments& arguments) {
  return lay_out(kernel.before, arguments, contents_of(kernel.after, arguments, kData),
                 required_extents(kernel, arguments));
}

/// One for each kernel that runs on the GPU.
std::vector<gpu::TimedCall> gpu_calls(const Subject& subject, const GivenSizes& given) {
  require_known_names(subject, given);
  std::vector<gpu::TimedCall> calls;
  for (const KernelPair& kernel : subject.kernels) {
    if (!ir::uses_gpu(kernel.after.body)) continue;
    require_inventable_inputs(kernel);
    const Arguments arguments = choose_arguments(kernel, given);
    const double work = Outline(kernel.before.body).estimate(Scope(kernel.before, arguments)).work;
    calls.push_back({&kernel.before, arguments, contents_of(kernel.after, arguments, kData),
                     required_extents(kernel, arguments), work <= kMostOriginalWork});
  }
  return calls;
}

void name_arguments(const ir::Kernel& kernel, const Arguments& arguments, Timed& timed) {
  for (std::size_t p = 0; p < arguments.size(); ++p) {
    if (kernel.parameters[p]->role != ir::Role::Parameter) continue;
    timed.arguments.emplace_back(kernel.parameters[p]->name, arguments[p]);
  }
}

Timed time_kernel(const Workspace& workspace, const Programs& programs, const ir::Kernel& kernel,
                  const Arguments& arguments, const Request& request) {
  Timed timed{
      .kernel = kernel.name, .compiler = programs.compiler, .machine = programs.machines.front()};
  name_arguments(kernel, arguments, timed);
  for (int round = 0; round < kRounds; ++round) {
    for (const bool is_original : {true, false}) {
      Timing& timing = is_original ? timed.original : timed.scheduled;
      if (timing.seconds * round > kSecondsPerVersion) continue;
      const Replies run =
          call(workspace, is_original ? programs.original : programs.scheduled,
               std::vector{&request}, {.mode = Mode::Time, .machine = timed.machine});
      if (run.crash) {
        throw Failure({.problem = is_original ? Problem::Unsupported : Problem::Unsafe,
                       .message = fmt::format(
                           "the {} '{}' {} with {}", is_original ? "original" : "scheduled",
                           kernel.name, run.crash->exit.timed_out ? "does not finish" : "crashes",
                           describe(kernel, arguments)),
                       .where = kernel.where,
                       .rule = "mismatch",
                       .details = gist(run.crash->exit.log)});
      }
      const Reply& reply = run.replies.front();
      if (round == 0 || reply.seconds < timing.seconds) timing = {reply.seconds, reply.threads};
      if (!is_original) timed.took_fast_path = reply.took_fast_path;
    }
  }
  return timed;
}

}  // namespace

TimedCall timed_call(const Subject& subject, const GivenSizes& given) {
  require_known_names(subject, given);
  const KernelPair& kernel = subject.kernels.front();
  require_inventable_inputs(kernel);
  const Arguments arguments = choose_arguments(kernel, given);
  return {arguments, request_for(kernel, arguments)};
}

gpu::Folder export_bench(const Subject& subject, const GivenSizes& given) {
  return gpu::export_calls(subject, gpu_calls(subject, given));
}

std::vector<Timed> bench(const Subject& subject, const GivenSizes& given) {
  if (uses_gpu(subject)) {
    const std::vector<gpu::TimedCall> calls = gpu_calls(subject, given);
    std::vector<Timed> reports = gpu::time_calls(subject, calls);
    for (std::size_t c = 0; c < calls.size(); ++c)
      name_arguments(*calls[c].kernel, calls[c].arguments, reports[c]);
    return reports;
  }
  require_known_names(subject, given);
  std::vector<Arguments> arguments;
  for (const KernelPair& kernel : subject.kernels) {
    require_inventable_inputs(kernel);
    arguments.push_back(choose_arguments(kernel, given));
  }
  const Workspace workspace;
  const Programs programs = build_programs(workspace, subject, Purpose::Timing);
  std::vector<Timed> reports;
  for (std::size_t number = 0; number < subject.kernels.size(); ++number) {
    const KernelPair& kernel = subject.kernels[number];
    Request request = request_for(kernel, arguments[number]);
    request.kernel = number;
    reports.push_back(time_kernel(workspace, programs, kernel.before, arguments[number], request));
  }
  return reports;
}

}  // namespace lw::runner
