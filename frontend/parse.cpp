#include "frontend/parse.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/thread.h>

#include "frontend/clang_versions.h"
#include "support/read_log.h"

namespace lw::frontend {
namespace {

/// Clang recurses as deeply as the source nests. Pages that are never touched cost nothing.
constexpr unsigned kParserStackBytes = 512U << 20U;

/// Under NDEBUG, this header leaves the condition of an `assert` in the tree, unevaluated.
constexpr const char* kAssertFolder = "/loopwright-built-in";
constexpr const char* kAssertPath = "/loopwright-built-in/assert.h";
constexpr const char* kAssertText = R"(#include_next <assert.h>
#ifdef NDEBUG
#undef assert
#define assert(...) ((void)sizeof((__VA_ARGS__) ? 1 : 0))
#endif
)";

/// GCC 12 only warns of these, and much C that is in use needs that.
constexpr const char* kLenientFlags[] = {"-Wno-implicit-function-declaration", "-Wno-implicit-int",
                                         "-Wno-int-conversion", "-Wno-register",
                                         "-Wno-incompatible-function-pointer-types"};

/// Directives are read from their text, so the tree is the same with OpenMP as without it. The
/// version is GCC's; a later one would make <omp.h> rely on directives.
void hide_openmp(clang::CompilerInvocation& invocation) {
  clang::LangOptions& language = invocation.getLangOpts();
  if (language.OpenMP != 0 && language.OpenMPSimd == 0)
    invocation.getPreprocessorOpts().addMacroDef("_OPENMP=201511");
  language.OpenMP = 0;
  language.OpenMPSimd = 0;
}

/// Bodies in system headers are never read, and parsing them takes much of the time.
class SkipSystemBodies : public clang::ASTConsumer {
 public:
  explicit SkipSystemBodies(const clang::SourceManager& sources) : sources_(sources) {}

  bool shouldSkipFunctionBody(clang::Decl* function) override {
    const clang::SourceLocation location = sources_.getExpansionLoc(function->getLocation());
    return sources_.isInSystemHeader(location) && !sources_.isWrittenInMainFile(location);
  }

 private:
  const clang::SourceManager& sources_;
};

class BuildTree : public clang::ASTFrontendAction {
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*path*/) override {
    return std::make_unique<SkipSystemBodies>(compiler.getSourceManager());
  }
};

/// The rest of the line, with the lines that backslashes join to it.
std::string logical_line(const char* at) {
  std::string line;
  for (; *at != '\0'; ++at) {
    if (*at == '\n' && !line.ends_with('\\')) break;
    if (*at == '\n') {
      line.pop_back();
    } else if (*at != '\r') {
      line += *at;
    }
  }
  return llvm::StringRef(line).trim().str();
}

clang::SourceLocation::UIntTy position_of(const Expansion& expansion) {
  return expansion.place.getRawEncoding();
}

void end_action(clang::FrontendAction* action) {
  const std::unique_ptr<clang::FrontendAction> owner(action);
  action->EndSourceFile();
}

}  // namespace

/// A pragma that Clang ignores leaves no trace in the tree, yet another compiler may obey it.
class Parsed::Recorder : public clang::PPCallbacks {
 public:
  explicit Recorder(Parsed& parsed) : parsed_(parsed) {}

  void PragmaDirective(clang::SourceLocation location, clang::PragmaIntroducerKind kind) override {
    // Microsoft's form is read from tokens, and the others from text.
    const auto* lexer = static_cast<const clang::Lexer*>(parsed_.preprocessor().getCurrentLexer());
    const bool has_text = kind != clang::PIK___pragma && lexer != nullptr;
    parsed_.pragmas_.push_back(location);
    parsed_.pragma_texts_.push_back(has_text ? logical_line(lexer->getBufferLocation()) : "");
  }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition,
                    clang::SourceRange /*call*/, const clang::MacroArgs* /*arguments*/) override {
    const clang::SourceManager& sources = parsed_.sources();
    const clang::MacroInfo* macro = definition.getMacroInfo();
    if (name.getIdentifierInfo()->isStr("assert") &&
        sources.getFilename(macro->getDefinitionLoc()) == kAssertPath) {
      parsed_.kept_an_assert_ = true;
    }
    const clang::SourceLocation place = sources.getExpansionLoc(name.getLocation());
    if (sources.isInSystemHeader(place) || parsed_.preprocessor().isParsingIfOrElifDirective())
      return;
    // Only the arguments of one call, and included files, come out of order.
    std::vector<Expansion>& all = parsed_.expansions_;
    all.insert(std::ranges::upper_bound(all, place.getRawEncoding(), {}, position_of),
               {place, name.getIdentifierInfo(), macro, name.getLocation().isMacroID()});
  }

  void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation /*end*/) override {
    parsed_.skipped_.push_back(range);
  }

 private:
  Parsed& parsed_;
};

/// Collects errors and their notes. Nothing may be thrown from here, as Clang is the caller.
class Parsed::Errors : public clang::DiagnosticConsumer {
 public:
  struct Message {
    std::string text;
    clang::SourceLocation location;
  };

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override {
    if (level != clang::DiagnosticsEngine::Note) {
      in_error_ = level >= clang::DiagnosticsEngine::Error;
    }
    if (!in_error_ || messages.size() == kMostMessages) return;
    llvm::SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    messages.push_back({text.str().str(), diagnostic.getLocation()});
  }

  std::vector<Message> messages;

 private:
  static constexpr std::size_t kMostMessages = 12;
  bool in_error_ = false;
};

Parsed::Parsed(std::shared_ptr<const SourceFile> file, const std::vector<std::string>& flags,
               std::vector<SourceFile> replacements)
    : file_(std::move(file)), replacements_(std::move(replacements)), action_(nullptr, end_action) {
  if (file_->text.starts_with("\xFF\xFE") || file_->text.starts_with("\xFE\xFF"))
    fail(Problem::BadInput, "this file is in UTF-16; save it as UTF-8", {file_});
  llvm::thread(std::optional(kParserStackBytes), [&] {
    run(flags, true);
    // An inactive assert need not compile.
    if (kept_an_assert_ && !errors_->messages.empty()) run(flags, false);
  }).join();
  const bool has_sources = compiler_ && compiler_->hasSourceManager();
  if (has_sources) {
    for (auto read = sources().fileinfo_begin(); read != sources().fileinfo_end(); ++read) {
      if (read->first.getName() != kAssertPath) ReadLog::note(read->first.getName().str());
    }
  }

  const std::vector<Errors::Message>& messages = errors_->messages;
  if (messages.empty()) {
    if (!action_) fail(Problem::BadInput, "these compiler flags do not compile a file");
    return;
  }
  Diagnostic error{.problem = Problem::BadInput, .message = messages.front().text};
  if (!has_sources) {
    error.message = "bad compiler flags: " + error.message;
    throw Failure(std::move(error));
  }
  error.where = where(messages.front().location);
  for (const Errors::Message& message : llvm::drop_begin(messages)) {
    error.notes.push_back({.message = message.text, .where = where(message.location)});
  }
  throw Failure(std::move(error));
}

Parsed::~Parsed() = default;

void Parsed::run(const std::vector<std::string>& flags, bool keeps_asserts) {
  action_.reset();
  compiler_.reset();
  errors_ = std::make_unique<Errors>();
  pragmas_.clear();
  pragma_texts_.clear();
  skipped_.clear();
  expansions_.clear();

  std::vector<const char*> arguments = {"clang", "-resource-dir", LW_CLANG_RESOURCE_DIR};
  for (const std::string& flag : flags) arguments.push_back(flag.c_str());
  llvm::append_range(arguments, kLenientFlags);
  if (keeps_asserts) arguments.insert(arguments.end(), {"-isystem", kAssertFolder});
  arguments.insert(arguments.end(), {"-w", "-fno-caret-diagnostics", "--", file_->path.c_str()});

  compiler_ = compiler_for(arguments, *errors_);
  if (!compiler_ || !errors_->messages.empty()) return;

  compiler_->getFrontendOpts().DisableFree = false;
  compiler_->getFrontendOpts().SkipFunctionBodies = true;
  hide_openmp(compiler_->getInvocation());
  compiler_->getPreprocessorOpts().addRemappedFile(
      kAssertPath, llvm::MemoryBuffer::getMemBuffer(kAssertText, kAssertPath).release());
  if (!compiler_->createTarget()) return;
  compiler_->getPreprocessorOpts().addRemappedFile(
      file_->path, llvm::MemoryBuffer::getMemBufferCopy(file_->text, file_->path).release());

  for (const auto& [path, text] : replacements_) {
    compiler_->getPreprocessorOpts().addRemappedFile(
        path, llvm::MemoryBuffer::getMemBufferCopy(text, path).release());
  }

  auto action = std::make_unique<BuildTree>();
  if (!action->BeginSourceFile(*compiler_, compiler_->getFrontendOpts().Inputs.front())) return;
  action_.reset(action.release());
  compiler_->getPreprocessor().addPPCallbacks(std::make_unique<Recorder>(*this));
  if (llvm::Error error = action_->Execute()) {
    errors_->messages.push_back({.text = llvm::toString(std::move(error))});
  }
}

clang::ASTContext& Parsed::ast() const { return compiler_->getASTContext(); }

const clang::SourceManager& Parsed::sources() const { return compiler_->getSourceManager(); }

const clang::Preprocessor& Parsed::preprocessor() const { return compiler_->getPreprocessor(); }

bool Parsed::strict_aliasing() const { return !compiler_->getCodeGenOpts().RelaxedAliasing; }

bool Parsed::is_replaced(llvm::StringRef path) const {
  return llvm::any_of(replacements_, [&](const SourceFile& header) { return header.path == path; });
}

std::span<const Expansion> Parsed::expansions_in(clang::SourceRange tokens) const {
  if (tokens.isInvalid()) return {};
  const clang::CharSourceRange written = sources().getExpansionRange(tokens);
  if (!sources().isWrittenInSameFile(written.getBegin(), written.getEnd())) return {};
  const auto first =
      std::ranges::lower_bound(expansions_, written.getBegin().getRawEncoding(), {}, position_of);
  return {first, std::ranges::upper_bound(first, expansions_.end(),
                                          written.getEnd().getRawEncoding(), {}, position_of)};
}

SourceRange Parsed::where(clang::SourceRange tokens) const {
  if (tokens.isInvalid()) return {};
  const clang::CharSourceRange written = sources().getExpansionRange(tokens);
  const auto [id, begin] = sources().getDecomposedLoc(written.getBegin());
  auto [end_id, end] = sources().getDecomposedLoc(written.getEnd());
  if (written.isTokenRange()) {
    end += clang::Lexer::MeasureTokenLength(written.getEnd(), sources(), compiler_->getLangOpts());
  }
  if (end_id != id || end < begin) end = begin;
  if (id == sources().getMainFileID()) return {file_, begin, end};

  std::shared_ptr<const SourceFile>& header = headers_[id];
  if (!header) {
    header = std::make_shared<SourceFile>(SourceFile{
        sources().getBufferName(written.getBegin()).str(), sources().getBufferData(id).str()});
  }
  return {header, begin, end};
}

void Parsed::refuse(SourceRange place, const std::string& construct, std::string help) const {
  throw Failure({.problem = Problem::Unsupported,
                 .message = "cannot read " + construct,
                 .where = std::move(place),
                 .help = std::move(help)});
}

}  // namespace lw::frontend
