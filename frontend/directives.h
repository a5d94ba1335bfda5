// The preprocessor directives and pragmas in a function's body.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "frontend/tokens.h"

namespace lw::frontend {

struct Directive {
  enum class Kind : std::uint8_t {
    If,
    Else,  ///< Or `#elif`.
    Endif,
    Other,       ///< `#define`, `#include`, a barrier: it has an effect where it stands.
    Marker,      ///< A pragma without meaning for the code, such as `scop`.
    Arithmetic,  ///< A pragma that changes what floating-point operations do.
    // These govern the statement after them.
    Hint,        ///< Advice on a loop, such as `unroll`. A schedule takes its place.
    OpenMpLoop,  ///< `omp for`, `omp simd` and their combined forms.
    OpenMpBlock,
    Unknown,
  };

  Kind kind = Kind::Other;
  std::size_t begin = 0;  ///< Of the `#`, or of the macro call that makes the pragma.
  std::size_t end = 0;
  std::string text;  ///< A pragma's words, or a branch's condition.
  bool is_skipped = false;
};

/// What the pragmas before a statement make of it.
struct Lead {
  /// Where those begin that go wherever the statement goes, with any `#if` around them.
  std::size_t begin = 0;
  bool must_stay_one = false;  ///< A pragma that stays in place governs it.
  bool is_governed = false;    ///< Its variables may be listed in a clause.
  int loops = 0;               ///< How many nested loops they bind, as `collapse(2)` does.
  /// Why nothing inside it can be replaced by itself, if so.
  std::optional<Diagnostic> seal;
};

/// Whether a helper's body holds a pragma that is more than a marker or advice on a loop.
bool holds_binding_pragma(const Parsed& parsed, const clang::Stmt* body);

class Directives {
 public:
  /// `body` runs from brace to brace.
  Directives(const Parsed& parsed, std::span<const Token> body);

  /// For the statement at `statement`, where the code before it ends at `gap`.
  Lead lead(std::size_t gap, std::size_t statement) const;
  /// The first directive in this text between statements that no region may span, or null.
  const Directive* barrier(std::size_t begin, std::size_t end) const;
  /// The conditions under which these whole statements are what was parsed, outermost first.
  /// Refuses a directive that new code cannot stand in for.
  std::vector<std::string> branches(std::size_t begin, std::size_t end) const;
  /// The outermost groups from `#if` to `#endif` that lie wholly in the body.
  std::vector<SourceRange> groups() const;
  /// Refuses a function in which a pragma changes the arithmetic.
  void check_arithmetic() const;
  [[noreturn]] void refuse(const Directive& directive) const;

  bool is_skipped(std::size_t offset) const;
  /// Words in skipped text and in pragmas, which may use variables that the tree does not show.
  const std::set<std::string, std::less<>>& unseen_words() const { return unseen_words_; }
  const std::vector<std::string>& defined_macros() const { return defined_macros_; }

 private:
  std::span<const Directive> within(std::size_t begin, std::size_t end) const;
  void add_line(std::span<const Token> line);
  void add_pragma(std::size_t begin, std::size_t end, const std::string& text);
  /// Whether the reader of statements deals with it: see openmp.h.
  bool is_read(const Directive& pragma) const;
  /// Whether these begin with such a pragma, alone in an `#ifdef _OPENMP`.
  bool starts_with_wrapped(std::span<const Directive> directives) const;
  bool only_shares_loops(const Directive& pragma) const;
  bool governs_what_follows(const Directive& pragma) const;

  const Parsed& parsed_;
  std::span<const Token> body_;
  std::vector<SourceRange> skipped_;
  std::vector<Directive> directives_;  ///< In source order.
  std::set<std::string, std::less<>> unseen_words_;
  std::vector<std::string> defined_macros_;
};

}  // namespace lw::frontend
