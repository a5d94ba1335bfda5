#include "frontend/tables.h"

#include "frontend/types.h"

namespace lw::frontend {
namespace {

constexpr std::size_t kMostElements = 65536;

bool append(const clang::ASTContext& ast, clang::QualType type, const clang::APValue& value,
            std::vector<ir::Expr>& elements) {
  if (value.isStruct()) {
    const clang::RecordDecl* record = type->getAsRecordDecl();
    return record->isInStdNamespace() && value.getStructNumFields() == 1 &&
           append(ast, record->field_begin()->getType(), value.getStructField(0), elements);
  }
  if (value.isArray()) {
    const clang::QualType element = ast.getAsArrayType(type)->getElementType();
    for (unsigned i = 0; i < value.getArraySize(); ++i) {
      const clang::APValue& part = i < value.getArrayInitializedElts()
                                       ? value.getArrayInitializedElt(i)
                                       : value.getArrayFiller();
      if (!append(ast, element, part, elements)) return false;
    }
    return true;
  }
  const std::optional<ir::Type> number = arithmetic_type(ast, type);
  if (!number || elements.size() == kMostElements) return false;
  if (value.isFloat()) {
    elements.push_back(ir::real(*number, value.getFloat().convertToDouble()));
  } else if (value.isInt()) {
    const llvm::APSInt bits = value.getInt().extOrTrunc(64);
    elements.push_back(ir::integer(*number, bits.getSExtValue()));
  }
  return value.isFloat() || value.isInt();
}

}  // namespace

std::vector<ir::Expr> elements_of(const Parsed& parsed, const clang::VarDecl* variable) {
  const clang::ASTContext& ast = parsed.ast();
  const clang::VarDecl* definition = nullptr;
  const clang::Expr* initialiser = variable->getAnyInitializer(definition);
  if (initialiser == nullptr || initialiser->isValueDependent() || !variable->isFileVarDecl() ||
      !definition->getType().isConstant(ast) || definition->getType()->isScalarType()) {
    return {};
  }
  const clang::APValue* value = definition->evaluateValue();
  std::vector<ir::Expr> elements;
  if (value == nullptr || !append(ast, definition->getType(), *value, elements)) return {};
  return elements;
}

}  // namespace lw::frontend
