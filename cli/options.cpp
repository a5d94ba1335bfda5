#include "cli/options.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>

#include "cli/manual.h"
#include "engine/home.h"
#include "engine/version.h"
#include "frontend/database.h"
#include "rewrites/registry.h"
#include "support/diagnostic.h"

namespace lw::cli {
namespace {

using Words = std::vector<std::string>;

[[noreturn]] void fail_usage(std::string message, const std::string& command) {
  throw Failure(
      {.problem = Problem::BadInput,
       .message = std::move(message),
       .help = fmt::format("see 'loopwright {}--help'", command.empty() ? "" : command + " ")});
}

std::string overview() {
  std::string text = "What a script can call on k = kernel(\"name\"):\n";
  for (const rewrites::Primitive& primitive : rewrites::primitives()) {
    text += "  " + rewrites::signature(primitive) + "\n";
  }
  return text +
         "\n'loopwright reference' describes each of these.\n"
         "Exit codes: 0 done, 1 refused or different, 2 bad input or usage, 3 internal error.";
}

/// An empty path would read as one that was not given.
CLI::Option* add_text(CLI::App& command, const std::string& names, std::string& value,
                      const std::string& placeholder, const std::string& summary) {
  return command.add_option(names, value, summary)
      ->type_name(placeholder)
      ->check([](const std::string& given) { return given.empty() ? "must not be empty" : ""; });
}

CLI::App& add_command(CLI::App& app, Options& options, Command command, const std::string& name,
                      const std::string& summary) {
  CLI::App& sub = *app.add_subcommand(name, summary);
  sub.callback([&options, command] { options.command = command; });
  const bool reads_source =
      command != Command::Reference && command != Command::Hwcheck && command != Command::Emulate;
  if (reads_source) {
    add_text(sub, "-p,--build", options.build, "BUILD",
             "Take compiler flags from the compile_commands.json in this folder");
    sub.add_option("--from", options.job.source_libraries,
                   "A library that describes the source's intrinsics; may be repeated")
        ->type_name("TARGET")
        ->allow_extra_args(false);
    sub.footer("Compiler flags for FILE go last, after '--'.");
  }
  if (command == Command::Scan) {
    sub.add_option("FILE", options.files, "C or C++ source files (default: all of BUILD's)");
  } else if (reads_source && command != Command::Equiv) {
    add_text(sub, "FILE", options.job.source, "", "A C or C++ source file")->required();
    if (command != Command::Port && command != Command::Lift && command != Command::Auto) {
      add_text(sub, "-s,--script", options.job.script, "SCRIPT", "The schedule, in Lua")
          ->required(command != Command::Show);
    }
    add_text(sub, "-t,--target", options.job.target, "TARGET",
             "The hardware to write for: a name or the path of a library, or several parted by "
             "commas (default: host)");
  }
  sub.add_flag("--json", options.json, "Print results and diagnostics as JSON");
  return sub;
}

void add_destinations(CLI::App& apply, Options& options) {
  const std::vector<CLI::Option*> destinations = {
      add_text(apply, "-o,--output", options.output, "OUT", "Write OUT, not standard output"),
      apply.add_flag("-i,--in-place", options.in_place, "Replace FILE"),
      apply.add_flag("--diff", options.diff, "Print the change as a unified diff"),
      add_text(apply, "--check", options.check, "OUT", "Fail unless OUT is what would be written")};
  for (CLI::Option* one : destinations) {
    for (CLI::Option* other : destinations) {
      if (one != other) one->excludes(other);
    }
  }
}

void add_apply_options(CLI::App& apply, Options& options) {
  add_destinations(apply, options);
  add_text(apply, "--trace", options.trace, "TRACE", "Also write the primitive steps, as a script");
  apply.add_flag("--stats", options.stats, "Count steps and proofs, on standard error");
}

CLI::App& add_tool_options(CLI::App& command, Options& options) {
  const auto add_words = [&](const std::string& name, Words& words, const std::string& summary) {
    command
        .add_option_function<std::string>(
            name, [&words](const std::string& text) { words = runner::split_command(text); },
            summary)
        ->type_name("COMMAND");
  };
  add_words("--compiler", options.tools.compiler,
            "The compiler for test programs, with any arguments");
  add_words("--launcher", options.tools.launcher,
            "What runs a test program on a board or simulator");
  add_text(command, "--export", options.export_folder, "DIR",
           "For a GPU, write a folder that runs on another machine with only nvcc");
  return command;
}

CLI::App& add_run_options(CLI::App& command, Options& options) {
  command
      .add_option("--driver", options.drivers,
                  "A main() that makes the inputs and prints the results; may be repeated")
      ->type_name("FILE")
      ->allow_extra_args(false);
  add_tool_options(command, options).get_option("--export")->excludes("--driver");
  return command;
}

CLI::App& add_lifting_options(CLI::App& command, Options& options) {
  add_text(command, "-k,--kernel", options.kernel, "NAME", "The function")->required();
  command.add_option("--allow", options.allowed, "Opt-ins, parted by commas")
      ->type_name("NAME,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("--assume", options.assumed, "A precondition; may be repeated")
      ->type_name("CONDITION")
      ->allow_extra_args(false);
  command
      .add_option("--disjoint", options.disjoint, "Two arrays that never overlap; may be repeated")
      ->type_name("A,B")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_flag("--verify", options.verifies, "Run both versions first, as 'verify' does");
  return add_run_options(command, options);
}

void add_port_commands(CLI::App& app, Options& options) {
  CLI::App& port =
      add_lifting_options(add_command(app, options, Command::Port, "port",
                                      "Rewrite a kernel's intrinsics for another target"),
                          options);
  port.add_flag("--beside", options.beside, "Keep the original in another branch of '#if'");
  add_apply_options(port, options);
  CLI::App& lift =
      add_lifting_options(add_command(app, options, Command::Lift, "lift",
                                      "Write a hand-tuned kernel as plain loops and a schedule"),
                          options);
  add_destinations(lift, options);
  add_text(lift, "--schedule", options.trace, "SCRIPT",
           "Write the schedule here, not to standard output");
}

void add_auto_command(CLI::App& app, Options& options, Words& sizes) {
  CLI::App& command =
      add_command(app, options, Command::Auto, "auto", "Write a schedule, without measuring");
  add_text(command, "-k,--kernel", options.kernel, "NAME", "The function")->required();
  command.add_option("--allow", options.allowed, "Opt-ins, parted by commas")
      ->type_name("NAME,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("--size", sizes, "A typical value of a scalar parameter; may be repeated")
      ->type_name("NAME=NUMBER")
      ->allow_extra_args(false);
  command.add_flag("--choices", options.with_choices, "Write decisions as 'choose', for 'tune'");
  add_text(command, "-o,--output", options.output, "SCRIPT", "Write SCRIPT, not standard output");
}

void add_hwcheck_options(CLI::App& hwcheck, Options& options) {
  add_text(hwcheck, "TARGET", options.job.target, "", "A name, or the path of a library")
      ->required();
  add_text(hwcheck, "--only", options.only, "PATTERN",
           "Only instructions whose names match this regular expression");
  hwcheck.add_option("--effort", options.effort, "Try this many times more inputs")
      ->check(CLI::Range(1, 1000));
  hwcheck.add_flag("-q,--quiet", options.quiet, "Leave out the instructions that passed");
  add_tool_options(hwcheck, options);
}

void add_equiv_options(CLI::App& equiv, Options& options) {
  engine::EquivJob& job = options.equiv;
  add_text(equiv, "FIRST", job.kernels[0], "FILE:NAME", "The kernel to trust")->required();
  add_text(equiv, "SECOND", job.kernels[1], "FILE:NAME", "The one to replace it")->required();
  equiv.add_option("--up-to", options.up_to, "Accept equality for all sizes up to N")
      ->type_name("N")
      ->check(CLI::Range(0, 1000000).description(""));
  const auto add_list = [&](const char* name, Words& words, const char* form, const char* summary) {
    return equiv.add_option(name, words, summary)->type_name(form)->allow_extra_args(false);
  };
  add_list("--allow", job.allowed, "OPT-IN,...", "How floats may differ")->delimiter(',');
  add_list("--assume", job.assumptions, "CONDITION", "A fact about the integer parameters");
  add_list("--range", job.ranges, "NAME=LOW:HIGH", "The values of a scalar, or in an array");
  add_list("--disjoint", job.disjoint, "NAME,NAME...", "Arrays that do not overlap");
  add_list("--shape", job.shapes, "NAME=EXTENT,...", "An array of which all may be read");
  equiv.add_flag("--aligned", job.are_aligned, "Every array starts at a multiple of 64 bytes");
  add_tool_options(equiv, options);
}

Usage usage_of(const CLI::App& app) {
  const std::set<std::string> targets = engine::bundled_names();
  Usage usage{engine::own_version(), app.get_description(), {}, {targets.begin(), targets.end()}};
  for (const CLI::App* command : app.get_subcommands(nullptr)) {
    CommandUsage& described = usage.commands.emplace_back(
        CommandUsage{command->get_name(), command->get_description(), command->get_footer()});
    for (const CLI::Option* option : command->get_options()) {
      if (option == command->get_help_ptr() || option->get_group().empty()) continue;
      OptionUsage& use = described.options.emplace_back(
          OptionUsage{.value = option->get_items_expected_max() == 0 ? "" : option->get_type_name(),
                      .summary = option->get_description(),
                      .is_operand = option->get_positional(),
                      .is_required = option->get_required()});
      if (use.is_operand) use.names = {option->get_name()};
      if (use.is_operand && use.value == "TEXT") use.value.clear();
      for (const std::string& name : option->get_snames()) use.names.push_back("-" + name);
      for (const std::string& name : option->get_lnames()) use.names.push_back("--" + name);
    }
  }
  return usage;
}

/// `manual` receives "man", or the name of a shell.
void add_reference_options(CLI::App& reference, Options& options, std::string& manual) {
  reference.add_flag("--lua", options.lua_stubs, "As definitions for the Lua language server");
  reference.add_flag_callback(
               "--man", [&manual] { manual = "man"; }, "Print the man page instead")
      ->excludes("--lua");
  reference.add_option("--completion", manual, "Print the completion for bash or zsh instead")
      ->type_name("NAME")
      ->check(CLI::IsMember({"bash", "zsh"}).description(""))
      ->excludes("--lua", "--man");
}

runner::GivenSizes parse_sizes(const Words& settings) {
  runner::GivenSizes sizes;
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.find('=');
    const char* end = setting.data() + setting.size();
    double value = 0;
    const auto [stop, error] = std::from_chars(setting.data() + (equals + 1), end, value);
    if (equals == 0 || equals == std::string::npos || error != std::errc() || stop != end ||
        !std::isfinite(value)) {
      fail_usage(fmt::format("--size takes NAME=NUMBER, not '{}'", setting), "bench");
    }
    sizes[setting.substr(0, equals)] = value;
  }
  return sizes;
}

}  // namespace

bool asks_for_json(const Words& arguments) {
  return std::ranges::find(arguments, "--json") < std::ranges::find(arguments, "--");
}

Options parse_options(const Words& arguments) {
  Options options;
  Words sizes;
  CLI::App app("Rewrites the loops of a C or C++ function by a schedule, and proves each step.",
               "loopwright");
  app.set_version_flag("--version", engine::versions());
  app.require_subcommand(0, 1);
  CLI::App& apply = add_command(app, options, Command::Apply, "apply", "Write the scheduled file");
  add_apply_options(apply, options);
  add_text(apply, "--depfile", options.depfile, "FILE",
           "Also write what OUT depends on, as a rule for Make or Ninja")
      ->needs("--output");
  add_text(add_command(app, options, Command::Show, "show", "List loops, shapes and facts"),
           "-k,--kernel", options.kernel, "NAME", "Only this function");
  add_command(app, options, Command::Scan, "scan",
              "List each loop nest as readable, or with what is in its way");
  CLI::App& verify = add_command(app, options, Command::Verify, "verify",
                                 "Compile both versions, and compare them on generated inputs");
  add_text(add_run_options(verify, options), "--edited", options.edited, "FILE",
           "A .cu file to run in the place of the output")
      ->excludes("--driver");
  add_run_options(add_command(app, options, Command::Bench, "bench", "Time both versions"), options)
      .add_option("--size", sizes, "A value for a scalar parameter; may be repeated")
      ->type_name("NAME=NUMBER")
      ->allow_extra_args(false)
      ->excludes("--driver");
  add_auto_command(app, options, sizes);
  add_port_commands(app, options);
  add_equiv_options(add_command(app, options, Command::Equiv, "equiv",
                                "Prove two kernels equal, or find an input on which they differ"),
                    options);
  add_hwcheck_options(add_command(app, options, Command::Hwcheck, "hwcheck",
                                  "Run a library's instructions against their descriptions"),
                      options);
  add_command(app, options, Command::Emulate, "emulate", "Build a CUDA program to run on the CPU")
      .footer("The arguments that nvcc would take go last, after '--'.");
  add_command(app, options, Command::Report, "report",
              "Give each GPU kernel's traffic, bank conflicts, registers and occupancy")
      .add_option("--size", sizes,
                  "A value for an integer parameter (default: 1024); may be repeated")
      ->type_name("NAME=NUMBER")
      ->allow_extra_args(false);
  std::string manual;
  add_reference_options(add_command(app, options, Command::Reference, "reference",
                                    "Describe the scheduling primitives"),
                        options, manual);
  app.footer(overview());

  const auto separator = std::ranges::find(arguments, "--");
  if (separator != arguments.end())
    options.job.compiler_flags.assign(separator + 1, arguments.end());
  const auto command_name = [&] {
    return app.get_subcommands().empty() ? "" : app.get_subcommands().front()->get_name();
  };
  try {
    app.parse(Words(std::make_reverse_iterator(separator), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    return {.command = Command::Help, .json = asks_for_json(arguments), .message = app.help()};
  } catch (const CLI::CallForVersion& version) {
    return {.command = Command::Version, .message = version.what()};
  } catch (const CLI::ParseError& error) {
    const bool is_unknown = command_name().empty() && !arguments.front().starts_with('-');
    fail_usage(
        is_unknown ? fmt::format("there is no command '{}'", arguments.front()) : error.what(),
        command_name());
  }
  if (command_name().empty()) {
    fail_usage(
        "expected a command: apply, show, scan, verify, bench, auto, report, port, lift, equiv, "
        "hwcheck "
        "or reference",
        "");
  }
  if (!manual.empty()) {
    const auto print = manual == "man"    ? man_page
                       : manual == "bash" ? bash_completion
                                          : zsh_completion;
    return {.command = Command::Help, .json = options.json, .message = print(usage_of(app))};
  }
  options.sizes = parse_sizes(sizes);
  if (options.command == Command::Scan) {
    if (options.files.empty() && options.build.empty())
      fail_usage("expected files, or -p BUILD", "scan");
  } else if (!options.build.empty() && options.command != Command::Equiv) {
    const Words flags = frontend::Database(options.build).flags_for(options.job.source);
    Words& all = options.job.compiler_flags;
    all.insert(all.begin(), flags.begin(), flags.end());
  }
  return options;
}

}  // namespace lw::cli
