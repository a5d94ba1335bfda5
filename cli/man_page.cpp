#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/manual.h"

namespace lw::cli {
namespace {

constexpr std::string_view kClosing = R"(.SH EXIT STATUS
.TP
.B 0
Done.
.TP
.B 1
Refused as unsafe, undecided or unsupported, or a comparison failed.
.TP
.B 2
Bad input or usage.
.TP
.B 3
A fault in Loopwright.
.SH FILES
Under the prefix that holds
.BR bin/loopwright :
.TP
.I share/loopwright/docs
The manual. Start with schedules.md.
.TP
.I share/loopwright/examples
Kernels and their schedules.
.TP
.I share/loopwright/hwlib
The bundled hardware libraries.
.TP
.I share/loopwright/scripts
The library of operators, and definitions for the Lua language server.
)";

std::string escaped(std::string_view text) {
  std::string roff;
  for (const char c : text) {
    if (c == '.' && (roff.empty() || roff.back() == '\n')) roff += "\\&";
    switch (c) {
      case '\\': roff += "\\e"; break;
      case '-': roff += "\\-"; break;
      case '\'': roff += "\\(aq"; break;
      default: roff += c;
    }
  }
  return roff;
}

std::string bold(std::string_view text) { return "\\fB" + escaped(text) + "\\fR"; }
std::string italic(std::string_view text) { return "\\fI" + escaped(text) + "\\fR"; }

std::string with_value(const std::string& names, const OptionUsage& option) {
  return option.value.empty() ? names : names + " " + italic(option.value);
}

std::string synopsis(const CommandUsage& command) {
  std::string line = bold("loopwright " + command.name);
  for (const OptionUsage& option : command.options) {
    const std::string& name = option.names.front();
    if (option.is_operand) {
      line += option.is_required ? " " + italic(name) : " [" + italic(name) + "]";
    } else if (option.is_required) {
      line += " " + with_value(bold(name), option);
    }
  }
  return line + " [" + italic("OPTION") + "]...\n";
}

std::string section(const CommandUsage& command) {
  std::string text = fmt::format(".SS {}\n{}.\n", escaped(command.name), escaped(command.summary));
  if (!command.footer.empty()) text += escaped(command.footer) + "\n";
  for (const OptionUsage& option : command.options) {
    std::vector<std::string> names;
    for (const std::string& name : option.names)
      names.push_back(option.is_operand ? italic(name) : bold(name));
    text +=
        fmt::format(".TP\n{}\n{}.\n", with_value(fmt::format("{}", fmt::join(names, ", ")), option),
                    escaped(option.summary));
  }
  return text;
}

}  // namespace

std::string man_page(const Usage& usage) {
  std::string page = fmt::format(
      ".TH LOOPWRIGHT 1 \"\" \"Loopwright {}\" \"User Commands\"\n"
      ".SH NAME\nloopwright \\- optimize the loops of C and C++ by proved schedules\n"
      ".SH SYNOPSIS\n",
      usage.version);
  for (const CommandUsage& command : usage.commands) page += synopsis(command) + ".br\n";
  page += fmt::format("{} | {}\n", bold("loopwright --help"), bold("--version"));
  page += fmt::format(".SH DESCRIPTION\n{}\n.PP\nThe bundled targets are {}.\n.SH COMMANDS\n",
                      escaped(usage.summary), fmt::join(usage.targets, ", "));
  for (const CommandUsage& command : usage.commands) page += section(command);
  return page.append(kClosing);
}

}  // namespace lw::cli
