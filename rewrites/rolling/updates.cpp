#include "rewrites/rolling/updates.h"

#include <algorithm>

#include "checker/unrolled/forms.h"
#include "checker/unrolled/rules.h"
#include "checker/unrolled/same_effect.h"
#include "checker/update.h"

namespace lw::rewrites::rolling {
namespace {

using namespace checker::unrolled;
using ir::OpKind;

/// A sum with fewer terms reads better as it is, unless it adds to its own target.
constexpr std::size_t kLongSum = 8;
constexpr std::size_t kMostTerms = 8192;
constexpr std::size_t kFewCells = 4;

/// The operator of the reduction that a term could be a step of.
std::optional<OpKind> combiner(Term term) {
  if (term->kind != TermNode::Kind::Operation || term->type == ir::Type::Index ||
      term->type == ir::Type::Bool)
    return std::nullopt;
  switch (term->op) {
    case OpKind::Add:
    case OpKind::Sub:
    case OpKind::Fma: return OpKind::Add;
    case OpKind::Mul:
    case OpKind::Min:
    case OpKind::Max:
    case OpKind::BitAnd:
    case OpKind::BitOr:
    case OpKind::BitXor: return term->op;
    default: return std::nullopt;
  }
}

/// One step of a reduction: `node`, with the running value in place of one operand.
struct Link {
  Term node = nullptr;  ///< Null for `running op term`.
  std::size_t position = 0;
  OpKind op = OpKind::Add;
  Term term = nullptr;
};

class Splitter {
 public:
  Splitter(Evaluation& evaluation, const Live& live, Sums sums)
      : evaluation_(evaluation), terms_(evaluation.terms()), live_(live), sums_(sums) {}

  void add(Update update, bool is_alone) {
    if (sums_ == Sums::Regrouped) update.value = without_zero(update.value);
    if (update.value == update.target) return;
    const bool is_steady = update.target != nullptr && update.condition == nullptr &&
                           (is_alone || position_of(update.target->operands));
    if (is_steady && split(update.value, update.target, update)) return;
    if (is_alone && sums_ != Sums::Whole) {
      const Term plain = without_long_sums(update.value, update);
      if (plain != update.value) update.phase = std::max(update.phase, Phase::Finish);
      update.value = plain;
    }
    result_.list.push_back(std::move(update));
  }

  Updates take() { return std::move(result_); }

 private:
  struct Chain {
    OpKind op;
    ir::Type type;
    bool is_regrouped;
    std::vector<Link> links;
    Term start = nullptr;
  };

  /// A variable that +0 is added to, which may have been a sum from +0 already.
  Term without_zero(Term value) {
    if (!value->is(OpKind::Add) || !ir::is_float(value->type)) return value;
    for (const std::size_t side : {0U, 1U}) {
      if (value->operands[side] != terms_.real(value->type, 0)) continue;
      const Term rest = without_zero(value->operands[1 - side]);
      if (!rest->is_element()) continue;
      result_.has_steps = true;
      return rest;
    }
    return value;
  }

  static Term bare(Term term, ir::Type type) {
    return checker::is_c_integer(type) ? low_bits(term, width(type)) : term;
  }

  bool continues(const Chain& chain, Term term) const {
    const Term node = bare(term, chain.type);
    return combiner(node) == chain.op && (width(node->type) >= width(chain.type) ||
                                          exact_range(node->op, node->operands).fits(node->type));
  }

  void gather(Chain& chain, Term term, bool is_negated) const {
    if (chain.links.size() > kMostTerms) throw Stuck("a sum has too many terms");
    const Term node = bare(term, chain.type);
    if (!continues(chain, term) || (node->is(OpKind::Fma) && is_negated)) {
      const OpKind op = is_negated ? OpKind::Sub : chain.op;
      const bool repeats = chain.op >= OpKind::Min && chain.op <= OpKind::BitOr &&
                           std::ranges::count(chain.links, node, &Link::term) > 0;
      if (!repeats) chain.links.push_back({.op = op, .term = node});
    } else if (node->is(OpKind::Fma)) {
      gather(chain, node->operands[2], false);
      chain.links.push_back({node, 2});
    } else {
      gather(chain, node->operands[0], is_negated);
      gather(chain, node->operands[1], is_negated != node->is(OpKind::Sub));
    }
  }

  /// Follows the operands that hold the running value, from the last step to the first.
  void follow(Chain& chain, Term term, Term target) const {
    while (continues(chain, term)) {
      const Term node = bare(term, chain.type);
      const auto weight = [&](std::size_t i) {
        const Term operand = node->operands[i];
        if (bare(operand, chain.type) == target) return SIZE_MAX;
        return continues(chain, operand) ? operand->depth + kMostTerms
                                         : std::size_t{operand->is_constant() ? 1U : 0U};
      };
      std::size_t position = node->is(OpKind::Fma) ? 2 : 0;
      if (position == 0 && !node->is(OpKind::Sub) && weight(1) > weight(0)) position = 1;
      chain.links.push_back({node, position});
      term = node->operands[position];
    }
    chain.start = bare(term, chain.type);
    std::ranges::reverse(chain.links);
  }

  std::optional<Chain> chain_of(Term value, Term target) const {
    const auto op = combiner(bare(value, value->type));
    if (!op || sums_ == Sums::Whole) return std::nullopt;
    const ir::Kernel& kernel = terms_.context().kernel();
    const bool may_regroup = !ir::is_float(value->type) || kernel.allows(ir::OptIn::Reassociate);
    Chain chain{*op, value->type, sums_ == Sums::Regrouped && may_regroup};
    if (!chain.is_regrouped) {
      follow(chain, value, target);
      return chain;
    }
    gather(chain, value, false);
    const auto start_from = [&](const auto& is_start) {
      const auto found = std::ranges::find_if(chain.links, [&](const Link& link) {
        return link.term != nullptr && link.op != OpKind::Sub && is_start(link.term);
      });
      if (chain.start != nullptr || found == chain.links.end()) return;
      chain.start = found->term;
      chain.links.erase(found);
    };
    start_from([&](Term term) { return term == target; });
    start_from([](Term term) { return term->is_element() && term->operands.empty(); });
    start_from([](Term term) { return term->is_constant(); });
    if (chain.start == nullptr) chain.start = evaluation_.value(checker::identity(*op, chain.type));
    if (*op == OpKind::Add && ir::is_float(chain.type)) drop_zeros(chain);
    return chain;
  }

  void drop_zeros(Chain& chain) const {
    const Term zero = terms_.real(chain.type, 0);
    bool has_one =
        chain.start == zero || (chain.start->is_element() &&
                                starts_from_zero(terms_.context().kernel(), chain.start->symbol));
    std::erase_if(chain.links, [&](const Link& link) {
      return link.term == zero && (link.op == OpKind::Sub || std::exchange(has_one, true));
    });
  }

  Term step(const Link& link, Term running) const {
    if (link.node == nullptr) return combination(terms_, link.op, running, link.term);
    std::vector<Term> operands = link.node->operands;
    operands[link.position] = terms_.cast(link.node->type, running);
    return terms_.cast(running->type, terms_.apply(link.node->op, link.node->type, operands));
  }

  void add_steps(const Chain& chain, Term running, const Update& model) {
    result_.has_steps = true;
    Update update{.target = running, .time = model.time, .writer = model.writer};
    if (chain.start != running) {
      update.value = terms_.cast(running->type, chain.start);
      update.phase = Phase::Start;
      result_.list.push_back(update);
    }
    update.phase = Phase::Main;
    for (std::size_t i = 0; i < chain.links.size(); ++i) {
      update.value = step(chain.links[i], running);
      update.step = chain.is_regrouped ? std::nullopt : std::optional(i);
      result_.list.push_back(update);
    }
  }

  bool split(Term value, Term target, const Update& model) {
    const std::optional<Chain> chain = chain_of(value, target);
    if (!chain) return false;
    const bool is_local = target->symbol->role == ir::Role::Local;
    if (chain->start == target ? chain->links.size() < 2
                               : !is_local || chain->links.size() < kLongSum)
      return false;
    add_steps(*chain, target, model);
    return true;
  }

  /// Adds up each long sum in `term` beforehand.
  Term without_long_sums(Term term, const Update& model) {
    if (term->kind != TermNode::Kind::Operation || term->size < 2 * kLongSum) return term;
    if (const auto found = replaced_.find(term); found != replaced_.end()) return found->second;
    const std::optional<Chain> chain = chain_of(term, nullptr);
    Term running = chain ? chain->start : term;
    const bool is_spare = running->is_element() && running->operands.empty() &&
                          running->type == term->type && !live_.has(running->symbol, {});
    if (chain && chain->links.size() >= (is_spare ? kLongSum / 2 : kLongSum)) {
      if (!is_spare) {
        const ir::Sym holder = evaluation_.holder(term);
        const bool is_named = holder && !live_.has(holder, {});
        result_.locals.push_back(ir::make_symbol({.name = is_named ? holder->name : "total",
                                                  .role = ir::Role::Local,
                                                  .type = term->type,
                                                  .is_scratch = true}));
        running = terms_.element(result_.locals.back(), {});
      }
      add_steps(*chain, running, model);
      return replaced_[term] = running;
    }
    std::vector<Term> operands = term->operands;
    for (Term& operand : operands) operand = without_long_sums(operand, model);
    return replaced_[term] = terms_.node(term->op, term->type, std::move(operands));
  }

  Evaluation& evaluation_;
  Terms& terms_;
  const Live& live_;
  Sums sums_;
  Updates result_;
  std::unordered_map<Term, Term> replaced_;
};

/// The value on the paths that write, of a selection whose other arms leave `old`.
Term where_written(Term value, Term old) {
  while (value->is(OpKind::Select) && (value->operands[1] == old || value->operands[2] == old))
    value = value->operands[value->operands[1] == old ? 2 : 1];
  return value;
}

}  // namespace

Updates updates_of(Evaluation& evaluation, const Live& live, Sums sums) {
  std::vector<Update> changes;
  std::map<ir::Sym, std::size_t> counts;
  for (const Cell* cell : evaluation.cells()) {
    if (!live.has(cell->buffer, cell->index)) continue;
    const Term target = evaluation.terms().element(cell->buffer, cell->index);
    if (cell->value == target) continue;
    Update update{
        .target = target, .value = cell->value, .time = cell->time, .writer = cell->writer};
    if (cell->buffer->role == ir::Role::Array && !cell->is_written->equals(1)) {
      update.condition = cell->is_written;
      update.value = where_written(cell->value, target);
    }
    changes.push_back(std::move(update));
    ++counts[cell->buffer];
  }
  Splitter splitter(evaluation, live, sums);
  for (const Update& update : changes) {
    const ir::Sym& buffer = update.target->symbol;
    splitter.add(update, counts[buffer] == 1 ||
                             (counts[buffer] <= kFewCells && update.value->size > 8 * kLongSum));
  }
  if (evaluation.result() != nullptr)
    splitter.add({.value = evaluation.result(), .phase = Phase::Return, .time = SIZE_MAX}, true);
  return splitter.take();
}

}  // namespace lw::rewrites::rolling
