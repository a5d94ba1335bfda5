#include "backends/visit.h"

#include <algorithm>

#include "backends/statement_printer.h"
#include "backends/uses.h"
#include "checker/unit.h"
#include "ir/target.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"

namespace lw::backends {

using namespace ir;

void require_sound_visits(const Kernel& kernel, const Block& body, checker::Solver& solver) {
  if (unit_in(body) == nullptr) return;
  checker::Verdict verdict = checker::configured({kernel, solver}, body);
  if (verdict) verdict = checker::fits_unit(body);
  if (verdict) return;
  throw Failure({.problem = Problem::Unsupported,
                 .message = fmt::format("cannot print '{}' without its dead code", kernel.name),
                 .notes = {verdict.note},
                 .help = "k:remove the locals that nothing reads"});
}

std::size_t StatementPrinter::print_visit(const Block& block, std::size_t position) {
  const std::size_t length = is_visiting_ ? 0 : visit_length(block, position);
  if (length == 0) return 0;
  const auto begin = block.begin() + static_cast<std::ptrdiff_t>(position);
  const auto end = begin + static_cast<std::ptrdiff_t>(length);
  const Block visit(begin, end);
  const Unit& unit = *unit_in(visit);
  const auto print_statements = [&] {
    const bool outlined = std::exchange(outlines_, false);
    is_visiting_ = true;
    if (!unit.enter.empty()) printer_.out.add("{};", unit.enter);
    for (const Stmt& stmt : visit) print_commented(stmt, block);
    if (!unit.leave.empty()) printer_.out.add("{};", unit.leave);
    is_visiting_ = false;
    outlines_ = outlined;
  };
  if (unit.attributes.empty()) {
    print_statements();
    return length;
  }

  std::vector<Sym> inner = symbols_declared_in(visit);
  std::ranges::copy_if(written_buffers(visit), std::back_inserter(inner),
                       [](const Sym& buffer) { return buffer->rank() == 0 || buffer->memory; });
  const auto visible = variables_for(visit);
  const Block rest(end, block.end());
  if (!visible || std::ranges::any_of(inner, [&](const Sym& own) { return mentions(rest, own); })) {
    throw Failure(
        {.problem = Problem::Unsupported,
         .message = fmt::format("cannot put the code that uses '{}' in a function", unit.name),
         .where = visit.front()->origin.where,
         .details = {"it sets a variable for later code, declares heap scratch, or uses a variable "
                     "whose name or type cannot be spelled in a list of parameters",
                     "or it reads a local that may have no value"}});
  }
  std::string caller = std::exchange(printer_.out.text, "");
  {
    const BlockScope scope(printer_);
    const bool was_at_file_scope = std::exchange(is_at_file_scope_, true);
    print_statements();
    is_at_file_scope_ = was_at_file_scope;
  }
  print_outlined(printer_, unit.name, std::exchange(printer_.out.text, std::move(caller)), *visible,
                 unit.attributes);
  return length;
}

void StatementPrinter::print_placement(const Stmt& stmt, const Sym& local) {
  // The checker proved the capacity for the whole kernel, so the places are taken from it too.
  const std::int64_t first = place_locals(printer_.kernel.body).at(stmt->id);
  const std::int64_t last = first + registers_of(*local) - 1;
  printer_.first_registers[local] = first;
  printer_.out.add("// {}: {} {}{}", local->name, local->memory->name, first,
                   last == first ? "" : fmt::format(" to {}", last));
  print_comments(stmt, {stmt->origin.comments.beside});
}

}  // namespace lw::backends
