#include <fmt/core.h>

#include "checker/equivalence.h"
#include "checker/program.h"
#include "checker/simplify.h"
#include "ir/math_function.h"
#include "ir/print.h"
#include "ir/target.h"
#include "rewrites/configure.h"
#include "rewrites/difference.h"
#include "rewrites/matcher.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {
namespace {

checker::Verdict mismatch(const ir::Stmt& stmt, const ir::Instruction& instruction) {
  checker::Verdict verdict =
      checker::refuted({"mismatch", first_difference(stmt, instruction), stmt->origin.where});
  const auto show = [&](std::string lead, const ir::Block& block) {
    ir::walk(block, [&](const ir::Stmt& part) {
      verdict.note.details.push_back(lead + ir::headline(part));
      lead.assign(lead.size() + 2, ' ');
    });
  };
  show("loop:         ", {stmt});
  show("instruction:  ", instruction.body);
  return verdict;
}

/// No machine has the very bits of the C library's exp, sin and their kin.
bool is_approximate(const ir::Instruction& instruction) {
  bool found = instruction.ulps > 0;
  ir::transform(instruction.body, [&](const ir::Expr& part) {
    const auto* operation = part.as<ir::Op>();
    found = found || (operation != nullptr && ir::is_inexact(operation->kind));
    return part;
  });
  return found;
}

List replace(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["loop"]);
  const ir::Stmt& stmt = site.stmt();
  const auto instruction = rw.target().instruction(args.text("instruction"));
  if (!instruction)
    fail(Problem::BadInput, fmt::format("the target '{}' has no instruction '{}'", rw.target().name,
                                        args.text("instruction")));
  rw.intend(fmt::format("replace {} with {}", quoted(stmt), instruction->name));

  const std::optional<ir::Call> proposal = match(instruction, stmt);
  if (!proposal) rw.require(mismatch(stmt, *instruction));
  ir::Stmt call = ir::with_node(stmt, proposal.value());
  const checker::Context context = rw.context(site);
  // The arguments may settle conditions that the loop does not have.
  if (const checker::Verdict same = checker::equivalent(context, {stmt}, ir::meaning(call));
      !same && !checker::equivalent(context, {stmt}, checker::simplify(context, ir::meaning(call))))
    rw.require(same);
  const ir::Block configuration = configuration_for(rw, call);
  for (const ir::Stmt& issued : ir::concat({call}, configuration))
    rw.require(checker::callable(context, issued));
  if (is_approximate(*instruction) && !rw.kernel().allows(ir::OptIn::Approximate)) {
    rw.require(
        checker::refuted({"rounding", "the instruction only comes close to the C library's result",
                          stmt->origin.where},
                         "k:allow(\"approximate\") permits this, and may change the result"));
  }
  if (instruction->own_rounding && !rw.kernel().allows(ir::OptIn::Precision)) {
    rw.require(checker::refuted(
        {"rounding", "the instruction rounds its sums in its own way", stmt->origin.where},
        "k:allow(\"precision\") permits this, and may change the result"));
  }

  ir::walk(ir::as<ir::For>(stmt)->body, [&](const ir::Stmt& inner) {
    call = inheriting_comments(call, inner);
    rw.merge(inner, stmt);
  });
  rw.replace(site, ir::concat(configuration, {call}));
  return {handle(call)};
}

}  // namespace

Primitive replace_primitive() {
  return Primitive{"replace", replace,
                   "Replace a loop with one instruction of the target, proved to compute the same. "
                   "Its register operands must be in the instruction's memory already. Writes of "
                   "the settings that it needs go just before it."}
      .param("loop", Kind::Loop, "its handle, and those inside it, go to the instruction")
      .param("instruction", Kind::Name, "its name in the hardware library")
      .returns("the instruction");
}

}  // namespace lw::rewrites
