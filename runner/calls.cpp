// worker.c describes the two files.
#include "runner/calls.h"

#include <fmt/core.h>

#include <cstdlib>
#include <cstring>

#include "runner/programs.h"
#include "support/diagnostic.h"

namespace lw::runner {
namespace {

constexpr std::int64_t kGuardBytes = 1 << 22;
constexpr int kWorkerFailed = 125;

void put(std::string& out, std::int64_t word) {
  out.append(reinterpret_cast<const char*>(&word), sizeof word);
}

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

/// Reads a file that may stop anywhere; past its end it gives zeros.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  bool ran_out() const { return ran_out_; }

  std::string_view take(std::size_t count) {
    ran_out_ = ran_out_ || count > rest_.size();
    if (ran_out_) return {};
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::int64_t word() {
    std::int64_t value = 0;
    const std::string_view bytes = take(sizeof value);
    if (!ran_out_) std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }

 private:
  std::string_view rest_;
  bool ran_out_ = false;
};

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

/// The address in AddressSanitizer's report, or 0.
std::int64_t faulting_address(const std::string& log) {
  constexpr std::string_view kLead = " address ";
  const std::size_t at = log.find(kLead, log.find("ERROR: AddressSanitizer"));
  return at == std::string::npos ? 0 : std::strtoll(&log[at + kLead.size()], nullptr, 16);
}

Command command_for(const Workspace& workspace, const std::string& program,
                    const Setting& setting) {
  const auto& [mode, threads, locates_faults] = setting;
  Command command{
      .words = {program, mode == Mode::Time ? "time" : (mode == Mode::GuardEnd ? "end" : "start"),
                workspace.path("requests"), workspace.path("replies")},
      // Fresh scratch is filled with NaN, so that reading it shows.
      .environment = {fmt::format("ASAN_OPTIONS=detect_leaks=0:malloc_fill_byte=255:"
                                  "max_malloc_fill_size=1073741824:allocator_may_return_null=1:"
                                  "color=never:symbolize={:d}",
                                  locates_faults),
                      "UBSAN_OPTIONS=color=never"},
      .limit = std::chrono::minutes(mode == Mode::Time ? 30 : 2)};
  if (threads) {
    command.environment.push_back(fmt::format("OMP_NUM_THREADS={}", *threads));
    command.environment.emplace_back("OMP_WAIT_POLICY=passive");
  }
  return command;
}

}  // namespace

Replies call(const Workspace& workspace, const std::string& program,
             std::span<const Request* const> requests, const Setting& setting) {
  workspace.write("requests", encode(requests));
  std::filesystem::remove(workspace.path("replies"));
  const Exit exit = Child(workspace, "call", command_for(workspace, program, setting)).wait();
  if (exit.signal == SIGILL) {
    fail(Problem::Unsupported, "this processor cannot run the instructions that the code uses");
  }
  if (exit.code == kWorkerFailed || !std::filesystem::exists(workspace.path("replies"))) {
    throw Failure({.problem = Problem::Unsupported,
                   .message = "the test program cannot run here",
                   .details = gist(exit.log)});
  }

  const std::string bytes = workspace.read("replies");
  Reader reader(bytes);
  Replies all;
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
