#include "backends/overlap.h"

#include <fmt/format.h>

#include <algorithm>

#include "backends/paths.h"
#include "backends/ranges.h"
#include "backends/uses.h"
#include "checker/bounds.h"
#include "checker/effects.h"
#include "checker/in_place.h"
#include "checker/simplify.h"
#include "ir/access.h"
#include "ir/simplify.h"
#include "ir/site.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"

namespace lw::backends {
namespace {

using namespace ir;
using checker::Bounds;

class SpanFinder {
 public:
  SpanFinder(const checker::Context& entry, const Region& region)
      : entry_(entry), region_(region), written_(written_buffers(region.before)) {
    // A scalar that keeps its value throughout may bound a span, as a parameter may.
    code_ = region.before;
    for (const Sym& scalar : buffers_in(region.before)) {
      if (!is_settled(scalar)) continue;
      const Sym stand_in = make_symbol({.name = scalar->name, .type = scalar->type});
      settled_.emplace_back(stand_in, load(scalar, {}));
      code_ = transform(code_, [&](const Expr& part) {
        return same(part, settled_.back().second) ? var(stand_in) : part;
      });
    }
  }

  /// From now on, takes each divisor that is known on entry to be positive. Gives those.
  std::vector<Expr> assume_positive_divisors() {
    std::vector<Expr> divisors;
    code_ = transform(code_, [&](const Expr& part) {
      const Op* division = part.type() == Type::Index ? as_op(part, OpKind::Div) : nullptr;
      if (division == nullptr) return part;
      const Expr divisor = division->operands[1];
      if (constant(divisor) || !is_invariant(divisor) || can_trap(divisor) ||
          !can_trap(1 / divisor) || !same(divisor, substitute(divisor, settled_))) {
        return part;
      }
      if (std::ranges::none_of(divisors, [&](const Expr& e) { return same(e, divisor); }))
        divisors.push_back(divisor);
      return division->operands[0] / max(divisor, 1);
    });
    return divisors;
  }

  std::optional<Span> find(const Sym& array) const {
    if (has_rows(array)) return std::nullopt;
    std::optional<Span> span = has_parts(*array) ? outermost(array) : in_stand_ins(array);
    if (!span && array->access && !array->access->length.empty()) return Span{array, 0, {}};
    if (!span) return span;
    span->first = substitute(span->first, settled_);
    for (Expr& factor : span->end) factor = substitute(factor, settled_);
    return span;
  }

 private:
  std::optional<Span> in_stand_ins(const Sym& array) const {
    if (array->rank() == 0) return Span{array, 0, {1}};
    // New code may read all of a declared shape.
    if (array->shape[0] && !array->rows_may_overlap) return shaped(array, array->shape[0]);
    std::optional<Span> span = accessed(array);
    if (!array->shape[0]) return span;
    if (!span || !shaped(array, array->shape[0])) return shaped(array, array->shape[0]);
    Expr size = 1;
    for (const Expr& extent : array->shape) size = size * extent;
    return Span{array, simplify(min(span->first, 0)), {simplify(max(span->end[0], size))}};
  }

  std::optional<Span> outermost(const Sym& array) const {
    if (array->shape[0]) return Span{array, 0, {array->shape[0]}};
    std::optional<Bounds> rows;
    for (const checker::Access& access : checker::accesses_to(code_, array)) {
      const Bounds index = bounds_of(access, 0);
      if (!index.low) return std::nullopt;
      rows = join(rows, index);
    }
    return rows ? std::optional(Span{array, rows->low, {simplify(rows->high + 1)}}) : std::nullopt;
  }

  /// The first `rows` rows.
  static std::optional<Span> shaped(const Sym& array, const Expr& rows) {
    Span span{array, 0, array->shape};
    span.end[0] = rows;
    Expr product = 1;
    for (Expr& extent : span.end) {
      if (!is_safe(extent)) return std::nullopt;
      extent = simplify(extent);
      product = product * extent;
    }
    if (interval(product).fits(Type::Index)) span.end = {simplify(product)};
    return span;
  }

  std::optional<Span> accessed(const Sym& array) const {
    std::optional<Bounds> offsets;
    std::optional<Bounds> rows;
    for (const checker::Access& access : checker::accesses_to(code_, array)) {
      Bounds offset;
      for (std::size_t d = 0; d < array->rank(); ++d) {
        const Bounds index = bounds_of(access, d);
        if (!index.low || (d > 0 && !is_safe(array->shape[d]))) return std::nullopt;
        if (d == 0) rows = join(rows, index);
        const Bounds start = d == 0 ? Bounds{0, 0} : scaled(offset, array->shape[d], *array);
        offset = {start.low + index.low, start.high + index.high};
      }
      offsets = join(offsets, offset);
    }
    if (!offsets) return std::nullopt;
    // Whole rows are simpler, and their size cannot overflow.
    if (array->rank() > 2 && !array->rows_may_overlap && constant(rows->low) == 0)
      return shaped(array, rows->high + 1);
    return Span{array, offsets->low, {simplify(offsets->high + 1)}};
  }

  /// Both ends are null unless both are found.
  Bounds bounds_of(const checker::Access& access, std::size_t dimension) const {
    const Expr& index = access.index[dimension];
    const Bounds found = checker::bounds_over(entry_, access.path, index);
    if (is_safe(found.low) && is_safe(found.high)) return found;
    const Symbol& array = *access.buffer;
    if (dimension > 0 && !array.rows_may_overlap) return {0, array.shape[dimension] - 1};
    // A table indexed by a small type.
    const Interval range = interval(index);
    if (!is_within(range, 16)) return {};
    return {static_cast<std::int64_t>(range.low), static_cast<std::int64_t>(range.high)};
  }

  /// A row that holds an element has a positive length, unless rows may overlap.
  Bounds scaled(const Bounds& rows, const Expr& stride, const Symbol& array) const {
    const Bounds ends{rows.low * stride, rows.high * stride};
    if (!array.rows_may_overlap || entry_.surely(stride >= 0)) return ends;
    return {min(ends.low, ends.high), max(ends.low, ends.high)};
  }

  Bounds join(const std::optional<Bounds>& a, const Bounds& b) const {
    return {checker::simplify(entry_, a ? min(a->low, b.low) : b.low),
            checker::simplify(entry_, a ? max(a->high, b.high) : b.high)};
  }

  /// Whether it has its value on entry, and computing it there is defined.
  static bool is_safe(const Expr& index) { return index && !can_trap(index); }

  bool is_settled(const Sym& scalar) const {
    const auto assigns = [&](const Stmt& stmt) {
      return as<Assign>(stmt) != nullptr && as<Assign>(stmt)->buffer == scalar;
    };
    // Nothing else keeps a variable from outside a region in memory if no pointer can reach it.
    const bool may_be_unset = scalar->is_restrict && !scalar->access;
    return scalar->rank() == 0 && std::ranges::count(written_, scalar) == 0 &&
           ((scalar->role == Role::Array && !may_be_unset) ||
            std::ranges::any_of(region_.earlier, assigns));
  }

  const checker::Context& entry_;
  const Region& region_;
  std::vector<Sym> written_;
  Block code_;  ///< The original, with a stand-in for each settled scalar.
  Substitution settled_;
};

[[noreturn]] void refuse(const Sym& array, const Sym& other, const Region& region) {
  throw Failure(
      {.problem = Problem::Unsupported,
       .message = fmt::format("cannot test whether '{}' overlaps '{}'", array->name, other->name),
       .where = region.where(),
       .details = {fmt::format("the part of '{}' that is accessed is not known on entry",
                               array->name)},
       .help = fmt::format("declare '{0}' restrict, say k:disjoint(\"{0}\", \"{1}\"), or give its "
                           "extents with lw::shape",
                           array->name, other->name)});
}

[[noreturn]] void refuse_rows(const Sym& array, const Region& region) {
  const std::string rows = array->name + (array->name.find("[]") == std::string::npos ? "[]" : "");
  throw Failure(
      {.problem = Problem::Unsupported,
       .message = fmt::format("cannot test whether the rows of '{}' overlap", array->name),
       .where = region.where(),
       .details = {"the schedule changes the order of accesses, and rows may share memory"},
       .help = fmt::format("say k:disjoint(\"{}\") if they never do", rows)});
}

/// Whether it may stand for a call whose source may overlap its target.
bool is_move(const For& loop) { return loop.label == "memmove" || loop.label == "copy_n"; }

/// Whether it may stand for a call that takes a value before it stores any.
bool is_fill(const For& loop) {
  return loop.label == "fill" || loop.label == "fill_n" || loop.label == "iota";
}

/// Whether nothing was concluded from a value of `array` that a store to `other` could overturn.
/// Conclusions come from bounds, conditions and declared ranges.
bool is_only_data(const Kernel& kernel, const Block& original, const Sym& array, const Sym& other) {
  bool result = std::ranges::count(kernel.ranges, array, &ValueRange::array) == 0;
  // A variable that a loop steps is stored once, after the loop.
  if (array->rank() == 0 && !array->access && is_integer(array->type) && !array->read_only)
    return false;
  walk(original, [&](const Stmt& stmt) {
    const auto reads = [&](const Expr& expr) { return mentions(expr, array); };
    const auto* loop = as<For>(stmt);
    // The first value of a variable that a loop steps is loaded again at each use, and so are the
    // arguments of a fill.
    if (loop != nullptr && (is_integer(array->type) || is_move(*loop) || is_fill(*loop)) &&
        std::ranges::count(written_buffers({stmt}), other) > 0) {
      const std::vector<Sym> inner = symbols_declared_in({stmt});
      for (const checker::Access& use : checker::accesses_to({stmt}, array)) {
        const auto varies_with = [&](const Sym& symbol) {
          return mentions(load(array, use.index), symbol);
        };
        // The direction of a move was chosen for arrays that are apart.
        result = result &&
                 (use.is_write || (!is_move(*loop) && std::ranges::any_of(inner, varies_with)));
      }
    }
    if (blocks(stmt).empty() || std::ranges::none_of(expressions(stmt), reads)) return;
    // One store comes after all that its statement reads.
    const bool is_read_before_stores =
        as<If>(stmt) != nullptr && std::ranges::all_of(blocks(stmt), [&](const Block* branch) {
          auto stores = std::ranges::find_if(*branch, [&](const Stmt& inner) {
            return std::ranges::count(written_buffers({inner}), other) > 0;
          });
          if (stores != branch->end() && blocks(*stores).empty()) ++stores;
          return !mentions(Block(stores, branch->end()), array);
        });
    result = result &&
             (is_read_before_stores || std::ranges::count(written_buffers({stmt}), other) == 0);
  });
  return result;
}

bool may_be_the_same(const checker::Context& entry, const Region& region, const Sym& input,
                     const Sym& output) {
  // C must be able to compare the two pointers.
  const bool have_one_type = input->written_rank == output->written_rank &&
                             (is_float(input->type) || input->spelling == output->spelling);
  return have_one_type && !has_parts(*input) && !has_parts(*output) &&
         checker::works_in_place(entry, region.before, input, output) &&
         checker::works_in_place(entry, region.after, input, output);
}

}  // namespace

std::optional<Span> find_span(const checker::Context& entry, const Region& region,
                              const Sym& array) {
  return SpanFinder(entry, region).find(array);
}

bool have_owners(const Sym& a, const Sym& b) {
  const auto has_owner = [](const Sym& array) {
    if (!array->access || !array->access->is_owned) return false;
    const Symbol& owner = *array->access->cells.back();
    return owner.rank() == 0 || (owner.access->row_rank == 0 && !owner.access->length.empty());
  };
  return a != b && has_owner(a) && has_owner(b) && (has_parts(*a) || has_parts(*b));
}

Overlaps find_overlaps(const checker::Context& entry, const Region& region, bool rows_are_guarded) {
  const Block both = concat(region.before, region.after);
  const std::vector<Sym> buffers = buffers_in(both);
  const std::vector<Sym> written = written_buffers(both);
  const SpanFinder finder(entry, region);

  Overlaps overlaps;
  const auto span_of = [&](const Sym& array, const Sym& other) {
    const auto known = std::ranges::find(overlaps.spans, array, &Span::array);
    const auto number = static_cast<std::size_t>(known - overlaps.spans.begin());
    if (known == overlaps.spans.end()) {
      std::optional<Span> span = finder.find(array);
      if (!span) {
        SpanFinder bolder = finder;
        overlaps.divisors = bolder.assume_positive_divisors();
        span = bolder.find(array);
      }
      if (!span) refuse(array, other, region);
      overlaps.spans.push_back(*span);
    }
    return number;
  };
  const bool keeps_order = region.reordered_within && region.reordered_within->empty();
  const auto needs_no_test = [&](const Sym& a, const Sym& b) {
    return (keeps_order ||
            (rows_are_guarded && (has_rows(a) || has_rows(b)) && !have_owners(a, b))) &&
           (!finder.find(a) || !finder.find(b)) &&
           is_only_data(entry.kernel(), region.before, a, b) &&
           is_only_data(entry.kernel(), region.before, b, a);
  };
  for (auto a = buffers.begin(); a != buffers.end(); ++a) {
    const bool is_a_written = std::ranges::count(written, *a) > 0;
    if (is_a_written && rows_may_meet(entry.kernel(), *a) && !needs_no_test(*a, *a))
      refuse_rows(*a, region);
    for (auto b = a + 1; b != buffers.end(); ++b) {
      if (!entry.kernel().may_overlap(*a, *b)) continue;
      if (!is_a_written && std::ranges::count(written, *b) == 0) continue;
      if (needs_no_test(*a, *b)) continue;
      if (have_owners(*a, *b)) {
        overlaps.pairs.push_back(
            {span_of((*a)->access->cells.back(), *b), span_of((*b)->access->cells.back(), *a)});
        continue;
      }
      overlaps.pairs.push_back({span_of(*a, *b), span_of(*b, *a)});
      if (may_be_the_same(entry, region, is_a_written ? *b : *a, is_a_written ? *a : *b))
        overlaps.in_place.push_back(overlaps.pairs.back());
    }
  }
  for (const Sym& user : symbols_used_by(both, {})) {
    for (const Sym& array : written) {
      for (const Sym& cell : cells_in_reach(entry.kernel(), array, user)) {
        // New code reads a table of rows in place, as the original does.
        if (cell->rank() > 0 && keeps_order && needs_no_test(array, user)) continue;
        const std::pair pair{span_of(array, cell), span_of(cell, array)};
        if (std::ranges::count(overlaps.pairs, pair) == 0) overlaps.pairs.push_back(pair);
      }
    }
  }
  return overlaps;
}

}  // namespace lw::backends
