#include "checker/dependence.h"

#include <algorithm>

#include "checker/bounds.h"
#include "checker/ledger.h"
#include "checker/openmp.h"
#include "checker/reduction.h"
#include "checker/solver.h"
#include "checker/update.h"
#include "ir/polynomial.h"
#include "ir/pragma.h"
#include "ir/simplify.h"

namespace lw::checker {
namespace {

using ir::Expr;
using Accesses = std::vector<Access>;

constexpr const char* kRace = "two iterations would race for an element";

/// Decides one pair, given the conditions under which it conflicts.
using Judge = std::function<Verdict(const Instance&, const Instance&, const std::vector<Expr>&)>;

/// A refuted pair is reported in preference to an undecided one.
Verdict judge_pairs(const Accesses& first, const Accesses& second,
                    const std::vector<ir::Sym>& written, const Pairing& chosen,
                    const Judge& judge) {
  const auto changes = [&](const ir::Sym& buffer) {
    return std::ranges::count(written, buffer) > 0;
  };
  const auto instances = [&](const Accesses& accesses) {
    std::vector<Instance> result;
    for (const Access& access : accesses) {
      if (changes(access.buffer)) result.emplace_back(access, changes);
    }
    return result;
  };
  const std::vector<Instance> later = instances(second);
  Verdict undecided;
  for (const Instance& a : instances(first)) {
    for (const Instance& b : later) {
      if (a.access().buffer != b.access().buffer || !(a.access().is_write || b.access().is_write))
        continue;
      std::vector<Expr> conflict = a.conditions();
      conflict.insert(conflict.end(), b.conditions().begin(), b.conditions().end());
      for (const Expr& equal : same_element(a, b)) conflict.push_back(equal);
      conflict.push_back(chosen(a, b));
      if (ir::constant(conflict.back()) == 0) continue;
      Verdict verdict = judge(a, b, conflict);
      if (verdict.kind == Verdict::Kind::Refuted) return verdict;
      if (undecided) undecided = std::move(verdict);
    }
  }
  return undecided;
}

Judge forbidding(const Context& context, const std::string& rule, const std::string& consequence) {
  return [=, &context](const Instance& a, const Instance& b, const std::vector<Expr>& conflict) {
    return never(context, conflict, {rule, consequence, b.access().stmt->origin.where}, {&a, &b});
  };
}

std::string consequence_of_swap(const Access& earlier, const Access& later) {
  if (!later.is_write) return "an element would be read before it is written";
  return earlier.is_write ? "two writes to an element would trade places"
                          : "an element would be overwritten before it is read";
}

/// Whether each iteration keeps to a band of one dimension that no other iteration enters.
/// This costs one question an access, where the general test costs one a pair.
bool keeps_to_bands(const Context& context, const ir::Stmt& loop, const Accesses& accesses,
                    std::size_t dimension) {
  const ir::Sym& counter = ir::as<ir::For>(loop)->counter;
  const Access& sample = accesses.front();
  const auto parts = ir::Polynomial(sample.index[dimension]).linear_in(counter);
  const std::int64_t stride = parts ? parts->slope.constant().value_or(0) : 0;
  if (!parts || stride == 0) return false;
  const Expr start = bounds_over(context, sample.path, parts->rest.expr()).low;
  if (!start) return false;
  const Expr band = start + ir::var(counter) * stride;
  return std::ranges::all_of(accesses, [&](const Access& access) {
    const Expr offset = ir::simplify(access.index[dimension] - band);
    return context.inside(access.path).surely(ir::all_of({offset >= 0, offset < std::abs(stride)}));
  });
}

/// That a quotient and a remainder together fix their dividend, for each division by a variable in
/// the subscripts of `a`. The solver is slow to find this, and collapsed loops rest on it.
Expr division_facts(const Instance& a, const Instance& b) {
  std::vector<Expr> facts;
  for (const Expr& subscript : a.access().index) {
    ir::contains(subscript, [&](const Expr& part) {
      const ir::Op* division = ir::as_op(part, ir::OpKind::Div);
      if (division == nullptr || part.type() != ir::Type::Index ||
          ir::constant(division->operands[1]) || ir::reads_memory(part))
        return false;
      const Expr x = a.rename(division->operands[0]);
      const Expr y = b.rename(division->operands[0]);
      const Expr m = a.rename(division->operands[1]);
      facts.push_back(ir::any_of({ir::eq(x, y), ir::ne(x / m, y / m), ir::ne(x % m, y % m)}));
      return false;
    });
  }
  return ir::all_of(facts);
}

}  // namespace

Verdict no_conflict(const Context& context, const ir::Block& first, const ir::Block& second,
                    const Pairing& chosen, const std::string& consequence) {
  return judge_pairs(accesses(first), accesses(second),
                     ir::written_buffers(ir::concat(first, second)), chosen,
                     forbidding(context, "dependence", consequence));
}

Commutation commute(const Context& context, const ir::Block& first, const ir::Block& second,
                    const Pairing& swapped) {
  Commutation result;
  const auto judge = [&](const Instance& a, const Instance& b, const std::vector<Expr>& conflict) {
    const auto reduction = reduction_operator(a.access());
    const bool regroups = reduction && reduction == reduction_operator(b.access());
    const bool is_exact = !ir::is_float(a.access().buffer->type);
    if (regroups &&
        may_regroup(context.kernel(), a.access().buffer, {a.access().stmt, b.access().stmt})) {
      if (is_exact &&
          context.solver().solve(context.facts_and(conflict)).satisfiable != Satisfiable::No) {
        result.reductions.push_back(a.access().stmt->id);
        result.reductions.push_back(b.access().stmt->id);
      }
      return Verdict();
    }
    const std::string consequence = regroups ? "a floating-point reduction would be regrouped"
                                             : consequence_of_swap(a.access(), b.access());
    Verdict verdict =
        forbidding(context, regroups ? "rounding" : "dependence", consequence)(a, b, conflict);
    if (regroups) verdict.help = "k:allow(\"reassociate\") permits this, and may change the result";
    return verdict;
  };
  result.verdict = judge_pairs(accesses(first), accesses(second),
                               ir::written_buffers(ir::concat(first, second)), swapped, judge);
  return result;
}

Verdict independent(const Context& context, const ir::Stmt& loop) {
  const ir::Sym& counter = ir::as<ir::For>(loop)->counter;
  const std::vector<ir::Sym> written = ir::written_buffers({loop});
  const Accesses all = accesses({loop});
  for (const ir::Sym& buffer : written) {
    Accesses shared;
    std::ranges::copy_if(all, std::back_inserter(shared), [&](const Access& access) {
      return access.buffer == buffer && access.private_depth == 0;
    });
    const auto& pragma = ir::as<ir::For>(loop)->pragma;
    bool is_settled = shared.empty() || (pragma && pragma->has_threads &&
                                         clause_reduction(context.kernel(), loop, buffer));
    for (std::size_t d = 0; d < buffer->rank() && !is_settled; ++d)
      is_settled = keeps_to_bands(context, loop, shared, d);
    if (is_settled) {
      Ledger::note_ruled_out("race", kRace);
      continue;
    }
    Verdict verdict = judge_pairs(
        shared, shared, written,
        [&](const Instance& a, const Instance& b) {
          return ir::all_of({a[counter] < b[counter], division_facts(a, b)});
        },
        [&](const Instance& a, const Instance& b, const std::vector<Expr>& conflict) {
          if (may_interleave(context.kernel(), a.access(), b.access())) return Verdict();
          return forbidding(context, "race", kRace)(a, b, conflict);
        });
    if (!verdict) return verdict;
  }
  return {};
}

}  // namespace lw::checker
