// Must-effects: which elements a block is sure to touch.
#pragma once

#include "checker/verdict.h"

namespace lw::checker {

/// A condition that holds only if one of `sources` is sure to touch `element`. It guesses the
/// iteration that would, so it errs by being false; `thorough` tries more guesses.
ir::Expr touched(const std::vector<Access>& sources, const std::vector<ir::Expr>& element,
                 bool thorough);

/// A guess at the counters' values in the last iteration in which `access` touches `element`.
ir::Substitution last_iteration_touching(const Access& access,
                                         const std::vector<ir::Expr>& element);

/// Proves that each element that `access` may touch is one that `sources` must touch, or else
/// satisfies `alternative`. All paths start at `context`.
Verdict covered(const Context& context, const Access& access, const std::vector<Access>& sources,
                const Concern& concern, const ir::Expr& alternative = ir::boolean(false));

/// Proves that the element of `read` is written earlier in the same iteration of their common
/// loops, by one of `all`: the accesses to its buffer, from the same call as `read`.
Verdict initialised(const Context& context, const Access& read, const std::vector<Access>& all,
                    const Concern& concern);

/// That `index` lies in the buffer's shape. False for an array of unknown length.
ir::Expr in_shape(const ir::Sym& buffer, const std::vector<ir::Expr>& index);

}  // namespace lw::checker
