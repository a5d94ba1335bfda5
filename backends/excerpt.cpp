#include "backends/excerpt.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "backends/layout.h"
#include "backends/tokens.h"
#include "ir/kernel_source.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"

namespace lw::backends {
namespace {

using Kind = Token::Kind;

SourceRange range_of(const SourceRange& near, std::string_view part) {
  const auto begin = static_cast<std::size_t>(part.data() - near.file->text.data());
  return {near.file, begin, begin + part.size()};
}

std::string_view first_line(std::string_view comment) {
  return comment.substr(0, comment.find_first_of("\r\n"));
}

bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Whether it only advises the compiler on the next loop. The schedule takes its place.
bool is_loop_pragma(const Token& token) {
  if (token.kind != Kind::Directive) return false;
  const Words words = words_in(token.text.substr(1));
  const auto has = [&](const char* word) { return words.contains(word); };
  return has("pragma") &&
         std::ranges::any_of(
             std::array{"for", "simd", "ivdep", "loop", "unroll", "nounroll", "vector", "novector",
                        "omp", "loop_count", "unroll_and_jam", "nounroll_and_jam"},
             has);
}

/// Just past the comments that finish the line where `gap` begins.
std::size_t end_with_comments(const SourceRange& gap) {
  std::size_t end = gap.begin;
  for (const Token& token : scan(gap.text())) {
    const SourceRange where = range_of(gap, token.text);
    if (token.kind != Kind::Comment || holds(SourceRange{gap.file, end, where.begin}.text(), "\n"))
      break;
    end = where.end;
  }
  return end;
}

}  // namespace

Excerpt::Excerpt(const Region& region, const ir::KernelSource& source)
    : where_(region.where()), is_kept_(!source.branches.empty()) {
  const std::size_t next =
      region.following.empty() ? source.extent.end : region.following.front().where.begin;
  where_.end = end_with_comments({where_.file, where_.end, next});
  for (const Token& token : scan(where_.text()))
    declares_types_ = declares_types_ || token.text == "typedef" || token.text == "using";

  const std::vector<Token> body = scan_code(source.body.text());
  for (std::size_t i = 0; i + 1 < body.size(); ++i) {
    if (body[i].text == "goto" && std::ranges::count(labels(), body[i + 1].text) > 0) {
      fail(Problem::Unsupported, "this jumps into the scheduled region",
           range_of(where_, body[i].text));
    }
  }
}

std::vector<std::string_view> Excerpt::labels() const {
  std::vector<std::string_view> found;
  const std::vector<Token> tokens = scan_code(where_.text());
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    const bool has_attribute = i > 0 && tokens[i - 1].text == "]";
    if (tokens[i].kind == Kind::Word && tokens[i + 1].text == ":" && !has_attribute &&
        (tokens[i + 2].text == "for" || tokens[i + 2].text == "while")) {
      found.push_back(tokens[i].text);
    }
  }
  return found;
}

std::string Excerpt::fallback() const {
  std::string_view rest = where_.text();
  std::string text;
  for (const std::string_view label : labels()) {
    const auto begin = static_cast<std::size_t>(label.data() - rest.data());
    const std::size_t end = begin + label.size();
    const auto colon =
        static_cast<std::size_t>(scan_code(rest.substr(end)).front().text.data() - rest.data());
    const std::string_view between = rest.substr(end, colon - end);
    text += fmt::format("{}/* {}: */{}", rest.substr(0, begin), label,
                        scan(between).empty() ? "" : between);
    rest.remove_prefix(colon + 1);
  }
  return text += rest;
}

std::string Excerpt::markers() const {
  std::string lines;
  int depth = 0;
  for (const Token& token : scan(where_.text())) {
    if (token.kind != Kind::Directive) continue;
    const std::vector<Token> words = scan_code(token.text.substr(1));
    const std::string_view name = words.empty() ? "" : words.front().text;
    depth += name.starts_with("if") ? 1 : name == "endif" ? -1 : 0;
    if (depth == 0 && name == "pragma" && !is_loop_pragma(token))
      lines += fmt::format("{}\n", token.text);
  }
  return lines;
}

bool Excerpt::outlives(const std::string& spelling) const {
  const Words words = words_in(spelling);
  return !declares_types_ && !words.contains("auto") && !holds(spelling, "(");
}

bool Excerpt::is_outside(const std::string& comment) const {
  return !holds(where_.text(), first_line(comment)) &&
         holds(where_.file->text, first_line(comment));
}

Excerpt Excerpt::without_comments() const {
  Excerpt copy = *this;
  copy.is_kept_ = true;
  return copy;
}

std::vector<std::string> Excerpt::comments_missing_from(const ir::Block& block) const {
  if (is_kept_) return {};
  std::string carried;
  ir::walk(block, [&](const ir::Stmt& stmt) {
    const ir::Comments& comments = stmt->origin.comments;
    for (const std::string& comment : comments.before) carried += comment;
    for (const std::string& comment : comments.after) carried += comment;
    carried += comments.beside;
  });
  std::vector<std::string> missing;
  for (const Token& token : scan(where_.text())) {
    const std::string_view line = first_line(token.text);
    if (token.kind == Kind::Comment &&
        !holds(carried, line.substr(0, line.find_last_not_of(" \t") + 1)))
      missing.emplace_back(token.text);
  }
  return missing;
}

}  // namespace lw::backends
