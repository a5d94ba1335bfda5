// Proofs about terms: by normal forms, then piece by piece, by trying every value, or by Z3.
#pragma once

#include "checker/equiv/circuit.h"

namespace lw::checker::equiv {

/// What all the proofs of one comparison share. Work is counted, never timed.
struct Ledger {
  std::unordered_set<std::string> proved;  ///< By the shapes of their circuits.
  std::unordered_set<std::string> abandoned;
  std::int64_t work_left = 0;  ///< In units of Z3's resource limit.
};

/// "False" only means that no proof was found.
class Prover {
 public:
  Prover(Terms& terms, Ledger& ledger, std::vector<Term> assumptions)
      : terms_(terms), ledger_(ledger), assumptions_(std::move(assumptions)) {}

  bool holds(Term goal);
  /// Unless it `needs_bits`, all NaNs are equal, and under `finite` both zeros.
  bool equal(Term a, Term b, bool needs_bits = false);
  /// Inputs on which some part of a failed proof was false. The whole may still hold on them.
  const std::vector<Assignment>& suspects() const { return suspects_; }

 private:
  enum class Effort : std::uint8_t { Glance, Light, Full };

  bool equal(Term a, Term b, bool needs_bits, Effort effort);
  bool equal_parts(Term a, Term b, bool needs_bits);
  bool equal_sums(Term a, Term b);
  Term equality(Term a, Term b, bool needs_bits);
  /// `goal`, given the assumptions about its inputs alone, or about anything tied to them.
  Term with_assumptions(Term goal, bool follows_ties);
  bool attempt(Term goal, Effort effort);
  bool decide(Term goal, const TermSet& cuts, Effort effort);
  /// Nothing if the inputs that it tried settle nothing.
  std::optional<bool> try_values(Circuit& circuit);
  void suspect(const Assignment& values);

  Terms& terms_;
  Ledger& ledger_;
  std::vector<Term> assumptions_;
  std::vector<std::vector<Term>> supports_;  ///< Of the assumptions, once they are needed.
  std::map<std::tuple<Term, Term, bool, Effort>, bool> compared_;
  std::vector<Assignment> suspects_;
};

/// The unknowns and elements that a term is made of, in order, with those in their addresses.
std::vector<Term> support(Term term);

}  // namespace lw::checker::equiv
