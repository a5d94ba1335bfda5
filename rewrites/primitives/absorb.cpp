#include <fmt/core.h>

#include <numeric>

#include "checker/unrolled/same_effect.h"
#include "ir/polynomial.h"
#include "ir/simplify.h"
#include "rewrites/loops.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rolling/proposals.h"
#include "rewrites/run.h"

namespace lw::rewrites {
namespace {

using namespace checker::unrolled;
using ir::Expr;

constexpr std::int64_t kLargestModulus = 512;

/// What a division, a shift or a mask rounds its first operand by; 1 for anything else.
std::int64_t divisor_of(const ir::Op& op) {
  const auto* right = op.operands.back().as<ir::Int>();
  const std::int64_t value = right != nullptr ? right->value : 0;
  std::int64_t divisor = 1;
  if (op.kind == ir::OpKind::Div || op.kind == ir::OpKind::Rem) divisor = value;
  if (op.kind == ir::OpKind::Shr && value > 0 && value < 16) divisor = std::int64_t{1} << value;
  if (op.kind == ir::OpKind::BitAnd) divisor = value & -std::max(value, -INT64_MAX);
  return divisor > 1 && divisor <= kLargestModulus ? divisor : 1;
}

bool is_scaled(const Expr& dividend) {
  return ir::contains(dividend, [](const Expr& part) {
    return ir::as_op(part, ir::OpKind::Mul) != nullptr ||
           ir::as_op(part, ir::OpKind::Shl) != nullptr;
  });
}

/// The innermost dividend of a bound, and a step of it after which the bound's roundings repeat.
Cases cases_for(const Expr& bound) {
  const auto* op = bound.as<ir::Op>();
  if (op == nullptr) return {bound, 1};
  std::optional<Cases> found;
  for (const Expr& operand : op->operands) {
    const Cases inner = cases_for(operand);
    if (inner.modulus == 1) continue;
    found = found ? Cases{found->index, std::lcm(found->modulus, inner.modulus)} : inner;
  }
  const std::int64_t divisor = divisor_of(*op);
  if (!found) return {divisor > 1 ? ir::cast(ir::Type::Index, op->operands[0]) : bound, divisor};
  const std::int64_t modulus =
      is_scaled(op->operands[0]) ? std::lcm(found->modulus, divisor) : found->modulus * divisor;
  return {found->index, std::min(modulus, kLargestModulus)};
}

/// Guesses where a loop would have to end to do the work of what follows it, by trying a few sizes.
struct Guess {
  const checker::Context& context;
  const Known& known;
  const Live& live;
  const ir::For& loop;
  const ir::Block& rest;
  const ir::Block& kept;  ///< Those of `rest` that still follow the loop.
  const Cases& cases;

  /// Null if none is found.
  Expr bound() const {
    const std::int64_t modulus = cases.modulus;
    const std::int64_t size = 4 * modulus;
    const std::int64_t rise =
        ir::constant_difference(end_at(size + modulus, {}, 0), end_at(size, {}, 0)).value_or(0);
    if (rise < 0 || rise > kLargestModulus) return {};
    const Expr high = end_at(size + modulus - 1, rest, 2 * rise + 8);
    const Expr low = high ? end_at(size, rest, 2 * rise + 8) : Expr();
    if (!low || rise == 0) return low;
    const std::int64_t spread = ir::constant_difference(high, low).value_or(rise);
    const std::int64_t granule = modulus - spread * modulus / rise;
    if (granule < 1 || modulus % granule != 0) return {};
    const std::int64_t scale = rise * granule / modulus;
    return ir::simplify(scale * (cases.index / granule) + low - scale * (size / granule));
  }

  /// Where the index is `size`. Null if it takes more than `most` further iterations.
  Expr end_at(std::int64_t size, const ir::Block& work, std::int64_t most) const {
    Terms terms(context);
    cases.fix(terms, terms.index(size));
    Evaluation old(terms, known);
    Evaluation next(terms, known);
    Term end = old.value(loop.upper);
    old.run(work);
    const auto is_enough = [&] {
      if (kept.empty() || work.empty()) return has_same_effect(old, next, live);
      Evaluation finished = next;
      return has_same_effect(old, finished, kept, live);
    };
    for (; !is_enough(); end = terms.plus(end, terms.index(1))) {
      if (most-- == 0) return {};
      next.run_iteration(loop, end);
    }
    return expression(end);
  }
};

/// The assignments that pass the loop's results on to a tail which keeps them elsewhere, as
/// `*result = sum` does.
ir::Block handing_over(const ir::Block& rest) {
  ir::Block found;
  for (const ir::Stmt& stmt : rest) {
    if (!ir::blocks(stmt).empty()) return found;
    if (ir::as<ir::Assign>(stmt) != nullptr) found.push_back(stmt);
  }
  return {};
}

/// For a tail that is a part of the returned value: the return of the loop's own result.
ir::Block returning(const ir::For& loop, const ir::Block& rest) {
  const auto* exit = rest.empty() ? nullptr : ir::as<ir::Return>(rest.back());
  if (exit == nullptr || !exit->value) return {};
  for (const ir::Sym& local : ir::written_buffers(loop.body)) {
    if (local->rank() == 0 && local->type == exit->value.type() && ir::mentions(exit->value, local))
      return {ir::with_node(rest.back(), ir::Return{ir::load(local, {})})};
  }
  return {};
}

List absorb(Rewrite& rw, const Arguments& args) {
  rw.intend("lengthen " + quoted(rw.site(args["loop"]).stmt()));
  const Run run = run_between(rw, args["loop"], args["through"]);
  const ir::Stmt& stmt = run.statements[0];
  const ir::For& loop = loop_of(stmt);
  if (loop.level != ir::Level::Serial || loop.pragma) rw.unsupported("it is a parallel loop", stmt);
  const ir::Block rest(run.statements.begin() + 1, run.statements.end());
  const checker::Context context = rw.context(run.start);
  const Cases cases = cases_for(loop.upper);
  Expr upper;
  ir::Block kept;
  try {
    const Known known = known_at(rw.entry(), Run{run.start, {stmt}}.end());
    const Live live = live_at(run.end());
    const auto proved_bound = [&] {
      const Expr guess = Guess{context, known, live, loop, rest, kept, cases}.bound();
      return guess && absorbs(context, known, stmt, guess, rest, live, cases, kept) ? guess
                                                                                    : Expr();
    };
    upper = proved_bound();
    for (const ir::Block& finish : {handing_over(rest), returning(loop, rest)}) {
      if (upper || finish.empty() || !is_in_scope(finish, run.start)) continue;
      kept = finish;
      upper = proved_bound();
    }
  } catch (const Stuck& stuck) {
    rw.unsupported(stuck.what(), run.statements.back());
  }
  if (!upper)
    rw.unsupported("this is not proved to do just what more iterations would",
                   run.statements.back());
  rw.replace(run.start,
             rolling::with_declarations(ir::concat({with_range(stmt, loop.lower, upper)}, kept),
                                        rest, run.later()),
             run.statements.size());
  return {handle(stmt)};
}

}  // namespace

Primitive absorb_primitive() {
  return Primitive{
      "absorb", absorb,
      "Let a loop run on in place of the tail that follows it, in whatever form: "
      "loops, conditions or masks. The new bound is inferred, and the two are compared "
      "for every remainder of the size. Assignments between the two stay if they are needed."}
      .param("loop", Kind::Loop, "one whose inner loops have constant trip counts")
      .option("through", Kind::Statement,
              "the last statement of the tail; without one, the bound is only restated")
      .returns("the loop");
}

}  // namespace lw::rewrites
