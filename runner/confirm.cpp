#include "runner/confirm.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "ir/target.h"
#include "runner/entry.h"
#include "runner/programs.h"
#include "runner/worker_text.h"

namespace lw::runner {
namespace {

/// Addresses and process numbers change from run to run.
std::string without_addresses(std::string line) {
  constexpr std::string_view kLead = "ERROR: ";
  if (const std::size_t at = line.find(kLead); at != line.npos) line.erase(0, at + kLead.size());
  for (const char* rest : {" on unknown address", " on address", " at address", " 0x"})
    line.resize(std::min(line.size(), line.find(rest)));
  return line;
}

}  // namespace

Specimen::Specimen(const Subject& subject) {
  const Toolchain toolchain = toolchain_for(subject, Purpose::Checking);
  compiler_ = toolchain.compiler();
  machine_ = toolchain.machines(1).front();
  Words objects = toolchain.library_objects(workspace_);
  objects.push_back(toolchain.compile(workspace_, "worker",
                                      workspace_.write("worker.c", worker_text()),
                                      toolchain.is_native() ? Words{"-DLW_SANITIZED"} : Words{}));
  const std::string& path = subject.original->path;
  const std::string text =
      with_entry(subject, subject.original->text, path) + length_function(subject, nullptr);
  const std::array builds = {
      Build{"kernel", workspace_.write(is_c(subject) ? "kernel.c" : "kernel.cpp", text),
            joined({flags_for(subject, toolchain, Purpose::Checking, is_c(subject)),
                    subject.output_flags}),
            objects}};
  require_built(toolchain.build(workspace_, builds).front(), Problem::Unsupported,
                fmt::format("'{}' cannot build a test program from '{}'", compiler_, path));
}

Observed Specimen::run(const Request& request, Mode mode) const {
  const std::array requests = {&request};
  const Replies replies =
      call(workspace_, workspace_.path("kernel"), requests,
           {.mode = mode, .threads = 1, .locates_faults = false, .machine = machine_});
  if (replies.crash) {
    const Exit& exit = replies.crash->exit;
    Words report = gist(exit.log);
    if (report.empty()) report = {exit.timed_out ? "it does not end" : strsignal(exit.signal)};
    return {std::nullopt, without_addresses(report.front())};
  }
  if (replies.replies.at(0).stray_store) return {std::nullopt, "it stores outside the arrays"};
  return {replies.replies.front(), {}};
}

std::string Specimen::describe() const { return compiler_ + ", " + runner::describe({machine_}); }

}  // namespace lw::runner
