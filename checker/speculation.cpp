#include "checker/speculation.h"

#include <algorithm>
#include <map>

#include "checker/coverage.h"
#include "checker/reduction.h"
#include "checker/reroll.h"
#include "checker/solver.h"
#include "ir/interval.h"

namespace lw::checker {
namespace {

using ir::Expr;

constexpr int kLongestChain = 8;

Expr without_harmless_signs(const Expr& expr) {
  const Expr inside = ir::map_children(expr, without_harmless_signs);
  return never_overflows(expr) ? wrapping(inside) : inside;
}

/// Whether evaluating it is defined whatever its loads give, provided that they are in bounds.
bool is_total(const Expr& expr) {
  bool has_plain_subscripts = true;
  const Expr values = ir::transform(expr, [&](const Expr& part) {
    if (part.as<ir::Load>() == nullptr) return part;
    const auto is_loaded = [](const Expr& inner) { return inner.as<ir::Unspecified>() != nullptr; };
    for (const Expr& subscript : ir::children(part)) {
      if (ir::can_trap(subscript) || ir::contains(subscript, is_loaded))
        has_plain_subscripts = false;
    }
    return ir::unspecified(part.type());
  });
  return has_plain_subscripts && !ir::can_trap(without_harmless_signs(values));
}

/// Whether garbage that the statement reads can only reach the local element that it writes.
bool passes_garbage_on(const ir::Stmt& stmt) {
  const auto* assign = ir::as<ir::Assign>(stmt);
  if (assign == nullptr || assign->buffer->role != ir::Role::Local) return false;
  const auto steers_reads = [](const Expr& part) {
    return ir::is_lazy(part) && ir::reads_memory(ir::children(part)[0]);
  };
  return std::ranges::all_of(ir::expressions(stmt), is_total) &&
         !ir::contains(assign->value, steers_reads);
}

class Speculation {
 public:
  Speculation(const Context& entry, const ir::Site& site) : entry_(entry), site_(site) {}

  Verdict prove() {
    if (Verdict verdict = prove_plain(); !verdict) return verdict;
    std::vector<ir::Sym> buffers;
    for (const Access& access : accesses({site_.stmt()})) {
      if (std::ranges::count(buffers, access.buffer) == 0) buffers.push_back(access.buffer);
    }
    for (const ir::Sym& buffer : buffers) {
      if (Verdict verdict =
              buffer->role == ir::Role::Local ? prove_local(buffer) : prove_array(buffer);
          !verdict)
        return verdict;
    }
    return {};
  }

 private:
  Verdict prove_plain() const {
    Verdict verdict;
    ir::walk({site_.stmt()}, [&](const ir::Stmt& stmt) {
      const auto* assign = ir::as<ir::Assign>(stmt);
      if (assign != nullptr && assign->buffer->role != ir::Role::Local) {
        verdict = refuted(
            {"bounds",
             "'" + assign->buffer->name + "' would be written where the original does not write it",
             stmt->origin.where});
      } else if (assign != nullptr ? !std::ranges::all_of(ir::expressions(stmt), is_total)
                                   : std::ranges::any_of(ir::expressions(stmt), ir::can_trap)) {
        verdict =
            refuted({"trap", "this could be undefined in an added iteration", stmt->origin.where});
      }
    });
    return verdict;
  }

  Verdict prove_array(const ir::Sym& array) const {
    const Context here = entry_.inside(site_.path);
    const std::vector<Access> original =
        accesses_to({site_.siblings.at(site_.position - 1)}, array);
    for (const Access& read : accesses_to({site_.stmt()}, array)) {
      const Concern concern{
          "bounds", "'" + array->name + "' would be read where the original does not read it",
          read.stmt->origin.where};
      if (Verdict verdict = covered(here, read, original, concern, in_shape(array, read.index));
          !verdict)
        return verdict;
    }
    return {};
  }

  Verdict prove_local(const ir::Sym& local) {
    const std::vector<Access>& all = uses_of(local);
    for (const Access& access : all) {
      if (!is_added(access)) continue;
      const SourceRange& where = access.stmt->origin.where;
      Verdict verdict =
          holds_at(entry_, access, in_shape(local, access.index),
                   {"bounds", "an added iteration would leave '" + local->name + "'", where});
      if (verdict && access.is_write) {
        const Instance write = instance(access);
        verdict = prove_unread(write, write.conditions(), 0);
      } else if (verdict) {
        verdict = initialised(
            entry_, access, rerolled(all),
            {"initialisation",
             "an added iteration would read '" + local->name + "' before it is set", where});
      }
      if (!verdict) return verdict;
    }
    return {};
  }

  /// Follows the garbage that `write` stores, whenever `conditions` hold, to all that may read it.
  Verdict prove_unread(const Instance& write, const std::vector<Expr>& conditions, int length) {
    for (const Access& access : uses_of(write.access().buffer)) {
      if (access.is_write || is_added(access) || !may_follow(write.access(), access)) continue;
      const Instance read = instance(access);
      std::vector<Expr> reached = conditions;
      reached.insert(reached.end(), read.conditions().begin(), read.conditions().end());
      for (const Expr& equal : same_element(write, read)) reached.push_back(equal);
      Verdict verdict = never(entry_, reached,
                              {"padding", "the result of an added iteration would be observed",
                               access.stmt->origin.where},
                              {&write, &read});
      if (verdict) continue;
      if (!passes_garbage_on(access.stmt) || length == kLongestChain) return verdict;

      const ir::Assign& assign = *ir::as<ir::Assign>(access.stmt);
      const bool stays_in_place =
          assign.buffer == access.buffer && ir::same(assign.index, access.index);
      if (stays_in_place) continue;
      // An instruction's statements share one id, so the chain cannot go through its own locals.
      if (!ir::mentions(site_.root, assign.buffer)) return verdict;
      if (Verdict onward = prove_result_unread(read, reached, length + 1); !onward) return onward;
    }
    return {};
  }

  /// The same for the write in the statement of `read`, in the same execution.
  Verdict prove_result_unread(const Instance& read, const std::vector<Expr>& reached, int length) {
    const ir::Stmt& stmt = read.access().stmt;
    for (const Access& access : uses_of(ir::as<ir::Assign>(stmt)->buffer)) {
      if (!access.is_write || access.stmt->id != stmt->id) continue;
      const Instance write = instance(access);
      std::vector<Expr> conditions = reached;
      for (const auto& [counter, value] : write.counters())
        conditions.push_back(ir::eq(value, read[counter]));
      if (Verdict verdict = prove_unread(write, conditions, length); !verdict) return verdict;
    }
    return {};
  }

  /// A read that stands earlier can follow only in a later iteration, on the same copy.
  static bool may_follow(const Access& write, const Access& read) {
    if (read.order > write.order) return true;
    for (std::size_t depth = write.private_depth; depth < common_depth(write.path, read.path);
         ++depth) {
      if (ir::as<ir::For>(write.path[depth].owner) != nullptr) return true;
    }
    return false;
  }

  /// A later read may lie beyond the region, where no guard keeps a store from reaching an array
  /// under another name.
  Instance instance(const Access& access) const {
    const ir::Kernel& kernel = entry_.kernel();
    return {access, [&](const ir::Sym& buffer) {
              return !buffer->read_only ||
                     std::ranges::any_of(kernel.parameters, [&](const ir::Sym& other) {
                       return !other->read_only && kernel.may_overlap(buffer, other);
                     });
            }};
  }

  bool is_added(const Access& access) const {
    const std::size_t depth = site_.path.size();
    return (depth < access.path.size() ? access.path[depth].owner : access.stmt)->id ==
           site_.stmt()->id;
  }

  const std::vector<Access>& uses_of(const ir::Sym& buffer) {
    const auto [entry, is_new] = uses_.try_emplace(buffer);
    if (is_new) entry->second = accesses_to(site_.root, buffer);
    return entry->second;
  }

  const Context& entry_;
  const ir::Site& site_;
  std::map<ir::Sym, std::vector<Access>> uses_;
};

}  // namespace

bool never_overflows(const Expr& value) {
  const auto* operation = value.as<ir::Op>();
  if (operation == nullptr || operation->kind > ir::OpKind::Mul || !ir::is_signed(value.type()))
    return false;
  std::vector<Expr> unbounded;
  unbounded.reserve(operation->operands.size());
  for (const Expr& operand : operation->operands)
    unbounded.push_back(ir::cast(ir::Type::Index, operand));
  return ir::interval(ir::op(operation->kind, std::move(unbounded))).fits(value.type());
}

Verdict unobservable(const Context& entry, const ir::Site& site) {
  return Speculation(entry, site).prove();
}

}  // namespace lw::checker
