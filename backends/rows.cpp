#include "backends/rows.h"

#include <algorithm>

#include "backends/uses.h"
#include "checker/bounds.h"
#include "checker/effects.h"
#include "checker/simplify.h"
#include "ir/simplify.h"
#include "ir/site.h"
#include "ir/traverse.h"

namespace lw::backends {
namespace {

using namespace ir;

/// What one iteration touches of an array: one row, or all that the region does.
struct Part {
  Sym array;
  Expr row;
  std::optional<Span> span;
  bool is_written = false;
  Expr is_read;  ///< If this holds, the original is sure to look the row up. Null if nothing does.
};

class RowGuarder {
 public:
  RowGuarder(const checker::Context& entry, const Region& region)
      : entry_(entry), region_(region) {}

  /// The new loop with its guard, which is false if there can be none.
  bool guard(const Site& original, Stmt& loop) {
    const Block& before = as<For>(original.stmt())->body;
    const std::vector<Part> parts = parts_of(original);
    std::vector<Expr> reached;
    std::vector<Expr> apart;
    for (auto a = parts.begin(); a != parts.end(); ++a) {
      if (a->row && a->is_written && rows_may_meet(entry_.kernel(), a->array) && !is_one_row(*a))
        return false;
      for (auto b = a + 1; b != parts.end(); ++b) {
        if (!needs_test(*a, *b)) continue;
        for (const Part* part : {&*a, &*b}) {
          if (!part->span || !part->is_read) return false;
          reached.push_back(part->is_read);
        }
        apart.push_back(test_of(*a, *b));
      }
    }
    if (apart.empty()) return true;
    std::vector<Expr> conditions;
    for (const Expr& condition : conjuncts(simplify(all_of(reached)))) {
      if (constant(condition) != 1 &&
          std::ranges::none_of(conditions, [&](const Expr& e) { return same(e, condition); }))
        conditions.push_back(condition);
    }
    conditions.insert(conditions.end(), apart.begin(), apart.end());
    // The printer tells statements apart by their addresses.
    const Block copy =
        transform_stmts(before, [](const Stmt& stmt) { return with_node(stmt, stmt->node); });
    loop = with_body(loop, {make_stmt(0, {loop->origin.where},
                                      If{all_of(conditions), as<For>(loop)->body, copy})});
    return true;
  }

  std::vector<RowTest> tests;

 private:
  bool is_one_row(const Part& part) const {
    return part.array->access->row_start.size() == 2 && part.array->rank() == 2 &&
           !reads_memory(part.row) && std::ranges::none_of(inner_, [&](const Sym& symbol) {
             return mentions(part.row, symbol);
           });
  }

  bool needs_test(const Part& a, const Part& b) const {
    if (!(a.row || b.row) || !(a.is_written || b.is_written)) return false;
    if (a.array == b.array) return rows_may_meet(entry_.kernel(), a.array);
    return entry_.kernel().may_overlap(a.array, b.array) && !have_owners(a.array, b.array);
  }

  std::vector<Part> parts_of(const Site& original) {
    const Block& body = as<For>(original.stmt())->body;
    inner_ = symbols_declared_in(body);
    Path around = original.path;
    around.push_back({original.stmt()});
    std::vector<Part> parts;
    for (const checker::Access& use : checker::accesses(body)) {
      if (use.buffer->role != Role::Array) continue;
      const Expr row = has_rows(use.buffer) ? use.index.front() : Expr();
      auto part = std::ranges::find_if(parts, [&](const Part& known) {
        return known.array == use.buffer && same(known.row, row);
      });
      const bool is_new = part == parts.end();
      if (is_new) part = parts.insert(part, {use.buffer, row});
      part->is_written = part->is_written || use.is_write;
      if (!row && is_new) {
        part->span = find_span(entry_, region_, use.buffer);
        part->is_read = boolean(true);
      } else if (row) {
        if (!part->is_read) part->is_read = when_it_runs(use);
        if (is_new || part->span) add_columns(*part, use, around);
      }
    }
    return parts;
  }

  /// Null unless that is known at the start of the iteration.
  Expr when_it_runs(const checker::Access& use) const {
    std::vector<Expr> conditions = use.conditions;
    for (const Enclosure& enclosure : use.path) {
      const auto* loop = as<For>(enclosure.owner);
      conditions.push_back(loop != nullptr ? loop->upper > loop->lower
                                           : checker::condition_inside(enclosure));
    }
    const Expr all = all_of(conditions);
    const auto is_used = [&](const Sym& symbol) { return mentions(all, symbol); };
    return can_trap(all) || std::ranges::any_of(inner_, is_used) ? Expr() : all;
  }

  void add_columns(Part& part, const checker::Access& use, Path path) const {
    path.insert(path.end(), use.path.begin(), use.path.end());
    const checker::Bounds columns = checker::bounds_over(entry_, path, use.index.back());
    if (!is_one_row(part) || !columns.low || !columns.high) return part.span.reset();
    const Span known = part.span.value_or(Span{part.array, columns.low, {columns.high + 1}});
    part.span = Span{part.array,
                     checker::simplify(entry_, min(known.first, columns.low)),
                     {checker::simplify(entry_, max(known.end[0], columns.high + 1))}};
  }

  Expr test_of(const Part& a, const Part& b) {
    std::vector<Expr> rows = {a.row, b.row};
    std::erase_if(rows, [](const Expr& row) { return !row; });
    const auto spelling = std::make_shared<ir::Access>();
    spelling->parts = spelling->labels = std::vector<std::string>(rows.size() + 1);
    tests.push_back({a.span.value(), b.span.value(), spelling});
    return load(make_symbol({.role = Role::Array,
                             .type = Type::Bool,
                             .shape = std::vector<Expr>(rows.size(), kUnknownExtent),
                             .read_only = true,
                             .access = spelling}),
                rows);
  }

  const checker::Context& entry_;
  const Region& region_;
  std::vector<Sym> inner_;  ///< What the body being guarded declares.
};

}  // namespace

RowGuards guard_rows(const checker::Context& entry, const Region& region) {
  if (!region.reordered_within || std::ranges::none_of(buffers_in(region.before), has_rows))
    return {region.after};
  const std::vector<StmtId>& loops = *region.reordered_within;
  const auto is_reordered = [&](const Stmt& stmt) {
    return std::ranges::count(loops, stmt->id) > 0;
  };
  RowGuarder guarder(entry, region);
  Block body = region.after;
  for (const StmtId id : loops) {
    // One that is missing was made by a step inside another.
    const std::optional<Site> original = locate(region.before, id);
    if (!original || std::ranges::any_of(original->path, is_reordered, &Enclosure::owner)) continue;
    const std::optional<Site> site = locate(body, id);
    Stmt loop = site ? site->stmt() : nullptr;
    if (!loop || !guarder.guard(*original, loop)) return {region.after};
    body = splice(*site, 1, {loop});
  }
  return {body, guarder.tests, true};
}

}  // namespace lw::backends
