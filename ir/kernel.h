// A function as the rewrites see it, and the facts that hold when it is entered.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/stmt.h"

namespace lw::ir {

enum class OptIn : std::uint8_t {
  Contract,
  Reassociate,
  Finite,
  Approximate,
  Precision,
  Nondeterministic,
};

std::string_view name(OptIn opt_in);
const std::vector<OptIn>& all_opt_ins();

/// A condition on the parameters.
struct Fact {
  Expr condition;
  SourceRange where;
};

/// On entry, every element of `array` that is accessed lies in [low, high].
struct ValueRange {
  Sym array;
  Expr low;  ///< Of the array's type, like `high`; both mention only parameters.
  Expr high;
};

/// What must hold just before a statement for its IR to mean what its source does.
struct Obligation {
  StmtId before = 0;
  Expr condition;
  std::string otherwise;  ///< What could happen if it fails: "the counter 'i' may wrap around".
};

struct KernelSource;

struct Kernel {
  std::string name;  ///< Qualified, as C++ would call it.
  SourceRange where;
  std::vector<Sym> parameters;
  std::optional<Type> result;
  Block body;

  std::vector<Fact> declared;  ///< Promised by the user.
  std::vector<Fact> guarded;   ///< To be tested on entry, with the original code as the fallback.
  std::vector<std::pair<Sym, Sym>> disjoint;
  std::vector<ValueRange> ranges;
  bool strict_aliasing = true;
  std::vector<OptIn> allowed;  ///< In the enum's order.

  /// Left by the front end; `checker::prepare` turns each into a proof, a guard or a refusal.
  std::vector<Obligation> obligations;
  std::shared_ptr<const KernelSource> source;

  bool allows(OptIn opt_in) const;
  /// Whether two different arrays could share memory, given what is declared. Rewrites take all
  /// arrays as disjoint, so the output must test each such pair of which one is written.
  bool may_overlap(const Sym& a, const Sym& b) const;
  /// In the signature and the facts, not in the body.
  void replace_parameter(const Sym& old, const Sym& next);
};

}  // namespace lw::ir
