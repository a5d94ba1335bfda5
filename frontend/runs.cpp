#include "frontend/runs.h"

#include <algorithm>

#include "frontend/annotations.h"
#include "frontend/kernel.h"
#include "frontend/loop_syntax.h"
#include "frontend/surroundings.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

std::vector<const clang::NamedDecl*> declarations_in(const Passage& passage) {
  std::vector<const clang::NamedDecl*> found;
  for (const clang::Stmt* each : passage.statements) llvm::append_range(found, declared_by(each));
  return found;
}

/// Whether a statement without a loop is better left outside. What it loads into an integer is
/// then a parameter, which may be a size; and a helper's loops do not take the names of others.
bool is_better_outside(const ir::Kernel& kernel) {
  bool found = false;
  ir::walk(kernel.body, [&](const ir::Stmt& stmt) {
    const auto* store = ir::as<ir::Assign>(stmt);
    if (store != nullptr && store->index.empty() && ir::is_integer(store->buffer->type))
      found = found || ir::reads_memory(store->value) || store->buffer->role == ir::Role::Array;
    found = found || (ir::as<ir::For>(stmt) != nullptr && !stmt->origin.expanded_from.empty());
  });
  return found;
}

}  // namespace

Survey::Survey(const FunctionText& written)
    : text(written),
      uses(written.function, written.directives.unseen_words()),
      crossings(written),
      holders_of_loops(frontend::holders_of_loops(written.function.getBody())) {}

Runs::Runs(const Survey& survey, std::span<const Passage> passages, Setting setting)
    : survey_(survey), passages_(passages), setting_(setting), alone_(passages.size()) {}

bool Runs::holds_loop(std::size_t passage) const {
  return llvm::any_of(passages_[passage].statements, [&](const clang::Stmt* statement) {
    return survey_.holders_of_loops.contains(statement);
  });
}

Span Runs::span(Run run) const {
  return survey_.uses.span(passages_[run.begin].statements.front(),
                           passages_[run.end - 1].statements.back());
}

Attempt& Runs::alone(std::size_t passage) {
  if (!alone_[passage]) alone_[passage] = read({passage, passage + 1});
  return *alone_[passage];
}

Attempt Runs::read(Run run) const {
  const FunctionText& text = survey_.text;
  const std::span<const Passage> passages = passages_.subspan(run.begin, run.end - run.begin);
  std::vector<const clang::Stmt*> statements;
  Setting setting = setting_;
  for (const Passage& passage : passages) {
    llvm::append_range(statements, passage.statements);
    setting.is_closed = setting.is_closed || passage.lead.is_governed;
  }
  Attempt attempt{.at_the_cut = survey_.crossings.of(statements)};
  const bool is_jump = !attempt.at_the_cut.empty() && !isa<clang::IfStmt>(statements.front()) &&
                       !holds_loop(run.begin);
  if (is_jump) return attempt;

  OuterVariables outside(text.parsed, text.function, survey_.uses, span(run), setting);
  try {
    ir::Kernel kernel = read_region(text, passages, outside);
    if (attempt.at_the_cut.empty()) attempt.kernel = std::move(kernel);
  } catch (const Failure& failure) {
    const Diagnostic& refusal = failure.diagnostic;
    if (!is_refusal(refusal.problem)) throw;
    const bool is_known = llvm::any_of(attempt.at_the_cut, [&](const Diagnostic& jump) {
      return jump.where.begin == refusal.where.begin;
    });
    const bool is_at_the_cut = outside.blames_the_cut(refusal) || !passages.front().is_separable;
    if (!is_known) (is_at_the_cut ? attempt.at_the_cut : attempt.inside).push_back(refusal);
  }
  return attempt;
}

bool Runs::may_join(std::size_t passage) {
  const Passage& candidate = passages_[passage];
  const Span here = span({passage, passage + 1});
  for (const clang::NamedDecl* declaration : declarations_in(candidate)) {
    const auto* variable = dyn_cast<clang::VarDecl>(declaration);
    if (variable == nullptr || !variable->hasLocalStorage()) return false;
    // New code after it could not name what it hides.
    for (const clang::NamedDecl* outer : survey_.uses.in_scope(here)) {
      if (outer->getDeclName() == variable->getDeclName()) return false;
    }
  }
  if (llvm::any_of(candidate.statements, annotation_call)) return false;
  if (holds_loop(passage)) return alone(passage).kernel.has_value();
  return !candidate.lead.must_stay_one && alone(passage).kernel &&
         !is_better_outside(*alone(passage).kernel);
}

bool Runs::is_parted_from_previous(std::size_t passage) const {
  const Passage& previous = passages_[passage - 1];
  return previous.lead.must_stay_one ||
         survey_.text.directives.barrier(previous.where.end, passages_[passage].where.begin);
}

bool Runs::declares_for_later(std::size_t passage, std::size_t end) const {
  // The text is searched too, for types, skipped branches and other instances of a template.
  const std::span<const Token> later =
      between(survey_.text.tokens, passages_[end - 1].where.end, passages_.back().room.end);
  return llvm::any_of(declarations_in(passages_[passage]), [&](const clang::NamedDecl* each) {
    return survey_.uses.is_used_after(llvm::cast<clang::VarDecl>(each), span({passage, end})) ||
           std::ranges::count(later, std::string_view(each->getName()), &Token::text) > 0;
  });
}

/// A pointer that is declared before the first loop stays outside, where it is an array of its own.
void Runs::add_trimmed(Run run, std::vector<Run>& runs) const {
  for (std::size_t at = run.begin; at < run.end; ++at) {
    if (holds_loop(at)) return runs.push_back(run);
    for (const clang::NamedDecl* declaration : declarations_in(passages_[at])) {
      if (llvm::cast<clang::VarDecl>(declaration)->getType()->isPointerType()) run.begin = at + 1;
    }
  }
}

std::vector<Run> Runs::longest() {
  std::vector<Run> runs;
  std::size_t taken = 0;
  for (std::size_t loop = 0; loop < passages_.size(); loop = std::max(loop + 1, taken)) {
    if (!holds_loop(loop) || !may_join(loop)) continue;
    Run run{loop, loop + 1};
    while (run.begin > taken && !is_parted_from_previous(run.begin) && may_join(run.begin - 1))
      --run.begin;
    while (run.end < passages_.size() && !is_parted_from_previous(run.end) && may_join(run.end))
      ++run.end;
    taken = run.end;

    const auto earlier = static_cast<std::ptrdiff_t>(runs.size());
    for (std::size_t at = run.end; at-- > run.begin;) {
      if (!declares_for_later(at, run.end)) continue;
      add_trimmed({at + 1, run.end}, runs);
      run.end = at;
    }
    add_trimmed(run, runs);
    std::reverse(runs.begin() + earlier, runs.end());
  }
  return runs;
}

}  // namespace lw::frontend
