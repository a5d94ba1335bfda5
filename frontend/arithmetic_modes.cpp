#include "frontend/arithmetic_modes.h"

#include <clang/Basic/TargetInfo.h>

namespace lw::frontend {
namespace {

using clang::LangOptions;

bool is_inexact(const clang::FPOptions& options) {
  return options.getAllowFPReassociate() || options.getNoHonorNaNs() || options.getNoHonorInfs() ||
         options.getNoSignedZero() || options.getAllowReciprocal() || options.getAllowApproxFunc();
}

bool observes_environment(const clang::FPOptions& options) {
  return options.getAllowFEnvAccess() || options.getExceptionMode() != LangOptions::FPE_Ignore ||
         options.getRoundingMode() != llvm::RoundingMode::NearestTiesToEven;
}

bool has_excess_precision(LangOptions::FPEvalMethodKind method) {
  return method == LangOptions::FEM_Double || method == LangOptions::FEM_Extended;
}

/// Whether the text is a request to GCC, which Clang ignores, for other arithmetic or aliasing.
bool asks_gcc_for_other_arithmetic(llvm::StringRef text) {
  const std::size_t request = text.find("optimize");
  if (request == llvm::StringRef::npos) return false;
  const llvm::StringRef options = text.substr(request).split(')').first;
  return options.contains('"') &&
         llvm::any_of(std::array{"fast", "math", "rapv", "overflow", "alias", "contract", "zeros",
                                 "precision"},
                      [&](const char* word) { return options.contains(word); });
}

}  // namespace

void check_arithmetic_flags(const Parsed& parsed, const std::vector<std::string>& flags) {
  const auto refuse = [&](const std::string& what, std::string help = {}) {
    parsed.refuse(SourceRange{}, "code that is compiled " + what, std::move(help));
  };
  const LangOptions& language = parsed.ast().getLangOpts();
  const clang::TargetInfo& machine = parsed.ast().getTargetInfo();
  const clang::FPOptions floating_point(language);

  if (language.getSignedOverflowBehavior() != LangOptions::SOB_Undefined) {
    refuse("with signed overflow defined (-fwrapv, -ftrapv, -fno-strict-overflow)");
  }
  if (is_inexact(floating_point)) {
    refuse("with inexact floating point (-ffast-math, -Ofast or one of their parts)",
           "compile this file without the flag, and grant what it needs with k:allow");
  }
  if (observes_environment(floating_point)) {
    refuse("to observe rounding modes or exceptions (-frounding-math, -ftrapping-math)");
  }
  if (has_excess_precision(language.getFPEvalMethod()) ||
      has_excess_precision(machine.getFPEvalMethod())) {
    refuse("with excess floating-point precision");
  }
  if (llvm::is_contained(flags, "-fsingle-precision-constant")) {
    refuse("with -fsingle-precision-constant");
  }
  if (machine.getPointerWidth(clang::LangAS::Default) != 64 || machine.getIntWidth() != 32) {
    refuse("for a machine without 64-bit pointers and a 32-bit int");
  }
}

void check_arithmetic_pragmas(const Parsed& parsed, const clang::FunctionDecl& function) {
  const std::string construct = "a function whose arithmetic a pragma or an attribute changes";
  const auto* attempt = dyn_cast<clang::CXXTryStmt>(function.getBody());
  const auto* body = attempt != nullptr ? attempt->getTryBlock()
                                        : llvm::cast<clang::CompoundStmt>(function.getBody());
  if (body->hasStoredFPFeatures()) {
    const clang::FPOptions options =
        body->getStoredFPFeatures().applyOverrides(parsed.ast().getLangOpts());
    if (is_inexact(options) || observes_environment(options) ||
        has_excess_precision(options.getFPEvalMethod()) ||
        options.getFPContractMode() != LangOptions::FPM_Off) {
      parsed.refuse(&function, construct);
    }
  }
  for (const clang::SourceLocation pragma : parsed.pragmas()) {
    if (parsed.sources().isInSystemHeader(pragma) ||
        !parsed.sources().isBeforeInTranslationUnit(pragma, body->getBeginLoc())) {
      continue;
    }
    const SourceRange line = parsed.where(parsed.sources().getSpellingLoc(pragma)).first_line();
    if (asks_gcc_for_other_arithmetic(line.text())) parsed.refuse(line, construct);
  }
  SourceRange head = parsed.where({function.getBeginLoc(), body->getBeginLoc()});
  head.begin = head.first_line().begin;
  if (asks_gcc_for_other_arithmetic(head.text())) parsed.refuse(&function, construct);
}

}  // namespace lw::frontend
