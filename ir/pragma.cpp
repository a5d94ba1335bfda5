#include "ir/pragma.h"

namespace lw::ir {

bool Permission::covers(const Symbol& updated, const SourceRange& statement) const {
  return updated.name == buffer->name && updated.where.begin == buffer->where.begin &&
         statement.file == where.file && statement.begin >= where.begin &&
         statement.end <= where.end;
}

std::shared_ptr<const Pragma> outer_pragma(const For& loop) {
  if (!loop.pragma || (loop.level == Level::Serial && !loop.pragma->is_collapsed)) return nullptr;
  Pragma outer = *loop.pragma;
  outer.has_simd = false;
  return std::make_shared<const Pragma>(std::move(outer));
}

std::shared_ptr<const Pragma> inner_pragma(const For& loop) {
  if (!loop.pragma || !loop.pragma->has_simd) return nullptr;
  return std::make_shared<const Pragma>(Pragma{.has_simd = true});
}

}  // namespace lw::ir
