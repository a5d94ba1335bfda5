#include "frontend/instances.h"

#include <clang/AST/QualTypeNames.h>
#include <llvm/ADT/StringExtras.h>

#include "frontend/syntax.h"

namespace lw::frontend {
namespace {

using clang::TemplateArgument;

constexpr llvm::StringLiteral kRequest = "lw_instance";

/// The parameters of the templates around a definition, outermost first, as it names them.
std::vector<const clang::TemplateParameterList*> parameter_lists(
    const clang::FunctionDecl& generic) {
  std::vector<const clang::TemplateParameterList*> lists;
  for (const clang::DeclContext* scope = generic.getLexicalDeclContext(); scope->isRecord();
       scope = scope->getLexicalParent()) {
    const auto* record = llvm::cast<clang::CXXRecordDecl>(scope);
    if (const auto* own = record->getDescribedTemplateParams()) lists.insert(lists.begin(), own);
  }
  for (unsigned i = 0; i < generic.getNumTemplateParameterLists(); ++i) {
    if (!generic.getTemplateParameterList(i)->empty())
      lists.push_back(generic.getTemplateParameterList(i));
  }
  if (const auto* own = generic.getDescribedTemplateParams()) lists.push_back(own);
  return lists;
}

std::vector<const clang::TemplateArgumentList*> argument_lists(
    const clang::FunctionDecl& instance) {
  std::vector<const clang::TemplateArgumentList*> lists;
  if (const auto* own = instance.getTemplateSpecializationArgs()) lists.push_back(own);
  for (const clang::DeclContext* scope = instance.getLexicalDeclContext(); scope != nullptr;
       scope = scope->getParent()) {
    const auto* record = dyn_cast<clang::ClassTemplateSpecializationDecl>(scope);
    if (record != nullptr && !record->isExplicitSpecialization())
      lists.insert(lists.begin(), &record->getTemplateInstantiationArgs());
  }
  return lists;
}

class Condition {
 public:
  Condition(const Parsed& parsed, const clang::FunctionDecl& generic)
      : parsed_(parsed), generic_(generic) {}

  std::string test(const clang::NamedDecl* parameter, const TemplateArgument& argument) const {
    const std::string name = parameter->getNameAsString();
    if (parameter->isImplicit() || name.empty()) refuse(parameter, "has no name", "give it one");
    if (argument.getKind() == TemplateArgument::Type)
      return same_type(parameter, name, argument.getAsType());
    if (argument.getKind() != TemplateArgument::Integral)
      refuse(parameter, "is neither one type nor one integer");

    const clang::QualType type = argument.getIntegralType();
    const llvm::APSInt value = argument.getAsIntegral();
    const std::string digits = llvm::toString(value, 10) +
                               (value.getActiveBits() == 64 && value.isUnsigned() ? "ULL" : "");
    std::string test = fmt::format("{} == {}", name, digits);
    if (type->isEnumeralType())
      test = fmt::format("static_cast<long long>({}) == {}", name, digits);
    if (type->isBooleanType()) test = value.isZero() ? "!" + name : name;
    if (llvm::cast<clang::ValueDecl>(parameter)->getType()->getContainedAutoType() == nullptr)
      return test;
    return same_type(parameter, "decltype(" + name + ")", type) + " && " + test;
  }

 private:
  [[noreturn]] void refuse(const clang::NamedDecl* parameter, const char* reason,
                           const char* help = "") const {
    parsed_.refuse(parameter,
                   fmt::format("an instance for this template parameter, which {}", reason), help);
  }

  bool is_declared_before(clang::QualType type) const {
    if (type->isPointerType() || type->isReferenceType())
      return is_declared_before(type->getPointeeType());
    const clang::TagDecl* tag = type->getAsTagDecl();
    if (tag == nullptr) return type->isBuiltinType();
    if (const auto* made = dyn_cast<clang::ClassTemplateSpecializationDecl>(tag)) {
      for (const TemplateArgument& each : made->getTemplateArgs().asArray()) {
        if (each.getKind() == TemplateArgument::Type && !is_declared_before(each.getAsType()))
          return false;
      }
    }
    return tag->hasNameForLinkage() && tag->getParentFunctionOrMethod() == nullptr &&
           tag->getAccess() != clang::AS_private && tag->getAccess() != clang::AS_protected &&
           parsed_.sources().isBeforeInTranslationUnit(tag->getCanonicalDecl()->getLocation(),
                                                       generic_.getBeginLoc());
  }

  std::string same_type(const clang::NamedDecl* parameter, const std::string& subject,
                        clang::QualType type) const {
    type = type.getCanonicalType();
    if (!is_declared_before(type))
      refuse(parameter, "is a type that the template cannot name", "declare the type before it");
    clang::PrintingPolicy policy = parsed_.ast().getPrintingPolicy();
    policy.SuppressUnwrittenScope = true;
    return fmt::format("std::is_same_v<{}, {}>", subject,
                       clang::TypeName::getFullyQualifiedName(type, parsed_.ast(), policy, true));
  }

  const Parsed& parsed_;
  const clang::FunctionDecl& generic_;
};

bool is_instance_of(const clang::FunctionDecl* function, const clang::FunctionDecl& generic) {
  return function != nullptr && function->doesThisDeclarationHaveABody() &&
         !function->isDependentContext() && function->isTemplateInstantiation() &&
         function->getTemplateInstantiationPattern() == &generic;
}

}  // namespace

std::string request_for(const Parsed& parsed, const Definition& generic, const std::string& name) {
  if (!parsed.ast().getLangOpts().CPlusPlus17)
    parsed.refuse(generic.function, "an instance of a template before C++17");
  if (isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(generic.function)) {
    parsed.refuse(generic.function, "an instance of a constructor or destructor",
                  "move the loops into a member function");
  }
  // The scopes that the name leaves out.
  const std::size_t given = without_template_arguments(llvm::StringRef(name).trim()).size();
  const std::string scopes = generic.name.substr(0, std::max(generic.name.size(), given) - given);
  // Access is not checked in the arguments of an explicit instantiation.
  std::string request =
      fmt::format("template <auto> struct {0} {{}};\ntemplate struct {0}<&{1}{2}>;\n",
                  kRequest.str(), scopes, name);
  for (const clang::DeclContext* scope = generic.function->getDeclContext(); scope != nullptr;
       scope = scope->getParent()) {
    const auto* space = dyn_cast<clang::NamespaceDecl>(scope);
    if (space == nullptr) continue;
    request = fmt::format("{}namespace {} {{\n{}}}\n", space->isInline() ? "inline " : "",
                          space->getName().str(), request);
  }
  return "\n\n" + request;
}

const clang::FunctionDecl& requested_instance(const Parsed& parsed, const std::string& name) {
  const clang::FunctionDecl* found = nullptr;
  for_each_declaration(*parsed.ast().getTranslationUnitDecl(), [&](const clang::Decl* declaration) {
    const auto* request = dyn_cast<clang::ClassTemplateSpecializationDecl>(declaration);
    if (request == nullptr || request->getName() != kRequest) return;
    const TemplateArgument& address = request->getTemplateArgs()[0];
    if (address.getKind() == TemplateArgument::Declaration)
      found = dyn_cast<clang::FunctionDecl>(address.getAsDecl());
  });
  if (found != nullptr) found = found->getDefinition();
  if (found == nullptr || parsed.where(found->getBody()).file != parsed.file())
    fail(Problem::BadInput,
         fmt::format("{} has no definition for '{}'", parsed.file()->path, name));
  return *found;
}

const clang::FunctionDecl* first_instance(const clang::FunctionDecl& generic) {
  if (const clang::FunctionTemplateDecl* own = generic.getDescribedFunctionTemplate()) {
    for (const clang::FunctionDecl* each : own->specializations()) {
      if (is_instance_of(each->getDefinition(), generic)) return each->getDefinition();
    }
  }
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&generic);
  const clang::ClassTemplateDecl* owner =
      method != nullptr ? method->getParent()->getDescribedClassTemplate() : nullptr;
  if (owner == nullptr) return nullptr;
  for (const clang::ClassTemplateSpecializationDecl* record : owner->specializations()) {
    for (const clang::CXXMethodDecl* each : record->methods()) {
      if (is_instance_of(each->getDefinition(), generic)) return each->getDefinition();
    }
  }
  return nullptr;
}

std::string instance_condition(const Parsed& parsed, const clang::FunctionDecl& function) {
  if (!function.isTemplateInstantiation()) return {};
  const clang::FunctionDecl& generic = *function.getTemplateInstantiationPattern();
  const auto parameters = parameter_lists(generic);
  const auto arguments = argument_lists(function);
  if (parameters.empty() || parameters.size() != arguments.size())
    parsed.refuse(&function, "an instance of templates that nest like this");

  const Condition condition(parsed, generic);
  std::vector<std::string> tests;
  for (const auto& [list, values] : llvm::zip(parameters, arguments)) {
    const bool is_own = list == generic.getDescribedTemplateParams();
    for (const auto& [parameter, value] : llvm::zip(*list, values->asArray())) {
      // Nothing in the function can depend on a parameter of its own that has no name.
      if (is_own && parameter->getName().empty() && !parameter->isImplicit()) continue;
      tests.push_back(condition.test(parameter, value));
    }
  }
  return tests.empty() ? "true" : llvm::join(tests, " && ");
}

}  // namespace lw::frontend
