#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "cli/manual.h"

namespace lw::cli {
namespace {

enum class Offer : std::uint8_t { Nothing, Files, Folders, Targets };

Offer offer_for(std::string_view placeholder) {
  constexpr std::array<std::string_view, 6> kUnlisted = {"NAME", "INT",     "CONDITION",
                                                         "OPT-", "PATTERN", "SECONDS"};
  if (placeholder == "TARGET") return Offer::Targets;
  if (placeholder == "BUILD" || placeholder == "DIR" || placeholder == "FOLDER")
    return Offer::Folders;
  const auto starts = [&](std::string_view word) { return placeholder.starts_with(word); };
  const bool is_no_path = placeholder == "N" || placeholder.find(',') != std::string_view::npos ||
                          std::ranges::any_of(kUnlisted, starts);
  return is_no_path ? Offer::Nothing : Offer::Files;
}

const std::string& placeholder_of(const OptionUsage& option) {
  return option.value.empty() ? option.names.front() : option.value;
}

Offer offer_for(const OptionUsage& option) { return offer_for(placeholder_of(option)); }

std::string_view bash_word(Offer offer) {
  constexpr std::array kWords = {"nothing", "files", "folders", "targets"};
  return kWords.at(static_cast<std::size_t>(offer));
}

constexpr std::string_view kBash =
    R"bash(# Completion for bash, from 'loopwright reference --completion bash'.
_loopwright() {{
  local word=$2 command=${{COMP_WORDS[1]}} words= offer=nothing
  if ((COMP_CWORD == 1)); then
    words='{commands} --help --version'
  elif [[ " ${{COMP_WORDS[*]:0:COMP_CWORD}} " == *' -- '* ]]; then
    offer=files
  elif [[ $word == -* ]]; then
    case $command in
{names}    esac
  else
    case "$command $3" in
{values}    esac
  fi
  [[ $offer != targets ]] || words='host {targets}'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
  case $offer in
    files) compopt -o default 2>/dev/null ;;
    folders | targets) compopt -o dirnames 2>/dev/null ;;
  esac
  return 0
}}
complete -F _loopwright loopwright
)bash";

constexpr std::string_view kZsh = R"zsh(#compdef loopwright
# Completion for zsh, from 'loopwright reference --completion zsh'.
if ((CURRENT == 2)); then
  local -a all=(
{commands}  )
  _describe command all
  return
fi
local -a targets=(host {targets})
shift words
((CURRENT--))
case $words[1] in
{cases}esac
)zsh";

/// For the inside of single quotes, where zsh's specifications give `special` a meaning.
std::string zsh_escaped(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c == '\'' ? "'\\''" : std::string(1, c);
  }
  return escaped;
}

std::string zsh_action(const OptionUsage& option) {
  constexpr std::array kActions = {" ", "_files", "_files -/", "{compadd -a targets || _files -/}"};
  return fmt::format(":{}:{}", zsh_escaped(placeholder_of(option), ":"),
                     kActions.at(static_cast<std::size_t>(offer_for(option))));
}

}  // namespace

std::string bash_completion(const Usage& usage) {
  std::vector<std::string> commands;
  std::string names;
  std::string values;
  for (const CommandUsage& command : usage.commands) {
    commands.push_back(command.name);
    std::vector<std::string> all = {"--help"};
    Offer operands = Offer::Nothing;
    for (const OptionUsage& option : command.options) {
      if (option.is_operand) {
        operands = offer_for(option);
        continue;
      }
      all.insert(all.end(), option.names.begin(), option.names.end());
      if (option.value.empty()) continue;
      values += fmt::format("      '{} {}') offer={} ;;\n", command.name,
                            fmt::join(option.names, "' | '" + command.name + " "),
                            bash_word(offer_for(option)));
    }
    names += fmt::format("      {}) words='{}' ;;\n", command.name, fmt::join(all, " "));
    values += fmt::format("      '{} '*) offer={} ;;\n", command.name, bash_word(operands));
  }
  return fmt::format(fmt::runtime(kBash), fmt::arg("commands", fmt::join(commands, " ")),
                     fmt::arg("names", names), fmt::arg("values", values),
                     fmt::arg("targets", fmt::join(usage.targets, " ")));
}

std::string zsh_completion(const Usage& usage) {
  std::string commands;
  std::string cases;
  for (const CommandUsage& command : usage.commands) {
    commands += fmt::format("    '{}:{}'\n", command.name, zsh_escaped(command.summary, ""));
    cases += fmt::format("  {})\n    _arguments -S '--help[Describe this command]'", command.name);
    std::string operands;
    for (const OptionUsage& option : command.options) {
      if (option.is_operand) {
        operands = fmt::format(" \\\n      '*{}'", zsh_action(option));
        continue;
      }
      for (const std::string& name : option.names) {
        cases += fmt::format(" \\\n      '*{}[{}]{}'", name, zsh_escaped(option.summary, "[]"),
                             option.value.empty() ? "" : zsh_action(option));
      }
    }
    cases += operands + "\n    ;;\n";
  }
  return fmt::format(fmt::runtime(kZsh), fmt::arg("commands", commands), fmt::arg("cases", cases),
                     fmt::arg("targets", fmt::join(usage.targets, " ")));
}

}  // namespace lw::cli
