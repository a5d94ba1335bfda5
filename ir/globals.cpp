#include "ir/globals.h"

#include "ir/access.h"
#include "ir/kernel_source.h"

namespace lw::ir {

bool is_global(const Kernel& kernel, const Sym& parameter) {
  if (parameter->access) return !parameter->access->is_stand_in;
  const SourceRange& where = parameter->where;
  if (!kernel.source || !kernel.where || !where) return false;
  return where.file != kernel.where.file || where.begin < kernel.where.begin ||
         where.begin >= kernel.source->body.end;
}

}  // namespace lw::ir
