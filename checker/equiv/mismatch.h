// Whether all that one run shows, another shows too.
#pragma once

#include "checker/equiv/machine.h"
#include "checker/equiv/prover.h"

namespace lw::checker::equiv {

/// What could not be proved. If both runs were on constants, it is a real difference.
struct Mismatch {
  enum class Kind : std::uint8_t {
    Misread,  ///< On either side.
    Fault,    ///< Like the next two, only in the second.
    Read,
    Write,
    Element,
    Result
  };
  Kind kind;
  std::size_t array = 0;
  Term address = nullptr;
  Term first = nullptr;
  Term second = nullptr;
  std::string fault;
  SourceRange where;
  std::vector<Assignment> suspects;
};

/// That none of the machine's faults happens, as far as a proof may rely on it.
std::vector<Term> definedness(Entry& entry, const Machine& machine);

/// Takes the first run to be defined, and `known` to hold. The second may read what the first
/// touches, in this run or `earlier`; what lies between two such elements; and declared shapes.
std::optional<Mismatch> find_mismatch(Entry& entry, Ledger& ledger, std::vector<Term> known,
                                      Machine& first, Machine& second,
                                      const std::vector<Touch>& earlier = {});

}  // namespace lw::checker::equiv
