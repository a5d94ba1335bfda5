#include "backends/uses.h"

#include <algorithm>

#include "ir/target.h"
#include "ir/traverse.h"

namespace lw::backends {
namespace {

using namespace ir;

std::vector<Sym> loaded_buffers(const auto& code) {
  std::vector<Sym> buffers;
  for_each_part(code, [&](const Expr& part) {
    const auto* element = part.as<Load>();
    if (element != nullptr && std::ranges::count(buffers, element->buffer) == 0)
      buffers.push_back(element->buffer);
  });
  return buffers;
}

}  // namespace

void for_each_part(const Expr& expr, const std::function<void(const Expr&)>& visit) {
  visit(expr);
  for (const Expr& child : children(expr)) for_each_part(child, visit);
}

void for_each_part(const Block& block, const std::function<void(const Expr&)>& visit) {
  walk(block, [&](const Stmt& stmt) {
    for (const Expr& expr : expressions(stmt)) for_each_part(expr, visit);
  });
}

std::vector<Sym> buffers_in(const Expr& expr) { return loaded_buffers(expr); }
std::vector<Sym> buffers_in(const Block& block) { return loaded_buffers(block); }

std::vector<Sym> symbols_declared_in(const Block& block) {
  std::vector<Sym> symbols;
  walk(block, [&](const Stmt& stmt) {
    if (const auto* loop = as<For>(stmt)) symbols.push_back(loop->counter);
    if (const auto* alloc = as<Alloc>(stmt)) symbols.push_back(alloc->buffer);
  });
  return symbols;
}

Expr target_of(const Stmt& stmt) {
  if (const auto* assign = as<Assign>(stmt)) return load(assign->buffer, assign->index);
  const auto* call = as<Call>(stmt);
  return call != nullptr && call->instruction->returns ? call->arguments.back() : Expr();
}

bool uses_instructions(const Block& block) {
  bool found = false;
  walk(block, [&](const Stmt& stmt) {
    found = found || (blocks(stmt).empty() && unit_in({stmt}) != nullptr) ||
            (as<Call>(stmt) != nullptr && !as<Call>(stmt)->instruction->body.empty());
  });
  return found;
}

}  // namespace lw::backends
