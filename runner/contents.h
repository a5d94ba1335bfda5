// What arrays hold on entry.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "runner/scope.h"

namespace lw::runner {

enum class Flavor : std::uint8_t {
  Whole,      ///< Small whole numbers, whose sums and products are exact in any order.
  Rough,      ///< Every bit of the mantissa in use, so that any change in rounding shows.
  Zeros,      ///< Arrays of -0 beside positive ones, which show an added +0.
  NonFinite,  ///< Whole, with some infinities, NaN and -0.
  Extreme,    ///< Rough, with some of those and of each type's largest and smallest values.
};

std::string_view name(Flavor flavor);

struct Recipe {
  Flavor flavor = Flavor::Whole;
  std::uint64_t seed = 0;
  bool positive = false;  ///< Suits divisors, logarithms and roots.
};

/// One parameter's data, endless in both directions, since its extent is found by running on it.
class Contents {
 public:
  Contents(const ir::Kernel& kernel, std::size_t position, const Recipe& recipe,
           const Scope& scope);

  /// True if the declared ranges leave no value, so that nothing may be accessed.
  bool is_impossible() const;
  Scalar at(std::int64_t offset) const;

 private:
  double real_at(std::uint64_t noise) const;
  ir::Wide integer_at(std::uint64_t noise) const;
  bool is_special(std::uint64_t noise) const;

  ir::Type type_;
  Recipe recipe_;
  bool has_range_ = false;
  Scalar low_;
  Scalar high_;
};

/// One for each parameter.
std::vector<Contents> contents_of(const ir::Kernel& kernel, const Arguments& arguments,
                                  const Recipe& recipe);

}  // namespace lw::runner
