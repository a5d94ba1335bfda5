#include "engine/equiv.h"

#include <algorithm>
#include <map>

#include "checker/equiv/lockstep.h"
#include "engine/equiv_directives.h"
#include "engine/loop_forms.h"
#include "ir/print.h"
#include "ir/traverse.h"
#include "ir/undefined.h"

namespace lw::engine {
namespace {

namespace equiv = checker::equiv;
using ir::OptIn;
using OptIns = std::vector<OptIn>;

constexpr std::int64_t kUsualLimit = 64;
constexpr std::int64_t kWorkOfInduction = 20'000'000;
constexpr std::int64_t kUsualWork = 20'000'000;
constexpr std::int64_t kWorkWhenAsked = 400'000'000;
constexpr std::size_t kLargestReformed = 80;  ///< In statements.

bool has_expression(const equiv::Pair& pair, const std::function<bool(const ir::Expr&)>& test) {
  bool found = false;
  for (const ir::Kernel* kernel : {&pair.first, &pair.second}) {
    ir::walk(kernel->body, [&](const ir::Stmt& stmt) {
      for (const ir::Expr& expr : ir::expressions(stmt))
        found = found || (expr && ir::contains(expr, test));
    });
  }
  return found;
}

/// Those that could bear on a proof about these kernels.
OptIns relevant_opt_ins(const equiv::Pair& pair) {
  const auto has = [&](ir::OpKind kind) {
    return has_expression(pair, [&](const ir::Expr& e) {
      return ir::is_float(e.type()) && ir::as_op(e, kind) != nullptr;
    });
  };
  if (!has_expression(pair, [](const ir::Expr& expr) { return ir::is_float(expr.type()); }))
    return {};
  OptIns relevant = {OptIn::Reassociate, OptIn::Finite};
  if (has(ir::OpKind::Fma)) relevant.insert(relevant.begin(), OptIn::Contract);
  if (has(ir::OpKind::Div)) relevant.push_back(OptIn::Approximate);
  if (std::ranges::count(opt_ins_of_directives(pair.second), OptIn::Nondeterministic) > 0)
    relevant.push_back(OptIn::Nondeterministic);
  return relevant;
}

class Judge {
 public:
  Judge(const EquivQuestion& question, std::optional<std::int64_t> up_to)
      : question_(question), pair_(question.pair), up_to_(up_to) {}

  /// `excused` are the opt-ins under which a difference must still be one.
  Finding attempt(const OptIns& allowed, const OptIns& excused, bool needs_induction = false) {
    Finding finding = in_order(allowed, excused, needs_induction);
    if (finding.kind < Finding::Kind::EqualUpTo) return finding;
    ledger_.work_left = kWorkOfInduction;
    const std::optional<Note> doubt = doubt_about_directives(
        pair_, allowed, solver_,
        [&](const ir::Kernel& kernel) { return accept_guards(kernel, finding.guards); });
    return doubt ? Finding{.coverage = {.obstacle = doubt}} : finding;
  }

  /// Drops each opt-in that the finding holds without.
  Finding least(Finding finding) {
    const OptIns all = finding.needs;
    for (auto opt_in = all.rbegin(); opt_in != all.rend(); ++opt_in) {
      OptIns fewer = finding.needs;
      std::erase(fewer, *opt_in);
      if (Finding other = attempt(
              fewer, fewer, finding.kind == Finding::Kind::Equal && finding.coverage.points == 0);
          other.kind >= finding.kind)
        finding = std::move(other);
    }
    return finding;
  }

 private:
  /// With every loop run in order.
  Finding in_order(const OptIns& allowed, const OptIns& excused, bool needs_induction) {
    Finding finding{.needs = allowed};
    const equiv::Tested tested = equiv::test(pair_, excused);
    finding.coverage.example = tested.example;
    // Where no input is known on which the first is defined, induction could prove anything.
    if (tested.inputs > 0 && is_equal_by_induction(allowed, finding)) {
      finding.kind = Finding::Kind::Equal;
      return finding;
    }
    finding.guards.clear();
    if (!tested.example && !needs_induction) {
      ledger_.work_left = up_to_ ? kWorkWhenAsked : kUsualWork;
      finding.coverage =
          equiv::compare_up_to(pair_, allowed, excused, up_to_.value_or(kUsualLimit), ledger_);
    }
    const equiv::Coverage& coverage = finding.coverage;
    const bool is_far_enough =
        up_to_ ? coverage.limit == *up_to_
               : coverage.limit > 0 && (!coverage.obstacle || coverage.is_out_of_work);
    if (coverage.example) {
      finding.kind = Finding::Kind::Different;
    } else if (coverage.points > 0 && (coverage.is_complete || is_far_enough)) {
      finding.kind = coverage.is_complete ? Finding::Kind::Equal : Finding::Kind::EqualUpTo;
      finding.method = "by symbolic execution of every size that can occur";
    }
    return finding;
  }

  bool is_equal_by_induction(const OptIns& allowed, Finding& finding) {
    finding.method = "by induction over their loops";
    return std::ranges::all_of(pair_.placements(), [&](const equiv::Placement& placement) {
      ledger_.work_left = kWorkOfInduction;
      return equiv::run_in_lockstep(pair_, placement, pair_.first, pair_.second, allowed,
                                    ledger_) ||
             is_equal_when_reformed(placement, allowed, finding) ||
             is_equal_when_lifted(placement, allowed, finding);
    });
  }

  /// A guard that a rewrite rests on must be declared, or be about strides or overflow.
  bool accept_guards(const ir::Kernel& kernel, std::vector<std::string>& assumed) {
    const auto is_excusable = [&](const ir::Expr& part) {
      const auto* scalar = part.as<ir::Var>();
      return ir::constant(part).value_or(0) >= INT32_MAX ||
             (scalar != nullptr &&
              pair_.uses.at(equiv::position_of(kernel, scalar->symbol)) == equiv::Use::Stride);
    };
    return std::ranges::all_of(kernel.guarded, [&](const ir::Fact& guard) {
      if (equiv::is_declared(pair_, kernel, guard.condition, ledger_)) return true;
      const std::string text = ir::to_string(guard.condition);
      if (std::ranges::count(assumed, text) == 0) assumed.push_back(text);
      return ir::contains(guard.condition, is_excusable);
    });
  }

  bool is_equal_when_reformed(const equiv::Placement& placement, const OptIns& allowed,
                              Finding& finding) {
    // Without these the first is only defined more often, and no rewrite needs a guard for them.
    ir::Kernel trusted = pair_.first;
    std::erase_if(trusted.obligations, [](const ir::Obligation& obligation) {
      return obligation.otherwise.ends_with(ir::kUndefined);
    });
    std::array kernels = {placed(trusted, placement), placed(pair_.second, placement)};
    for (std::optional<ir::Kernel>& kernel : kernels) {
      if (!kernel || ir::count_statements(kernel->body) > kLargestReformed) return false;
      kernel->allowed = allowed;
    }
    for (const LoopForm form : {LoopForm::Sorted, LoopForm::Fused, LoopForm::Distributed}) {
      const std::optional<Reformed> first = reformed(*kernels[0], form, solver_);
      const std::optional<Reformed> second = reformed(*kernels[1], form, solver_);
      if (!first || !second) return false;
      if ((!first->has_changed && !second->has_changed) || !second->keeps_faults) continue;
      std::vector<std::string> guards = finding.guards;
      ledger_.work_left = kWorkOfInduction / 4;
      if (!accept_guards(first->kernel, guards) || !accept_guards(second->kernel, guards) ||
          !equiv::run_in_lockstep(pair_, placement, first->kernel, second->kernel, allowed,
                                  ledger_))
        continue;
      finding.guards = guards;
      finding.method = "by induction, " + std::string(describe(form));
      return true;
    }
    return false;
  }

  /// Only the first is lifted: lifting may drop a load, which must not hide one of the second's.
  bool is_equal_when_lifted(const equiv::Placement& placement, const OptIns& allowed,
                            Finding& finding) {
    const auto [entry, is_new] = lifted_.try_emplace(allowed);
    if (is_new) entry->second = lifted(question_.sides[0], allowed);
    const std::optional<ir::Kernel>& plain = entry->second;
    if (!plain || plain->parameters.size() != pair_.size()) return false;
    ledger_.work_left = kWorkOfInduction;
    // Its steps were proved for separate arrays.
    const bool is_apart = placement == pair_.placements().front();
    finding.method = "by induction, after lifting '" + pair_.first.name + "'";
    return accept_guards(*plain, finding.guards) &&
           (is_apart ||
            equiv::run_in_lockstep(pair_, placement, pair_.first, *plain, allowed, ledger_)) &&
           equiv::run_in_lockstep(pair_, placement, *plain, pair_.second, allowed, ledger_);
  }

  const EquivQuestion& question_;
  const equiv::Pair& pair_;
  std::optional<std::int64_t> up_to_;
  equiv::Ledger ledger_;
  checker::Solver solver_;
  std::map<OptIns, std::optional<ir::Kernel>> lifted_;
};

}  // namespace

Judgement judge(const EquivQuestion& question, std::optional<std::int64_t> up_to) {
  const OptIns relevant = relevant_opt_ins(question.pair);
  OptIns allowed;
  std::ranges::set_intersection(relevant, question.allowed, std::back_inserter(allowed));
  Judge judge(question, up_to);
  const Finding finding = judge.attempt(allowed, relevant.empty() ? relevant : question.allowed);
  if (finding.kind >= Finding::Kind::EqualUpTo) return {judge.least(finding)};
  if (allowed == relevant) return {finding};
  const Finding loose = judge.attempt(relevant, relevant);
  if (loose.kind < Finding::Kind::EqualUpTo) return {finding};
  return {finding, judge.least(loose)};
}

}  // namespace lw::engine
