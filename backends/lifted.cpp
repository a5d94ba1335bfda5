#include "backends/lifted.h"

#include <fmt/format.h>

#include <algorithm>

#include "backends/index_limits.h"
#include "backends/paths.h"
#include "backends/tidy.h"
#include "backends/uses.h"
#include "checker/prepare.h"
#include "ir/premises.h"
#include "ir/print.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"

namespace lw::backends {
namespace {

using namespace ir;

/// No memory holds so many elements, so new code's own limits need no fallback from here up.
constexpr int kBeyondMemoryBits = 56;

[[noreturn]] void refuse(const Kernel& kernel, const std::string& reason, std::string help) {
  throw Failure({.problem = Problem::Unsupported,
                 .message = "cannot write a fallback without the intrinsics: " + reason,
                 .where = kernel.where,
                 .help = std::move(help)});
}

/// The arrays that are read once in the source, and perhaps again and again in the IR.
std::vector<Sym> steering_arrays(const Block& block) {
  std::vector<Sym> arrays;
  walk(block, [&](const Stmt& stmt) {
    if (as<For>(stmt) == nullptr) return;
    for (const Expr& bound : expressions(stmt))
      std::ranges::copy(buffers_in(bound), std::back_inserter(arrays));
  });
  return arrays;
}

}  // namespace

bool is_beyond_memory(const Expr& guard) {
  const Op* limit = as_op(guard, OpKind::Le);
  return limit != nullptr && constant(limit->operands[1]).value_or(0) >> kBeyondMemoryBits > 0;
}

bool uses_vectors(const Kernel& kernel, const SourceStatement& statement) {
  const VectorUse* use = premises_of(kernel).vectors.get();
  return use != nullptr && std::ranges::any_of(use->statements, [&](const SourceRange& where) {
           return where.begin >= statement.where.begin && where.begin < statement.where.end;
         });
}

const VectorUse* lifted_vectors(const Kernel& kernel, const Region& region) {
  const bool is_lifted = std::ranges::any_of(
      region.statements, [&](const SourceStatement& each) { return uses_vectors(kernel, each); });
  return is_lifted ? premises_of(kernel).vectors.get() : nullptr;
}

Lifted::Lifted(const Alternative& first, checker::Solver& solver)
    : scheduled_(first.kernel->after),
      prepared_(first.region.before),
      original_(*first.kernel->as_read),
      region_(first.region) {
  original_.declared = scheduled_.declared;
  // A first step may have added guards, and the fallback is for where they fail.
  original_.guarded.clear();
  original_ = checker::prepare_as_written(std::move(original_), solver);
  region_.before = region_.after = original_.body;

  // Overlap does not matter to the original.
  Kernel apart = original_;
  for (const Sym& a : apart.parameters) {
    for (const Sym& b : apart.parameters) apart.disjoint.emplace_back(a, b);
  }
  const Guards own = find_guards(apart, region_, tidy(original_.body), solver);
  requirements_.facts = own.facts;
  take_limits(own);
  const Guards others =
      find_guards(knowing(scheduled_), first.region, tidy(first.region.after), solver);
  Guards vast;
  std::ranges::copy_if(others.limits, std::back_inserter(vast.limits),
                       [](const Limit& limit) { return limit.bits >= kBeyondMemoryBits; });
  take_limits(vast);
  if (!own.prerequisites.empty()) {
    const std::string condition = to_string(own.prerequisites.front().condition);
    refuse(original_,
           fmt::format("it would read memory that the original reads only if {}", condition),
           fmt::format("declare it, as with k:assume(\"{}\")", condition));
  }
}

void Lifted::take_limits(const Guards& guards) {
  for (const Limit& limit : guards.limits) {
    const auto known = std::ranges::find(requirements_.limits, limit.parameter, &Limit::parameter);
    if (known == requirements_.limits.end()) {
      requirements_.limits.push_back(limit);
    } else {
      known->bits = std::min(known->bits, limit.bits);
    }
  }
}

Kernel Lifted::knowing(Kernel kernel) const {
  for (const auto& [parameter, bits] : requirements_.limits) {
    const Expr value = cast(Type::Index, var(parameter));
    kernel.declared.push_back({value <= std::int64_t{1} << bits});
    kernel.declared.push_back({value >= -(std::int64_t{1} << bits)});
  }
  for (const Expr& fact : requirements_.facts) kernel.declared.push_back({fact});
  return kernel;
}

const Kernel& Lifted::fallback() const {
  const char* help = "declare the arrays that it stores to restrict, or apart with k:disjoint";
  if (may_change_a_path(scheduled_, prepared_))
    refuse(original_, "a store may change a size or a pointer that it reads from memory", help);
  for (const Sym& array : steering_arrays(prepared_)) {
    for (const Sym& written : written_buffers(prepared_)) {
      if (array == written || array->role != Role::Array || written->role != Role::Array ||
          !scheduled_.may_overlap(array, written)) {
        continue;
      }
      refuse(original_,
             fmt::format("a store to '{}' may change a bound in '{}'", written->name, array->name),
             help);
    }
  }
  return original_;
}

}  // namespace lw::backends
