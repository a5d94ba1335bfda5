// The man page and the shells' completions, made from the options that the parser really has.
#pragma once

#include <string>
#include <vector>

namespace lw::cli {

struct OptionUsage {
  std::vector<std::string> names;  ///< With their dashes. An operand has one, without.
  std::string value;               ///< A placeholder such as "SCRIPT"; empty for a flag.
  std::string summary;
  bool is_operand = false;
  bool is_required = false;
};

struct CommandUsage {
  std::string name;
  std::string summary;
  std::string footer;
  std::vector<OptionUsage> options;
};

struct Usage {
  std::string version;
  std::string summary;
  std::vector<CommandUsage> commands;
  std::vector<std::string> targets;
};

/// In roff.
std::string man_page(const Usage& usage);
std::string bash_completion(const Usage& usage);
std::string zsh_completion(const Usage& usage);

}  // namespace lw::cli
