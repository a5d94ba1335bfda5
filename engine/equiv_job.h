// What `equiv` is asked.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace lw::engine {

/// As the command line gives them.
struct EquivJob {
  std::array<std::string, 2> kernels;  ///< FILE:NAME
  std::string build;                   ///< A folder with compile_commands.json, or empty.
  std::vector<std::string> compiler_flags;
  std::vector<std::string> source_libraries;
  std::vector<std::string> allowed;
  std::vector<std::string> assumptions;
  std::vector<std::string> ranges;    ///< NAME=LOW:HIGH
  std::vector<std::string> disjoint;  ///< Names parted by commas.
  std::vector<std::string> shapes;    ///< NAME=EXTENT,...
  bool are_aligned = false;
};

}  // namespace lw::engine
