#include "frontend/openmp_directive.h"

#include <algorithm>

namespace lw::frontend {
namespace {

using ir::OpKind;
using Line = std::vector<Token>;

constexpr int kDeepestCollapse = 64;

constexpr std::pair<std::string_view, OpKind> kCombiners[] = {
    {"+", OpKind::Add},   {"-", OpKind::Add},    {"*", OpKind::Mul},   {"&", OpKind::BitAnd},
    {"|", OpKind::BitOr}, {"^", OpKind::BitXor}, {"min", OpKind::Min}, {"max", OpKind::Max}};

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return llvm::is_contained(choices, word);
}

std::string squeezed(const Line& line) {
  std::string text;
  for (const Token& token : line) text += token.text;
  return text;
}

bool tests_for_openmp(const Line& line) {
  return is_one_of(squeezed(line),
                   {"#ifdef_OPENMP", "#ifdefined(_OPENMP)", "#ifdefined_OPENMP", "#if_OPENMP"});
}

/// The directives between the statement and the code before it, without comments.
std::vector<Line> lines_before(std::span<const Token> tokens, std::size_t offset) {
  const std::span<const Token> earlier = between(tokens, 0, offset);
  std::size_t first = earlier.size();
  while (first > 0 && (earlier[first - 1].in_directive || earlier[first - 1].is_comment())) --first;
  std::vector<Line> lines;
  for (const Token& token : earlier.subspan(first)) {
    if (token.starts_directive) lines.emplace_back();
    if (!token.is_comment() && !lines.empty()) lines.back().push_back(token);
  }
  return lines;
}

class Parser {
 public:
  Parser(const Parsed& parsed, const Line& line, OpenMp& said)
      : parsed_(parsed), rest_(std::span(line).subspan(3)), said_(said) {
    said.where = {parsed.file(), line.front().begin, line.back().end};
  }

  void read() {
    const std::size_t length = rest_.size();
    if (accept("atomic")) {
      said_.is_atomic = true;
      accept("update");
    } else {
      if (said_.shares_loop || said_.has_simd) refuse("two OpenMP directives for one loop");
      if (accept("parallel") && std::exchange(said_.starts_team, true))
        refuse("nested OpenMP teams");
      said_.shares_loop = accept("for");
      said_.has_simd = accept("simd");
    }
    if (rest_.size() == length) refuse("this OpenMP directive");
    while (!rest_.empty()) {
      if (!accept(",")) read_clause();
    }
  }

 private:
  [[noreturn]] void refuse(const std::string& construct) const {
    parsed_.refuse(said_.where, construct);
  }

  bool accept(std::string_view word) {
    const bool is_next = !rest_.empty() && rest_.front().text == word;
    if (is_next) rest_ = rest_.subspan(1);
    return is_next;
  }

  /// What stands in the next parentheses, if any come next.
  Line argument() {
    Line tokens;
    for (int depth = accept("(") ? 1 : 0; depth > 0; rest_ = rest_.subspan(1)) {
      if (rest_.empty()) refuse("an OpenMP clause without its ')'");
      depth += rest_.front().text == "(" ? 1 : rest_.front().text == ")" ? -1 : 0;
      if (depth > 0) tokens.push_back(rest_.front());
    }
    return tokens;
  }

  std::vector<std::string> names(std::span<const Token> list) const {
    std::vector<std::string> found;
    for (const Token& token : list) {
      if (token.text == ",") continue;
      if (token.kind != clang::tok::raw_identifier ||
          parsed_.preprocessor().getIdentifierInfo(token.text)->hadMacroDefinition()) {
        refuse("an OpenMP clause that lists anything but plain variables");
      }
      found.emplace_back(token.text);
    }
    return found;
  }

  void read_clause() {
    const std::string name(rest_.front().text);
    accept(name);
    const Line tokens = argument();
    const std::string text = squeezed(tokens);
    if (name == "private" || name == "firstprivate") {
      llvm::append_range(name == "private" ? said_.privates : said_.copies, names(tokens));
    } else if (name == "reduction") {
      read_reduction(tokens);
    } else if (name == "collapse") {
      if (llvm::StringRef(text).getAsInteger(10, said_.collapse) || said_.collapse < 1 ||
          said_.collapse > kDeepestCollapse) {
        refuse("a 'collapse' whose depth is not a plain number");
      }
    } else if (is_one_of(name, {"schedule", "num_threads", "proc_bind"}) ||
               (name == "if" && !text.starts_with("simd:"))) {
      said_.tuning.push_back({name, tokens});
    } else if (!is_one_of(name, {"shared", "nowait", "aligned", "safelen", "simdlen"}) &&
               !(name == "default" && is_one_of(text, {"shared", "none"}))) {
      refuse(fmt::format("the OpenMP clause '{}'", name));
    }
  }

  void read_reduction(const Line& tokens) {
    const auto* combiner = llvm::find_if(kCombiners, [&](const auto& entry) {
      return tokens.size() > 2 && entry.first == tokens[0].text && tokens[1].text == ":";
    });
    if (combiner == std::end(kCombiners))
      refuse("an OpenMP reduction by anything but + - * & | ^ min max");
    for (std::string& name : names(std::span(tokens).subspan(2)))
      said_.reductions.push_back({std::move(name), combiner->second});
  }

  const Parsed& parsed_;
  std::span<const Token> rest_;
  OpenMp& said_;
};

}  // namespace

void add_directives(const Parsed& parsed, std::span<const Token> tokens,
                    const clang::Stmt* statement, OpenMp& said) {
  if (tokens.empty()) return;
  const std::vector<Line> lines =
      lines_before(tokens, parsed.where(statement->getBeginLoc()).begin);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const Line& line = lines[i];
    if (line.size() < 3 || line[1].text != "pragma" || line[2].text != "omp") continue;
    const bool is_wrapped = i > 0 && i + 1 < lines.size() && tests_for_openmp(lines[i - 1]) &&
                            squeezed(lines[i + 1]) == "#endif";
    const clang::SourceLocation hash = parsed.sources().getComposedLoc(
        parsed.sources().getMainFileID(), static_cast<unsigned>(line[0].begin));
    if (is_wrapped || llvm::is_contained(parsed.pragmas(), hash)) Parser(parsed, line, said).read();
  }
}

}  // namespace lw::frontend
