#include "frontend/library_constant.h"

#include <fmt/core.h>

#include "support/diagnostic.h"

namespace lw::frontend {

Constant Constant::operator[](llvm::StringRef name) const {
  for (const clang::FieldDecl* field : type->getAsRecordDecl()->fields()) {
    if (field->getName() == name) {
      return {value.getStructField(field->getFieldIndex()), field->getType()};
    }
  }
  fail(Problem::Internal, fmt::format("<loopwright/hardware.h> has no field '{}'", name.str()));
}

Constant read_constant(const Parsed& parsed, const clang::VarDecl* variable) {
  if (!variable->isConstexpr()) {
    fail(Problem::BadInput, fmt::format("'{}' must be constexpr", variable->getNameAsString()),
         parsed.where(variable));
  }
  return {*variable->evaluateValue(), variable->getType()};
}

std::string read_string(const Parsed& parsed, const clang::VarDecl* variable,
                        const Constant& pointer) {
  const auto* literal = llvm::dyn_cast_or_null<clang::StringLiteral>(
      pointer.value.getLValueBase().dyn_cast<const clang::Expr*>());
  if (literal == nullptr || !pointer.value.getLValueOffset().isZero()) {
    fail(Problem::BadInput,
         fmt::format("each string of '{}' must point to a string literal",
                     variable->getNameAsString()),
         parsed.where(variable));
  }
  return literal->getString().str();
}

}  // namespace lw::frontend
