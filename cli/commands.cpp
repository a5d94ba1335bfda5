#include "cli/commands.h"

#include "cli/output.h"
#include "mcp/server.h"
#include "rewrites/registry.h"
#include "rewrites/stubs.h"
#include "runner/gpu/compilers.h"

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
    case Command::Show: show(options); break;
    case Command::Scan: scan(options); break;
    case Command::Verify: verify(options); break;
    case Command::Bench: bench(options); break;
    case Command::Auto: auto_schedule(options); break;
    case Command::Tune: tune(options); break;
    case Command::TuneTrial: tune_trial(); break;
    case Command::Mcp: mcp::serve(options.readable); break;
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

}  // namespace

int run(const std::vector<std::string>& arguments) {
  Diagnostic diagnostic{.problem = Problem::Internal, .message = "an unknown exception"};
  try {
    dispatch(parse_options(arguments));
    return 0;
  } catch (const Failure& failure) {
    diagnostic = failure.diagnostic;
  } catch (const std::exception& error) {
    diagnostic.message = error.what();
  } catch (...) {
    diagnostic.help = "this is a fault in Loopwright";
  }
  print_diagnostic(diagnostic, asks_for_json(arguments));
  return exit_code(diagnostic.problem);
}

}  // namespace lw::cli
