#include "frontend/generic_constants.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <set>

#include "frontend/syntax.h"

namespace lw::frontend {
namespace {

/// A name, cut before the template arguments that end it.
struct Applied {
  std::string stem;
  std::vector<std::string> arguments;

  std::string text() const { return fmt::format("{}<{}>", stem, llvm::join(arguments, ", ")); }
};

Applied split_arguments(llvm::StringRef name) {
  name = name.trim();
  Applied applied;
  int depth = 0;
  std::size_t end = name.size() - 1;
  for (std::size_t at = name.size(); name.ends_with(">") && at-- > 0;) {
    depth += name[at] == '>' || name[at] == ')' ? 1 : name[at] == '<' || name[at] == '(' ? -1 : 0;
    if (depth > 1 || (depth == 1 && name[at] != ',')) continue;
    const llvm::StringRef argument = name.slice(at + 1, std::exchange(end, at)).trim();
    if (!argument.empty()) applied.arguments.insert(applied.arguments.begin(), argument.str());
    if (depth == 0) return {name.take_front(at).str(), applied.arguments};
  }
  return {name.str()};
}

void overwrite(std::string& text, const Token& token, std::string word) {
  word.resize(token.end - token.begin, ' ');
  text.replace(token.begin, word.size(), word);
}

/// The tokens from `at` to the end of its declaration, or of the condition that follows it.
std::span<const Token> clause(std::span<const Token> tokens, std::size_t at) {
  const bool has_parentheses = tokens[at + 1].kind == clang::tok::l_paren;
  std::size_t end = at + 1;
  for (int depth = 0; end < tokens.size() && tokens[end].kind != clang::tok::semi; ++end) {
    if (tokens[end].kind == clang::tok::l_paren) ++depth;
    if (tokens[end].kind == clang::tok::r_paren && --depth == 0 && has_parentheses) break;
  }
  return tokens.subspan(at, end - at);
}

/// Leaves to run time what the body computes from `unknown` and means the same then.
void defer_to_run_time(std::span<const Token> body, std::set<std::string_view> unknown,
                       std::string& text) {
  for (std::size_t at = 1; at + 1 < body.size(); ++at) {
    const std::string_view word = body[at].text;
    if (word != "constexpr" && word != "static_assert") continue;
    const std::span<const Token> rest = clause(body, at);
    if (llvm::none_of(rest, [&](const Token& token) { return unknown.contains(token.text); }))
      continue;
    if (word == "static_assert" || body[at - 1].text == "if") {
      overwrite(text, body[at], word == "constexpr" ? "" : "lw_unchecked");
      continue;
    }
    overwrite(text, body[at], "const");
    if (body[at - 1].text == "static") overwrite(text, body[at - 1], "");
    for (std::size_t i = 1; i < rest.size(); ++i) {
      if (rest[i].kind == clang::tok::equal) unknown.insert(rest[i - 1].text);
    }
  }
}

bool may_take_rvalue(const clang::CallExpr* call) {
  const auto takes_one = [](const clang::Decl* callee) {
    const clang::FunctionDecl* function = callee != nullptr ? callee->getAsFunction() : nullptr;
    return function != nullptr && llvm::any_of(function->parameters(), [](const auto* parameter) {
             return parameter->getType()->isRValueReferenceType();
           });
  };
  const auto* open = dyn_cast<clang::OverloadExpr>(call->getCallee()->IgnoreParenImpCasts());
  return open != nullptr ? llvm::any_of(open->decls(), takes_one)
                         : takes_one(call->getDirectCallee());
}

/// Refuses code that could tell the constant from the `const` variable that stands in for it.
void check_category(const Parsed& parsed, const clang::Stmt* body, std::span<const Token> tokens,
                    const clang::NonTypeTemplateParmDecl* constant) {
  bool is_seen = false;
  for (std::size_t at = 0; at + 2 < tokens.size(); ++at) {
    if (tokens[at].text != "decltype") continue;
    const std::span<const Token> rest = tokens.subspan(at + 1);
    const auto first = std::ranges::find_if(
        rest, [](const Token& token) { return token.kind != clang::tok::l_paren; });
    is_seen = is_seen || (first != rest.end() && first->text == constant->getName().str());
  }
  for_each_node(body, [&](const clang::Stmt* node, int /*depth*/) {
    const auto* call = dyn_cast<clang::CallExpr>(node);
    if (call == nullptr || !may_take_rvalue(call)) return;
    for (const clang::Expr* argument : call->arguments()) {
      const auto* name = dyn_cast<clang::DeclRefExpr>(argument->IgnoreParenImpCasts());
      is_seen = is_seen || (name != nullptr && name->getDecl() == constant);
    }
  });
  if (is_seen) {
    parsed.refuse(constant, "a template for all values of a constant that this code must know",
                  "give its value, or copy it to a local for 'decltype' and '&&' parameters");
  }
}

}  // namespace

GenericConstants::GenericConstants(const Parsed& parsed, const clang::FunctionDecl& generic,
                                   const std::string& name)
    : parsed_(parsed), generic_(generic), instance_(name) {
  const clang::TemplateParameterList* parameters = generic.getDescribedTemplateParams();
  if (parameters == nullptr) return;
  Applied applied = split_arguments(name);
  for (const auto& [position, parameter] : llvm::enumerate(*parameters)) {
    const auto* constant = dyn_cast<clang::NonTypeTemplateParmDecl>(parameter);
    const bool is_integer = constant != nullptr && !constant->isParameterPack() &&
                            constant->getType()->isIntegerType() &&
                            !constant->getType()->isEnumeralType() && !constant->getName().empty();
    if (position == applied.arguments.size() && is_integer && !constant->hasDefaultArgument())
      applied.arguments.emplace_back("_");
    if (position >= applied.arguments.size() || applied.arguments[position] != "_") continue;
    if (!is_integer)
      parsed.refuse(parameter, "a template for all values of anything but an integer");
    open_.push_back(constant);
    applied.arguments[position] = "1";
  }
  if (!open_.empty()) instance_ = applied.text();
}

std::string GenericConstants::reopened(const std::string& name) const {
  if (open_.empty()) return name;
  Applied applied = split_arguments(name);
  for (const clang::NonTypeTemplateParmDecl* constant : open_) {
    if (applied.arguments.size() <= constant->getIndex())
      applied.arguments.resize(constant->getIndex() + 1, "_");
    applied.arguments[constant->getIndex()] = "_";
  }
  return applied.text();
}

/// Its stand-in is visible to later code too, where it must not hide anything.
void GenericConstants::check_name(const clang::NamedDecl* parameter) const {
  for (const clang::DeclContext* scope = generic_.getDeclContext(); scope != nullptr;
       scope = scope->getParent()) {
    const auto* record = dyn_cast<clang::CXXRecordDecl>(scope);
    const bool is_taken =
        record != nullptr ? record->hasMemberName(parameter->getDeclName())
                          : !scope->getRedeclContext()->lookup(parameter->getDeclName()).empty();
    if (!is_taken) continue;
    parsed_.refuse(parameter, "a template for all values of a parameter that hides another name",
                   "give its value, or rename it");
  }
}

std::vector<std::string> GenericConstants::disguise(std::span<const Token> tokens,
                                                    std::string& text) const {
  if (open_.empty()) return {};
  const SourceRange body = parsed_.where(generic_.getBody());
  const clang::SourceLocation opening =
      generic_.getNumTemplateParameterLists() > 0
          ? generic_.getTemplateParameterList(0)->getTemplateLoc()
          : generic_.getDescribedTemplateParams()->getTemplateLoc();
  const auto token_at = [&](clang::SourceLocation location) -> const Token& {
    if (location.isMacroID())
      parsed_.refuse(&generic_, "a template for all values of parameters that a macro declares");
    return between(tokens, parsed_.where(location).begin, body.end).front();
  };
  std::string declarations;
  std::set<std::string_view> unknown;
  for (const clang::NonTypeTemplateParmDecl* constant : open_) {
    check_name(constant);
    check_category(parsed_, generic_.getBody(), between(tokens, body.begin, body.end), constant);
    declarations += fmt::format(
        "{} const {} {}; ", generic_.getLexicalDeclContext()->isRecord() ? "static" : "extern",
        type_name(constant->getType().getCanonicalType()), constant->getNameAsString());
    unknown.insert(constant->getName());
    overwrite(text, token_at(constant->getLocation()), "");
  }
  overwrite(text, token_at(opening), "lw_first");
  defer_to_run_time(between(tokens, body.begin, body.end), std::move(unknown), text);
  return {"-Dlw_first=" + declarations + "template", "-Dlw_unchecked(...)="};
}

}  // namespace lw::frontend
