#include <fmt/core.h>

#include <algorithm>

#include "checker/program.h"
#include "ir/target.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {
namespace {

bool computes_nothing(const ir::Instruction& instruction) {
  return instruction.body.empty() && !instruction.unit && !instruction.returns &&
         std::ranges::all_of(instruction.parameters, [](const ir::Sym& parameter) {
           return parameter->role == ir::Role::Parameter && parameter->type == ir::Type::Index;
         });
}

List insert(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["statement"]);
  const ir::Stmt& stmt = site.stmt();
  const std::string name = args.text("instruction");
  const std::string place = args.text("place", "before");
  const auto instruction = rw.target().instruction(name);
  if (!instruction)
    fail(Problem::BadInput,
         fmt::format("the target '{}' has no instruction '{}'", rw.target().name, name));
  if (place != "before" && place != "after")
    fail(Problem::BadInput, R"('place' is "before" or "after")");
  rw.intend(fmt::format("insert {} {} {}", name, place, quoted(stmt)));
  if (!computes_nothing(*instruction))
    rw.unsupported("it is no commit, wait or fence", stmt,
                   "k:replace puts an instruction in place of a loop");
  if (place == "after" && ir::as<ir::Return>(stmt) != nullptr)
    rw.unsupported("nothing can follow a return", stmt);
  const std::vector<std::int64_t> numbers = args.integers("arguments");
  const std::vector<ir::Expr> arguments(numbers.begin(), numbers.end());
  if (arguments.size() != instruction->parameters.size())
    fail(Problem::BadInput,
         fmt::format("{} takes {} argument(s)", name, instruction->parameters.size()));

  const ir::Stmt call = rw.make(ir::Call{instruction, arguments}, stmt);
  rw.require(checker::callable(rw.context(site), call));
  rw.replace(site, place == "before" ? ir::Block{call, stmt} : ir::Block{stmt, call});
  return {handle(call)};
}

}  // namespace

Primitive insert_primitive() {
  return Primitive{"insert", insert,
                   "Put in an instruction that computes nothing: a commit, a wait or a fence of a "
                   "[queue](hardware.md#queues). The final proof shows that there are enough."}
      .param("statement", Kind::Statement, "its neighbour")
      .param("instruction", Kind::Name, "its name in the hardware library")
      .option("place", Kind::Name, R"(`"before"` (default) or `"after"` the statement)")
      .option("arguments", Kind::Integers, "for a wait, how many groups may stay under way: `{1}`")
      .returns("the instruction");
}

}  // namespace lw::rewrites
