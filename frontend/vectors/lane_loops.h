// From the lanes of a value to statements.
#pragma once

#include "frontend/reading.h"
#include "frontend/vectors/value.h"

namespace lw::frontend {

struct LaneStore {
  ir::Expr condition;
  ir::Expr target;  ///< A `Load`.
  ir::Expr value;
};

/// Where the statements go that must run before `use` has its value.
ir::Block& prefix_of(const Reading& reading, const clang::Expr* use);

/// Adds the stores in order, as loops wherever they follow a pattern.
void emit_lanes(Reading& reading, std::span<const LaneStore> stores, const SourceRange& where,
                ir::Block& block);

/// The value as it is now, in a new local array.
Vector saved(Reading& reading, const Vector& value, const clang::Expr* use);
ir::Expr saved(Reading& reading, const ir::Expr& value, const clang::Expr* use);
/// The same, unless its lanes may be repeated or dropped as they are. A load is never dropped,
/// since `verify` learns from the IR what memory the original needs.
Vector made_cheap(Reading& reading, const Vector& value, const clang::Expr* use);
/// As `viewed`, without repeating work.
Vector in_lanes(Reading& reading, const Vector& value, ir::Type type, const clang::Expr* use);

/// Stores the value as if all lanes were stored at once, even where arrays overlap.
void store_lanes(Reading& reading, const std::vector<ir::Expr>& targets, const Vector& value,
                 const clang::Expr* use);

}  // namespace lw::frontend
