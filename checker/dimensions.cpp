#include "checker/dimensions.h"

#include <algorithm>

#include "checker/effects.h"
#include "checker/guard.h"
#include "ir/interval.h"
#include "ir/polynomial.h"
#include "ir/simplify.h"
#include "ir/traverse.h"

namespace lw::checker {
namespace {

using ir::Expr;
using ir::Polynomial;

constexpr std::size_t kHighestRank = 8;
constexpr std::int64_t kMostPlanes = 16;

/// One access, as far as it has been taken apart: `outer` is what remains of its flat subscript.
struct Subscript {
  const Access* access;
  Polynomial outer;
  std::vector<Expr> inner;
};

struct Recovery {
  std::vector<Subscript> subscripts;
  std::vector<Expr> extents;  ///< Of the inner dimensions, outermost first.
  std::vector<Expr> guards;
  bool rows_may_overlap = false;
};

/// The multipliers, in parameters alone, of everything that varies; the simplest first.
std::vector<Polynomial> candidate_strides(const std::vector<Subscript>& subscripts) {
  std::vector<Polynomial> strides;
  for (const Subscript& subscript : subscripts) {
    std::vector<std::pair<Expr, Polynomial>> groups;
    for (const ir::Term& term : subscript.outer.terms()) {
      ir::Term fixed{term.coefficient, {}};
      ir::Term moving;
      for (const Expr& factor : term.factors)
        (ir::is_invariant(factor) && !ir::can_trap(factor) ? fixed : moving)
            .factors.push_back(factor);
      if (moving.factors.empty()) continue;
      const Expr key = Polynomial(moving).expr();
      auto group = std::ranges::find_if(
          groups, [&](const auto& other) { return ir::same(other.first, key); });
      if (group == groups.end()) group = groups.insert(group, {key, {}});
      group->second = group->second + Polynomial(fixed);
    }
    for (const auto& [key, stride] : groups) {
      if (stride.constant()) continue;
      // In a[2 * i * n + j] a row is n long or 2 * n; in a[(m - i) * n + j] it is n.
      const std::int64_t scale = stride.terms().front().coefficient;
      const auto [unit, left_over] = stride.divide(Polynomial(Expr(scale)));
      if (left_over.constant() == 0) strides.push_back(unit);
      if (left_over.constant() != 0 || std::abs(scale) > 1)
        strides.push_back(scale > 0 ? stride : stride * -1);
    }
  }
  std::ranges::sort(strides, {}, [](const Polynomial& stride) {
    return std::ranges::max(stride.terms(), {},
                            [](const ir::Term& term) { return term.factors.size(); })
        .factors.size();
  });
  return strides;
}

/// For `rows` that may be a few planes, which subscripts pick by adding sizes: each plane's height.
std::vector<Polynomial> candidate_planes(const std::vector<Subscript>& subscripts,
                                         const Polynomial& rows) {
  const auto adds_a_size = [](const Subscript& subscript) {
    return std::ranges::any_of(subscript.outer.terms(), [](const ir::Term& term) {
      return !term.factors.empty() && std::ranges::all_of(term.factors, ir::is_invariant);
    });
  };
  std::vector<Polynomial> heights;
  if (rows.constant() || std::ranges::none_of(subscripts, adds_a_size)) return heights;
  for (std::int64_t planes = kMostPlanes; planes > 1; --planes) {
    const auto [height, left_over] = rows.divide(Polynomial(Expr(planes)));
    if (left_over.constant() == 0) heights.push_back(height);
  }
  return heights;
}

std::size_t degree(const Polynomial& polynomial) {
  std::size_t highest = 0;
  for (const ir::Term& term : polynomial.terms()) highest = std::max(highest, term.factors.size());
  return highest;
}

/// How many of the loops and conditions lie outside the first loop that it varies with.
std::ptrdiff_t depth_of(const Polynomial& polynomial, const ir::Path& path) {
  return std::ranges::find_if(path,
                              [&](const ir::Enclosure& enclosure) {
                                const auto* loop = ir::as<ir::For>(enclosure.owner);
                                return loop != nullptr &&
                                       ir::mentions(polynomial.expr(), loop->counter);
                              }) -
         path.begin();
}

/// Whether the comparison may hold for small sizes and a huge `stride`. `n >= m * n` does not.
bool holds_for_long_stride(const Expr& guard, const ir::Sym& stride) {
  const auto* test = guard.as<ir::Op>();
  if (test == nullptr || test->kind < ir::OpKind::Lt || test->kind > ir::OpKind::Ge) return true;
  const bool is_less = test->kind == ir::OpKind::Lt || test->kind == ir::OpKind::Le;
  const ir::IntervalOf size = [&](const ir::Sym& parameter) {
    const ir::Wide value = parameter == stride ? 1 << 30 : 16;
    return std::optional(ir::Interval{value, value});
  };
  return ir::interval(test->operands[is_less ? 0 : 1], size).low <=
         ir::interval(test->operands[is_less ? 1 : 0], size).high;
}

/// The guards that one more dimension needs.
struct Needs {
  std::vector<Expr> of_rows;    ///< For accesses that go from row to row.
  std::vector<Expr> of_sweeps;  ///< For those that vary, but would have to stay in one row.
};

class Recoverer {
 public:
  Recoverer(const Context& entry, const ir::Sym& array, Effort effort)
      : entry_(entry), array_(array), effort_(effort) {}

  /// Splits one more dimension, of this extent, off the inside of every subscript.
  bool peel(Recovery& recovery, const Polynomial& extent) const {
    Recovery next = recovery;
    Needs needs;
    for (Subscript& subscript : next.subscripts) {
      if (!peel(subscript, extent, next, needs)) return false;
    }
    if (!array_->shape.front() && !is_likely(needs, extent.expr())) return false;
    next.extents.insert(next.extents.begin(), extent.expr());
    recovery = std::move(next);
    return true;
  }

 private:
  /// Whether ordinary calls would pass. An array that is also used flat, or in a second shape,
  /// gives guards that leave the new code idle.
  bool is_likely(const Needs& needs, const Expr& extent) const {
    const std::vector<ir::Sym>& parameters = entry_.kernel().parameters;
    const auto is_in = [](const std::vector<Expr>& guards, const ir::Sym& parameter) {
      return std::ranges::any_of(guards, [&](const Expr& e) { return ir::mentions(e, parameter); });
    };
    const auto is_foreign = [&](const ir::Sym& parameter) {
      return is_in(needs.of_sweeps, parameter) && !is_in(needs.of_rows, parameter) &&
             !ir::mentions(extent, parameter);
    };
    const auto may_hold = [&](const Expr& guard) {
      return holds_for_long_stride(guard, {}) ||
             std::ranges::any_of(parameters, [&](const ir::Sym& parameter) {
               return holds_for_long_stride(guard, parameter);
             });
    };
    return std::ranges::none_of(parameters, is_foreign) &&
           std::ranges::all_of(needs.of_rows, may_hold) &&
           std::ranges::all_of(needs.of_sweeps, may_hold);
  }

  bool peel(Subscript& subscript, const Polynomial& extent, Recovery& recovery,
            Needs& needs) const {
    const Polynomial::Division parts = subscript.outer.divide(extent);
    const Polynomial& column = parts.remainder;
    const auto accept = [&](std::int64_t carry) {
      subscript.outer = parts.quotient + Polynomial(Expr(carry));
      subscript.inner.insert(subscript.inner.begin(), (column - extent * carry).expr());
      return true;
    };
    std::optional<std::pair<std::int64_t, std::vector<Expr>>> guarded;
    for (const std::int64_t carry : {0, -1, 1}) {
      const Expr place = (column - extent * carry).expr();
      const auto guards = guards_for(entry_, subscript.access->path,
                                     ir::all_of({place >= 0, place < extent.expr()}), effort_);
      if (guards && guards->empty()) return accept(carry);
      if (guards && carry == 0) guarded.emplace(carry, *guards);
    }
    // What is only read carries no dependence, so its rows need not be kept apart.
    if (array_->read_only && !array_->shape.front()) {
      recovery.rows_may_overlap = true;
      return accept(0);
    }
    if (!guarded) return false;
    // An outer loop that steps by a product of more sizes does not stay within a row.
    const ir::Path& path = subscript.access->path;
    const bool has_rows = !ir::is_invariant(parts.quotient.expr());
    if (has_rows && !array_->shape.front() && degree(column) > degree(extent) + 1 &&
        depth_of(column, path) < depth_of(parts.quotient, path)) {
      return false;
    }
    std::vector<Expr>& kind =
        has_rows || ir::is_invariant(column.expr()) ? needs.of_rows : needs.of_sweeps;
    kind.insert(kind.end(), guarded->second.begin(), guarded->second.end());
    recovery.guards.insert(recovery.guards.end(), guarded->second.begin(), guarded->second.end());
    return accept(guarded->first);
  }

  const Context& entry_;
  const ir::Sym& array_;
  Effort effort_;
};

/// The shape of `array` with the recovered dimensions.
std::vector<Expr> recover(const Context& entry, const ir::Sym& array, Effort effort,
                          Recovery& recovery) {
  const Recoverer recoverer(entry, array, effort);
  if (array->shape.front()) {
    const Recovery flat = recovery;
    bool agrees = true;
    for (std::size_t d = array->rank(); agrees && d-- > 1;)
      agrees = recoverer.peel(recovery, Polynomial(array->shape[d]));
    if (agrees) return array->shape;
    recovery = flat;
    Expr length = 1;
    for (const Expr& extent : array->shape) length = length * ir::max(extent, 0);
    return {ir::simplify(length)};
  }
  while (recovery.extents.size() + 1 < kHighestRank) {
    const auto peels = [&](const Polynomial& stride) { return recoverer.peel(recovery, stride); };
    if (std::ranges::none_of(candidate_strides(recovery.subscripts), peels)) break;
  }
  std::vector<Expr> shape = recovery.extents;
  shape.insert(shape.begin(), Expr());
  return shape;
}

/// Rewrites the accesses statement by statement: one flat subscript may split differently in two.
ir::Block with_subscripts(const ir::Block& body, const ir::Sym& old, const ir::Sym& next,
                          const std::vector<Subscript>& subscripts) {
  return ir::transform_stmts(body, [&](const ir::Stmt& stmt) {
    const ir::ExprMap convert = [&](const Expr& expr) {
      const auto* element = expr.as<ir::Load>();
      if (element == nullptr || element->buffer != old) return ir::map_children(expr, convert);
      const auto found = std::ranges::find_if(subscripts, [&](const Subscript& subscript) {
        return subscript.access->stmt->id == stmt->id &&
               ir::same(subscript.access->index, element->index);
      });
      std::vector<Expr> index = {found->outer.expr()};
      index.insert(index.end(), found->inner.begin(), found->inner.end());
      return ir::map_children(ir::load(next, std::move(index)), convert);
    };
    return ir::map_expressions(stmt, convert);
  });
}

}  // namespace

void recover_dimensions(ir::Kernel& kernel, Solver& solver, const ir::Sym& array, Effort effort) {
  const std::vector<Access> uses = accesses_to(kernel.body, array);
  Recovery recovery;
  for (const Access& use : uses)
    recovery.subscripts.push_back({&use, Polynomial(use.index.back()), {}});

  ir::Symbol shaped = *array;
  shaped.shape = recover(Context(kernel, solver), array, effort, recovery);
  shaped.rows_may_overlap = recovery.rows_may_overlap;
  const ir::Sym next = ir::make_symbol(std::move(shaped));
  add_guards(kernel, solver, recovery.guards, array->where);
  kernel.body = with_subscripts(kernel.body, array, next, recovery.subscripts);
  kernel.replace_parameter(array, next);
}

ir::Sym recover_local_dimensions(ir::Kernel& kernel, Solver& solver, const ir::Sym& local) {
  const std::vector<Access> uses = accesses_to(kernel.body, local);
  Recovery recovery;
  for (const Access& use : uses)
    recovery.subscripts.push_back({&use, Polynomial(use.index.back()), {}});
  const Context entry(kernel, solver);
  const Recoverer recoverer(entry, local, Effort::Full);
  Polynomial rows(local->shape.front());
  const auto peels_one_of = [&](const std::vector<Polynomial>& strides, bool may_guard) {
    return std::ranges::any_of(strides, [&](const Polynomial& stride) {
      const auto [quotient, remainder] = rows.divide(stride);
      Recovery next = recovery;
      if (remainder.constant() != 0 || !recoverer.peel(next, stride)) return false;
      if (!may_guard && next.guards.size() > recovery.guards.size()) return false;
      recovery = std::move(next);
      rows = quotient;
      return true;
    });
  };
  while (recovery.extents.size() + 1 < kHighestRank) {
    // A stride that needs a guard may be a multiple of the true one, which no call would pass.
    const std::vector<Polynomial> strides = candidate_strides(recovery.subscripts);
    if (!peels_one_of(strides, false) && !peels_one_of(strides, true) &&
        !peels_one_of(candidate_planes(recovery.subscripts, rows), false))
      break;
  }
  ir::Symbol shaped = *local;
  shaped.shape = recovery.extents;
  shaped.shape.insert(shaped.shape.begin(), rows.expr());
  ir::Sym next = ir::make_symbol(std::move(shaped));
  add_guards(kernel, solver, recovery.guards, local->where);
  kernel.body =
      ir::redirect(with_subscripts(kernel.body, local, next, recovery.subscripts), local, next, {});
  return next;
}

}  // namespace lw::checker
