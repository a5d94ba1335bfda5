#include "rewrites/parse.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "ir/access.h"
#include "ir/print.h"
#include "ir/simplify.h"
#include "ir/traverse.h"
#include "rewrites/tokens.h"
#include "support/diagnostic.h"

namespace lw::rewrites {
namespace {

using ir::Expr;
using ir::OpKind;
using ir::Type;

constexpr std::size_t kMostTokens = 1000;
constexpr std::size_t kLongestPath = 32;  ///< In tokens.
constexpr std::array kBinaryOperators = {
    OpKind::Add, OpKind::Sub, OpKind::Mul, OpKind::Div, OpKind::Rem, OpKind::Lt, OpKind::Le,
    OpKind::Gt,  OpKind::Ge,  OpKind::Eq,  OpKind::Ne,  OpKind::And, OpKind::Or};

class Parser {
 public:
  Parser(std::string_view text, const std::vector<ir::Sym>& scope)
      : text_(text), tokens_(tokenize(text)) {
    std::ranges::copy_if(scope, std::back_inserter(integers_), [](const ir::Sym& symbol) {
      return symbol->role != ir::Role::Array && !ir::is_float(symbol->type);
    });
    if (tokens_.size() > kMostTokens) fail(Problem::BadInput, "the expression is too long");
  }

  std::vector<Expr> list(Type wanted) {
    std::vector<Expr> exprs = {ir::simplify(typed(conditional(), wanted))};
    while (accept(",")) exprs.push_back(ir::simplify(typed(conditional(), wanted)));
    if (next_ < tokens_.size()) reject(fmt::format("unexpected '{}'", tokens_[next_]));
    return exprs;
  }

 private:
  Expr conditional() {
    Expr condition = binary(0);
    if (!accept("?")) return condition;
    const Expr then = conditional();
    expect(":");
    return ir::select(typed(condition, Type::Bool), then, typed(conditional(), then.type()));
  }

  Expr binary(int weakest) {
    Expr left = operand();
    while (next_ < tokens_.size()) {
      const auto* const found = std::ranges::find(kBinaryOperators, tokens_[next_], ir::spelling);
      if (found == kBinaryOperators.end() || ir::precedence(*found) < weakest) break;
      ++next_;
      const Expr right = binary(ir::precedence(*found) + 1);
      const Type type = *found == OpKind::And || *found == OpKind::Or ? Type::Bool : Type::Index;
      left = ir::op(*found, {typed(left, type), typed(right, type)});
    }
    return left;
  }

  Expr operand() {
    if (next_ == tokens_.size()) reject("it ends too soon");
    if (Expr scalar = path()) return scalar;
    const std::string_view token = tokens_[next_++];
    if (token == "-") return 0 - typed(operand(), Type::Index);
    if (token == "!") return ir::negation(typed(operand(), Type::Bool));
    if (token == "true" || token == "false") return ir::boolean(token == "true");
    if (token == "(") {
      Expr inner = conditional();
      expect(")");
      return inner;
    }
    if ((token == "min" || token == "max") && accept("(")) {
      const Expr a = typed(conditional(), Type::Index);
      expect(",");
      const Expr b = typed(conditional(), Type::Index);
      expect(")");
      return token == "min" ? ir::min(a, b) : ir::max(a, b);
    }
    if (is_identifier(token)) reject_name(token);
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(token.data(), token.data() + token.size(), number);
    if (error != std::errc() || end != token.data() + token.size())
      reject(fmt::format("'{}' is neither a name nor a 64-bit integer", token));
    return number;
  }

  /// The integer whose name is the longest run of tokens from here, or null.
  Expr path() {
    const bool is_call = next_ + 1 < tokens_.size() && tokens_[next_ + 1] == "(" &&
                         (tokens_[next_] == "min" || tokens_[next_] == "max");
    const char* const begin = tokens_[next_].data();
    for (std::size_t end = std::min(tokens_.size(), next_ + kLongestPath); !is_call && end > next_;
         --end) {
      const std::string_view name(begin, tokens_[end - 1].data() + tokens_[end - 1].size());
      const ir::Sym symbol = ir::find_named(integers_, name);
      if (!symbol) continue;
      next_ = end;
      return symbol->type == Type::Bool ? ir::var(symbol) : ir::cast(Type::Index, ir::var(symbol));
    }
    return {};
  }

  [[noreturn]] void reject_name(std::string_view first) const {
    std::string name(first);
    for (std::size_t at = next_;
         at + 1 < tokens_.size() && (tokens_[at] == "." || tokens_[at] == "->"); at += 2) {
      name += fmt::format("{}{}", tokens_[at], tokens_[at + 1]);
    }
    std::string known;
    for (const ir::Sym& symbol : integers_) known += (known.empty() ? "" : ", ") + symbol->name;
    reject(fmt::format("'{}' is not one of the integers here ({})", name,
                       known.empty() ? "there are none" : known));
  }

  Expr typed(const Expr& expr, Type wanted) const {
    if (expr.type() != wanted)
      reject(fmt::format("'{}' is not {}", ir::to_string(expr),
                         wanted == Type::Bool ? "a condition" : "a number"));
    return expr;
  }

  bool accept(std::string_view token) {
    const bool found = next_ < tokens_.size() && tokens_[next_] == token;
    if (found) ++next_;
    return found;
  }

  void expect(std::string_view token) {
    if (!accept(token)) reject(fmt::format("'{}' is missing", token));
  }

  [[noreturn]] void reject(const std::string& why) const {
    fail(Problem::BadInput, fmt::format("cannot read \"{}\": {}", text_, why));
  }

  std::string_view text_;
  Tokens tokens_;
  std::vector<ir::Sym> integers_;
  std::size_t next_ = 0;
};

}  // namespace

std::vector<Expr> parse_list(std::string_view text, const std::vector<ir::Sym>& scope,
                             Type wanted) {
  std::vector<Expr> exprs = Parser(text, scope).list(wanted);
  for (const Expr& expr : exprs) {
    if (ir::can_trap(expr))
      fail(
          Problem::BadInput,
          fmt::format("cannot use \"{}\": a divisor must be a constant other than 0 and -1", text));
  }
  return exprs;
}

Expr parse(std::string_view text, const std::vector<ir::Sym>& scope, Type wanted) {
  const std::vector<Expr> exprs = parse_list(text, scope, wanted);
  if (exprs.size() > 1)
    fail(Problem::BadInput, fmt::format("cannot read \"{}\": unexpected ','", text));
  return exprs.front();
}

}  // namespace lw::rewrites
