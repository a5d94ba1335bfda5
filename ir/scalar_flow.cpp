#include "ir/scalar_flow.h"

#include "ir/traverse.h"

namespace lw::ir {
namespace {

enum class FirstUse : std::uint8_t { None, Write, Read };

/// `Write` only if that is sure to happen, and `Read` if one may come first.
FirstUse first_use(const Block& block, const Sym& scalar) {
  for (const Stmt& stmt : block) {
    const auto* assign = as<Assign>(stmt);
    if (assign != nullptr && assign->buffer == scalar)
      return mentions(assign->value, scalar) ? FirstUse::Read : FirstUse::Write;
    for (const Expr& expr : expressions(stmt)) {
      if (mentions(expr, scalar)) return FirstUse::Read;
    }
    int writing_branches = 0;
    for (const Block* inner : blocks(stmt)) {
      const FirstUse use = first_use(*inner, scalar);
      if (use == FirstUse::Read) return use;
      if (use == FirstUse::Write) ++writing_branches;
    }
    if (writing_branches == 2) return FirstUse::Write;
  }
  return FirstUse::None;
}

}  // namespace

bool is_set_before_use(const Block& block, const Sym& scalar) {
  return scalar->rank() == 0 && first_use(block, scalar) != FirstUse::Read;
}

}  // namespace lw::ir
