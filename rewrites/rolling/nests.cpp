#include "rewrites/rolling/nests.h"

#include <algorithm>
#include <numeric>

#include "checker/unrolled/rules.h"

namespace lw::rewrites::rolling {
namespace {

using namespace checker::unrolled;
using ir::Type;
using ir::Wide;
using Column = std::vector<Term>;  ///< The same part of each of several updates.
using Rows = std::vector<std::size_t>;

constexpr std::size_t kLongestPeriod = 8;
/// Among irregular updates, fewer in a row are a coincidence.
constexpr std::size_t kShortestPiece = 4;

bool is_loaded(Term term) {
  return term->is_element() || std::ranges::any_of(term->operands, is_loaded);
}

/// A term as an index that may differ between updates, and parts that must have one shape.
struct Parts {
  Term index = nullptr;
  std::vector<Term> inner;
  std::vector<Wide> coefficients;  ///< Of `inner`, in an index.
  bool is_sum = false;
};

Parts parts_of(Terms& terms, Term term) {
  if (term->is_constant() && checker::is_c_integer(term->type) && term->range.fits(Type::I32))
    return {terms.index(term->value)};
  if (term->type != Type::Index || term->is_element()) return {nullptr, term->operands};
  if (!is_loaded(term)) return {.index = term, .is_sum = true};
  if (term->kind != TermNode::Kind::Sum) return {terms.index(0), {term}, {1}, true};
  Parts parts{.index = terms.index(term->value), .is_sum = true};
  for (std::size_t i = 0; i < term->operands.size(); ++i) {
    const Term operand = term->operands[i];
    if (is_loaded(operand)) {
      parts.inner.push_back(operand);
      parts.coefficients.push_back(term->coefficients[i]);
    } else {
      parts.index =
          terms.plus(parts.index, terms.times(operand, terms.index(term->coefficients[i])));
    }
  }
  return parts;
}

/// The parts of an operand of a sum are its own operands.
Parts parts_of(Terms& terms, Term term, bool is_summand) {
  return is_summand ? Parts{nullptr, term->operands} : parts_of(terms, term);
}

/// Numbers the terms so that those which differ only in indices get the same number.
class Shapes {
 public:
  Shapes(Terms& terms, bool counts_constants)
      : terms_(terms), counts_constants_(counts_constants) {}

  Wide of(Term term, bool is_summand = false) {
    if (term == nullptr) return -1;
    if (const auto found = known_.find({term, is_summand}); found != known_.end())
      return found->second;
    const Parts parts = parts_of(terms_, term, is_summand);
    std::vector<Wide> key = {static_cast<Wide>(term->type), parts.is_sum ? 1 : 0};
    if (parts.is_sum) {
      key.insert(key.end(), parts.coefficients.begin(), parts.coefficients.end());
    } else {
      key.push_back(static_cast<Wide>(term->kind));
      key.push_back(static_cast<Wide>(term->op));
      key.push_back(counts_constants_ && parts.index != nullptr ? 0 : term->value);
      key.push_back(symbols_.try_emplace(term->symbol.get(), symbols_.size()).first->second);
    }
    for (const Term inner : parts.inner) key.push_back(of(inner, parts.is_sum));
    return known_[{term, is_summand}] = numbers_.try_emplace(key, numbers_.size()).first->second;
  }

 private:
  Terms& terms_;
  bool counts_constants_;
  std::map<std::pair<Term, bool>, Wide> known_;
  std::map<const ir::Symbol*, Wide> symbols_;
  std::map<std::vector<Wide>, Wide> numbers_;
};

bool is_uniform(const Column& column) {
  return std::ranges::count(column, column[0]) == std::ssize(column);
}

std::vector<Parts> parts_of(Terms& terms, const Column& column, bool is_summand) {
  std::vector<Parts> parts;
  parts.reserve(column.size());
  for (const Term term : column) parts.push_back(parts_of(terms, term, is_summand));
  return parts;
}

Column inner_column(const std::vector<Parts>& parts, std::size_t position) {
  Column column;
  column.reserve(parts.size());
  for (const Parts& each : parts) column.push_back(each.inner[position]);
  return column;
}

/// Updates of one shape, with the indices in which they differ.
class Table {
 public:
  Table(Terms& terms, std::vector<Update> updates) : terms_(terms), updates_(std::move(updates)) {
    keys_.resize(updates_.size());
    for (const auto part : {&Update::target, &Update::value, &Update::condition}) {
      Column column;
      for (const Update& update : updates_) column.push_back(update.*part);
      add_columns(column, false);
    }
  }

  /// Each piece is a nest with one series.
  std::vector<Nest> pieces() const {
    const Rows rows = ordered();
    std::vector<Nest> found = pieces_of(rows, 1);
    // Updates may take turns, as those of a pixel's channels do.
    for (std::size_t period = 2; period <= kLongestPeriod && found.size() > 1; ++period) {
      if (rows.size() % period != 0 || rows.size() == period) continue;
      std::vector<Nest> turns;
      for (std::size_t start = 0; start < period; ++start) {
        Rows some;
        for (std::size_t i = start; i < rows.size(); i += period) some.push_back(rows[i]);
        std::ranges::move(pieces_of(some, 1), std::back_inserter(turns));
      }
      const auto is_alike = [&](const Nest& nest) { return nest.extents == turns[0].extents; };
      if (turns.size() == period && std::ranges::all_of(turns, is_alike)) return turns;
    }
    return found.size() > 1 ? pieces_of(rows, kShortestPiece) : found;
  }

 private:
  /// An index less that of the first update, as the coefficient of each of its terms.
  using Offset = std::vector<Wide>;

  void add_columns(const Column& column, bool is_summand) {
    if (is_uniform(column) || !seen_.emplace(column, is_summand).second) return;
    const std::vector<Parts> parts = parts_of(terms_, column, is_summand);
    if (parts[0].index != nullptr) add_indices(parts);
    for (std::size_t i = 0; i < parts[0].inner.size(); ++i)
      add_columns(inner_column(parts, i), parts[0].is_sum);
  }

  void add_indices(const std::vector<Parts>& parts) {
    std::map<std::size_t, Offset> multiples;
    Offset constants;
    for (std::size_t row = 0; row < parts.size(); ++row) {
      const Term difference = terms_.minus(parts[row].index, parts[0].index);
      const auto add = [&](Term part, Wide coefficient) {
        multiples.try_emplace(part->id, parts.size()).first->second[row] = coefficient;
      };
      constants.push_back(difference->value);
      if (difference->kind == TermNode::Kind::Sum) {
        for (std::size_t i = 0; i < difference->operands.size(); ++i)
          add(difference->operands[i], difference->coefficients[i]);
      } else if (!difference->is_constant()) {
        add(difference, 1);
      }
    }
    for (std::size_t row = 0; row < parts.size(); ++row) {
      for (const auto& [id, coefficients] : multiples) keys_[row].push_back(coefficients[row]);
      keys_[row].push_back(constants[row]);
    }
  }

  /// The first step of each target, by ascending indices; then the second, and so on.
  Rows ordered() const {
    Rows rows(updates_.size());
    std::iota(rows.begin(), rows.end(), 0);
    std::ranges::sort(rows, {}, [&](std::size_t row) {
      return std::pair<const Offset&, std::size_t>(keys_[row], row);
    });
    std::vector<std::pair<std::size_t, std::size_t>> places(rows.size());
    std::unordered_map<Term, std::size_t> steps;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Update& update = updates_[rows[i]];
      places[rows[i]] = {update.step ? *update.step : steps[update.target]++, i};
    }
    std::ranges::sort(rows, {}, [&](std::size_t row) { return places[row]; });
    return rows;
  }

  /// Whether going on by `stride` rows changes the indices at `from` as it does at the first.
  bool is_step(const std::size_t* rows, std::size_t from, std::size_t stride) const {
    for (std::size_t c = 0; c < keys_[0].size(); ++c) {
      if (keys_[rows[from + stride]][c] - keys_[rows[from]][c] !=
          keys_[rows[stride]][c] - keys_[rows[0]][c])
        return false;
    }
    return true;
  }

  /// Updates that make no nest of at least `least` stay single.
  std::vector<Nest> pieces_of(const Rows& rows, std::size_t least) const {
    std::vector<Nest> found;
    for (std::size_t start = 0; start < rows.size();) {
      const std::size_t* rest = &rows[start];
      Nest nest{.body = {{updates_[rest[0]]}}};
      std::size_t block = 1;
      for (;;) {
        std::size_t regular = 0;
        while (start + regular + block < rows.size() && is_step(rest, regular, block)) ++regular;
        const std::size_t count = regular / block + 1;
        if (count < 2) break;
        nest.extents.insert(nest.extents.begin(), static_cast<std::int64_t>(count));
        nest.body[0].next.insert(nest.body[0].next.begin(), updates_[rest[block]]);
        block *= count;
      }
      found.push_back(block >= least ? std::move(nest) : Nest{.body = {{updates_[rest[0]]}}});
      start += block >= least ? block : 1;
    }
    return found;
  }

  Terms& terms_;
  std::vector<Update> updates_;
  std::vector<Offset> keys_;  ///< For each update, all its indices.
  std::set<std::pair<Column, bool>> seen_;
};

class Generaliser {
 public:
  Generaliser(Terms& terms, const std::vector<Term>& counters,
              std::unordered_map<Term, Term>& origins)
      : terms_(terms), counters_(counters), origins_(origins) {}

  Term of(const Column& samples, bool is_summand) {
    if (const auto found = done_.find({samples, is_summand}); found != done_.end())
      return found->second;
    const Term first = samples[0];
    const std::vector<Parts> parts = parts_of(terms_, samples, is_summand);
    std::vector<Term> inner;
    for (std::size_t i = 0; i < parts[0].inner.size(); ++i)
      inner.push_back(of(inner_column(parts, i), parts[0].is_sum));
    Term result = parts[0].index;
    if (is_uniform(samples)) {
      result = first;
    } else if (result == nullptr) {
      result = first->is_element() ? terms_.element(first->symbol, inner)
                                   : terms_.node(first->op, first->type, inner);
    } else {
      for (std::size_t d = 0; d < counters_.size(); ++d) {
        const Term step = terms_.minus(parts[d + 1].index, parts[0].index);
        result = terms_.plus(result, terms_.times(step, counters_[d]));
      }
      for (std::size_t i = 0; i < inner.size(); ++i)
        result =
            terms_.plus(result, terms_.times(inner[i], terms_.index(parts[0].coefficients[i])));
      result = terms_.cast(first->type, result);
    }
    origins_.try_emplace(result, first);
    return done_[{samples, is_summand}] = result;
  }

 private:
  Terms& terms_;
  const std::vector<Term>& counters_;
  std::unordered_map<Term, Term>& origins_;
  std::map<std::pair<Column, bool>, Term> done_;
};

}  // namespace

std::vector<Nest> nests_of(Terms& terms, const std::vector<Update>& updates,
                           bool counts_constants) {
  Shapes shapes(terms, counts_constants);
  std::map<std::array<Wide, 4>, std::vector<Update>> groups;
  for (const Update& update : updates) {
    const std::array key = {static_cast<Wide>(update.phase), shapes.of(update.target),
                            shapes.of(update.value), shapes.of(update.condition)};
    groups[key].push_back(update);
  }
  std::multimap<std::tuple<Phase, std::size_t, std::size_t>, Nest> pieces;
  for (auto& [key, group] : groups) {
    for (Nest& piece : Table(terms, std::move(group)).pieces()) {
      const Update& first = piece.body[0].first;
      const std::tuple place(first.phase, first.time, first.step.value_or(0));
      pieces.emplace(place, std::move(piece));
    }
  }
  std::vector<Nest> nests;
  for (const auto& [place, piece] : pieces) {
    const Update& first = piece.body[0].first;
    // The steps of one target keep their order, so they join only the nest just before them.
    auto host = nests.rbegin();
    while (host != nests.rend() && host->extents != piece.extents && first.step.value_or(0) == 0)
      ++host;
    if (host != nests.rend() && host->extents == piece.extents &&
        host->body[0].first.phase == first.phase) {
      host->body.push_back(piece.body[0]);
    } else {
      nests.push_back(piece);
    }
  }
  return nests;
}

Term generalised(Terms& terms, const std::vector<Term>& samples, const std::vector<Term>& counters,
                 std::unordered_map<Term, Term>& origins) {
  return samples[0] == nullptr ? nullptr : Generaliser(terms, counters, origins).of(samples, false);
}

}  // namespace lw::rewrites::rolling
