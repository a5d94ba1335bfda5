#include <fmt/core.h>

#include <algorithm>

#include "checker/coverage.h"
#include "checker/eager.h"
#include "checker/reduction.h"
#include "checker/simplify.h"
#include "checker/update.h"
#include "ir/access.h"
#include "ir/simplify.h"
#include "ir/verify.h"
#include "rewrites/footprint.h"
#include "rewrites/part.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"
#include "rewrites/storage.h"

namespace lw::rewrites {
namespace {

using checker::Access;
using ir::Expr;
using ir::OpKind;

constexpr std::int64_t kMostPartials = 1 << 16;

/// What is left of a product without `factor`, or null if that is not one of its factors. A zero
/// factor may have kept a product of integers from overflowing, so the rest wraps.
Expr cofactor(const Expr& product, const Expr& factor) {
  const ir::Op* pair = ir::as_op(product, OpKind::Mul);
  if (pair == nullptr) return {};
  for (const std::size_t side : {0U, 1U}) {
    const Expr& other = pair->operands[1 - side];
    if (ir::same(pair->operands[side], factor)) return other;
    if (const Expr rest = cofactor(pair->operands[side], factor))
      return checker::wrapping(rest * other);
  }
  return {};
}

/// Moves the updates that a statement makes to one buffer into partial results.
class Privatizer {
 public:
  Privatizer(Rewrite& rw, const ir::Site& site, ir::Sym buffer)
      : rw_(rw), site_(site), context_(rw.context(site)), buffer_(std::move(buffer)) {
    updates_ = ir::transform_stmts({site.stmt()}, [&](const ir::Stmt& s) { return as_plain(s); });
    uses_ = checker::accesses_to(updates_, buffer_);
    combiner_ = common_operator();
    for (std::size_t d = 0; d < buffer_->rank(); ++d) add_dimension(d);
  }

  const std::vector<Access>& uses() const { return uses_; }

  /// Takes a factor that matches `pattern` out of every term of a sum, to be applied when merging.
  void factor_out(const std::string& pattern) {
    // A `reduction` clause permits regrouping, but not distributing.
    rw_.require(checker::may_regroup(rw_.kernel(), buffer_, {}, uses_.back().stmt->origin.where));
    factor_ = find_part(uses_.back().stmt, pattern).value;
    updates_ = ir::transform_stmts(updates_, [&](const ir::Stmt& stmt) {
      const auto* assign = ir::as<ir::Assign>(stmt);
      return assign != nullptr && assign->buffer == buffer_ ? without_factor(stmt) : stmt;
    });
    if (!is_steady(factor_)) {
      rw_.require(checker::refuted({"dependence", "the factor changes from one term to the next",
                                    uses_.back().stmt->origin.where}));
    }
    if (!is_surely_updated())
      rw_.unsupported("it is not known whether the sum has any terms", uses_.back().stmt);
  }

  /// The declaration, the loop that starts the partial results, the statement, and their merging.
  ir::Block build(const std::string& name, const Expr& count, const Expr& slot) {
    ir::Symbol symbol{.name = name,
                      .role = ir::Role::Local,
                      .type = buffer_->type,
                      .spelling = buffer_->spelling,
                      .where = site_.stmt()->origin.where,
                      .shape = {count},
                      .is_scratch = true};
    for (const ir::Enclosure& loop : elements_)
      symbol.shape.push_back(extent_for(rw_, site_, ir::as<ir::For>(loop.owner)->upper));
    const ir::Sym partials = ir::make_symbol(std::move(symbol));
    const auto place = [&](const Expr& which, const std::vector<Expr>& index) {
      std::vector<Expr> result = {which};
      for (const auto& [d, start] : starts_) result.push_back(index[d] - start);
      return result;
    };
    const ir::Block updates = ir::transform_stmts(updates_, [&](const ir::Stmt& stmt) {
      const auto* assign = ir::as<ir::Assign>(stmt);
      const bool is_update = assign != nullptr && assign->buffer == buffer_;
      return is_update ? within_shape(ir::map_expressions(stmt, checker::wrapping)) : stmt;
    });

    const ir::Sym which = ir::make_counter("part");
    const std::vector<Expr> own = place(ir::var(which), element_);
    const auto for_each_partial = [&](const ir::Stmt& body) {
      return make(ir::For{which, 0, count, {body}});
    };
    const Expr identity = checker::identity(combiner_, buffer_->type);
    const ir::Stmt start =
        for_each_element(for_each_partial(make(ir::Assign{partials, own, identity})));

    const Expr part = ir::load(partials, own);
    const Expr test = is_surely_updated();
    merge_ =
        for_each_partial(test ? merged(part) : guarded(has_changed(part, identity), merged(part)));
    return {make(ir::Alloc{partials}), rw_.copy({start}).front(),
            ir::redirect(updates, buffer_, partials,
                         [&](const std::vector<Expr>& index) { return place(slot, index); })
                .front(),
            for_each_element(test ? guarded(test, merge_) : merge_)};
  }

  const ir::Stmt& merge() const { return merge_; }

 private:
  ir::Stmt make(ir::StmtKind node) { return rw_.make(std::move(node), site_.stmt()); }

  ir::Stmt guarded(const Expr& condition, const ir::Stmt& stmt) {
    return make(ir::If{condition, {stmt}});
  }

  /// The original's subscripts lie in the shape; only a test can show that of the copy's.
  ir::Stmt within_shape(const ir::Stmt& update) {
    std::vector<Expr> tests;
    for (const std::size_t d : scattered_) {
      const Expr& subscript = ir::as<ir::Assign>(update)->index[d];
      tests.push_back(ir::cast(ir::Type::U64, subscript) <
                      ir::cast(ir::Type::U64, ir::max(buffer_->shape[d], 0)));
    }
    return tests.empty() ? update : guarded(ir::all_of(tests), update);
  }

  /// A minimum or maximum that is spelled with a condition, as a plain update.
  ir::Stmt as_plain(const ir::Stmt& stmt) {
    if (const auto* assign = ir::as<ir::Assign>(stmt); assign && assign->buffer == buffer_)
      return ir::with_node(
          stmt, ir::Assign{buffer_, assign->index, checker::with_extreme(assign->value)});
    const std::optional<ir::Assign> update = checker::as_extreme_update(stmt);
    if (!update || update->buffer != buffer_) return stmt;
    writes_sparingly_ = buffer_->role == ir::Role::Array;
    return inheriting_comments(ir::with_node(ir::as<ir::If>(stmt)->then[0], *update), stmt);
  }

  ir::Stmt without_factor(const ir::Stmt& stmt) const {
    ir::Assign assign = *ir::as<ir::Assign>(stmt);
    const auto* sum = assign.value.as<ir::Op>();
    const bool is_sum = sum->kind == OpKind::Add || sum->kind == OpKind::Sub;
    const std::size_t term = 1 - checker::as_update(assign).value().position;
    const Expr rest = is_sum ? cofactor(sum->operands[term], factor_) : Expr();
    if (!rest) rw_.unsupported("this does not add a product with that factor", stmt);
    std::vector<Expr> operands = sum->operands;
    operands[term] = rest;
    assign.value = ir::with_operands(assign.value, std::move(operands));
    return ir::with_node(stmt, std::move(assign));
  }

  OpKind common_operator() const {
    const std::optional<OpKind> first = checker::reduction_operator(uses_.back());
    for (const Access& use : uses_) {
      if (first && checker::reduction_operator(use) == first) continue;
      rw_.require(checker::refuted(
          {"dependence",
           fmt::format(
               "'{}' must only be updated here, always by the same one of + * & | ^ min max",
               buffer_->name),
           use.stmt->origin.where}));
    }
    rw_.require(
        checker::may_regroup(rw_.kernel(), buffer_, updates_, uses_.back().stmt->origin.where));
    return first.value();
  }

  /// Whether the subscript has one value throughout the statement.
  bool is_steady(const Expr& subscript) const {
    bool varies = std::ranges::any_of(ir::written_buffers(updates_), [&](const ir::Sym& written) {
      return ir::mentions(subscript, written);
    });
    ir::walk(updates_, [&](const ir::Stmt& stmt) {
      const auto* loop = ir::as<ir::For>(stmt);
      varies = varies || (loop != nullptr && ir::mentions(subscript, loop->counter));
    });
    return !varies;
  }

  void add_dimension(std::size_t d) {
    const Expr& sample = uses_.front().index[d];
    const auto is_sample = [&](const Access& use) { return ir::same(use.index[d], sample); };
    if (is_steady(sample) && std::ranges::all_of(uses_, is_sample)) {
      element_.push_back(sample);
      return;
    }
    const auto is_unbounded = [&](const Access& use) {
      const checker::Bounds one = checker::bounds_over(context_, use.path, use.index[d]);
      return !one.low || !one.high;
    };
    const Expr& extent = buffer_->shape[d];
    const bool is_scattered = extent && ir::constant(extent) != ir::kUnknownExtent &&
                              !buffer_->rows_may_overlap &&
                              std::ranges::any_of(uses_, is_unbounded);
    if (is_scattered) scattered_.push_back(d);
    const checker::Bounds all =
        is_scattered ? checker::Bounds{0, extent - 1} : footprint(rw_, context_, uses_, d);
    const ir::Sym counter = ir::make_counter(fmt::format("i{}", elements_.size()));
    const Expr size = checker::simplify(context_, all.high - all.low + 1);
    elements_.push_back({make(ir::For{counter, 0, size})});
    element_.push_back(all.low + ir::var(counter));
    starts_.emplace_back(d, all.low);
  }

  ir::Stmt for_each_element(ir::Stmt stmt) const {
    for (auto loop = elements_.rbegin(); loop != elements_.rend(); ++loop)
      stmt = ir::with_body(loop->owner, {stmt});
    return stmt;
  }

  /// A condition under which the element may be updated, and which holds whenever the original
  /// updates it. Null if none is found.
  Expr is_surely_updated() const {
    if (std::ranges::any_of(element_, ir::can_trap)) return {};
    // An infinite factor would spoil a sum without terms.
    if (!factor_ && elements_.empty() &&
        checker::is_set(rw_.entry(), site_, ir::load(buffer_, element_)))
      return ir::boolean(true);
    // `touched` guesses by how subscripts are spelled, so one condition serves proof and test.
    std::vector<Expr> unknown(element_.size());
    for (Expr& subscript : unknown) subscript = ir::var(ir::make_counter("at"));
    const Expr touched = checker::touched(uses_, unknown, false);
    const auto at = [&](const std::vector<Expr>& index) {
      ir::Substitution values;
      for (std::size_t d = 0; d < index.size(); ++d)
        values.emplace_back(unknown[d].as<ir::Var>()->symbol, index[d]);
      return ir::simplify(ir::substitute(touched, values));
    };
    for (const Access& use : uses_) {
      if (!checker::holds_at(context_, use, at(use.index), {})) return {};
    }
    return at(element_);
  }

  /// True only if the original has updated the element, and whenever merging changes it.
  Expr has_changed(const Expr& part, const Expr& identity) const {
    if (combiner_ == OpKind::Fmin || combiner_ == OpKind::Fmax) return ir::eq(part, part);
    const Expr differs = ir::ne(part, identity);
    const ir::Type type = part.type();
    if (!ir::is_float(type) || combiner_ != OpKind::Add) return differs;
    // Only a division tells +0 from the identity, -0.
    return ir::any_of({differs, ir::real(type, 1) / part > ir::real(type, 0)});
  }

  ir::Stmt merged(const Expr& part) {
    const Expr old = ir::load(buffer_, element_);
    if (writes_sparingly_) {
      return guarded(combiner_ == OpKind::Max ? part > old : part < old,
                     make(ir::Assign{buffer_, element_, part}));
    }
    const Expr term = factor_ ? checker::wrapping(factor_ * part) : part;
    return make(ir::Assign{buffer_, element_, checker::wrapping(ir::op(combiner_, {old, term}))});
  }

  Rewrite& rw_;
  const ir::Site& site_;
  checker::Context context_;
  ir::Sym buffer_;
  ir::Block updates_;  ///< The statement, with plain updates.
  std::vector<Access> uses_;
  OpKind combiner_ = OpKind::Add;
  bool writes_sparingly_ = false;  ///< The original writes an array only to change it.
  ir::Path elements_;              ///< A loop for each dimension in which the element varies.
  std::vector<Expr> element_;      ///< The buffer's subscripts in those loops.
  std::vector<std::pair<std::size_t, Expr>> starts_;  ///< Those dimensions' least subscripts.
  std::vector<std::size_t> scattered_;  ///< Those that only the buffer's shape limits.
  Expr factor_;                         ///< Of every term, if it has been taken out.
  ir::Stmt merge_;
};

ir::Sym updated_buffer(const Rewrite& rw, const ir::Site& site, const Value& name) {
  const auto* text = name.as<std::string>();
  const std::string wanted =
      text != nullptr ? *text : ir::as<ir::Alloc>(rw.site(name).stmt())->buffer->name;
  const std::vector<ir::Sym> locals = ir::locals_in_scope(site);
  for (const ir::Sym& buffer : ir::written_buffers({site.stmt()})) {
    if (ir::answers_to(*buffer, wanted) &&
        (buffer->role == ir::Role::Array || std::ranges::count(locals, buffer) > 0))
      return buffer;
  }
  fail(Problem::BadInput, fmt::format("{} writes no buffer '{}' that is declared outside it",
                                      quoted(site.stmt()), wanted));
}

List partial(Rewrite& rw, const Arguments& args) {
  const ir::Site inner = rw.site(args["loop"]);
  const ir::Site site = args.has("around") ? rw.site(args["around"]) : inner;
  const ir::For& loop = *ir::as<ir::For>(inner.stmt());
  if (!ir::locate({site.stmt()}, inner.stmt()->id))
    fail(Problem::BadInput, quoted(site.stmt()) + " does not hold " + quoted(inner.stmt()));
  const ir::Sym buffer = updated_buffer(rw, site, args["buffer"]);
  rw.intend(fmt::format("give {} partial results for '{}'", quoted(inner.stmt()), buffer->name));
  if (buffer->memory || is_operand({site.stmt()}, buffer))
    rw.unsupported("instructions use it where it is", site.stmt());

  Privatizer privatizer(rw, site, buffer);
  for (const Access& use : privatizer.uses()) {
    if (!ir::locate({inner.stmt()}, use.stmt->id))
      rw.unsupported("this update is outside " + quoted(inner.stmt()), use.stmt);
  }
  Expr slot = ir::var(loop.counter) - loop.lower;
  Expr count;
  if (args.has("factor")) {
    if (args.has("count")) fail(Problem::BadInput, "'factor' excludes 'count'");
    privatizer.factor_out(args.text("factor"));
    count = 1;
    slot = 0;
  } else if (args.has("count")) {
    if (args.integer("count") < 1 || args.integer("count") > kMostPartials)
      fail(Problem::BadInput, fmt::format("the count must be from 1 to {}", kMostPartials));
    count = args.integer("count");
    slot = slot % count;
  } else {
    count = extent_for(rw, inner, loop.upper - loop.lower);
  }
  const ir::Block result =
      privatizer.build(args.text("name", buffer->name + "_parts"), count, slot);
  rw.replace(site, result);
  return {handle(result[0]), handle(result[1]), handle(privatizer.merge())};
}

}  // namespace

Primitive partial_primitive() {
  return Primitive{
      "partial", partial,
      "Give a loop's iterations partial results of their own for a reduction over `+`, `*`, `&`, "
      "`|`, `^`, `min` or `max`, and merge them afterwards. `if (e > x) x = e` counts as a "
      "maximum. "
      "Signed integers accumulate unsigned, and floats need `reassociate`."}
      .param("loop", Kind::Loop, "it may touch the buffer only to update it")
      .param("buffer", Kind::Buffer,
             "what it accumulates into; the elements are inferred, or for loaded subscripts are "
             "its whole shape")
      .option("count", Kind::Integer,
              "iterations take this many partial results in turn, as lanes do; by default each "
              "has its own, as threads need")
      .option("around", Kind::Statement,
              "start and merge them around this enclosing statement, not around the loop")
      .option("name", Kind::Name, "of the new local; the buffer's name and `_parts` by default")
      .option("factor", Kind::Text,
              "a pattern for a steady factor of every term of a sum: one partial result adds up "
              "the rest, and is multiplied once")
      .returns(
          "the local's declaration, the loop that starts it, and the loop `part` that merges the "
          "partial results of one element");
}

}  // namespace lw::rewrites
