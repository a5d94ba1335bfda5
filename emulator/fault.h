// Reporting what the emulated program did wrong. Each report ends the process.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lw::emulator {

/// A return address in the emulated program, which is linked low in memory.
using Site = std::uint32_t;

#define LW_CALLER \
  static_cast<::lw::emulator::Site>(reinterpret_cast<std::uintptr_t>(__builtin_return_address(0)))

/// "f.cu:12", or "f.cu:12 (through f.cu:3)" inside a helper.
std::string source_line(Site site);

__attribute__((format(printf, 1, 2))) std::string formatted(const char* format, ...);

[[noreturn]] void report(const std::string& what, const std::vector<std::string>& details);
/// Adds who is running, and at which line.
[[noreturn]] void fault(const std::string& what, Site site);

}  // namespace lw::emulator
