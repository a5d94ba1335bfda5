#include "backends/folding.h"

#include <algorithm>

#include "ir/math_function.h"
#include "ir/traverse.h"

namespace lw::backends {
namespace {

using namespace ir;

bool is_constant(const Expr& expr, const std::set<Sym>& constant_locals) {
  return !contains(expr, [&](const Expr& part) {
    const auto* element = part.as<Load>();
    return part.as<Var>() != nullptr ||
           (element != nullptr && !constant_locals.contains(element->buffer));
  });
}

/// Those that the block declares, and gives no values but constants.
std::set<Sym> constant_locals_of(const Block& block) {
  std::set<Sym> locals;
  walk(block, [&](const Stmt& stmt) {
    if (const auto* alloc = as<Alloc>(stmt)) locals.insert(alloc->buffer);
  });
  for (std::size_t count = 0; count != locals.size();) {
    count = locals.size();
    walk(block, [&](const Stmt& stmt) {
      if (as<Call>(stmt) != nullptr) {
        for (const Sym& output : written_buffers({stmt})) locals.erase(output);
      }
      const auto* assign = as<Assign>(stmt);
      if (assign != nullptr && !is_constant(assign->value, locals)) locals.erase(assign->buffer);
    });
  }
  return locals;
}

}  // namespace

Folding::Folding(const Block& original, const Block& scheduled) {
  const std::set<Sym> old_locals = constant_locals_of(original);
  transform(original, [&](const Expr& part) {
    const auto* call = part.as<Op>();
    if (call == nullptr || !is_inexact(call->kind)) return part;
    for (std::size_t i = 0; i < call->operands.size(); ++i) {
      if (is_constant(call->operands[i], old_locals)) {
        written_.push_back(call->operands[i]);
      } else {
        varying_.emplace(call->kind, i);
      }
    }
    return part;
  });
  if (!varying_.empty()) constant_locals_ = constant_locals_of(scheduled);
}

bool Folding::is_newly_constant(const Op& call, std::size_t position) const {
  const Expr& argument = call.operands[position];
  return varying_.contains({call.kind, position}) && is_constant(argument, constant_locals_) &&
         std::ranges::none_of(written_, [&](const Expr& old) { return same(old, argument); });
}

}  // namespace lw::backends
