#include "frontend/lookup.h"

#include <clang/AST/DeclFriend.h>
#include <clang/Basic/CharInfo.h>
#include <llvm/ADT/StringExtras.h>

#include "frontend/local_lambdas.h"
#include "frontend/syntax.h"

namespace lw::frontend {
namespace {

using Candidates = std::vector<const Definition*>;

constexpr std::size_t kMostListed = 30;

std::string without_spaces(std::string text) {
  std::erase_if(text, [](char c) { return clang::isWhitespace(c); });
  return text;
}

/// The function that a declaration defines, or null.
const clang::FunctionDecl* defined_by(const clang::Decl* declaration) {
  if (const auto* variable = dyn_cast<clang::VarDecl>(declaration)) {
    const clang::LambdaExpr* lambda = lambda_in(variable);
    return lambda != nullptr ? lambda->getCallOperator() : nullptr;
  }
  if (const auto* befriended = dyn_cast<clang::FriendDecl>(declaration))
    declaration = befriended->getFriendDecl();
  const auto* function = declaration != nullptr ? declaration->getAsFunction() : nullptr;
  const bool is_written = function != nullptr && function->doesThisDeclarationHaveABody() &&
                          function->getBody() != nullptr && !function->isDefaulted() &&
                          !function->isTemplateInstantiation();
  return is_written ? function : nullptr;
}

template <class Test>
std::vector<Definition> definitions_where(const Parsed& parsed, const Test& is_wanted) {
  std::vector<Definition> definitions;
  for_each_declaration(*parsed.ast().getTranslationUnitDecl(), [&](const clang::Decl* declaration) {
    const clang::FunctionDecl* function = defined_by(declaration);
    if (function == nullptr ||
        !is_wanted(parsed.sources().getExpansionLoc(function->getLocation())))
      return;
    const auto* variable = dyn_cast<clang::VarDecl>(declaration);
    std::string name = variable != nullptr ? qualified_name(*variable) : qualified_name(*function);
    if (function->isDependentContext()) name = without_template_arguments(name);
    definitions.push_back({name, name, function});
  });
  return definitions;
}

/// Such as "(int, const float *) const", with types as they were written or as what they stand for.
std::string signature(const clang::FunctionDecl& function, bool is_canonical) {
  std::vector<std::string> types;
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    const clang::QualType type = parameter->getType();
    types.push_back(
        type_name((is_canonical ? type.getCanonicalType() : type).getUnqualifiedType()));
  }
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  return fmt::format("({}){}", llvm::join(types, ", "),
                     method != nullptr && method->isConst() ? " const" : "");
}

/// Those with exactly this name or, failing that, with this name in some scope.
Candidates named(const std::vector<Definition>& definitions, llvm::StringRef wanted) {
  const bool is_absolute = wanted.consume_front("::");
  Candidates exact;
  Candidates nested;
  for (const Definition& definition : definitions) {
    for (const std::string& form : {definition.name, definition.unique_name,
                                    definition.name + signature(*definition.function, false),
                                    definition.name + signature(*definition.function, true)}) {
      const std::string name = without_spaces(form);
      if (name != wanted && (is_absolute || !name.ends_with("::" + wanted.str()))) continue;
      (name == wanted ? exact : nested).push_back(&definition);
      break;
    }
  }
  return exact.empty() ? nested : exact;
}

Candidates candidates(const std::vector<Definition>& definitions, const std::string& name) {
  const std::string wanted = without_spaces(name);
  Candidates found = named(definitions, wanted);
  if (!found.empty() || without_template_arguments(wanted) == wanted) return found;
  found = named(definitions, without_template_arguments(wanted));
  std::erase_if(found,
                [](const Definition* each) { return !each->function->isDependentContext(); });
  // The compiler chooses among overloads and partial specialisations of one name.
  if (llvm::all_equal(llvm::map_range(found, [](const Definition* each) { return each->name; })))
    found.resize(std::min<std::size_t>(found.size(), 1));
  return found;
}

[[noreturn]] void refuse_unknown(const Parsed& parsed, const std::vector<Definition>& definitions,
                                 const std::string& name) {
  Diagnostic error{
      .problem = Problem::BadInput,
      .message = fmt::format("{} defines no function '{}'", parsed.file()->path, name)};
  const std::vector<Definition> included = definitions_where(parsed, [&](clang::SourceLocation at) {
    return !parsed.sources().isWrittenInMainFile(at) && !parsed.sources().isInSystemHeader(at);
  });
  if (const Candidates elsewhere = candidates(included, name); !elsewhere.empty()) {
    const SourceRange where = parsed.where(elsewhere.front()->function);
    error.notes.push_back({"a header that it includes does", where});
    error.help = fmt::format("name '{}' as the file to schedule", where.file->path);
    throw Failure(std::move(error));
  }
  std::vector<std::string> names;
  for (const Definition& definition : definitions) {
    if (!llvm::is_contained(names, definition.name)) names.push_back(definition.name);
  }
  const bool has_more = names.size() > kMostListed;
  if (has_more) names.resize(kMostListed);
  error.help = names.empty() ? "it defines no functions at all"
                             : fmt::format("it defines '{}'{}", llvm::join(names, "', '"),
                                           has_more ? " and more" : "");
  throw Failure(std::move(error));
}

}  // namespace

std::string qualified_name(const clang::NamedDecl& declaration) {
  clang::PrintingPolicy policy = declaration.getASTContext().getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  std::string name;
  llvm::raw_string_ostream stream(name);
  declaration.getNameForDiagnostic(stream, policy, /*Qualified=*/true);
  return name;
}

std::string without_template_arguments(llvm::StringRef name) {
  std::string plain;
  int depth = 0;
  for (const char c : name) {
    const bool is_operator = depth == 0 && llvm::StringRef(plain).rtrim("<").ends_with("operator");
    if (c == '<' && !is_operator) ++depth;
    if (depth == 0) plain += c;
    if (c == '>' && depth > 0) --depth;
  }
  return plain;
}

std::vector<Definition> find_definitions(const Parsed& parsed) {
  std::vector<Definition> definitions = definitions_where(
      parsed, [&](clang::SourceLocation at) { return parsed.sources().isWrittenInMainFile(at); });
  std::map<std::string, int> count;
  std::map<std::string, int> seen;
  for (const Definition& definition : definitions) ++count[definition.name];
  for (Definition& definition : definitions) {
    if (count[definition.name] > 1)
      definition.unique_name += fmt::format("#{}", ++seen[definition.name]);
  }
  return definitions;
}

const Definition& look_up(const Parsed& parsed, const std::vector<Definition>& definitions,
                          const std::string& name) {
  const Candidates found = candidates(definitions, name);
  if (found.empty()) refuse_unknown(parsed, definitions, name);
  if (found.size() == 1) return *found.front();
  Diagnostic ambiguity{.problem = Problem::BadInput,
                       .message = fmt::format("'{}' names more than one function", name)};
  for (const Definition* definition : found) {
    const bool is_overload = definition->name != definition->unique_name;
    const std::string typed = definition->name + signature(*definition->function, false);
    ambiguity.notes.push_back({fmt::format("it could be this '{}'{}", definition->unique_name,
                                           is_overload ? ", also called '" + typed + "'" : ""),
                               parsed.where(definition->function)});
  }
  throw Failure(std::move(ambiguity));
}

}  // namespace lw::frontend
