#include "frontend/queueing.h"

#include <fmt/core.h>

#include "frontend/library_constant.h"
#include "frontend/target_declaration.h"
#include "support/diagnostic.h"

namespace lw::frontend {
namespace {

using ir::Queueing;

ir::QueueRules read_rules(const Parsed& parsed, const clang::VarDecl* queue) {
  const Constant fields = read_constant(parsed, queue);
  ir::QueueRules rules{.chains = fields["chains"].number() != 0,
                       .needs_fence = fields["needs_fence"].number() != 0,
                       .depth = fields["depth"].number(),
                       .setup = read_string(parsed, queue, fields["setup"]),
                       .shared_bytes = fields["shared_bytes"].number()};
  if (rules.depth < 0 || rules.shared_bytes < 0)
    fail(Problem::BadInput, "a queue's depth and bytes cannot be negative", parsed.where(queue));
  check_form(rules.setup, 1, "'setup'", parsed.where(queue));
  return rules;
}

/// Null if there is none.
const char* mistake_in(const ir::Instruction& instruction) {
  const bool is_wait = instruction.queueing == Queueing::Waits;
  const bool is_signal = is_wait || instruction.queueing == Queueing::Commits || instruction.fences;
  if (is_signal && (instruction.team != ir::Team::Block || !instruction.body.empty()))
    return "a commit, a wait or a fence is a block's, and has an empty body";
  if ((is_wait || instruction.fences) && !instruction.synchronizes)
    return "a wait or a fence must end in a barrier, and say so with 'synchronizes'";
  if (is_wait && (instruction.parameters.size() > 1 ||
                  instruction.parameters.size() != instruction.immediates.size()))
    return "a wait takes at most one parameter, an immediate";
  if (instruction.queueing == Queueing::Issues && instruction.returns)
    return "an asynchronous operation cannot return a value";
  if (instruction.prepare.empty() != instruction.prepared_type.empty())
    return "'prepare' and 'prepared_type' go together";
  return nullptr;
}

}  // namespace

void read_queueing(const Parsed& parsed, const clang::VarDecl* variable,
                   ir::Instruction& instruction) {
  const Constant about = read_constant(parsed, variable)["about"];
  for (const auto& [field, queueing] :
       {std::pair{"issues", Queueing::Issues}, std::pair{"commits", Queueing::Commits},
        std::pair{"waits", Queueing::Waits}}) {
    const auto* queue = llvm::dyn_cast_or_null<clang::VarDecl>(
        about[field].value.getLValueBase().dyn_cast<const clang::ValueDecl*>());
    if (queue == nullptr) continue;
    if (instruction.queueing != Queueing::None)
      fail(Problem::BadInput, "an instruction either issues, commits or waits", instruction.where);
    instruction.queueing = queueing;
    instruction.queue = queue->getQualifiedNameAsString();
    instruction.queue_rules = read_rules(parsed, queue);
  }
  instruction.fences = about["fences"].number() != 0;
  instruction.prepared_type = read_string(parsed, variable, about["prepared_type"]);
  instruction.prepare = read_string(parsed, variable, about["prepare"]);
  check_form(instruction.prepare, instruction.parameters.size() + 1, "'prepare'",
             instruction.where);
  if (const char* mistake = mistake_in(instruction))
    fail(Problem::BadInput, mistake, instruction.where);
}

}  // namespace lw::frontend
