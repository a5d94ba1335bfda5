#include "backends/paths.h"

#include <algorithm>
#include <map>

#include "backends/uses.h"
#include "checker/eager.h"
#include "checker/effects.h"
#include "ir/access.h"
#include "ir/simplify.h"
#include "ir/site.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"

namespace lw::backends {
namespace {

using namespace ir;

/// Each loop whose counter bounds another doubles the walk.
constexpr int kMostRetries = 6;

/// When something is sure to happen.
struct Occasion {
  std::vector<Expr> conditions;
  int branches = 0;  ///< How many come from an `if`, so that ordinary calls may fail them.

  auto cost() const { return std::pair(branches, conditions.size()); }
};

bool may_leave(const Stmt& stmt) {
  bool found = false;
  walk({stmt}, [&](const Stmt& part) {
    found = found || as<Return>(part) != nullptr || as<Opaque>(part) != nullptr;
  });
  return found;
}

bool is_path(const Expr& part) {
  return part.as<Var>() != nullptr && part.as<Var>()->symbol->access;
}

/// `when`, and then `condition`; nothing if that cannot be tested on entry, or never holds.
std::optional<Occasion> and_then(Occasion when, const Expr& condition, bool is_branch) {
  if (!is_invariant(condition)) return std::nullopt;
  for (const Expr& part : conjuncts(simplify(condition))) {
    const Expr total = transform(part, [&](const Expr& inner) {
      const auto* division = inner.as<Op>();
      if (inner.type() != Type::Index || !can_trap(inner) || division == nullptr ||
          (division->kind != OpKind::Div && division->kind != OpKind::Rem) ||
          can_trap(division->operands[1])) {
        return inner;
      }
      when.conditions.push_back(division->operands[1] > 0);
      return op(division->kind, {division->operands[0], max(division->operands[1], 1)});
    });
    // Limits would be tested on a path that the condition itself may skip.
    const bool may_skip_path = contains(part, [](const Expr& inner) {
      return is_lazy(inner) &&
             std::ranges::any_of(children(inner).begin() + 1, children(inner).end(),
                                 [](const Expr& e) { return contains(e, is_path); });
    });
    if (can_trap(total) || may_skip_path || constant(total) == 0) return std::nullopt;
    if (!constant(total)) when.conditions.push_back(total);
  }
  when.branches += is_branch ? 1 : 0;
  return when;
}

/// Finds when the original surely reads each cell, and surely uses each object.
class Witnesses {
 public:
  Witnesses(const Kernel& kernel, const Region& region) {
    const std::size_t end =
        std::min(region.earlier.size() + region.after.size(), kernel.body.size());
    visit(concat(concat(region.earlier, region.before),
                 {kernel.body.begin() + static_cast<std::ptrdiff_t>(end), kernel.body.end()}),
          {}, {}, 0);
    for (const Sym& parameter : kernel.parameters) {
      if (!parameter->access) continue;
      for (const Sym& cell : parameter->access->cells) {
        if (cell->access->is_surely_read) note(cell, {});
      }
    }
  }

  /// Null if there is none.
  const Occasion* occasion_for(const Sym& cell) const {
    const auto read = reads_.find(cell->access.get());
    const auto used = objects_.find(cell->access->holder);
    if (used == objects_.end()) return nullptr;
    const bool is_exact = read != reads_.end() && read->second.branches <= used->second.branches;
    return is_exact ? &read->second : &used->second;
  }

 private:
  void visit(const Block& block, const Occasion& when, const Substitution& counters, int retries) {
    for (const Stmt& stmt : block) {
      const std::vector<Sym> lowered = lowered_;
      for (const Expr& expr : expressions(stmt)) visit(expr, when);
      if (const auto* alloc = as<Alloc>(stmt)) {
        for (const Expr& extent : alloc->buffer->shape) visit(extent, when);
      } else if (const auto* branch = as<If>(stmt)) {
        const Expr condition = with_lowered_flags(branch->condition);
        const bool is_open = !constant(condition);
        if (const auto then = and_then(when, condition, is_open))
          visit(branch->then, *then, counters, retries);
        lowered_ = lowered;
        if (const auto otherwise = and_then(when, negation(condition), is_open))
          visit(branch->otherwise, *otherwise, counters, retries);
      } else if (as<For>(stmt) != nullptr) {
        visit_loop(stmt, when, counters, retries);
      }
      if (may_leave(stmt)) return;
      lowered_ = lowered;
      pass(stmt);
    }
  }

  /// A loop that may leave early is under a flag, which its first iteration finds false.
  Expr with_lowered_flags(const Expr& condition) const {
    return simplify(transform(condition, [&](const Expr& part) {
      const auto* flag = part.as<Load>();
      const bool is_lowered = flag != nullptr && std::ranges::count(lowered_, flag->buffer) > 0;
      return is_lowered ? boolean(false) : part;
    }));
  }

  void pass(const Stmt& stmt) {
    if (!lowered_.empty()) {
      for (const Sym& written : written_buffers({stmt})) std::erase(lowered_, written);
    }
    const auto* store = as<Assign>(stmt);
    if (store != nullptr && store->buffer->role == Role::Local && store->index.empty() &&
        same(store->value, boolean(false))) {
      lowered_.push_back(store->buffer);
    }
  }

  /// Follows the first iteration, and the last if that could run more.
  void visit_loop(const Stmt& stmt, const Occasion& when, Substitution counters, int retries) {
    const For& loop = *as<For>(stmt);
    const Expr lower = substitute(loop.lower, counters);
    const Expr upper = substitute(loop.upper, counters);
    const std::optional<Occasion> inside = and_then(when, upper > lower, false);
    if (!inside) return;
    bool bounds_another = false;
    walk(loop.body, [&](const Stmt& inner) {
      bounds_another =
          bounds_another || (as<For>(inner) != nullptr &&
                             mentions(as<For>(inner)->upper - as<For>(inner)->lower, loop.counter));
    });
    const bool tries_last = bounds_another && retries < kMostRetries && !may_leave(stmt);
    counters.emplace_back(loop.counter, lower);
    visit(loop.body, *inside, counters, retries + (tries_last ? 1 : 0));
    counters.back().second = upper - 1;
    lowered_.clear();
    if (tries_last) visit(loop.body, *inside, counters, retries + 1);
  }

  void visit(const Expr& expr, const Occasion& when) {
    if (const auto* scalar = expr.as<Var>()) note(scalar->symbol, when);
    if (const auto* element = expr.as<Load>()) {
      note(element->buffer, when);
      // A stride was a part of the subscript, as the source wrote it.
      for (std::size_t d = 1; d < element->index.size(); ++d) {
        if (!constant(element->index[d - 1])) visit(element->buffer->shape[d], when);
      }
    }
    for (std::size_t i = 0; i < children(expr).size(); ++i) {
      const std::vector<Expr> guards = checker::guards_of_child(expr, i, {});
      const auto inside = guards.empty() ? when : and_then(when, guards.front(), true);
      if (inside) visit(children(expr)[i], *inside);
    }
  }

  void note(const Sym& symbol, const Occasion& when) {
    if (!symbol->access) return;
    const auto keep_best = [&](auto& known, const auto& key) {
      const auto [entry, is_new] = known.try_emplace(key, when);
      if (!is_new && when.cost() < entry->second.cost()) entry->second = when;
    };
    std::vector<Sym> all = symbol->access->cells;
    all.push_back(symbol);
    for (const Sym& cell : all) {
      keep_best(reads_, cell->access.get());
      keep_best(objects_, cell->access->holder);
    }
  }

  std::map<const ir::Access*, Occasion> reads_;
  std::map<std::string, Occasion> objects_;
  std::vector<Sym> lowered_;  ///< The local flags that are surely false at this point of the walk.
};

/// What lies in an object that may not exist, and is needed to evaluate the symbols' paths.
std::vector<Sym> doubtful_cells(const std::vector<Sym>& symbols) {
  std::vector<Sym> cells;
  for (const Sym& symbol : symbols) {
    if (!symbol->access) continue;
    cells.insert(cells.end(), symbol->access->cells.begin(), symbol->access->cells.end());
    cells.push_back(symbol);
  }
  std::erase_if(cells, [](const Sym& cell) { return cell->access->holder.empty(); });
  return cells;
}

[[noreturn]] void refuse_early_read(const std::string& name, const Region& region) {
  throw Failure({.problem = Problem::Unsupported,
                 .message = fmt::format("cannot read '{}' on entry", name),
                 .where = region.where(),
                 .details = {"the original may not read it, so it may not exist"},
                 .help = "copy it into a local before the loops"});
}

/// An instruction evaluates the address of its row even if no lane is active.
void refuse_skipped_rows(const Region& region) {
  walk(region.after, [&](const Stmt& stmt) {
    if (as<Call>(stmt) == nullptr) return;
    for (const Sym& array : buffers_in(Block{stmt})) {
      if (!has_rows(array)) continue;
      const std::vector<checker::Access> uses = checker::accesses_to(region.before, array);
      const auto is_conditional = [](const checker::Access& use) {
        return !use.conditions.empty() ||
               std::ranges::any_of(use.path, [](const Enclosure& around) {
                 return as<If>(around.owner) != nullptr &&
                        !is_invariant(as<If>(around.owner)->condition);
               });
      };
      const auto is_justified = [&](const checker::Access& use) {
        return !is_conditional(use) || std::ranges::any_of(uses, [&](const checker::Access& other) {
          return !is_conditional(other) && same(use.index, other.index);
        });
      };
      if (std::ranges::all_of(uses, is_justified)) continue;
      fail(Problem::Unsupported,
           fmt::format("an instruction would look up a row of '{}' that the original may skip",
                       array->name),
           stmt->origin.where);
    }
  });
}

void add_symbols(const Expr& expr, bool with_idle_strides, std::vector<Sym>& found) {
  for_each_part(expr, [&](const Expr& part) {
    const auto* element = part.as<Load>();
    const Sym symbol = element != nullptr ? element->buffer
                       : part.as<Var>()   ? part.as<Var>()->symbol
                                          : nullptr;
    if (symbol && std::ranges::count(found, symbol) == 0) found.push_back(symbol);
    bool is_first_row = true;
    for (std::size_t d = 1; element != nullptr && d < element->index.size(); ++d) {
      is_first_row = is_first_row && constant(element->index[d - 1]) == 0;
      if (with_idle_strides || !is_first_row)
        add_symbols(element->buffer->shape[d], with_idle_strides, found);
    }
  });
}

}  // namespace

std::vector<Sym> symbols_used_by(const Block& block, const std::vector<Expr>& exprs) {
  std::vector<Sym> found;
  for (const Expr& expr : exprs) add_symbols(expr, true, found);
  walk(block, [&](const Stmt& stmt) {
    const auto* alloc = as<Alloc>(stmt);
    for (const Expr& expr : alloc != nullptr ? alloc->buffer->shape : expressions(stmt))
      add_symbols(expr, true, found);
  });
  return found;
}

std::optional<std::vector<Expr>> find_conditions_to_read(const Kernel& kernel, const Region& region,
                                                         const std::vector<Sym>& symbols) {
  std::vector<Expr> conditions;
  const std::vector<Sym> cells = doubtful_cells(symbols);
  if (cells.empty()) return conditions;
  const Witnesses witnesses(kernel, region);
  for (const Sym& cell : cells) {
    const Occasion* occasion = witnesses.occasion_for(cell);
    if (occasion == nullptr) return std::nullopt;
    for (const Expr& condition : occasion->conditions) {
      if (std::ranges::none_of(conditions, [&](const Expr& e) { return same(e, condition); }))
        conditions.push_back(condition);
    }
  }
  return conditions;
}

std::vector<Expr> conditions_to_read(const checker::Context& entry, const Region& region,
                                     const std::vector<Sym>& symbols) {
  refuse_skipped_rows(region);
  Kernel unguarded = entry.kernel();
  unguarded.guarded.clear();
  checker::Context known(unguarded, entry.solver());
  std::vector<Expr> needed;
  for (const Sym& symbol : symbols) {
    const auto conditions = find_conditions_to_read(entry.kernel(), region, {symbol});
    if (!conditions) refuse_early_read(symbol->name, region);
    for (const Expr& condition : *conditions) {
      const auto is_same = [&](const Expr& other) { return same(other, condition); };
      if (std::ranges::any_of(needed, is_same) || known.surely(condition)) continue;
      if (known.surely(negation(condition))) refuse_early_read(symbol->name, region);
      needed.push_back(condition);
      known = known.assuming(condition);
    }
  }
  return needed;
}

bool may_change_a_path(const Kernel& kernel, const Block& block) {
  return std::ranges::any_of(written_buffers(block), [&](const Sym& array) {
    return std::ranges::any_of(kernel.parameters, [&](const Sym& user) {
      return std::ranges::any_of(cells_in_reach(kernel, array, user),
                                 [](const Sym& cell) { return cell->rank() == 0; });
    });
  });
}

std::vector<Sym> paths_to_name(const Kernel& kernel, const Block& block) {
  std::vector<Sym> used;
  walk(block, [&](const Stmt& stmt) {
    for (const Expr& expr : expressions(stmt)) add_symbols(expr, false, used);
  });
  std::vector<Sym> paths = kernel.parameters;
  std::erase_if(paths, [&](const Sym& symbol) {
    return !symbol->access || std::ranges::count(used, symbol) == 0 ||
           std::ranges::all_of(symbol->access->text, is_word_character) ||
           (symbol->role == Role::Array && (symbol->written_rank != 1 || has_parts(*symbol)));
  });
  return paths;
}

void name_paths(Printer& printer, const Block& block) {
  for (const Sym& path : paths_to_name(printer.kernel, block)) {
    const std::string type =
        path->role == Role::Parameter
            ? "const " + printer.dialect.type(path->type)
            : fmt::format("{}{}* const", path->read_only ? "const " : "", path->spelling);
    printer.out.add("{} {} = {};", type, printer.names.stand_in_for(path), path->access->text);
  }
}

}  // namespace lw::backends
