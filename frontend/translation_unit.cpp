#include "frontend/translation_unit.h"

#include <llvm/ADT/StringExtras.h>

#include "frontend/arithmetic_modes.h"
#include "frontend/kernel.h"
#include "frontend/syntax.h"

namespace lw::frontend {
namespace {

struct Definition {
  std::string name;
  const clang::FunctionDecl* function = nullptr;
};

/// Defaults come first, so that the user's flags override them.
std::vector<std::string> all_flags(const SourceFile& file, const ParseOptions& options) {
  // Compilers default to GNU's C17, and the strict dialect hides names such as M_PI.
  std::vector<std::string> flags = file.path.ends_with(".c")
                                       ? std::vector<std::string>{"-xc", "-std=gnu17"}
                                       : std::vector<std::string>{"-xc++", "-std=c++20"};
  llvm::append_range(flags, options.flags);
  flags.emplace_back("-ffp-contract=off");
  if (!options.include_folder.empty()) flags.push_back("-isystem" + options.include_folder);
  return flags;
}

std::vector<Definition> find_definitions(const Parsed& parsed) {
  clang::PrintingPolicy policy = parsed.ast().getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  const clang::SourceManager& sources = parsed.sources();
  std::vector<Definition> definitions;
  for_each_declaration(*parsed.ast().getTranslationUnitDecl(), [&](const clang::Decl* declaration) {
    const auto* function = dyn_cast<clang::FunctionDecl>(declaration);
    if (function == nullptr || !function->doesThisDeclarationHaveABody() ||
        !sources.isWrittenInMainFile(sources.getExpansionLoc(function->getLocation()))) {
      return;
    }
    std::string name;
    llvm::raw_string_ostream stream(name);
    function->printQualifiedName(stream, policy);
    definitions.push_back({name, function});
  });
  return definitions;
}

bool holds_loop(const clang::FunctionDecl& function) {
  bool found = false;
  for_each_node(function.getBody(), [&](const clang::Stmt* node, int /*depth*/) {
    found =
        found || isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::CXXForRangeStmt>(node);
  });
  return found;
}

/// Those with exactly this name or, failing that, with this name in some scope.
std::vector<Definition> look_up(const std::vector<Definition>& definitions, llvm::StringRef name) {
  const bool is_absolute = name.consume_front("::");
  const std::string wanted = name.split('<').first.str();
  std::vector<Definition> exact;
  std::vector<Definition> nested;
  for (const Definition& definition : definitions) {
    // Template arguments in the name can only mean a template, which is then refused as such.
    if (wanted != name && definition.function->getPrimaryTemplate() == nullptr &&
        !definition.function->isTemplated()) {
      continue;
    }
    if (definition.name == wanted) exact.push_back(definition);
    if (!is_absolute && definition.name.ends_with("::" + wanted)) nested.push_back(definition);
  }
  return exact.empty() ? nested : exact;
}

std::vector<std::string> distinct_names(const std::vector<Definition>& definitions) {
  std::vector<std::string> names;
  for (const Definition& definition : definitions) {
    if (!llvm::is_contained(names, definition.name)) names.push_back(definition.name);
  }
  return names;
}

}  // namespace

struct TranslationUnit::State {
  State(const std::shared_ptr<const SourceFile>& file, const ParseOptions& options)
      : parsed(file, all_flags(*file, options)),
        tokens(tokenize(parsed)),
        definitions(find_definitions(parsed)) {}

  Parsed parsed;
  std::vector<Token> tokens;
  std::vector<Definition> definitions;
};

TranslationUnit::TranslationUnit(std::shared_ptr<const SourceFile> file,
                                 const ParseOptions& options)
    : state_(std::make_unique<State>(file, options)) {
  check_arithmetic_flags(state_->parsed, options.flags);
}

TranslationUnit::~TranslationUnit() = default;

std::vector<std::string> TranslationUnit::kernel_names() const {
  std::vector<Definition> kernels = state_->definitions;
  std::erase_if(kernels, [](const Definition& each) { return !holds_loop(*each.function); });
  return distinct_names(kernels);
}

ir::Kernel TranslationUnit::read(const std::string& name) const {
  const Parsed& parsed = state_->parsed;
  const std::vector<Definition> found = look_up(state_->definitions, name);
  if (found.empty()) {
    const std::vector<std::string> names = distinct_names(state_->definitions);
    throw Failure({.problem = Problem::BadInput,
                   .message = fmt::format("{} defines no function '{}'", parsed.file()->path, name),
                   .help = names.empty()
                               ? "it defines no functions at all"
                               : fmt::format("it defines '{}'", llvm::join(names, "', '"))});
  }
  if (found.size() > 1) {
    Diagnostic ambiguity{.problem = Problem::BadInput,
                         .message = fmt::format("'{}' names more than one function", name)};
    for (const Definition& definition : found) {
      ambiguity.notes.push_back({fmt::format("it could be this '{}'", definition.name),
                                 parsed.where(definition.function)});
    }
    throw Failure(std::move(ambiguity));
  }
  ir::Kernel kernel = read_kernel(parsed, state_->tokens, *found.front().function);
  kernel.name = found.front().name;
  return kernel;
}

}  // namespace lw::frontend
