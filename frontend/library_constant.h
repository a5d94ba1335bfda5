// The constants that a hardware library declares.
#pragma once

#include "frontend/parse.h"

namespace lw::frontend {

/// The value of a constant, with fields found by the names that <loopwright/hardware.h> gives them.
struct Constant {
  const clang::APValue& value;
  clang::QualType type;

  Constant operator[](llvm::StringRef name) const;
  int number() const { return static_cast<int>(value.getInt().getExtValue()); }
};

/// Bad input unless the variable is constexpr.
Constant read_constant(const Parsed& parsed, const clang::VarDecl* variable);

/// The literal to which a field of `variable` points; bad input if it points elsewhere.
std::string read_string(const Parsed& parsed, const clang::VarDecl* variable,
                        const Constant& pointer);

}  // namespace lw::frontend
