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
#include "tuner/trial.h"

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
  const bool reads_source = command != Command::Reference && command != Command::Hwcheck &&
                            command != Command::Emulate && command != Command::Mcp;
  if (reads_source) {
    add_text(sub, "-p,--build", options.build, "BUILD",
             "Take compiler flags from the compile_commands.json in this folder");
    sub.add_option("--from", options.job.source_libraries,
                   "A library that describes the source's intrinsics; may be repeated")
        ->type_name("TARGET")
        ->allow_extra_args(false);
    add_text(sub, "--sarif", options.sarif, "LOG",
             "Also write the diagnostics as SARIF 2.1.0, even if there are none");
    sub.footer("Compiler flags for FILE go last, after '--'.");
  }
  if (command == Command::Scan) {
    sub.add_option("FILE", options.files, "C or C++ source files (default: all of BUILD's)");
  } else if (reads_source && command != Command::Equiv) {
    add_text(sub, "FILE", options.job.source, "", "A C or C++ source file")->required();
    if (command != Command::Port && command != Command::Lift && command != Command::Auto) {
      add_text(sub, "-s,--script", options.job.script, "SCRIPT", "The schedule, in Lua")
          ->required(command != Command::Show && command != Command::Tune);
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

CLI::Option* add_watch(CLI::App& command, Options& options) {
  return command.add_flag("--watch", options.watch,
                          "Run again whenever a file that is read changes");
}

/// Gives the options that it adds.
std::vector<CLI::Option*> add_picture_options(CLI::App& command, Options& options, Words& sizes) {
  return {command.add_option("--size", sizes, "A value for an integer parameter; may be repeated")
              ->type_name("NAME=NUMBER")
              ->allow_extra_args(false),
          command
              .add_option("--caches", options.caches,
                          "Cache sizes, nearest first, such as 32K,1M (default: this machine's)")
              ->type_name("BYTES,...")
              ->delimiter(',')
              ->allow_extra_args(false)
              ->transform(CLI::AsSizeValue(false).description(""))
              ->check(CLI::Range(std::int64_t{64}, std::int64_t{1} << 40).description(""))};
}

void add_reading_commands(CLI::App& app, Options& options, Words& sizes) {
  CLI::App& show = add_command(app, options, Command::Show, "show", "List loops, shapes and facts");
  add_text(show, "-k,--kernel", options.kernel, "NAME", "Only this function");
  show.add_flag("--steps", options.steps, "What each line of the script changed and proved")
      ->needs("--script")
      ->excludes("--kernel");
  for (CLI::Option* option : add_picture_options(show, options, sizes)) option->needs("--steps");
  add_watch(show, options);
  CLI::App& explain = add_command(app, options, Command::Explain, "explain",
                                  "Write a web page that steps through the schedule");
  add_text(explain, "-o,--output", options.output, "PAGE", "Write PAGE, not standard output");
  add_picture_options(explain, options, sizes);
  add_watch(explain, options);
}

void add_words(CLI::App& command, const std::string& name, Words& words,
               const std::string& summary) {
  command
      .add_option_function<std::string>(
          name, [&words](const std::string& text) { words = runner::split_command(text); }, summary)
      ->type_name("COMMAND");
}

void add_compiler_option(CLI::App& command, Options& options) {
  add_words(command, "--compiler", options.tools.compiler,
            "The compiler for test programs, with any arguments");
}

CLI::App& add_tool_options(CLI::App& command, Options& options) {
  add_compiler_option(command, options);
  add_words(command, "--launcher", options.tools.launcher,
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

runner::GivenSizes parse_sizes(const Words& settings, const std::string& command) {
  runner::GivenSizes sizes;
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.find('=');
    const char* end = setting.data() + setting.size();
    double value = 0;
    const auto [stop, error] = std::from_chars(setting.data() + (equals + 1), end, value);
    if (equals == 0 || equals == std::string::npos || error != std::errc() || stop != end ||
        !std::isfinite(value)) {
      fail_usage(fmt::format("--size takes NAME=NUMBER, not '{}'", setting), command);
    }
    sizes[setting.substr(0, equals)] = value;
  }
  return sizes;
}

/// "N=64,512" gives a value for each call, and "K=8" one for all.
std::vector<runner::GivenSizes> parse_size_lists(const Words& settings) {
  std::size_t calls = 1;
  for (const std::string& setting : settings)
    calls = std::max(calls, tuner::split(setting, ',').size());
  std::vector<Words> lists(calls);
  for (const std::string& setting : settings) {
    const std::string name = setting.substr(0, setting.find('=') + 1);
    const Words values = tuner::split(setting.substr(name.size()), ',');
    if (values.size() != 1 && values.size() != calls)
      fail_usage(fmt::format("'{}' needs one value, or {} like another size", setting, calls),
                 "tune");
    for (std::size_t call = 0; call < calls; ++call)
      lists[call].push_back(name + values[call % values.size()]);
  }
  std::vector<runner::GivenSizes> sizes;
  for (const Words& list : lists) sizes.push_back(parse_sizes(list, "tune"));
  return sizes;
}

void add_tune_options(CLI::App& tune, Options& options, Words& sizes) {
  tuner::Settings& settings = options.tuning;
  const auto add_number = [&](const char* name, auto& value, const char* form, double least,
                              const char* summary) {
    const auto complaint = [least](const std::string& given) {
      const double number = std::atof(given.c_str());
      return number >= least && number <= 1e9 ? "" : fmt::format("must be from {} to 1e9", least);
    };
    return tune.add_option(name, value, summary)->type_name(form)->check(complaint);
  };
  const auto add_list = [&](const char* name, Words& words, const char* form, const char* summary) {
    return tune.add_option(name, words, summary)->type_name(form)->allow_extra_args(false);
  };
  add_text(tune, "-k,--kernel", options.kernel, "NAME", "The function")->required();
  add_text(tune, "-o,--output", options.output, "SCRIPT", "Write the tuned script here")
      ->required();
  add_number("--budget", settings.budget, "SECONDS", 0, "About how long this run takes")
      ->required();
  add_list("--size", sizes, "NAME=NUMBER,...",
           "A scalar parameter's value in each timed call; may be repeated");
  add_list("--driver", options.drivers, "FILE", "A main() to time in their place; may be repeated")
      ->excludes("--size");
  add_list("--allow", options.allowed, "OPT-IN,...",
           "For the script that 'auto' writes, without -s")
      ->delimiter(',')
      ->excludes("--script");
  add_list("--try-flags", settings.flag_options, "FLAGS|...",
           "Sets of compiler flags, of which one or none is added; may be repeated");
  add_number("--trials", settings.trials, "N", 1, "Stop after this many candidates");
  add_number("-j,--jobs", settings.jobs, "N", 1,
             "Build this many at once (default: one on each core)");
  add_number("--limit", settings.limit, "SECONDS", 0.1,
             "For building or timing one (default: 120)");
  add_number("--memory", settings.memory, "MB", 1024,
             "For each of its processes (default: half of all)");
  add_number("--seed", settings.seed, "N", 0, "For the search's random numbers");
  tune.add_option_function<std::string>(
          "--search", [&settings](const std::string& how) { settings.is_guided = how == "guided"; },
          "By a learned model (the default), or not")
      ->check(CLI::IsMember({"guided", "random"}));
  add_text(tune, "--records", settings.records, "FILE",
           "Keep measurements here, not in the cache folder");
  add_text(tune, "--plot", settings.plot, "FILE", "Draw the progress, as SVG");
  tune.add_flag("-q,--quiet", options.quiet, "Show no progress");
  add_compiler_option(tune, options);
  tune.add_option_function<Words>(
          "--launcher",
          [&settings](const Words& commands) {
            for (const std::string& command : commands)
              settings.launchers.push_back(runner::split_command(command));
          },
          "What runs a test program on another machine; repeat it for each machine")
      ->type_name("COMMAND")
      ->allow_extra_args(false);
}

}  // namespace

bool asks_for_json(const Words& arguments) {
  return std::ranges::find(arguments, "--json") < std::ranges::find(arguments, "--");
}

Options parse_options(const Words& arguments) {
  if (arguments == Words{std::string(tuner::kTrialCommand)}) return {.command = Command::TuneTrial};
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
  add_watch(apply, options)->excludes("--in-place");
  add_reading_commands(app, options, sizes);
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
  app.get_subcommand("bench")
      ->add_flag("--profile", options.profile,
                 "Also give the share of the roofline, and the hottest loops")
      ->excludes("--driver", "--launcher", "--export");
  add_tune_options(add_command(app, options, Command::Tune, "tune",
                               "Measure the options of a script's decisions, and keep the fastest"),
                   options, sizes);
  add_command(app, options, Command::Mcp, "mcp", "Serve coding agents, within the working folder")
      .add_option("--read", options.readable, "Another folder that it may read; may be repeated")
      ->type_name("FOLDER")
      ->allow_extra_args(false);
  app.get_subcommand("mcp")
      ->add_option("--allow", options.allowed,
                   "The opt-ins, and the kinds of fact, that an agent may put in a script")
      ->type_name("NAME,...")
      ->delimiter(',')
      ->allow_extra_args(false);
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
        "expected a command: apply, show, explain, scan, verify, bench, auto, tune, mcp, report, "
        "port, lift, equiv, hwcheck or reference",
        "");
  }
  if (!manual.empty()) {
    const auto print = manual == "man"    ? man_page
                       : manual == "bash" ? bash_completion
                                          : zsh_completion;
    return {.command = Command::Help, .json = options.json, .message = print(usage_of(app))};
  }
  if (options.command == Command::Tune) {
    options.tuning.sizes = parse_size_lists(sizes);
  } else {
    options.sizes = parse_sizes(sizes, command_name());
  }
  if (!std::ranges::is_sorted(options.caches))
    fail_usage("--caches takes the smallest first", command_name());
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
