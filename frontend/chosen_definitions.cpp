#include "frontend/chosen_definitions.h"

#include <map>
#include <set>

namespace lw::frontend {
namespace {

namespace tok = clang::tok;

struct Branch {
  unsigned begin = 0;     ///< Of its directive.
  unsigned end = 0;       ///< Where the next one begins.
  std::string condition;  ///< Empty for `#else`.
  std::vector<llvm::StringRef> tested;
};

/// From `#if` to `#endif`.
struct Group {
  std::vector<Branch> branches;
  bool holds_more_than_pragmas = false;
  std::set<llvm::StringRef> defined_macros;

  bool overlaps(unsigned first, unsigned last) const {
    return branches.front().begin <= last && first < branches.back().end;
  }
};

/// The tokens of each line, without comments.
std::vector<std::vector<clang::Token>> lines_of(const Parsed& parsed, clang::FileID file) {
  const clang::SourceManager& sources = parsed.sources();
  clang::Lexer lexer(file, sources.getBufferOrFake(file), sources, parsed.ast().getLangOpts());
  std::vector<std::vector<clang::Token>> lines;
  for (clang::Token token{}; lexer.LexFromRawLexer(token), token.isNot(tok::eof);) {
    if (lines.empty() || token.isAtStartOfLine()) lines.emplace_back();
    lines.back().push_back(token);
  }
  return lines;
}

llvm::StringRef word_at(llvm::ArrayRef<clang::Token> line, std::size_t at) {
  return at < line.size() && line[at].is(tok::raw_identifier) ? line[at].getRawIdentifier() : "";
}

Branch branch_from(const Parsed& parsed, llvm::ArrayRef<clang::Token> line) {
  Branch branch{.begin = parsed.sources().getFileOffset(line.front().getLocation())};
  const llvm::StringRef directive = word_at(line, 1);
  for (std::size_t at = 2; at < line.size() && directive != "else"; ++at) {
    if (at > 2 && line[at].hasLeadingSpace()) branch.condition += ' ';
    branch.condition += parsed.preprocessor().getSpelling(line[at]);
    if (!word_at(line, at).empty()) branch.tested.push_back(word_at(line, at));
  }
  if (directive.ends_with("def")) {
    branch.condition = fmt::format("{}defined({})", directive.ends_with("ndef") ? "!" : "",
                                   word_at(line, 2).str());
  }
  return branch;
}

/// Each before those inside it.
std::vector<Group> groups_in(const Parsed& parsed, clang::FileID file) {
  std::vector<Group> groups;
  std::vector<std::size_t> open;
  for (const std::vector<clang::Token>& line : lines_of(parsed, file)) {
    const llvm::StringRef directive = line.front().is(tok::hash) ? word_at(line, 1) : "";
    if (directive.starts_with("if")) {
      open.push_back(groups.size());
      groups.push_back({.branches = {branch_from(parsed, line)}});
    } else if (!open.empty() && (directive.starts_with("el") || directive == "endif")) {
      std::vector<Branch>& branches = groups[open.back()].branches;
      branches.back().end = parsed.sources().getFileOffset(line.front().getLocation());
      if (directive == "endif") {
        open.pop_back();
      } else {
        branches.push_back(branch_from(parsed, line));
      }
    } else if (directive != "pragma") {
      for (const std::size_t around : open) {
        groups[around].holds_more_than_pragmas = true;
        if (directive == "define") groups[around].defined_macros.insert(word_at(line, 2));
      }
    }
  }
  return groups;
}

/// Whether it stands for nothing, or for advice such as `inline`.
bool is_decoration(const clang::MacroInfo& macro) {
  if (macro.getNumTokens() == 0) return macro.isObjectLike();
  const clang::Token& first = macro.tokens().front();
  return first.isOneOf(tok::kw_inline, tok::kw_static, tok::kw_restrict, tok::kw___attribute) ||
         (first.is(tok::identifier) && first.getIdentifierInfo()->isStr("_Pragma"));
}

class Conditions {
 public:
  Conditions(const Parsed& parsed, clang::SourceLocation place)
      : parsed_(parsed), sources_(parsed.sources()), place_(place) {}

  /// Adds those around and inside the text, and around the `#include`s that lead to it.
  void add_around(clang::SourceRange text) {
    clang::SourceLocation first = sources_.getExpansionLoc(text.getBegin());
    clang::SourceLocation last = sources_.getExpansionLoc(text.getEnd());
    if (!is_the_users(first)) return;
    for (; first.isValid(); first = last = sources_.getIncludeLoc(sources_.getFileID(first))) {
      const auto [file, begin] = sources_.getDecomposedExpansionLoc(first);
      const unsigned end = sources_.getFileID(last) == file ? sources_.getFileOffset(last) : begin;
      for (const Group& group : groups(file)) {
        if (group.overlaps(begin, end)) add(file, group);
      }
    }
  }

  /// Adds those under which skipped text would have defined the macro anew.
  void add_redefinitions(llvm::StringRef macro) {
    for (const clang::SourceRange& range : parsed_.skipped()) {
      if (!is_the_users(range.getBegin()) ||
          !sources_.isBeforeInTranslationUnit(range.getBegin(), place_)) {
        continue;
      }
      const auto [file, begin] = sources_.getDecomposedLoc(range.getBegin());
      for (const Group& group : groups(file)) {
        if (group.overlaps(begin, begin) && group.defined_macros.contains(macro)) add(file, group);
      }
    }
  }

  bool is_the_users(clang::SourceLocation location) const {
    const llvm::StringRef path = location.isValid() ? sources_.getFilename(location) : "";
    return !path.empty() && !sources_.isInSystemHeader(location) &&
           !path.ends_with("/loopwright.h");
  }

  std::vector<std::string> found;

 private:
  const std::vector<Group>& groups(clang::FileID file) {
    const auto [entry, is_new] = groups_.try_emplace(file);
    if (is_new) entry->second = groups_in(parsed_, file);
    return entry->second;
  }

  bool is_skipped(clang::FileID file, unsigned offset) const {
    const clang::SourceLocation at = sources_.getComposedLoc(file, offset);
    return llvm::any_of(parsed_.skipped(), [&](const clang::SourceRange& range) {
      return range.getBegin() < at && at < range.getEnd();
    });
  }

  bool is_settled(clang::FileID file, const Branch& branch) const {
    // The look-up changes nothing, though it is not declared const.
    auto& preprocessor = const_cast<clang::Preprocessor&>(parsed_.preprocessor());
    return llvm::all_of(branch.tested, [&](llvm::StringRef word) {
      const clang::IdentifierInfo* name = preprocessor.getIdentifierInfo(word);
      const auto definition_at = [&](clang::SourceLocation location) {
        return preprocessor.getMacroDefinitionAtLoc(name, location).getMacroInfo();
      };
      return definition_at(sources_.getComposedLoc(file, branch.begin)) == definition_at(place_);
    });
  }

  void add(clang::FileID file, const Group& group) {
    const auto [own_file, own_offset] = sources_.getDecomposedLoc(place_);
    if (!group.holds_more_than_pragmas || is_skipped(file, group.branches.front().begin) ||
        (file == own_file && group.overlaps(own_offset, own_offset))) {
      return;
    }
    for (const Branch& branch : group.branches) {
      // A branch was taken if the directive that ends it was reached.
      const bool is_taken = !is_skipped(file, branch.end);
      const std::string condition = is_taken ? branch.condition : "!(" + branch.condition + ")";
      if (!branch.tested.empty() && is_settled(file, branch) &&
          !llvm::is_contained(found, condition)) {
        found.push_back(condition);
      }
      if (is_taken) break;
    }
  }

  const Parsed& parsed_;
  const clang::SourceManager& sources_;
  clang::SourceLocation place_;
  std::map<clang::FileID, std::vector<Group>> groups_;
};

}  // namespace

std::vector<std::string> conditions_choosing(const Parsed& parsed, const Definitions& definitions,
                                             clang::SourceLocation place) {
  Conditions conditions(parsed, place);
  for (const clang::SourceRange& declaration : definitions.declarations)
    conditions.add_around(declaration);
  std::set<const clang::MacroInfo*> seen;
  for (const Expansion& use : definitions.macros) {
    const clang::SourceLocation definition = use.macro->getDefinitionLoc();
    if (!seen.insert(use.macro).second || is_decoration(*use.macro) ||
        !conditions.is_the_users(definition)) {
      continue;
    }
    conditions.add_around(definition);
    conditions.add_redefinitions(use.name->getName());
  }
  return conditions.found;
}

}  // namespace lw::frontend
