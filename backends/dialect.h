// Where C, C++ and CUDA are spelled differently. Each spelling brings in the header that it needs.
#pragma once

#include <string>
#include <vector>

#include "backends/code.h"
#include "backends/prelude.h"
#include "ir/kernel_source.h"

namespace lw::backends {

class Dialect {
 public:
  /// `surrounding` holds the function's own names, which in C can hide the library's.
  Dialect(const ir::Kernel& kernel, const Words& surrounding, Prelude& prelude)
      : kernel_(kernel), surrounding_(surrounding), prelude_(prelude) {}

  bool is_c() const { return kernel_.source->language == ir::Language::C; }
  bool is_c99() const;
  /// From now on, spells code that nvcc compiles for the host and the device alike.
  void use_cuda() { is_cuda_ = true; }
  bool is_cuda() const { return is_cuda_; }
  Prelude& prelude() const { return prelude_; }

  /// A name from a header of the C library, such as "math".
  std::string library(const std::string& name, const std::string& header) const;
  void include(const std::string& header, const std::string& macro = "") const;

  std::string type(ir::Type type) const;
  /// `code` itself if it has the type already.
  Code convert(ir::Type to, const Code& code) const;
  std::string cast(const std::string& to, const Code& code) const;

  /// These read back as exactly the value.
  Code integer(ir::Type type, std::int64_t value) const;
  Code real(ir::Type type, double value) const;
  Code zero(ir::Type type) const;

  /// `Min` or `Max` of two values that `type` holds.
  Code extreme(ir::OpKind kind, ir::Type type, const Code& a, const Code& b) const;
  /// `Abs`, `Sqrt` and the like, computed in `type`.
  Code function(ir::OpKind kind, ir::Type type, const std::vector<Code>& arguments) const;
  /// `llrint` or `llround`, for `Rint` or `Round`.
  Code to_whole(ir::OpKind rounding, const Code& value) const;
  Code bit_cast(ir::Type to, const Code& value) const;
  /// The same floating-point value, which no compiler takes for a constant.
  Code at_run_time(const Code& value) const;

 private:
  const ir::Kernel& kernel_;
  const Words& surrounding_;
  Prelude& prelude_;
  bool is_cuda_ = false;
};

}  // namespace lw::backends
