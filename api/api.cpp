#include <loopwright/api.h>

#include "engine/run.h"
#include "engine/survey.h"
#include "engine/version.h"
#include "support/deep_stack.h"
#include "support/read_log.h"

namespace loopwright {
namespace {

Error::Kind kind_of(lw::Problem problem) {
  switch (problem) {
    case lw::Problem::Unsafe: return Error::Kind::Unsafe;
    case lw::Problem::Undecided: return Error::Kind::Undecided;
    case lw::Problem::Unsupported: return Error::Kind::Unsupported;
    case lw::Problem::BadInput: return Error::Kind::BadInput;
    case lw::Problem::Internal: break;
  }
  return Error::Kind::Internal;
}

Error to_error(const lw::Diagnostic& diagnostic) {
  Error error(lw::render(diagnostic));
  error.kind = kind_of(diagnostic.problem);
  error.message = diagnostic.message;
  if (diagnostic.where) {
    error.file = diagnostic.where.file->path;
    error.line = static_cast<int>(diagnostic.where.line());
  }
  return error;
}

void with_public_errors(const std::function<void()>& work) {
  try {
    lw::on_deep_stack(work);
  } catch (const lw::Failure& failure) {
    throw to_error(failure.diagnostic);
  } catch (const std::exception& error) {
    throw to_error({.problem = lw::Problem::Internal, .message = error.what()});
  }
}

Function describe(const lw::ir::Function& function) {
  Function described{function.name};
  for (const lw::engine::Nest& nest : lw::engine::nests_of(function)) {
    Loop& loop = described.nests.emplace_back(
        Loop{nest.name, nest.where ? static_cast<int>(nest.where.line()) : 0});
    for (const lw::Diagnostic& obstacle : nest.obstacles)
      loop.obstacles.push_back(obstacle.message);
  }
  return described;
}

}  // namespace

std::string version() { return lw::engine::own_version(); }

Source Source::load(std::string path, std::vector<std::string> flags) {
  Source source;
  source.path_ = std::move(path);
  source.flags_ = std::move(flags);
  with_public_errors([&] {
    lw::checker::Solver solver;
    const lw::engine::Job job{.source = source.path_, .compiler_flags = source.flags_};
    for (const lw::ir::Function& function : lw::engine::survey(job, "", &solver))
      source.functions_.push_back(describe(function));
  });
  return source;
}

Scheduled Source::schedule(const std::string& script, const std::string& target) const {
  // To a job, an empty text means that the name is a path.
  return run("script", script + "\n", target);
}

Scheduled Source::schedule_file(const std::string& path, const std::string& target) const {
  if (path.empty())
    throw to_error({.problem = lw::Problem::BadInput, .message = "the script's path is empty"});
  return run(path, "", target);
}

Scheduled Source::run(const std::string& path, const std::string& text,
                      const std::string& target) const {
  Scheduled scheduled;
  with_public_errors([&] {
    const lw::ReadLog log;
    const lw::engine::Outcome outcome = lw::engine::run({.source = path_,
                                                         .script = path,
                                                         .target = target,
                                                         .compiler_flags = flags_,
                                                         .script_text = text});
    scheduled.text_ = outcome.text();
    scheduled.flags_ = lw::backends::compiler_flags(outcome.versions);
    scheduled.trace_ = outcome.trace();
    scheduled.inputs_.assign(log.paths().begin(), log.paths().end());
  });
  return scheduled;
}

}  // namespace loopwright
