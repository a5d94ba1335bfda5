#include "frontend/getters.h"

#include <llvm/ADT/StringExtras.h>

#include "frontend/containers.h"
#include "frontend/syntax.h"

namespace lw::frontend {
namespace {

enum class Gives : std::uint8_t { Nothing, Itself, Data, Size, FirstElement };

int count_named(const clang::CXXRecordDecl* record, clang::DeclarationName name) {
  if (record == nullptr || !record->hasDefinition()) return 0;
  int count = record->lookup(name).empty() ? 0 : 1;
  for (const clang::CXXBaseSpecifier& base : record->bases())
    count += count_named(base.getType()->getAsCXXRecordDecl(), name);
  return count;
}

bool derives_publicly(const clang::CXXRecordDecl* derived, const clang::DeclContext* base) {
  return derived != nullptr &&
         (derived->Equals(base) ||
          llvm::any_of(derived->bases(), [&](const clang::CXXBaseSpecifier& next) {
            return next.getAccessSpecifier() == clang::AS_public &&
                   derives_publicly(next.getType()->getAsCXXRecordDecl(), base);
          }));
}

/// Without parentheses and the conversions that keep a value and its type.
const clang::Expr* bare(const clang::Expr* expr) {
  while (true) {
    expr = expr->IgnoreParens();
    const auto* cast = dyn_cast<clang::ImplicitCastExpr>(expr);
    if (cast == nullptr ||
        !llvm::is_contained({clang::CK_LValueToRValue, clang::CK_NoOp,
                             clang::CK_ArrayToPointerDecay, clang::CK_UncheckedDerivedToBase},
                            cast->getCastKind())) {
      return expr;
    }
    expr = cast->getSubExpr();
  }
}

bool is_field(const clang::Expr* expr, const clang::FieldDecl* field) {
  const auto* member = dyn_cast<clang::MemberExpr>(bare(expr));
  return member != nullptr && member->getMemberDecl() == field &&
         isa<clang::CXXThisExpr>(bare(member->getBase()));
}

/// Whether it is a sum of products, each with a parameter among its factors.
bool vanishes(const clang::Expr* expr) {
  expr = expr->IgnoreParenCasts();
  if (isa_and_nonnull<clang::ParmVarDecl>(named_variable(expr))) return true;
  const auto* binary = dyn_cast<clang::BinaryOperator>(expr);
  if (binary == nullptr || !expr->getType()->isIntegerType()) return false;
  if (binary->isAdditiveOp()) return vanishes(binary->getLHS()) && vanishes(binary->getRHS());
  const auto is_factor = [](const clang::Expr* factor) {
    return vanishes(factor) || isa<clang::MemberExpr, clang::IntegerLiteral, clang::DeclRefExpr,
                                   clang::SubstNonTypeTemplateParmExpr>(factor->IgnoreParenCasts());
  };
  return binary->getOpcode() == clang::BO_Mul &&
         (vanishes(binary->getLHS()) || vanishes(binary->getRHS())) &&
         is_factor(binary->getLHS()) && is_factor(binary->getRHS());
}

/// Whether it points to the field's first element when all parameters are zero.
bool is_start(const clang::Expr* pointer, const clang::FieldDecl* field);

bool is_first_element(const clang::Expr* expr, const clang::FieldDecl* field) {
  expr = bare(expr);
  if (const auto* subscript = dyn_cast<clang::ArraySubscriptExpr>(expr))
    return is_start(subscript->getBase(), field) && vanishes(subscript->getIdx());
  const std::optional<ContainerCall> call = as_container_call(expr);
  return call && call->name == "operator[]" && is_field(call->object, field) &&
         vanishes(call->argument);
}

bool is_start(const clang::Expr* pointer, const clang::FieldDecl* field) {
  pointer = bare(pointer);
  if (is_field(pointer, field)) return !field->getType()->isRecordType();
  if (const auto* sum = dyn_cast<clang::BinaryOperator>(pointer)) {
    return sum->getOpcode() == clang::BO_Add && is_start(sum->getLHS(), field) &&
           vanishes(sum->getRHS());
  }
  const std::optional<ContainerCall> call = as_container_call(pointer);
  return call && (call->name == "data" || call->name == "get") && is_field(call->object, field);
}

Gives what_it_gives(const clang::CXXMethodDecl* method, const clang::FieldDecl* field) {
  const auto* body = dyn_cast_or_null<clang::CompoundStmt>(method->getBody());
  const auto* exit = body != nullptr && body->size() == 1
                         ? dyn_cast<clang::ReturnStmt>(body->body_front())
                         : nullptr;
  const auto takes_integer = [](const clang::ParmVarDecl* parameter) {
    return parameter->getType()->isIntegerType() && !parameter->getType()->isEnumeralType();
  };
  if (exit == nullptr || exit->getRetValue() == nullptr || method->isVirtual() ||
      method->getAccess() != clang::AS_public || method->isDeprecated() ||
      method->getRefQualifier() != clang::RQ_None ||
      !llvm::all_of(method->parameters(), takes_integer)) {
    return Gives::Nothing;
  }
  const clang::Expr* value = exit->getRetValue();
  if (method->param_empty() && is_field(value, field) && !field->getType()->isArrayType())
    return Gives::Itself;
  if (is_start(value, field)) return Gives::Data;
  const std::optional<ContainerCall> call = as_container_call(bare(value));
  if (method->param_empty() && call && call->name == "size" && is_field(call->object, field))
    return Gives::Size;
  const auto* address = dyn_cast<clang::UnaryOperator>(bare(value));
  const bool gives_address = address != nullptr && address->getOpcode() == clang::UO_AddrOf;
  return (gives_address || method->getReturnType()->isLValueReferenceType()) &&
                 is_first_element(gives_address ? address->getSubExpr() : value, field)
             ? Gives::FirstElement
             : Gives::Nothing;
}

/// Whether a call with as many zeros as it has parameters is sure to pick this one.
bool is_chosen(const Object& record, const clang::CXXMethodDecl* method) {
  if (record.is_const && !method->isConst()) return false;
  return is_found_by_name(record.type, method) &&
         llvm::all_of(method->getParent()->lookup(method->getDeclName()), [&](const auto* found) {
           const auto* other = dyn_cast<clang::CXXMethodDecl>(found);
           if (other == nullptr) return false;
           if (other == method || other->getMinRequiredArguments() > method->getNumParams() ||
               other->getNumParams() < method->getNumParams()) {
             return true;
           }
           const bool is_twin = llvm::equal(
               other->parameters(), method->parameters(), [](const auto* a, const auto* b) {
                 return a->getType().getCanonicalType() == b->getType().getCanonicalType();
               });
           return is_twin && other->isConst() != method->isConst() &&
                  method->isConst() == record.is_const;
         });
}

Getter call_of(const Object& record, const clang::CXXMethodDecl* method, Gives gives,
               std::vector<std::string> code) {
  const std::string zeros = llvm::join(std::vector<std::string>(method->getNumParams(), "0"), ", ");
  if (method->getOverloadedOperator() == clang::OO_Call) {
    code = record.spelling.in_code("", "(" + zeros + ")").code;
  } else if (method->getOverloadedOperator() == clang::OO_Subscript) {
    code = record.spelling.in_code("", "[" + zeros + "]").code;
  } else {
    code.back() += fmt::format("{}({})", method->getNameAsString(), zeros);
  }
  const clang::QualType result = method->getReturnType();
  if (gives == Gives::FirstElement && result->isReferenceType()) {
    code.front().insert(0, "(&");
    code.back() += ")";
  }
  const clang::QualType target = result->getPointeeType();
  return {std::move(code), target.isNull() || target.isConstQualified(),
          gives == Gives::FirstElement};
}

}  // namespace

bool is_accessible(const Reading& reading, clang::QualType record, const clang::FieldDecl* field) {
  const clang::CXXRecordDecl* derived = record->getAsCXXRecordDecl();
  if (derived == nullptr || (reading.helpers.empty() && !reading.objects->self)) return true;
  const bool is_public_base = derives_publicly(derived, field->getParent());
  if (field->getAccess() == clang::AS_public && is_public_base) return true;
  for (const clang::DeclContext* scope = &reading.function; scope != nullptr;
       scope = scope->getParent()) {
    if (is_public_base && (scope->Equals(field->getParent()) ||
                           (scope->Equals(derived) && field->getAccess() == clang::AS_protected))) {
      return true;
    }
  }
  return false;
}

bool is_found_by_name(clang::QualType record, const clang::NamedDecl* member) {
  const clang::CXXRecordDecl* derived = record->getAsCXXRecordDecl();
  return derived == nullptr || derived->Equals(member->getDeclContext()) ||
         count_named(derived, member->getDeclName()) == 1;
}

Getters find_getters(const Object& record, const clang::FieldDecl* field,
                     const std::vector<std::string>& before_member) {
  Getters getters;
  const auto* parent = llvm::cast<clang::CXXRecordDecl>(field->getParent());
  if (!derives_publicly(record.type->getAsCXXRecordDecl(), parent)) return getters;
  // One that can be written through is best, and then one that needs no element.
  const auto cost = [](const Getter& getter) {
    return getter.code.empty() ? 4 : (getter.is_const ? 2 : 0) + (getter.needs_element ? 1 : 0);
  };
  for (const clang::CXXMethodDecl* method : parent->methods()) {
    const Gives gives = what_it_gives(method, field);
    const bool has_a_name = method->getIdentifier() != nullptr ||
                            method->getOverloadedOperator() == clang::OO_Call ||
                            method->getOverloadedOperator() == clang::OO_Subscript;
    if (gives == Gives::Nothing || !has_a_name || !is_chosen(record, method)) continue;
    const bool is_pointer = gives == Gives::Itself && field->getType()->isPointerType();
    Getter& best = gives == Gives::Size                    ? getters.size
                   : gives == Gives::Itself && !is_pointer ? getters.itself
                                                           : getters.data;
    Getter found = call_of(record, method, gives, before_member);
    if (cost(found) < cost(best)) best = std::move(found);
  }
  return getters;
}

void refuse_hidden(const Reading& reading, const std::string& name, const clang::Expr* use) {
  reading.parsed.refuse(use, fmt::format("the member '{}', which new code could not name", name),
                        "make it public, or add a public method that only returns it");
}

}  // namespace lw::frontend
