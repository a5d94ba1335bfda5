#include "frontend/directives.h"

#include <clang/Basic/CharInfo.h>

#include <algorithm>

namespace lw::frontend {
namespace {

using Kind = Directive::Kind;
using Words = std::vector<llvm::StringRef>;

/// For a `collapse` whose depth is not a plain number.
constexpr int kAllLoops = 1000;

/// Names and numbers, and each parenthesis.
Words words_of(llvm::StringRef text) {
  const auto is_in_word = [](char c) { return clang::isAsciiIdentifierContinue(c); };
  Words words;
  while (!text.empty()) {
    const llvm::StringRef word =
        is_in_word(text[0]) ? text.take_while(is_in_word) : text.take_front();
    if (is_in_word(text[0]) || word == "(" || word == ")") words.push_back(word);
    text = text.drop_front(word.size());
  }
  return words;
}

bool is_one_of(llvm::StringRef word, llvm::StringRef choices) {
  return llvm::is_contained(words_of(choices), word);
}

/// Whether a word outside parentheses is one of `choices`.
bool names_one_of(const Words& words, llvm::StringRef choices) {
  int depth = 0;
  return llvm::any_of(words, [&](llvm::StringRef word) {
    depth += word == "(" ? 1 : word == ")" ? -1 : 0;
    return depth == 0 && is_one_of(word, choices);
  });
}

Kind openmp_kind(const Words& words) {
  if (names_one_of(words, "target teams distribute taskloop loop tile unroll scan declare"))
    return Kind::Unknown;
  if (names_one_of(words, "for simd")) return Kind::OpenMpLoop;
  if (names_one_of(words, "barrier taskwait taskyield flush cancel cancellation"))
    return Kind::Other;
  return names_one_of(words,
                      "parallel single master masked critical task taskgroup section "
                      "sections ordered")
             ? Kind::OpenMpBlock
             : Kind::Unknown;
}

Kind pragma_kind(llvm::StringRef text) {
  Words words = words_of(text);
  if (words.size() > 1 && is_one_of(words[0], "GCC clang")) words.erase(words.begin());
  if (words.empty()) return Kind::Unknown;
  const llvm::StringRef first = words[0];
  if (first == "omp") return openmp_kind(words);
  if (is_one_of(first, "scop endscop region endregion mark message diagnostic warning"))
    return Kind::Marker;
  if (is_one_of(first, "STDC fp float_control fp_contract fenv_access optimize"))
    return Kind::Arithmetic;
  if (is_one_of(first, "push_macro pop_macro pack unused")) return Kind::Other;
  return is_one_of(first,
                   "unroll nounroll unroll_and_jam nounroll_and_jam ivdep loop loop_count "
                   "vector novector simd")
             ? Kind::Hint
             : Kind::Unknown;
}

int bound_loops(const Words& words) {
  int loops = 1;
  for (std::size_t at = 0; at + 3 < words.size(); ++at) {
    if (!is_one_of(words[at], "collapse ordered tile sizes") || words[at + 1] != "(") continue;
    int depth = 0;
    const bool is_plain = is_one_of(words[at], "collapse ordered") && words[at + 3] == ")" &&
                          !words[at + 2].getAsInteger(10, depth);
    loops = std::max(loops, is_plain ? depth : kAllLoops);
  }
  return loops;
}

/// As they were written, on one line and without comments.
std::string joined(std::span<const Token> tokens) {
  std::string text;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (at > 0 && tokens[at - 1].end != tokens[at].begin) text += ' ';
    text += tokens[at].text;
  }
  return text;
}

bool is_simple(llvm::StringRef condition) {
  if (condition.consume_front("defined(")) condition.consume_back(")");
  return llvm::all_of(condition, [](char c) { return clang::isAsciiIdentifierContinue(c); });
}

std::string negated(const std::string& condition) {
  if (condition.starts_with("!defined(") && is_simple(condition.substr(1)))
    return condition.substr(1);
  return condition.starts_with("defined(") && is_simple(condition) ? "!" + condition
                                                                   : "!(" + condition + ")";
}

bool is_conditional(const Directive& directive) { return directive.kind <= Kind::Endif; }

}  // namespace

bool holds_binding_pragma(const Parsed& parsed, const clang::Stmt* body) {
  for (const auto& [location, text] : llvm::zip(parsed.pragmas(), parsed.pragma_texts())) {
    if (!parsed.sources().isPointWithin(location, body->getBeginLoc(), body->getEndLoc())) continue;
    const Kind kind = pragma_kind(text);
    if (kind != Kind::Marker && kind != Kind::Hint) return true;
  }
  return false;
}

Directives::Directives(const Parsed& parsed, std::span<const Token> body)
    : parsed_(parsed), body_(body) {
  const clang::SourceManager& sources = parsed.sources();
  const auto is_in_body = [&](clang::SourceLocation location) {
    const auto [file, offset] = sources.getDecomposedExpansionLoc(location);
    return file == sources.getMainFileID() && !body.empty() && offset >= body.front().begin &&
           offset < body.back().end;
  };
  for (const clang::SourceRange& range : parsed.skipped()) {
    if (!is_in_body(range.getBegin())) continue;
    skipped_.push_back({parsed.file(), sources.getFileOffset(range.getBegin()),
                        sources.getFileOffset(range.getEnd())});
  }
  for (std::size_t at = 0; at < body.size(); ++at) {
    if (body[at].starts_directive) {
      std::size_t end = at + 1;
      while (end < body.size() && !body[end].starts_line) ++end;
      add_line(body.subspan(at, end - at));
    } else if (body[at].kind == clang::tok::raw_identifier && is_skipped(body[at].begin) &&
               !body[at].in_directive) {
      unseen_words_.emplace(body[at].text);
    }
  }
  for (const auto& [location, text] : llvm::zip(parsed.pragmas(), parsed.pragma_texts())) {
    if (!is_in_body(location)) continue;
    const SourceRange where = parsed.where(location);
    if (where.text() != "#") add_pragma(where.begin, where.end, text);
  }
  std::ranges::sort(directives_, {}, [](const Directive& directive) {
    return std::tie(directive.begin, directive.text);
  });
  for (Directive& directive : directives_) {
    if (only_shares_loops(directive)) directive.kind = Kind::OpenMpLoop;
  }
}

/// Whether it is an `omp parallel` that goes straight on to an `omp for`.
bool Directives::only_shares_loops(const Directive& pragma) const {
  if (pragma.kind != Kind::OpenMpBlock || !pragma.text.starts_with("omp parallel")) return false;
  const std::span<const Token> rest = between(body_, pragma.end, std::string::npos);
  const auto code = std::ranges::find_if(rest, [](const Token& token) {
    return !token.in_directive && !token.is_comment() && token.kind != clang::tok::l_brace;
  });
  return code != rest.end() &&
         llvm::any_of(within(pragma.end, code->begin),
                      [](const Directive& next) { return next.text.starts_with("omp for"); });
}

bool Directives::is_read(const Directive& pragma) const {
  return (pragma.kind == Kind::OpenMpLoop || pragma.text.starts_with("omp atomic")) &&
         parsed_.file()->text[pragma.begin] == '#';
}

bool Directives::starts_with_wrapped(std::span<const Directive> directives) const {
  return directives.size() >= 3 && directives[0].kind == Kind::If &&
         directives[0].text == "defined(_OPENMP)" && is_read(directives[1]) &&
         directives[2].kind == Kind::Endif &&
         llvm::all_of(between(body_, directives[0].begin, directives[2].begin),
                      [](const Token& token) { return token.in_directive || token.is_comment(); });
}

void Directives::add_line(std::span<const Token> line) {
  std::vector<Token> code(line.begin(), line.end());
  std::erase_if(code, std::mem_fn(&Token::is_comment));
  if (code.size() < 2) return;
  const std::string_view name = code[1].text;
  const std::string rest = joined(std::span(code).subspan(2));
  const std::size_t begin = code.front().begin;
  if (name == "pragma") return add_pragma(begin, code.back().end, rest);

  Directive directive{.begin = begin, .end = code.back().end, .is_skipped = is_skipped(begin)};
  if (name == "endif") directive.kind = Kind::Endif;
  if (name.starts_with("if") || name.starts_with("el")) {
    directive.kind = name.starts_with("if") ? Kind::If : Kind::Else;
    directive.text = !name.ends_with("def")   ? rest
                     : name.ends_with("ndef") ? "!defined(" + rest + ")"
                                              : "defined(" + rest + ")";
  }
  if (name == "define" && code.size() > 2) defined_macros_.emplace_back(code[2].text);
  directives_.push_back(std::move(directive));
}

void Directives::add_pragma(std::size_t begin, std::size_t end, const std::string& text) {
  const Kind kind = pragma_kind(text);
  directives_.push_back({kind, begin, end, text, is_skipped(begin)});
  if (kind == Kind::Marker || kind == Kind::Hint) return;
  // These clauses read nothing that the code does not.
  bool only_lists = false;
  for (const llvm::StringRef word : words_of(text)) {
    only_lists = word != ")" && (only_lists || is_one_of(word, "private shared"));
    if (!only_lists) unseen_words_.emplace(word);
  }
}

bool Directives::is_skipped(std::size_t offset) const {
  return llvm::any_of(skipped_, [&](const SourceRange& range) {
    return range.begin < offset && offset < range.end;
  });
}

std::span<const Directive> Directives::within(std::size_t begin, std::size_t end) const {
  const auto first = std::ranges::lower_bound(directives_, begin, {}, &Directive::begin);
  return {first, std::ranges::lower_bound(first, directives_.end(), end, {}, &Directive::begin)};
}

/// One that is skipped along with its statement does not.
bool Directives::governs_what_follows(const Directive& pragma) const {
  if (pragma.kind < Kind::Hint) return false;
  if (!pragma.is_skipped) return true;
  const std::span<const Token> rest = between(body_, pragma.end, std::string::npos);
  const auto code = std::ranges::find_if(
      rest, [](const Token& token) { return !token.in_directive && !token.is_comment(); });
  return code == rest.end() || !is_skipped(code->begin) ||
         llvm::any_of(within(pragma.end, code->begin), is_conditional);
}

Lead Directives::lead(std::size_t gap, std::size_t statement) const {
  Lead lead{.begin = statement};
  std::vector<std::size_t> open;     // Where the groups begin that were opened in the gap.
  std::size_t governing_inside = 0;  // How many of those hold a pragma that the statement takes.
  for (const Directive& directive : within(gap, statement + 1)) {
    if (directive.kind == Kind::If) open.push_back(directive.begin);
    if (directive.kind == Kind::Endif && !open.empty()) {
      if (governing_inside == open.size()) {
        lead.begin = std::min(lead.begin, open.back());
        --governing_inside;
      }
      open.pop_back();
    }
    if (!governs_what_follows(directive)) continue;
    lead.is_governed = lead.is_governed || directive.kind != Kind::Hint;
    if (directive.kind == Kind::OpenMpBlock && lead.begin == statement) {
      lead.must_stay_one = true;
      continue;
    }
    lead.begin = std::min(lead.begin, directive.begin);
    governing_inside = open.size();
    if (directive.kind == Kind::Hint) continue;
    const Words words = words_of(directive.text);
    lead.loops = std::max(lead.loops, bound_loops(words));
    if (names_one_of(words, "simd target teams acc")) {
      lead.seal = {.problem = Problem::Unsupported,
                   .message = "cannot read only a part of the statement that this pragma governs",
                   .where = {parsed_.file(), directive.begin, directive.end}};
    }
  }
  return lead;
}

const Directive* Directives::barrier(std::size_t begin, std::size_t end) const {
  for (const Directive& directive : within(begin, end)) {
    if (directive.kind != Kind::Marker) return &directive;
  }
  return nullptr;
}

std::vector<std::string> Directives::branches(std::size_t begin, std::size_t end) const {
  struct Group {
    const Directive* branch;
    bool is_decided;
    std::size_t position;  ///< Where the condition of `branch` goes, before those inside it.
  };
  std::vector<std::string> conditions;
  std::vector<Group> open;
  for (std::span<const Directive> rest = within(begin, end); !rest.empty();
       rest = rest.subspan(1)) {
    const Directive& directive = rest.front();
    if (starts_with_wrapped(rest)) {
      rest = rest.subspan(2);
    } else if (directive.kind == Kind::If) {
      open.push_back({&directive, directive.is_skipped, conditions.size()});
    } else if (is_conditional(directive)) {
      if (open.empty()) refuse(directive);
      Group& group = open.back();
      // A branch was taken if the directive that ends it was reached.
      const std::string& condition = group.branch->text;
      if (!group.is_decided && !condition.empty()) {
        conditions.insert(conditions.begin() + static_cast<std::ptrdiff_t>(group.position),
                          directive.is_skipped ? negated(condition) : condition);
      }
      group = {&directive, group.is_decided || !directive.is_skipped, conditions.size()};
      if (directive.kind == Kind::Endif) open.pop_back();
    } else if (!directive.is_skipped && directive.kind != Kind::Marker &&
               directive.kind != Kind::Hint && !is_read(directive)) {
      refuse(directive);
    }
  }
  if (!open.empty()) refuse(*open.front().branch);
  std::set<std::string> seen;
  std::erase_if(conditions, [&](const std::string& each) { return !seen.insert(each).second; });
  return conditions;
}

std::vector<SourceRange> Directives::groups() const {
  std::vector<SourceRange> found;
  std::vector<std::size_t> open;
  for (const Directive& directive : directives_) {
    if (directive.kind == Kind::If) open.push_back(directive.begin);
    if (directive.kind != Kind::Endif || open.empty()) continue;
    if (open.size() == 1) found.push_back({parsed_.file(), open.back(), directive.end});
    open.pop_back();
  }
  return found;
}

void Directives::check_arithmetic() const {
  for (const Directive& directive : directives_) {
    if (directive.kind == Kind::Arithmetic && !directive.is_skipped) refuse(directive);
  }
}

void Directives::refuse(const Directive& directive) const {
  const SourceRange where{parsed_.file(), directive.begin, directive.end};
  if (is_conditional(directive))
    parsed_.refuse(where, "across a preprocessor branch that is not wholly inside one statement");
  if (directive.kind == Kind::Arithmetic)
    parsed_.refuse(where, "a function whose arithmetic a pragma or an attribute changes");
  if (directive.text.empty()) parsed_.refuse(where, "across this preprocessor directive");
  parsed_.refuse(where, "this pragma", "remove it, and say it in the schedule");
}

}  // namespace lw::frontend
