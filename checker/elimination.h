// Conjunctions of linear constraints over the integers, by Fourier-Motzkin elimination.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/type.h"

namespace lw::checker {

/// offset + sum of coefficients[v] * variable v. Missing coefficients are zero.
struct Linear {
  std::vector<std::int64_t> coefficients;
  ir::Wide offset = 0;

  static Linear variable(std::size_t number);
  std::int64_t at(std::size_t v) const { return v < coefficients.size() ? coefficients[v] : 0; }
  bool is_constant() const;
  /// Adds `factor * other`. Throws `TooLarge` rather than overflow.
  Linear& add(const Linear& other, std::int64_t factor);
  ir::Wide value(const std::vector<ir::Wide>& point) const;
};

/// The fast path gives up on a question by throwing this; it never leaves the checker.
struct TooLarge {};

/// `form >= 0`, or `form == 0`.
struct Constraint {
  Linear form;
  bool is_equality = false;
};

struct Elimination {
  enum class Result : std::uint8_t {
    Infeasible,
    Feasible,  ///< `point` is an integer solution, near the origin.
    Gap,       ///< The search ended between two integers: split on `variable <= below`.
  };
  Result result = Result::Infeasible;
  std::vector<ir::Wide> point;
  std::size_t variable = 0;
  ir::Wide below = 0;
};

Elimination eliminate(std::vector<Constraint> constraints, std::size_t variables);

}  // namespace lw::checker
