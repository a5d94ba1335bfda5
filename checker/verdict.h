// The checker's answers, and the simplest question.
#pragma once

#include <string>
#include <vector>

#include "checker/context.h"
#include "checker/instance.h"
#include "support/diagnostic.h"

namespace lw::checker {

struct Verdict {
  enum class Kind : std::uint8_t { Proved, Refuted, Undecided };
  Kind kind = Kind::Proved;
  std::string rule;  ///< What is at stake, in one word: "dependence", "bounds".
  Note note;         ///< What would go wrong, with a witness if it was refuted.
  std::string help;

  explicit operator bool() const { return kind == Kind::Proved; }
};

/// What to say if a proof fails.
struct Concern {
  std::string rule;
  std::string message;
  SourceRange where;
};

Verdict refuted(const Concern& concern, std::string help = "");

/// Proves that `conditions` never all hold in `context`. The witness shows the `instances`.
Verdict never(const Context& context, const std::vector<ir::Expr>& conditions,
              const Concern& concern, const std::vector<const Instance*>& instances = {});

/// Proves that `fact` holds in `context`. Its loads are all taken at one moment.
Verdict holds(const Context& context, const ir::Expr& fact, const Concern& concern);

/// Proves that `fact` holds in each execution of `access`, whose path starts at `context`.
Verdict holds_at(const Context& context, const Access& access, const ir::Expr& fact,
                 const Concern& concern);

}  // namespace lw::checker
