#include "cli/commands.h"

#include "cli/apply.h"
#include "cli/output.h"
#include "cli/sarif.h"
#include "cli/watch.h"
#include "mcp/server.h"
#include "rewrites/registry.h"
#include "rewrites/stubs.h"
#include "runner/gpu/compilers.h"
#include "support/files.h"

namespace lw::cli {
namespace {

void reference(const Options& options) {
  using Passing = rewrites::Parameter::Passing;
  Json primitives = Json::array();
  for (const rewrites::Primitive& primitive : rewrites::primitives()) {
    Json parameters = Json::array();
    for (const rewrites::Parameter& parameter : primitive.parameters) {
      parameters.push_back({{"name", parameter.name},
                            {"type", rewrites::name(parameter.kind)},
                            {"summary", parameter.summary},
                            {"option", parameter.passing == Passing::Option},
                            {"rest", parameter.passing == Passing::Rest}});
    }
    primitives.push_back({{"name", primitive.name},
                          {"signature", rewrites::signature(primitive)},
                          {"summary", primitive.summary},
                          {"parameters", parameters},
                          {"returns", primitive.results}});
  }
  print_result(options, options.lua_stubs ? rewrites::lua_stubs() : rewrites::reference(),
               {{"primitives", primitives}});
}

void dispatch(const Options& options) {
  switch (options.command) {
    case Command::Apply: apply(options); break;
    case Command::Port: port(options); break;
    case Command::Lift: lift(options); break;
    case Command::Show: options.steps ? show_steps(options) : show(options); break;
    case Command::Explain: explain(options); break;
    case Command::Scan: scan(options); break;
    case Command::Verify: verify(options); break;
    case Command::Bench: bench(options); break;
    case Command::Auto: auto_schedule(options); break;
    case Command::Tune: tune(options); break;
    case Command::TuneTrial: tune_trial(); break;
    case Command::Mcp: mcp::serve(options.readable, options.allowed); break;
    case Command::Equiv: equiv(options); break;
    case Command::Hwcheck: hwcheck(options); break;
    case Command::Emulate: runner::gpu::stand_in_for_nvcc(options.job.compiler_flags); break;
    case Command::Report: report(options); break;
    case Command::Reference: reference(options); break;
    case Command::Help:
    case Command::Version:
      print_result(options, options.message, {{"text", options.message}});
      break;
  }
}

/// What went wrong, if anything did.
std::optional<Diagnostic> attempt(const std::function<void()>& action) {
  Diagnostic diagnostic{.problem = Problem::Internal, .message = "an unknown exception"};
  try {
    action();
    return std::nullopt;
  } catch (const Failure& failure) {
    diagnostic = failure.diagnostic;
  } catch (const std::exception& error) {
    diagnostic.message = error.what();
  } catch (...) {
    diagnostic.help = "this is a fault in Loopwright";
  }
  return diagnostic;
}

int conclude(const std::optional<Diagnostic>& diagnostic, bool as_json) {
  if (!diagnostic) return 0;
  print_diagnostic(*diagnostic, as_json);
  return exit_code(diagnostic->problem);
}

int run_once(const Options& options) {
  const std::optional<Diagnostic> diagnostic = attempt([&] { dispatch(options); });
  const int code = conclude(diagnostic, options.json);
  if (options.sarif.empty()) return code;
  const auto write_log = [&] { write_atomically(options.sarif, sarif_log(diagnostic)); };
  return std::max(code, conclude(attempt(write_log), options.json));
}

}  // namespace

int run(const std::vector<std::string>& arguments) {
  Options options;
  const std::optional<Diagnostic> misuse = attempt([&] {
    options = parse_options(arguments);
    require_own_file(options, "--sarif", options.sarif);
    if (options.watch) require_own_file(options, "-o", options.output);
  });
  if (misuse) return conclude(misuse, asks_for_json(arguments));
  if (options.watch) watch([&] { return run_once(options); }, options.json);
  return run_once(options);
}

}  // namespace lw::cli
