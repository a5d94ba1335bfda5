#include "frontend/variable_uses.h"

#include <algorithm>

namespace lw::frontend {
namespace {

using Access = UseRecord::Access;
using Use = UseRecord::Use;

bool is_constant(const clang::VarDecl* variable) {
  return variable->getType().isConstQualified() && variable->getType()->isScalarType();
}

}  // namespace

VariableUses::VariableUses(const clang::FunctionDecl& function,
                           const std::set<std::string, std::less<>>& unseen)
    : record_(record_uses(function)), unseen_(unseen) {}

Span VariableUses::span(const clang::Stmt* first, const clang::Stmt* last) const {
  return {record_.spans.at(first).begin, record_.spans.at(last).end};
}

std::vector<const clang::VarDecl*> VariableUses::used_from_outside(Span span) const {
  std::map<int, const clang::VarDecl*> by_time;
  for (auto use = std::ranges::lower_bound(record_.uses, span.begin, {}, &Use::time);
       use != record_.uses.end() && use->time <= span.end; ++use) {
    const int declared = record_.scopes.at(use->variable).begin;
    if (declared < span.begin) by_time[declared] = use->variable;
  }
  return {llvm::make_second_range(by_time).begin(), llvm::make_second_range(by_time).end()};
}

Standing VariableUses::standing(const clang::VarDecl* variable, Span span) const {
  const bool is_unseen = unseen_.contains(std::string_view(variable->getName()));
  const bool is_shared = !variable->hasLocalStorage() || variable->hasAttr<clang::CleanupAttr>() ||
                         variable->hasAttr<clang::BlocksAttr>();
  Standing standing{.is_initialised = true,
                    .is_read_later = is_unseen,
                    .has_escaped = is_shared,
                    .never_changes = !is_unseen && !is_shared};
  const auto found = record_.uses_of.find(variable);
  for (const std::size_t index : found != record_.uses_of.end() ? llvm::ArrayRef(found->second)
                                                                : llvm::ArrayRef<std::size_t>()) {
    const Use& use = record_.uses[index];
    if (use.access == Access::Mention) continue;
    const bool is_inside = span.holds(use.time);
    const bool may_come_before = !is_inside && (use.earliest <= span.end || use.is_captured);
    // Whenever the span runs, this then reads the value from before it.
    const bool is_sure_read =
        use.sure_since < span.begin && use.access != Access::Escape && !standing.is_written;
    if (use.access >= Access::Write && !is_constant(variable)) {
      standing.never_changes = false;
      standing.is_written = standing.is_written || is_inside;
    }
    if (may_come_before && use.access == Access::Escape) standing.has_escaped = true;
    if (may_come_before && (use.access == Access::Read || use.access == Access::Update))
      standing.has_leaked = true;
    if (use.is_captured) standing.is_read_later = true;
    if (use.access == Access::Write) continue;
    if (use.exposed.holds(span.end)) standing.is_read_later = true;
    if (is_inside && use.exposed.begin < span.begin && !standing.is_read_first) {
      standing.is_read_first = true;
      standing.is_initialised = use.is_set || is_sure_read;
    }
  }
  if (!variable->hasLocalStorage()) standing.is_initialised = true;
  standing.is_read_later = standing.is_read_later || standing.has_escaped;
  standing.has_leaked = standing.has_leaked || standing.has_escaped;
  return standing;
}

bool VariableUses::is_unchanged_at(const clang::VarDecl* variable, Span span) const {
  const auto found = record_.uses_of.find(variable);
  if (is_constant(variable)) return true;
  if (!variable->hasLocalStorage()) return false;
  return found == record_.uses_of.end() || llvm::none_of(found->second, [&](std::size_t index) {
           const Use& use = record_.uses[index];
           return use.access >= Access::Write && (use.earliest < span.begin || use.is_captured);
         });
}

bool VariableUses::is_used_after(const clang::VarDecl* variable, Span span) const {
  const auto found = record_.uses_of.find(variable);
  return found != record_.uses_of.end() && record_.uses[found->second.back()].time > span.end;
}

std::vector<const clang::NamedDecl*> VariableUses::in_scope(Span span) const {
  std::vector<const clang::NamedDecl*> visible;
  for (const clang::NamedDecl* declaration : record_.declared) {
    const Span& scope = record_.scopes.at(declaration);
    if (scope.begin >= span.begin) break;
    if (scope.end >= span.begin && declaration->getIdentifier() != nullptr)
      visible.push_back(declaration);
  }
  return visible;
}

bool VariableUses::is_nameable(const clang::NamedDecl* declaration, Span span) const {
  const int declared = record_.scopes.at(declaration).begin;
  return llvm::none_of(record_.declared, [&](const clang::NamedDecl* other) {
    if (other->getDeclName() != declaration->getDeclName()) return false;
    const Span& scope = record_.scopes.at(other);
    return scope.begin > declared && scope.begin <= span.end && scope.end >= span.begin;
  });
}

const Span* VariableUses::scope_of(const clang::NamedDecl* declaration) const {
  const auto found = record_.scopes.find(declaration);
  return found != record_.scopes.end() ? &found->second : nullptr;
}

}  // namespace lw::frontend
