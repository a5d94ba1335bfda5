#include "checker/definition.h"

#include <algorithm>

#include "checker/coverage.h"

namespace lw::checker {
namespace {

using ir::Expr;

/// Tries the execution of the write that shares the iteration of `depth` enclosures with the read.
class Attempt {
 public:
  Attempt(const Flow& flow, const Access& write, const Access& read, std::size_t depth,
          const std::vector<ir::Sym>& element)
      : flow_(flow), write_(write), read_(flow.instance(read)), depth_(depth) {
    Access inner = write;
    inner.path.erase(inner.path.begin(), inner.path.begin() + static_cast<std::ptrdiff_t>(depth));
    std::vector<Expr> wanted;
    for (std::size_t d = 0; d < element.size(); ++d) {
      wanted.push_back(ir::var(element[d]));
      element_.emplace_back(element[d], read_.index()[d]);
    }
    iteration_ = last_iteration_touching(inner, wanted);
  }

  Expr value() const { return ir::substitute(stored(), iteration_); }

  Verdict prove_seen() const {
    const Concern concern{"dependence", "this does not always read what that statement stored",
                          where()};
    const auto reads_changing = [&](const Expr& part) {
      return part.as<ir::Load>() != nullptr && flow_.changes(part.as<ir::Load>()->buffer);
    };
    for (const auto& [counter, guess] : iteration_) {
      if (ir::contains(guess, reads_changing) ||
          (ir::can_trap(guess) && ir::mentions(stored(), counter)))
        return refuted(concern);
    }
    const Instance write = flow_.instance(write_);
    std::vector<Expr> needed = same_element(write, read_);
    needed.push_back(runs_before(write, read_));
    needed.insert(needed.end(), write.conditions().begin() + static_cast<std::ptrdiff_t>(depth_),
                  write.conditions().end());
    return never(flow_.context(),
                 all_run({&read_}, {chosen(write), ir::negation(ir::all_of(needed))}), concern,
                 {&read_});
  }

  /// For each access of the assignment: nothing writes its element from then until the read.
  Verdict prove_undisturbed() const {
    for (const Access& input : flow_.accesses()) {
      if (input.stmt != write_.stmt) continue;
      if (input.private_depth > depth_) {
        return refuted(
            {"scope", "its '" + input.buffer->name + "' would be out of scope here", where()});
      }
      const Instance first = flow_.instance(input);
      for (const Access& other : flow_.writes_of(input.buffer)) {
        const Instance between = flow_.instance(other);
        std::vector<Expr> conflict = same_element(first, between);
        conflict.insert(conflict.end(),
                        {chosen(first), runs_before(first, between), runs_before(between, read_)});
        Verdict verdict =
            never(flow_.context(), all_run({&first, &between, &read_}, conflict),
                  {"dependence",
                   input.is_write ? "this may replace the stored value before its use"
                                  : "this may change an operand between the definition and its use",
                   other.stmt->origin.where},
                  {&first, &between, &read_});
        if (!verdict) return verdict;
      }
    }
    return {};
  }

 private:
  const Expr& stored() const { return ir::as<ir::Assign>(write_.stmt)->value; }
  const SourceRange& where() const { return read_.access().stmt->origin.where; }

  /// That an instance of the assignment is the execution being tried.
  Expr chosen(const Instance& instance) const {
    std::vector<Expr> equal;
    for (const auto& [counter, own] : instance.counters()) {
      const Expr guess = ir::substitute(ir::var(counter), iteration_);
      equal.push_back(ir::eq(own, read_.rename(ir::substitute(guess, element_))));
    }
    return ir::all_of(equal);
  }

  const Flow& flow_;
  const Access& write_;
  Instance read_;
  std::size_t depth_;
  ir::Substitution element_;
  ir::Substitution iteration_;
};

}  // namespace

Definition definition_at(const Flow& flow, const Access& write, const Access& read) {
  Definition result;
  for (std::size_t d = 0; d < read.index.size(); ++d)
    result.element.push_back(ir::make_counter("element"));
  const std::size_t shared = shared_depth(write, read);
  for (std::size_t depth = shared + 1; depth-- > 0;) {
    const Attempt attempt(flow, write, read, depth, result.element);
    const Verdict seen = attempt.prove_seen();
    if (seen || depth == shared) result.verdict = seen;
    if (!seen) continue;
    result.verdict = attempt.prove_undisturbed();
    result.value = attempt.value();
    break;
  }
  return result;
}

}  // namespace lw::checker
