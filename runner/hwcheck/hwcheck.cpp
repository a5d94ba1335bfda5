#include "runner/hwcheck/hwcheck.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <regex.h>

#include <algorithm>

#include "runner/hwcheck/gpu_check.h"
#include "runner/hwcheck/intrinsics.h"
#include "runner/hwcheck/program.h"
#include "runner/hwcheck/session.h"
#include "runner/programs.h"
#include "runner/toolchain.h"
#include "runner/worker_text.h"
#include "support/diagnostic.h"
#include "support/processor.h"

namespace lw::runner::hwcheck {
namespace {

/// A crash costs one more start of the program, and the writing of at most this many requests.
constexpr std::size_t kBatchBytes = std::size_t{2} << 20;
constexpr int kMostBuilds = 6;

std::vector<InstructionRef> select(const ir::Target& target, const std::string& pattern) {
  if (pattern.empty()) return target.instructions;
  regex_t compiled;
  if (::regcomp(&compiled, pattern.c_str(), REG_EXTENDED | REG_NOSUB) != 0)
    fail(Problem::BadInput, fmt::format("'{}' is not a regular expression", pattern));
  std::vector<InstructionRef> chosen = target.instructions;
  std::erase_if(chosen, [&](const InstructionRef& instruction) {
    return ::regexec(&compiled, instruction->name.c_str(), 0, nullptr, 0) != 0;
  });
  ::regfree(&compiled);
  return chosen;
}

/// GCC 12 has no arithmetic type for it.
bool uses_bfloat16(const ir::Target& target) {
  return std::ranges::any_of(target.instructions, [](const InstructionRef& instruction) {
    return std::ranges::count(instruction->parameters, ir::Type::BF16, &ir::Symbol::type) > 0;
  });
}

class LibraryChecker {
 public:
  LibraryChecker(const ir::Target& target, const Options& options)
      : target_(target),
        options_(options),
        instructions_(select(target, options.only)),
        checks_(instructions_.size()),
        chains_(instructions_.size()),
        toolchain_(std::make_shared<const ir::Target>(target), options.tools,
                   {.clang = !target.gpu && uses_bfloat16(target),
                    .features = options.base_features,
                    .cuda = target.gpu.has_value()}),
        report_{.target = target.label(), .compiler = toolchain_.compiler()} {}

  Report check() {
    plan();
    if (!build()) return std::move(report_);
    std::vector<Machine>& machines = report_.machines;
    machines = toolchain_.machines(2);
    // What is right on the shortest and the longest vectors is all but sure to be right between.
    if (machines.size() > 2) machines.erase(machines.begin() + 1, machines.end() - 1);
    std::vector<Job> batch;
    std::size_t bytes = 0;
    for (std::size_t n = 0; n < checks_.size(); ++n) {
      workspace_.stop_if_interrupted();
      if (std::optional<Job> job = make_job(n)) {
        for (const Contents& contents : job->samples.front().operands)
          bytes += (contents.before.size() + 64) * job->samples.size();
        batch.push_back(std::move(*job));
      }
      if (bytes < kBatchBytes && n + 1 < checks_.size()) continue;
      run(std::exchange(batch, {}));
      bytes = 0;
    }
    conclude();
    if (options_.exports) {
      report_.exported = recording_.to_folder(
          fmt::format("Compares the instructions of {} on a GPU with their descriptions.",
                      report_.target),
          program_.text, hwcheck_worker_text(), target_.flags, "");
    }
    return std::move(report_);
  }

 private:
  void settle(std::size_t n, Status status, std::string reason, Words details = {}) {
    Entry& entry = report_.entries[n];
    entry.status = status;
    entry.reason = std::move(reason);
    entry.details = std::move(details);
  }

  void plan() {
    const Processor processor = this_processor();
    const bool needs_features = toolchain_.is_native() && !target_.architecture.empty();
    for (const InstructionRef& instruction : instructions_) {
      const std::size_t n = report_.entries.size();
      report_.entries.push_back({instruction->name, instruction->where});
      if (const Words missing = processor.lacks(instruction->features);
          needs_features && !missing.empty()) {
        settle(n, Status::NotRun,
               fmt::format("this processor lacks {}", fmt::join(missing, " and ")));
        continue;
      }
      if (target_.gpu) {
        plan_chain(n);
        continue;
      }
      std::variant<Check, std::string> planned = plan_check(target_, instruction);
      if (auto* check = std::get_if<Check>(&planned)) {
        checks_[n] = std::move(*check);
      } else {
        settle(n, Status::NotRun, std::get<std::string>(planned));
      }
    }
  }

  void plan_chain(std::size_t n) {
    workspace_.stop_if_interrupted();
    std::variant<GpuCheck, std::string> planned =
        plan_gpu_check(target_, instructions_[n], options_.effort);
    if (const auto* reason = std::get_if<std::string>(&planned))
      return settle(n, Status::NotRun, *reason);
    chains_[n] = std::get<GpuCheck>(std::move(planned));
    checks_[n] = chains_[n].check;
  }

  Program write(const std::vector<const Check*>& checks) const {
    if (!target_.gpu) return write_program(target_, checks);
    std::vector<const GpuCheck*> chains(checks.size());
    for (std::size_t n = 0; n < checks.size(); ++n)
      chains[n] = checks[n] != nullptr ? &chains_[n] : nullptr;
    return write_gpu_program(target_, chains);
  }

  /// Leaves out what does not compile, and returns whether anything is left.
  bool build() {
    const bool is_clang = toolchain_.compiler().find("clang") != std::string::npos;
    Words objects;
    for (int round = 1;; ++round) {
      std::vector<const Check*> checks;
      for (const std::optional<Check>& check : checks_) checks.push_back(check ? &*check : nullptr);
      if (std::ranges::count(checks, nullptr) == std::ssize(checks)) return false;
      if (objects.empty()) {
        objects = toolchain_.library_objects(workspace_);
        objects.push_back(toolchain_.compile(
            workspace_, "worker", workspace_.write("worker.c", hwcheck_worker_text()), {"-O1"}));
      }
      program_ = write(checks);
      Words flags = joined(
          {{"-std=gnu++20", "-O0", "-w", "-ffp-contract=off", "-fno-exceptions"}, target_.flags});
      if (is_clang) flags.emplace_back("-ferror-limit=0");
      const std::vector<Build> builds = {
          {"checks", workspace_.write(target_.gpu ? "checks.cu" : "checks.cpp", program_.text),
           flags, objects}};
      const Exit exit = toolchain_.build(workspace_, builds).front();
      if (exit.succeeded()) return true;
      const std::map<std::size_t, std::string> blamed = blame(program_, exit.log);
      if (blamed.empty() || round == kMostBuilds) {
        throw Failure({.problem = Problem::BadInput,
                       .message = fmt::format("'{}' cannot build a program for '{}'",
                                              report_.compiler, report_.target),
                       .where = target_.where,
                       .details = gist(exit.log)});
      }
      for (const auto& [n, error] : blamed) {
        if (error.find("__bf16") != std::string::npos && !is_clang) {
          settle(n, Status::NotRun, "this compiler lacks __bf16");
        } else {
          settle(n, Status::Failed, "it does not compile", {error});
        }
        checks_[n].reset();
      }
    }
  }

  std::optional<Job> make_job(std::size_t n) {
    if (!checks_[n]) return std::nullopt;
    Samples samples =
        target_.gpu ? std::move(chains_[n].samples) : make_samples(*checks_[n], options_.effort);
    if (!samples.mistake.empty()) {
      settle(n, Status::Failed, samples.mistake, {});
    } else if (samples.valid.empty()) {
      settle(n, Status::NotRun, "its description is undefined on every input that was tried",
             {samples.last_fault});
    } else {
      settle(n, Status::Passed, "");
      report_.entries[n].inputs = samples.valid.size();
      return Job{n, &*checks_[n], std::move(samples.valid)};
    }
    return std::nullopt;
  }

  void run(const std::vector<Job>& jobs) {
    if (jobs.empty()) return;
    if (options_.exports) {
      for (const Job& job : jobs) record_job(job, recording_);
    }
    std::vector<Machine> usable;
    for (Machine machine : report_.machines) {
      const std::vector<Finding> findings =
          run_jobs(workspace_, workspace_.path("checks"), machine, target_.vector_bits, jobs);
      if (!findings.empty()) usable.push_back(machine);
      for (std::size_t j = 0; j < findings.size(); ++j) note(jobs[j].number, findings[j], machine);
    }
    report_.machines = usable;
    if (!usable.empty()) return;
    for (const Job& job : jobs) {
      settle(job.number, Status::NotRun,
             fmt::format("this machine lacks vectors of {} bits", target_.vector_bits));
    }
  }

  void note(std::size_t n, const Finding& finding, const Machine& machine) {
    Entry& entry = report_.entries[n];
    entry.ulps = std::max(entry.ulps, finding.ulps);
    if (finding.status <= entry.status) return;
    settle(n, finding.status, finding.reason, finding.details);
    if (machine.vector_bits != 0)
      entry.reason += fmt::format(" (with vectors of {} bits)", machine.vector_bits);
    if (target_.gpu) entry.reason += ", " + describe({machine});
  }

  void conclude() {
    std::set<std::string> failed;
    for (const Entry& entry : report_.entries) {
      if (entry.status == Status::Failed) failed.insert(entry.name);
    }
    for (std::size_t n = 0; n < checks_.size(); ++n) {
      Entry& entry = report_.entries[n];
      if (entry.status == Status::Passed) add_intrinsics(*instructions_[n], report_.intrinsics);
      if (entry.status != Status::Failed || !checks_[n]) continue;
      if (checks_[n]->instruction != instructions_[n] && !checks_[n]->instruction->name.empty())
        entry.details.push_back(
            fmt::format("it was tested through '{}'", checks_[n]->instruction->name));
      for (const std::string& move : program_.moves[n]) {
        if (move != entry.name && failed.contains(move))
          entry.details.push_back(
              fmt::format("its rows went through '{}', which failed too", move));
      }
    }
  }

  const ir::Target& target_;
  const Options& options_;
  std::vector<InstructionRef> instructions_;
  std::vector<std::optional<Check>> checks_;  ///< For each instruction that is still to run.
  std::vector<GpuCheck> chains_;              ///< The same for a GPU.
  gpu::Recording recording_;
  Toolchain toolchain_;
  Workspace workspace_;
  Program program_;
  Report report_;
};

}  // namespace

Report check_library(const ir::Target& target, const Options& options) {
  return LibraryChecker(target, options).check();
}

}  // namespace lw::runner::hwcheck
