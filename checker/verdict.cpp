#include "checker/verdict.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "checker/ledger.h"
#include "checker/solver.h"

namespace lw::checker {
namespace {

using ir::Expr;

/// The parameters that the question is about, and the enclosing counters.
std::vector<ir::Sym> shown_symbols(const Context& context, const std::vector<Expr>& question) {
  std::vector<ir::Sym> shown;
  for (const ir::Sym& parameter : context.kernel().parameters) {
    if (parameter->role != ir::Role::Parameter || !ir::is_integer(parameter->type)) continue;
    if (std::ranges::any_of(question,
                            [&](const Expr& part) { return ir::mentions(part, parameter); }))
      shown.push_back(parameter);
  }
  shown.insert(shown.end(), context.counters().begin(), context.counters().end());
  return shown;
}

std::vector<Expr> witness_terms(const std::vector<ir::Sym>& shown,
                                const std::vector<const Instance*>& instances) {
  std::vector<Expr> wanted;
  wanted.reserve(shown.size());
  for (const ir::Sym& symbol : shown) wanted.push_back(ir::var(symbol));
  for (const Instance* instance : instances) {
    for (const auto& [counter, value] : instance->counters()) wanted.push_back(value);
    wanted.insert(wanted.end(), instance->index().begin(), instance->index().end());
  }
  return wanted;
}

/// `values` are those of `witness_terms`.
std::vector<std::string> witness_lines(const std::vector<ir::Sym>& shown,
                                       const std::vector<const Instance*>& instances,
                                       const std::vector<std::int64_t>& values) {
  auto next = values.begin();
  const auto binding = [&](const ir::Sym& symbol) {
    return fmt::format("{} = {}", symbol->name, *next++);
  };
  std::vector<std::string> outer;
  std::ranges::transform(shown, std::back_inserter(outer), binding);
  std::string lead = outer.empty() ? "" : fmt::format("with {}", fmt::join(outer, ", "));
  if (instances.empty()) return lead.empty() ? std::vector<std::string>{} : std::vector{lead};

  if (!lead.empty()) lead += ":  ";
  std::vector<std::string> lines;
  for (const Instance* instance : instances) {
    std::vector<std::string> counters;
    for (const auto& [counter, value] : instance->counters()) counters.push_back(binding(counter));
    const Access& access = instance->access();
    std::string line =
        fmt::format("{}{}{}{} {}", lead, fmt::join(counters, ", "), counters.empty() ? "" : " ",
                    access.is_write ? "writes" : "reads ", access.buffer->name);
    for (std::size_t d = 0; d < access.index.size(); ++d) line += fmt::format("[{}]", *next++);
    lines.push_back(std::move(line));
    lead.assign(lead.size(), ' ');
  }
  return lines;
}

}  // namespace

Verdict refuted(const Concern& concern, std::string help) {
  return {Verdict::Kind::Refuted, concern.rule, {concern.message, concern.where}, std::move(help)};
}

Verdict never(const Context& context, const std::vector<Expr>& conditions, const Concern& concern,
              const std::vector<const Instance*>& instances) {
  const std::vector<Expr> question = context.facts_and(conditions);
  const std::vector<ir::Sym> shown = shown_symbols(context, question);
  const Answer answer = context.solver().solve(question, witness_terms(shown, instances));
  if (answer.satisfiable == Satisfiable::No) {
    Ledger::note_ruled_out(concern.rule, concern.message);
    return {};
  }
  Ledger::note_left_open(concern.message);
  Verdict verdict = refuted(concern);
  if (answer.satisfiable == Satisfiable::Yes) {
    verdict.note.details = witness_lines(shown, instances, answer.values);
  } else {
    verdict.kind = Verdict::Kind::Undecided;
    verdict.note.message = "the solver could not rule out that " + concern.message;
  }
  return verdict;
}

Verdict holds(const Context& context, const Expr& fact, const Concern& concern) {
  return never(context, {ir::negation(fact)}, concern);
}

Verdict holds_at(const Context& context, const Access& access, const Expr& fact,
                 const Concern& concern) {
  if (ir::constant(fact) == 1) return {};
  const Instance instance(access, [](const ir::Sym& buffer) { return !buffer->read_only; });
  std::vector<Expr> conditions = instance.conditions();
  conditions.push_back(ir::negation(instance.rename(fact)));
  return never(context, conditions, concern, {&instance});
}

}  // namespace lw::checker
