#include "frontend/vectors/demands.h"

#include "frontend/vectors/catalog.h"
#include "frontend/vectors/storage.h"
#include "ir/simplify.h"

namespace lw::frontend {
namespace {

using ir::Expr;

bool keeps_demands(const Reading& reading) {
  return reading.parsed.catalog && reading.parsed.catalog->keeps_demands();
}

bool is_declared_aligned(Reading& reading, const ir::Sym& local, std::int64_t bytes) {
  return llvm::any_of(reading.bindings, [&](const auto& binding) {
    const auto* place = std::get_if<Place>(&binding.second);
    return place != nullptr && place->buffer == local &&
           !binding.first->getType()->isReferenceType() &&
           reading.parsed.ast().getDeclAlign(binding.first).getQuantity() >= bytes;
  });
}

}  // namespace

void demand_alignment(Reading& reading, const Pointer& first, std::int64_t bytes,
                      const clang::Expr* use) {
  if (!keeps_demands(reading)) return;
  const Expr element = number_at(reading, first, 0, use);
  const auto& [buffer, index] = *element.as<ir::Load>();
  const std::int64_t numbers = bytes / ir::bytes(buffer->type);
  if (numbers <= 1) return;
  Expr offset = index[0];
  for (std::size_t d = 1; d < index.size(); ++d) offset = offset * buffer->shape[d] + index[d];
  const bool is_callers = buffer->role == ir::Role::Array;
  if (is_callers)
    vectors_of(reading).aligned_arrays.push_back({buffer->name, bytes, reading.parsed.where(use)});
  const Expr holds = is_callers || is_declared_aligned(reading, buffer, bytes)
                         ? ir::simplify(ir::eq(offset % numbers, 0))
                         : ir::boolean(false);
  if (ir::constant(holds) != 1)
    reading.oblige(holds, fmt::format("{} {} bytes", ir::kMisaligned, bytes));
}

Expr undefined_lane(Reading& reading, const Expr& zero, const clang::Expr* use) {
  // In a local, since what has no variable in it is taken for a constant.
  return keeps_demands(reading) ? saved(reading, ir::unspecified(zero.type()), use) : zero;
}

}  // namespace lw::frontend
