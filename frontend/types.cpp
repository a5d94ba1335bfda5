#include "frontend/types.h"

#include <cmath>

#include "frontend/clang_versions.h"
#include "frontend/syntax.h"
#include "frontend/vectors/catalog.h"
#include "ir/scalar.h"

namespace lw::frontend {
namespace {

using ir::Type;

bool may_alias_anything(clang::QualType type) {
  while (const auto* alias = type->getAs<clang::TypedefType>()) {
    if (alias->getDecl()->hasAttr<clang::MayAliasAttr>()) return true;
    type = alias->desugar();
  }
  return false;
}

/// The source's own name for the type where that is valid in all the function, else the built-in.
/// That of a half float is always the built-in, from which the back end learns the one to use.
std::string spelling(const clang::ASTContext& ast, clang::QualType type) {
  if (type->isHalfType()) return "__fp16";
  clang::QualType written = type.getLocalUnqualifiedType();
  const clang::NamedDecl* alias = alias_as_written(written.getTypePtr());
  if (alias == nullptr || !alias->getDeclContext()->getRedeclContext()->isFileContext() ||
      written.isConstQualified() || is_for_one_machine(alias)) {
    written = type.getCanonicalType().getUnqualifiedType();
  }
  return written.getAsString(ast.getPrintingPolicy());
}

ir::Wide exact_value(const ir::Expr& constant) {
  const std::int64_t bits = constant.as<ir::Int>()->value;
  return constant.type() == Type::U64 ? ir::Wide{static_cast<std::uint64_t>(bits)} : ir::Wide{bits};
}

ir::Expr wrapped(Type type, ir::Wide value) {
  const ir::Wide modulus = ir::highest(type) - ir::lowest(type) + 1;
  const ir::Wide above_lowest = ((value - ir::lowest(type)) % modulus + modulus) % modulus;
  return ir::integer(type, static_cast<std::int64_t>(ir::lowest(type) + above_lowest));
}

ir::Expr to_bool(const ir::Expr& value) {
  if (const auto* whole = value.as<ir::Int>()) return ir::boolean(whole->value != 0);
  if (const auto* real = value.as<ir::Real>()) return ir::boolean(real->value != 0);
  const ir::Op* cast = ir::as_op(value, ir::OpKind::Cast);
  if (cast != nullptr && cast->operands[0].type() == Type::Bool) return cast->operands[0];
  const Type type = ir::is_half(value.type()) ? Type::F32 : value.type();
  return ir::ne(ir::cast(type, value), number(type, 0));
}

}  // namespace

std::optional<Type> arithmetic_type(const clang::ASTContext& ast, clang::QualType type) {
  if (type.isVolatileQualified() || type.hasAddressSpace() || may_alias_anything(type)) return {};
  if (const auto* enumeration = dyn_cast_or_null<clang::EnumDecl>(type->getAsTagDecl())) {
    type = enumeration->getIntegerType();
    if (type.isNull()) return {};
  }
  const auto* builtin = type->getAs<clang::BuiltinType>();
  if (builtin == nullptr) return {};
  // A typedef may lower the alignment, which new code would take for granted.
  if (builtin->isArithmeticType() && ast.getTypeAlign(type) < ast.getTypeAlign(builtin)) return {};
  if (builtin->getKind() == clang::BuiltinType::Bool) return Type::Bool;
  if (builtin->getKind() == clang::BuiltinType::Float) return Type::F32;
  if (builtin->getKind() == clang::BuiltinType::Double) return Type::F64;
  if (builtin->isHalfType() || builtin->isFloat16Type()) return Type::F16;
  if (builtin->isBFloat16Type()) return Type::BF16;
  if (!builtin->isInteger()) return {};
  const bool is_signed = builtin->isSignedInteger();
  switch (ast.getTypeSize(type)) {
    case 8: return is_signed ? Type::I8 : Type::U8;
    case 16: return is_signed ? Type::I16 : Type::U16;
    case 32: return is_signed ? Type::I32 : Type::U32;
    case 64: return is_signed ? Type::I64 : Type::U64;
    default: return {};
  }
}

Type type_of(const Parsed& parsed, const clang::Expr* expr) {
  if (const auto type = arithmetic_type(parsed.ast(), expr->getType())) return *type;
  parsed.refuse(expr, fmt::format("a value of type '{}'", type_name(expr->getType())));
}

ir::Symbol symbol_for(const Parsed& parsed, const clang::VarDecl* variable, clang::QualType element,
                      ir::Role role) {
  const std::optional<Type> type = arithmetic_type(parsed.ast(), element);
  if (!type || element->isEnumeralType() || variable->getType().isVolatileQualified()) {
    parsed.refuse(variable,
                  fmt::format("'{}', which has the type '{}'", variable->getNameAsString(),
                              type_name(variable->getType())),
                  "a kernel works on bool, integers of up to 64 bits, half floats, float and "
                  "double, and on arrays of them; none may be volatile");
  }
  return {.name = variable->getNameAsString(),
          .role = role,
          .type = *type,
          .spelling = spelling(parsed.ast(), element),
          .where = parsed.where(variable)};
}

ir::Expr convert(Type type, const ir::Expr& value) {
  if (value.type() == type) return value;
  if (type == Type::Bool) return to_bool(value);
  if (value.as<ir::Int>() != nullptr) {
    if (!ir::is_float(type)) return wrapped(type, exact_value(value));
    return ir::real(type, ir::convert({exact_value(value)}, value.type(), type).value().real);
  }
  if (const auto* real = value.as<ir::Real>()) {
    if (ir::is_float(type)) return ir::number(type, real->value);
    // Out of range, the conversion is undefined: it stays, as a trap.
    if (std::fabs(real->value) < 0x1p65) {
      const auto whole = static_cast<ir::Wide>(real->value);
      if (whole >= ir::lowest(type) && whole <= ir::highest(type)) return wrapped(type, whole);
    }
  }
  return ir::cast(type, value);
}

ir::Expr number(Type type, int value) { return convert(type, ir::integer(Type::I32, value)); }

ir::Expr reinterpreted(Type type, const ir::Expr& value) {
  const Type from = value.type();
  if (from == type || (!ir::is_float(from) && !ir::is_float(type))) return convert(type, value);
  if (ir::is_float(from) && ir::is_float(type))
    return reinterpreted(type, reinterpreted(ir::unsigned_twin(from), value));
  if (value.as<ir::Int>() == nullptr && value.as<ir::Real>() == nullptr)
    return ir::bitcast(type, value);
  const ir::Scalar result = ir::from_bits(ir::to_bits(ir::literal(value), from), type);
  if (!ir::is_float(type)) return wrapped(type, result.integer);
  // No literal spells a NaN's payload.
  return std::isnan(result.real) ? ir::bitcast(type, value) : ir::real(type, result.real);
}

Type promoted(Type type) {
  if (ir::is_half(type)) return Type::F32;
  return ir::bytes(type) < ir::bytes(Type::I32) ? Type::I32 : type;
}

}  // namespace lw::frontend
