#include "ir/kernel.h"

#include <algorithm>
#include <array>

#include "ir/access.h"
#include "ir/globals.h"

namespace lw::ir {
namespace {

/// C lets character types reach anything, and signed and unsigned twins reach each other.
bool types_may_alias(Type a, Type b) {
  if (a == b || bytes(a) == 1 || bytes(b) == 1) return true;
  // An index stands for a pointer here.
  if (a == Type::Index || b == Type::Index) return false;
  return is_integer(a) && is_integer(b) && bytes(a) == bytes(b);
}

}  // namespace

std::string_view name(OptIn opt_in) {
  constexpr std::array<std::string_view, 6> kNames = {
      "contract", "reassociate", "finite", "approximate", "precision", "nondeterministic"};
  return kNames.at(static_cast<std::size_t>(opt_in));
}

const std::vector<OptIn>& all_opt_ins() {
  static const std::vector<OptIn> all = {OptIn::Contract,  OptIn::Reassociate,
                                         OptIn::Finite,    OptIn::Approximate,
                                         OptIn::Precision, OptIn::Nondeterministic};
  return all;
}

bool Kernel::allows(OptIn opt_in) const { return std::ranges::count(allowed, opt_in) > 0; }

bool Kernel::may_overlap(const Sym& a, const Sym& b) const {
  if (a == b || a->role != Role::Array || b->role != Role::Array) return false;
  const std::optional<bool> by_path = paths_may_meet(*a, *b);
  if (by_path == false) return false;
  if (!a->access && !b->access && is_global(*this, a) && is_global(*this, b)) return false;
  if (!by_path && strict_aliasing && !types_may_alias(a->type, b->type)) return false;
  return std::ranges::none_of(disjoint, [&](const auto& pair) {
    return pair == std::pair(a, b) || pair == std::pair(b, a);
  });
}

void Kernel::replace_parameter(const Sym& old, const Sym& next) {
  std::ranges::replace(parameters, old, next);
  for (auto& [a, b] : disjoint) {
    if (a == old) a = next;
    if (b == old) b = next;
  }
  for (ValueRange& range : ranges) {
    if (range.array == old) range.array = next;
  }
}

}  // namespace lw::ir
