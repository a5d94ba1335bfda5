// Evaluating bounds, conditions and facts for given arguments, without any array.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ir/kernel.h"
#include "ir/scalar.h"

namespace lw::runner {

using ir::Scalar;

/// A value for each of a kernel's parameters; that of an array is unused.
using Arguments = std::vector<double>;

/// Whether the type has this value, or for a floating-point type one near it.
bool accepts(ir::Type type, double argument);
Scalar as_scalar(double argument, ir::Type type);
/// Such as "M = 3, N = 17".
std::string describe(const ir::Kernel& kernel, const Arguments& arguments);

class Scope {
 public:
  Scope(const ir::Kernel& kernel, const Arguments& arguments);

  /// Gives a counter or a local scalar a value, or makes it unknown.
  void set(const ir::Sym& symbol, std::optional<Scalar> value);

  /// Nothing if it is undefined or depends on something unknown.
  std::optional<Scalar> value(const ir::Expr& expr) const;
  std::optional<ir::Wide> integer(const ir::Expr& expr) const;
  bool holds(const ir::Expr& condition) const;

 private:
  std::optional<Scalar> lookup(const ir::Sym& symbol) const;
  std::optional<Scalar> operation(const ir::Op& op, ir::Type type) const;

  std::vector<std::pair<const ir::Symbol*, std::optional<Scalar>>> values_;
};

}  // namespace lw::runner
