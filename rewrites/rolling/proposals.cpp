#include "rewrites/rolling/proposals.h"

#include <algorithm>

#include "checker/unrolled/rules.h"
#include "ir/verify.h"
#include "rewrites/rolling/nests.h"

namespace lw::rewrites::rolling {
namespace {

using namespace checker::unrolled;
using ir::Expr;
using ir::OpKind;

constexpr std::size_t kMostStatements = 256;
constexpr std::size_t kLargestExpression = 2000;
/// In an expression longer than this, the user's own names for large parts come back.
constexpr std::size_t kLongExpression = 30;
constexpr std::size_t kLargePart = 8;

/// The nodes that would be printed, where an index counts as one. `named` parts are not looked
/// into.
std::size_t printed_size(Term term, const std::unordered_set<Term>& named, std::size_t limit) {
  std::size_t size = 1;
  if (term->type == ir::Type::Index && term->size < kLargestExpression) return size;
  for (const Term operand : term->operands) {
    if (size <= limit)
      size += named.contains(operand) ? 1 : printed_size(operand, named, limit - size);
  }
  return size;
}

/// No harder to read than a name.
bool is_simple(Term term, const std::unordered_set<Term>& named) {
  if (named.contains(term) || term->kind != TermNode::Kind::Operation ||
      term->type == ir::Type::Index)
    return true;
  return (term->op == OpKind::Cast || term->op == OpKind::Neg) &&
         is_simple(term->operands[0], named);
}

void add_strict_parts(Term term, std::unordered_set<Term>& parts) {
  if (term == nullptr || !parts.insert(term).second) return;
  for (const Term operand : term->operands) {
    add_strict_parts(operand, parts);
    if (term->is(OpKind::Select)) break;
  }
}

/// Writes one nest.
class Writer {
 public:
  Writer(Rewrite& rw, const ir::Stmt& near, Evaluation& evaluation, std::set<std::string> taken)
      : rw_(rw), near_(near), evaluation_(evaluation), taken_(std::move(taken)) {}

  ir::Block write(const Nest& nest) {
    Terms& terms = evaluation_.terms();
    std::vector<Term> counters;
    for (std::size_t d = 0; d < nest.extents.size(); ++d) {
      const bool is_step = nest.body[0].next[d].target == nest.body[0].first.target;
      const char* name = d + 1 == nest.extents.size() ? "l" : is_step ? "u" : "r";
      counters.push_back(terms.variable(ir::make_counter(unused(name)), {0, nest.extents[d] - 1}));
    }
    for (const Series& series : nest.body) {
      Update& update = body_.emplace_back(series.first);
      for (const auto part : {&Update::target, &Update::value, &Update::condition}) {
        std::vector<Term> samples = {series.first.*part};
        for (const Update& next : series.next) samples.push_back(next.*part);
        update.*part = generalised(terms, samples, counters, origins_);
      }
    }
    is_rolled_ = !counters.empty();
    choose_named_parts();
    for (std::size_t i = 0; i < body_.size(); ++i) write(i);
    for (std::size_t d = counters.size(); d-- > 0;)
      block_ = {rw_.make(ir::For{counters[d]->symbol, 0, nest.extents[d], block_}, near_)};
    return block_;
  }

 private:
  std::string unused(const std::string& wanted) {
    std::string name = wanted;
    for (int number = 2; !taken_.insert(name).second; ++number)
      name = wanted + std::to_string(number);
    return name;
  }

  static std::vector<Term> reads_of(const Update& update) {
    std::vector<Term> roots =
        update.target != nullptr ? update.target->operands : std::vector<Term>();
    if (update.condition != nullptr) roots.push_back(update.condition);
    roots.push_back(update.value);
    return roots;
  }

  ir::Sym holder(Term term) const {
    return origins_.contains(term) ? evaluation_.holder(origins_.at(term)) : nullptr;
  }

  void choose_named_parts() {
    std::unordered_map<Term, int> uses;
    std::unordered_set<Term> seen;
    std::unordered_set<Term> strict;
    std::vector<Term> parts;
    std::size_t largest = 0;
    for (const Update& update : body_) {
      add_strict_parts(update.condition != nullptr ? update.condition : update.value, strict);
      largest = std::max(largest, printed_size(update.value, {}, kLongExpression));
      for (const Term root : reads_of(update)) {
        ++uses[root];
        walk(root, seen, [&](Term part) {
          parts.push_back(part);
          for (const Term operand : part->operands) ++uses[operand];
        });
      }
    }
    for (const Term part : parts) {
      const bool is_own = largest > kLongExpression && number(part) == part && holder(part) &&
                          std::ranges::count(body_, part, &Update::value) == 0 &&
                          printed_size(part, chosen_, kLargePart) >= kLargePart;
      if (is_simple(part, chosen_) || (uses[part] < 2 && !is_own)) continue;
      if (strict.contains(part) ||
          (origins_.contains(part) && evaluation_.surely_evaluates(origins_.at(part))))
        chosen_.insert(part);
    }
  }

  Expr printed(Term term) {
    if (printed_size(term, chosen_, kLargestExpression) > kLargestExpression)
      throw Stuck("an expression would be too long");
    return expression(term, named_);
  }

  void name(Term part) {
    if (named_.contains(part)) return;
    const ir::Sym own = holder(part);
    const std::string wanted = !own ? "t" : is_rolled_ ? stem(own->name) : own->name;
    const ir::Sym local =
        ir::make_symbol({.name = unused(wanted),
                         .role = ir::Role::Local,
                         .type = part->type,
                         .spelling = own && own->type == part->type ? own->spelling : "",
                         .is_scratch = true});
    block_.push_back(rw_.make(ir::Alloc{local}, near_));
    block_.push_back(rw_.make(ir::Assign{local, {}, printed(part)}, near_));
    named_.emplace(part, ir::load(local, {}));
  }

  /// Whether a later update reads what this one overwrites, other than to add to it in turn.
  bool is_needed_later(std::size_t position) const {
    const Term target = body_[position].target;
    std::unordered_set<Term> seen;
    for (const auto& [part, local] : named_) seen.insert(part);
    bool is_needed = false;
    for (std::size_t later = position + 1; later < body_.size(); ++later) {
      if (body_[later].target == target) return false;
      for (const Term root : reads_of(body_[later]))
        walk(root, seen, [&](Term part) { is_needed = is_needed || part == target; });
    }
    return is_needed;
  }

  void write(std::size_t position) {
    const Update& update = body_[position];
    for (const Term root : reads_of(update)) {
      walk(root, visited_, [&](Term part) {
        if (chosen_.contains(part)) name(part);
      });
    }
    if (update.target == nullptr)
      return block_.push_back(rw_.make(ir::Return{printed(update.value)}, near_));
    if (is_needed_later(position)) name(update.target);
    ir::Assign assign{update.target->symbol, {}, printed(update.value)};
    for (const Term subscript : update.target->operands) assign.index.push_back(printed(subscript));
    ir::Stmt stmt = rw_.make(std::move(assign), update.writer ? update.writer : near_);
    if (update.condition != nullptr)
      stmt = rw_.make(ir::If{printed(update.condition), {stmt}}, stmt);
    block_.push_back(stmt);
  }

  Rewrite& rw_;
  const ir::Stmt& near_;
  Evaluation& evaluation_;
  std::set<std::string> taken_;
  std::vector<Update> body_;
  bool is_rolled_ = false;
  std::unordered_map<Term, Term> origins_;
  std::unordered_set<Term> chosen_;
  std::unordered_set<Term> visited_;
  std::unordered_map<Term, Expr> named_;
  ir::Block block_;
};

std::size_t length(const Expr& expr) {
  const auto* element = expr.as<ir::Load>();
  if (expr.type() == ir::Type::Index && !ir::reads_memory(expr)) return 1;
  // A reader must look elsewhere to learn what a local array holds.
  std::size_t size =
      element != nullptr && element->buffer->role == ir::Role::Local && !element->index.empty() ? 3
                                                                                                : 1;
  for (const Expr& part : ir::children(expr)) size += length(part);
  return size;
}

/// The names that mean something already in the code that replaces `run`.
std::set<std::string> names_in_use(const Rewrite& rw, const ir::Site& site, const ir::Block& run,
                                   const Updates& updates, const ir::Block& later) {
  std::set<std::string> names;
  for (const ir::Sym& symbol : rw.scope(site)) names.insert(symbol->name);
  std::unordered_set<Term> seen;
  for (const Update& update : updates.list) {
    for (const Term root : {update.target, update.value, update.condition}) {
      if (root == nullptr) continue;
      walk(root, seen, [&](Term part) {
        if (part->symbol) names.insert(part->symbol->name);
      });
    }
  }
  std::vector<ir::Sym> locals = ir::locals_in_scope(site);
  for (const ir::Stmt& stmt : run) {
    if (const auto* alloc = ir::as<ir::Alloc>(stmt)) locals.push_back(alloc->buffer);
  }
  for (const ir::Sym& local : locals) {
    if (ir::mentions(later, local)) names.insert(local->name);
  }
  return names;
}

bool sets_lanes(const ir::Stmt& stmt) {
  const auto* alloc = ir::as<ir::Alloc>(stmt);
  const auto is_lanes = [](const ir::Sym& buffer) {
    return buffer->role == ir::Role::Local && buffer->rank() > 0;
  };
  return alloc != nullptr ? is_lanes(alloc->buffer)
                          : std::ranges::any_of(ir::written_buffers({stmt}), is_lanes);
}

/// Keeps the comments that led into `run`, unless they were about a vector, and those of its
/// statements that stay.
ir::Block with_leading_comments(ir::Block block, const ir::Block& run) {
  const bool is_kept = !run.empty() && std::ranges::count(block, run[0]) > 0;
  if (!block.empty() && !run.empty() && !is_kept && !sets_lanes(run[0]))
    block[0] = inheriting_comments(block[0], run[0]);
  return block;
}

}  // namespace

std::vector<ir::Block> proposals(Rewrite& rw, const ir::Site& site, const ir::Block& run,
                                 const ir::Block& later, Evaluation& evaluation, const Live& live) {
  std::multimap<std::size_t, ir::Block> found;
  const ir::Stmt& near = run.empty() ? site.siblings.back() : run[0];
  for (const Sums sums : {Sums::InOrder, Sums::Regrouped, Sums::Whole}) {
    try {
      const Updates updates = updates_of(evaluation, live, sums);
      if (!updates.has_steps && sums != Sums::Whole) continue;
      ir::Block declarations = run;
      for (const ir::Sym& local : updates.locals)
        declarations.push_back(rw.make(ir::Alloc{local}, near));
      const std::set<std::string> taken = names_in_use(rw, site, run, updates, later);
      for (const bool counts_constants : {false, true}) {
        const std::vector<Nest> nests =
            nests_of(evaluation.terms(), updates.list, counts_constants);
        std::size_t statements = 0;
        for (const Nest& nest : nests) statements += nest.body.size();
        const auto is_deep = [](const Nest& nest) { return nest.extents.size() > 1; };
        if (statements > kMostStatements ||
            (counts_constants && std::ranges::any_of(nests, is_deep)))
          continue;
        ir::Block block;
        for (const Nest& nest : nests)
          block = ir::concat(std::move(block), Writer(rw, near, evaluation, taken).write(nest));
        block = with_leading_comments(with_declarations(block, declarations, later), run);
        // Constants that are made from counters read worse.
        found.emplace(length(block) + (counts_constants ? 8 : 0), block);
        if (statements < 4) break;
      }
    } catch (const Stuck&) {
      continue;
    }
  }
  std::vector<ir::Block> blocks;
  for (auto& [size, block] : found) blocks.push_back(std::move(block));
  return blocks;
}

std::size_t length(const ir::Block& block) {
  std::size_t size = 0;
  ir::walk(block, [&](const ir::Stmt& stmt) {
    size += 2;
    if (ir::as<ir::For>(stmt) != nullptr) return;
    for (const Expr& expr : ir::expressions(stmt)) size += length(expr);
  });
  return size;
}

ir::Block with_declarations(ir::Block block, const ir::Block& declarations,
                            const ir::Block& later) {
  for (const ir::Stmt& stmt : declarations) {
    const auto* alloc = ir::as<ir::Alloc>(stmt);
    if (alloc == nullptr) continue;
    const auto use = std::ranges::find_if(
        block, [&](const ir::Stmt& other) { return ir::mentions({other}, alloc->buffer); });
    if (use != block.end() || ir::mentions(later, alloc->buffer)) block.insert(use, stmt);
  }
  return block;
}

std::string stem(const std::string& name) {
  const std::size_t last = name.find_last_not_of("0123456789_");
  return last == std::string::npos ? name : name.substr(0, last + 1);
}

}  // namespace lw::rewrites::rolling
