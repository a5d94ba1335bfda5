// worker.c describes the two streams.
#include "runner/calls.h"

#include <fmt/core.h>

#include <cstdlib>

#include "runner/programs.h"
#include "runner/wire.h"
#include "support/diagnostic.h"

namespace lw::runner {
namespace {

constexpr std::int64_t kGuardBytes = 1 << 22;
constexpr int kWorkerFailed = 125;

std::optional<Place> place_of(std::int64_t address, const Request& request,
                              const std::vector<std::int64_t>& starts) {
  if (address <= 0) return std::nullopt;
  for (std::size_t r = 0; r < starts.size(); ++r) {
    const std::int64_t offset = address - starts[r];
    if (offset >= -kGuardBytes && offset < std::ssize(request.regions[r].bytes) + kGuardBytes) {
      return Place{static_cast<std::int64_t>(r), offset};
    }
  }
  return std::nullopt;
}

/// The address in the report of AddressSanitizer or the worker, or 0.
std::int64_t faulting_address(const std::string& log) {
  constexpr std::string_view kLead = " address ";
  const std::size_t at = log.find(kLead, log.find("ERROR: "));
  return at == std::string::npos ? 0 : std::strtoll(&log[at + kLead.size()], nullptr, 16);
}

Command command_for(const std::string& program, const Setting& setting) {
  const auto& [mode, threads, locates_faults, machine] = setting;
  const bool may_be_slow = mode == Mode::Time || machine.evidence != Evidence::Hardware;
  return {
      .words = joined({machine.launcher,
                       {program + machine.suffix,
                        mode == Mode::Time ? "time" : (mode == Mode::GuardEnd ? "end" : "start")}}),
      .environment = joined({test_environment(threads, locates_faults), machine.environment}),
      .limit = std::chrono::minutes(may_be_slow ? 30 : 2),
      .input = "requests",
      .output = "replies"};
}

}  // namespace

std::string encode(std::span<const Request* const> requests) {
  std::string out;
  for (const Request* request : requests) {
    put(out, static_cast<std::int64_t>(request->kernel));
    put(out, std::ssize(request->regions));
    put(out, std::ssize(request->arguments));
    for (const Region& region : request->regions) {
      put(out, std::ssize(region.bytes));
      put(out, region.writable ? 1 : 0);
      out += region.bytes;
    }
    for (const Argument& argument : request->arguments) {
      put(out, argument.region);
      put(out, argument.value);
    }
  }
  return out;
}

Replies call(const Workspace& workspace, const std::string& program,
             std::span<const Request* const> requests, const Setting& setting) {
  workspace.write("requests", encode(requests));
  const Exit exit = Child(workspace, "call", command_for(program, setting)).wait();
  require_stand_ins(exit.log);
  // Elsewhere, UBSan's traps raise this signal too.
  if (exit.signal == SIGILL && setting.machine.evidence == Evidence::Hardware) {
    fail(Problem::Unsupported, "this processor cannot run the instructions that the code uses");
  }
  const std::string bytes = workspace.read("replies");
  ReplyReader reader(bytes);
  Replies all{.vector_bits = static_cast<int>(reader.word())};
  if (reader.ran_out() && setting.machine.is_optional) return {.has_started = false};
  if (exit.code == kWorkerFailed || reader.ran_out()) {
    throw Failure({.problem = Problem::Unsupported,
                   .message = "the test program cannot run " + describe({setting.machine}),
                   .details = gist(exit.log)});
  }
  for (const Request* request : requests) {
    std::vector<std::int64_t> starts(request->regions.size());
    for (std::int64_t& start : starts) start = reader.word();
    Reply reply;
    reply.took_fast_path = reader.word() != 0;
    reply.result = reader.word();
    reply.stray_store = place_of(reader.word(), *request, starts);
    reply.seconds = static_cast<double>(reader.word()) * 1e-12;
    reply.threads = static_cast<int>(reader.word());
    for (const Region& region : request->regions) {
      reply.regions.emplace_back(reader.take(region.writable ? region.bytes.size() : 0));
    }
    if (reader.ran_out()) {
      all.crash = Crash{exit, place_of(faulting_address(exit.log), *request, starts)};
      break;
    }
    all.replies.push_back(std::move(reply));
  }
  return all;
}

}  // namespace lw::runner
