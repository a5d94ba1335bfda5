// Terms laid out to be evaluated many times.
#pragma once

#include <string>

#include "checker/equiv/terms.h"

namespace lw::checker::equiv {

using TermSet = std::unordered_set<Term>;
/// Values of unknowns and elements; a float is given by its bits.
using Assignment = std::vector<std::pair<Term, Wide>>;

class Circuit {
 public:
  /// Its inputs are the unknowns, the elements and the terms of `cuts`, all taken as independent.
  explicit Circuit(const std::vector<Term>& roots, const TermSet& cuts = {});

  /// Operands first; the last root comes last unless another holds it.
  const std::vector<Term>& nodes() const { return nodes_; }
  const std::vector<Term>& inputs() const { return inputs_; }
  /// False if it calls a function whose last bits are the C library's choice.
  bool is_exact() const;
  /// The same for two circuits only if they are the same function of inputs with the same ranges.
  std::string shape() const;

  /// The value of the last node.
  Wide run(const std::vector<Wide>& inputs);

 private:
  std::vector<Term> nodes_;
  std::vector<Term> inputs_;
  std::vector<bool> is_input_;
  std::vector<std::uint32_t> wires_;  ///< The positions of each computed node's operands in turn.
  std::vector<Wide> values_;
  std::vector<Wide> operands_;
};

/// The value nearest to zero that the term can have.
Wide plainest(Term input);

}  // namespace lw::checker::equiv
