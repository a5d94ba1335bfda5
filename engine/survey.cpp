#include "engine/survey.h"

#include "checker/prepare.h"
#include "engine/home.h"
#include "frontend/translation_unit.h"
#include "ir/kernel_source.h"
#include "ir/traverse.h"
#include "rewrites/selector.h"
#include "support/files.h"

namespace lw::engine {
namespace {

void collect_outermost_loops(const ir::Stmt& stmt, ir::Block& loops) {
  if (ir::as<ir::For>(stmt) != nullptr) return loops.push_back(stmt);
  for (const ir::Block* branch : ir::blocks(stmt)) {
    for (const ir::Stmt& inner : *branch) collect_outermost_loops(inner, loops);
  }
}

}  // namespace

std::vector<Nest> nests_of(const ir::Function& function) {
  const ir::Outline outline(function);
  std::vector<Nest> nests;
  std::vector<std::size_t> open_until;  // The ends of the unread loops around this point.
  for (std::size_t position = 0; position < outline.statements.size(); ++position) {
    const auto [is_read, index] = outline.entries[position];
    const SourceRange& where = outline.statements[position]->origin.where;
    const std::size_t begin = is_read ? function.regions[index].source->extent.begin : where.begin;
    while (!open_until.empty() && open_until.back() <= begin) open_until.pop_back();
    ir::Block loops;
    collect_outermost_loops(outline.statements[position], loops);
    for (const ir::Stmt& loop : loops) {
      Nest nest{.name = rewrites::selector_for(outline.statements, loop, rewrites::Kind::Loop),
                .where = loop->origin.where,
                .depth = static_cast<int>(open_until.size()),
                .loop = loop->id};
      if (is_read) {
        nest.region = index;
      } else {
        nest.obstacles = function.unread[index].obstacles;
      }
      nests.push_back(std::move(nest));
    }
    if (!is_read) open_until.push_back(where.end);
  }
  return nests;
}

std::vector<ir::Function> survey(const Job& job, const std::string& name, checker::Solver* solver,
                                 checker::Effort effort) {
  const frontend::TranslationUnit unit(read_file(job.source),
                                       parse_options(job.compiler_flags, job.source_libraries));
  frontend::RegionOptions options{.is_for_printing = false};
  if (solver != nullptr)
    options.accept = [&](ir::Kernel& region) {
      region = checker::prepare(region, *solver, effort);
    };
  return name.empty() ? unit.read_functions(options)
                      : std::vector{unit.read_function(name, options)};
}

}  // namespace lw::engine
