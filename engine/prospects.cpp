#include "engine/prospects.h"

#include <algorithm>

#include "checker/carried.h"
#include "checker/update.h"
#include "ir/math_function.h"
#include "ir/print.h"

namespace lw::engine {
namespace {

template <class Item>
void add_once(std::vector<Item>& items, const Item& item) {
  if (std::ranges::count(items, item) == 0) items.push_back(item);
}

std::vector<std::string> names_of(const std::vector<ir::Sym>& buffers) {
  std::vector<std::string> names;
  for (const ir::Sym& buffer : buffers) add_once(names, buffer->name);
  return names;
}

bool holds_loop(const ir::Block& block) {
  bool found = false;
  ir::walk(block, [&](const ir::Stmt& stmt) { found = found || ir::as<ir::For>(stmt) != nullptr; });
  return found;
}

void weigh_calls(const ir::Block& body, Prospect& prospect) {
  ir::transform(body, [&](const ir::Expr& part) {
    const auto* call = part.as<ir::Op>();
    if (call == nullptr) return part;
    if (call->kind >= ir::OpKind::Exp && call->kind <= ir::OpKind::Tanh) {
      add_once(prospect.vector_needs, ir::OptIn::Approximate);
    } else if (ir::is_inexact(call->kind) || call->kind == ir::OpKind::Fmod) {
      add_once(prospect.scalar_calls, std::string(ir::spelling(call->kind)));
    }
    return part;
  });
}

Prospect prospect_of(const checker::Context& context, const ir::Stmt& loop, int depth) {
  const checker::Carried carried = checker::carried_by(context, loop);
  Prospect prospect{.loop = loop,
                    .depth = depth,
                    .parallel = carried.dependences.empty(),
                    .reductions = names_of(carried.reductions),
                    .temporaries = names_of(carried.temporaries),
                    .dependences = names_of(carried.dependences)};
  if (!prospect.parallel) return prospect;
  for (const ir::Sym& buffer : carried.reductions) {
    if (!checker::may_regroup(context.kernel(), buffer, {loop}))
      add_once(prospect.parallel_needs, ir::OptIn::Reassociate);
  }
  const ir::Block& body = ir::as<ir::For>(loop)->body;
  if (holds_loop(body)) return prospect;
  prospect.vector_needs = prospect.parallel_needs;
  weigh_calls(body, prospect);
  prospect.vector = prospect.scalar_calls.empty();
  if (!prospect.vector) prospect.vector_needs.clear();
  return prospect;
}

void collect(const checker::Context& context, const ir::Stmt& stmt, int depth,
             std::vector<Prospect>& found) {
  if (ir::as<ir::For>(stmt) != nullptr) found.push_back(prospect_of(context, stmt, depth++));
  bool in_else = false;
  for (const ir::Block* block : ir::blocks(stmt)) {
    const ir::Enclosure enclosure{stmt, std::exchange(in_else, true)};
    if (!holds_loop(*block)) continue;
    const checker::Context inside = context.inside(enclosure);
    for (const ir::Stmt& inner : *block) collect(inside, inner, depth, found);
  }
}

}  // namespace

std::vector<Prospect> prospects_of(const ir::Kernel& kernel, ir::StmtId nest,
                                   checker::Solver& solver) {
  std::vector<Prospect> found;
  if (const std::optional<ir::Site> site = ir::locate(kernel.body, nest))
    collect(checker::Context(kernel, solver).inside(site->path), site->stmt(), 0, found);
  return found;
}

}  // namespace lw::engine
