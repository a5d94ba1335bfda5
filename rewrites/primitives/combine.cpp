#include <fmt/core.h>

#include <algorithm>

#include "checker/modular.h"
#include "checker/unrolled/same_effect.h"
#include "checker/update.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rolling/proposals.h"
#include "rewrites/run.h"

namespace lw::rewrites {
namespace {

using namespace checker::unrolled;
using ir::OpKind;

constexpr std::int64_t kLongestStatement = 512;
constexpr std::size_t kMostElements = 1024;

/// Elements of the locals, as numbers into a list of them all.
using Members = std::vector<std::size_t>;

/// Between any two runs of statements, `total` holds the combination of certain members. Which ones
/// is only a guess: each run is proved to turn the total at its start into the one at its end, and
/// to need nothing else of the locals.
class Combiner {
 public:
  Combiner(Rewrite& rw, std::vector<ir::Sym> locals, ir::Sym total, OpKind op)
      : rw_(rw), locals_(std::move(locals)), total_(std::move(total)), op_(op) {
    for (const ir::Sym& local : locals_) add_elements(local, {});
  }

  /// The block from the site on.
  ir::Block convert(ir::Site site, Members held, const Members& at_end) {
    ir::Block result;
    for (;;) {
      Run run{site, {}};
      for (const ir::Stmt& stmt : run.later()) {
        if (!is_straight(stmt, kLongestStatement) && !tests_locals(stmt)) break;
        run.statements.push_back(stmt);
      }
      site = run.end();
      const bool is_last = site.position == site.siblings.size();
      const Members wanted = is_last ? at_end : needed_at(site);
      result = ir::concat(std::move(result), convert(run, held, wanted));
      if (is_last) return result;
      held = wanted;
      result.push_back(convert_compound(site, held));
      ++site.position;
    }
  }

 private:
  void add_elements(const ir::Sym& local, const Position& outer) {
    if (elements_.size() > kMostElements) throw Stuck("there are too many partial results");
    if (outer.size() == local->rank()) return elements_.push_back({local, outer});
    const std::int64_t extent = ir::constant(local->shape[outer.size()]).value_or(0);
    if (extent <= 0) throw Stuck("the size of '" + local->name + "' is not a constant");
    Position position = outer;
    for (position.push_back(0); position.back() < extent; ++position.back())
      add_elements(local, position);
  }

  bool uses_locals(const ir::Block& block) const {
    return std::ranges::any_of(locals_, [&](const ir::Sym& local) {
      return ir::mentions(block, local) || std::ranges::any_of(block, [&](const ir::Stmt& stmt) {
               return ir::as<ir::Alloc>(stmt) != nullptr &&
                      ir::as<ir::Alloc>(stmt)->buffer == local;
             });
    });
  }

  /// As `if (n % 2 != 0 && x[n - 1] > most)` does, which only its evaluation can convert.
  bool tests_locals(const ir::Stmt& stmt) const {
    const auto* branch = ir::as<ir::If>(stmt);
    return branch != nullptr && uses_locals({ir::with_node(stmt, ir::If{branch->condition})});
  }

  Members needed_at(const ir::Site& site) const {
    Live live = live_at(site);
    Members members;
    for (std::size_t i = 0; i < elements_.size(); ++i) {
      const auto& [local, position] = elements_[i];
      if (live.wholes.contains(local) || live.elements[local].contains(position))
        members.push_back(i);
    }
    return members;
  }

  /// `held` becomes what the total holds after the statement.
  ir::Stmt convert_compound(const ir::Site& site, Members& held) {
    const ir::Stmt& stmt = site.stmt();
    if (!uses_locals({stmt})) return stmt;
    const auto* loop = ir::as<ir::For>(stmt);
    if (uses_locals({ir::map_blocks(stmt, [](const ir::Block&) { return ir::Block(); })}) ||
        (loop != nullptr && (loop->level != ir::Level::Serial || loop->pragma)))
      rw_.unsupported("this needs more of them than their total", stmt);
    const Members before = held;
    if (loop == nullptr) held = needed_at(Run{site, {stmt}}.end());
    ir::StmtKind node = stmt->node;
    const auto inner = [&](const ir::Block& block, bool in_else) {
      ir::Site start{site.root, site.path, block, 0};
      start.path.push_back({stmt, in_else});
      return convert(start, before, held);
    };
    if (auto* branch = std::get_if<ir::If>(&node)) {
      branch->then = inner(branch->then, false);
      branch->otherwise = inner(branch->otherwise, true);
    } else {
      std::get<ir::For>(node).body = inner(loop->body, false);
    }
    return ir::with_node(stmt, std::move(node));
  }

  std::vector<Term> index_of(Terms& terms, std::size_t member) const {
    std::vector<Term> index;
    for (const ir::Wide subscript : elements_[member].second)
      index.push_back(terms.index(subscript));
    return index;
  }

  void set_total(Evaluation& evaluation, const Members& members) const {
    Terms& terms = evaluation.terms();
    Term total = nullptr;
    for (const std::size_t member : members) {
      const Term value = evaluation.peek(elements_[member].first, index_of(terms, member)).value;
      total = total != nullptr ? combination(terms, op_, total, value)
                               : terms.cast(total_->type, value);
    }
    if (total != nullptr) evaluation.store(total_, {}, total);
  }

  /// Puts the whole total in the first member, so that the results show how they depend on it.
  void spread_total(Evaluation& evaluation, const Members& members) const {
    Terms& terms = evaluation.terms();
    const bool may_repeat = op_ >= OpKind::Min && op_ <= OpKind::BitOr;
    for (const std::size_t member : members) {
      const ir::Sym& local = elements_[member].first;
      const Term value = member == members[0] || may_repeat
                             ? terms.cast(local->type, terms.element(total_, {}))
                             : evaluation.value(checker::identity(op_, local->type));
      evaluation.store(local, index_of(terms, member), value);
    }
  }

  ir::Block convert(const Run& run, const Members& before, const Members& after) {
    if (!uses_locals(run.statements) && (before == after || after.empty())) return run.statements;
    const ir::Stmt near = run.statements.empty() ? run.start.parent() : run.statements.back();
    if (run.statements.empty()) throw Stuck("different partial results are needed on two paths");
    Live live = live_at(run.end());
    for (const ir::Sym& local : locals_) {
      live.wholes.erase(local);
      live.elements.erase(local);
    }
    if (!after.empty()) live.wholes.insert(total_);

    const checker::Context context = rw_.context(run.start);
    const Known nothing;
    Terms terms(context);
    Evaluation old(terms, nothing);
    old.run(run.statements);
    set_total(old, after);
    Evaluation guess(terms, nothing);
    spread_total(guess, before);
    guess.run(run.statements);
    set_total(guess, after);
    ir::Block kept = run.statements;
    std::erase_if(kept, [&](const ir::Stmt& stmt) {
      return ir::as<ir::Alloc>(stmt) != nullptr && uses_locals({stmt});
    });
    for (const ir::Block& block :
         rolling::proposals(rw_, run.start, kept, run.later(), guess, live)) {
      if (uses_locals(block) || !is_in_scope(block, run.start, total_)) continue;
      Evaluation next(terms, nothing);
      set_total(next, before);
      if (has_same_effect(old, next, block, live)) return block;
    }
    rw_.unsupported("the statements up to here need more of them than their total", near);
  }

  Rewrite& rw_;
  std::vector<ir::Sym> locals_;
  ir::Sym total_;
  OpKind op_;
  std::vector<std::pair<ir::Sym, Position>> elements_;
};

/// The operator of the first update of one of the locals.
OpKind operator_of(const ir::Block& block, const std::vector<ir::Sym>& locals) {
  std::optional<OpKind> found;
  ir::walk(block, [&](const ir::Stmt& stmt) {
    const auto* assign = ir::as<ir::Assign>(stmt);
    if (found || assign == nullptr || std::ranges::count(locals, assign->buffer) == 0) return;
    const auto update = checker::as_update(*assign);
    if (update && update->combiner() <= OpKind::BitXor) found = update->combiner();
  });
  return found.value_or(OpKind::Add);
}

List combine(Rewrite& rw, const Arguments& args) {
  rw.intend("combine the partial results in " + quoted(rw.site(args.list("local").at(0)).stmt()));
  std::vector<ir::StmtId> named;
  for (const Value& name : args.list("local")) named.push_back(rw.site(name).stmt()->id);
  ir::Block allocs;
  std::vector<ir::Sym> locals;
  ir::walk(rw.kernel().body, [&](const ir::Stmt& stmt) {
    if (std::ranges::count(named, stmt->id) == 0) return;
    allocs.push_back(stmt);
    locals.push_back(ir::as<ir::Alloc>(stmt)->buffer);
  });
  const ir::Site site = rw.site(handle(allocs[0]));
  const OpKind op = operator_of(site.after(), locals);
  ir::Sym model = locals[0];
  for (const ir::Stmt& alloc : allocs) {
    const ir::Sym& local = ir::as<ir::Alloc>(alloc)->buffer;
    const bool wraps_alike = checker::is_c_integer(local->type) &&
                             checker::is_c_integer(model->type) && op != OpKind::Min &&
                             op != OpKind::Max && ir::bytes(local->type) == ir::bytes(model->type);
    const bool is_number = checker::is_c_integer(local->type) || local->type == ir::Type::F32 ||
                           local->type == ir::Type::F64;
    if (local->memory || local->access || !is_number ||
        (local->type != model->type && !wraps_alike))
      rw.unsupported("these are not plain numbers of one type", alloc);
    if (alloc != allocs[0] && !ir::locate(site.after(), alloc->id))
      rw.unsupported("this is declared outside the scope of the first", alloc);
    if (local->rank() == 0) model = local;
  }
  rw.require(checker::may_regroup(rw.kernel(), model, {}, allocs[0]->origin.where));
  ir::Symbol symbol = *model;
  const std::string stem = rolling::stem(model->name);
  const auto is_akin = [&](const ir::Sym& local) { return rolling::stem(local->name) == stem; };
  symbol.name = args.text("name", std::ranges::count_if(locals, is_akin) > 1 ? stem : model->name);
  symbol.shape.clear();
  symbol.is_scratch = false;
  const ir::Sym total = ir::make_symbol(std::move(symbol));
  const ir::Stmt declaration = ir::with_node(allocs[0], ir::Alloc{total});
  try {
    const ir::Block block = Combiner(rw, locals, total, op).convert(site, {}, {});
    rw.replace(site, rolling::with_declarations(block, {declaration}, {}),
               site.siblings.size() - site.position);
  } catch (const Stuck& stuck) {
    rw.unsupported(stuck.what(), allocs[0]);
  }
  return {handle(declaration)};
}

}  // namespace

Primitive combine_primitive() {
  return Primitive{"combine", combine,
                   "Keep one running result in place of partial ones, of which only the total is "
                   "ever needed: the inverse of `partial`. They may be merged in any order and at "
                   "any time, as by shuffles. Floats need `reassociate`."}
      .rest("local", Kind::Local, "a scalar, or an array of constant size")
      .option("name", Kind::Name, "of the result; by default that of a scalar among them")
      .returns("the declaration");
}

}  // namespace lw::rewrites
