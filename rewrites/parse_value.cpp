#include "rewrites/parse_value.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "ir/math_function.h"
#include "ir/print.h"
#include "ir/traverse.h"
#include "rewrites/tokens.h"
#include "support/diagnostic.h"

namespace lw::rewrites {
namespace {

using ir::Expr;
using ir::OpKind;
using ir::Type;

constexpr std::size_t kMostTokens = 2000;
constexpr std::array kBinaryOperators = {
    OpKind::Add,   OpKind::Sub,    OpKind::Mul, OpKind::Div, OpKind::Rem, OpKind::BitAnd,
    OpKind::BitOr, OpKind::BitXor, OpKind::Shl, OpKind::Shr, OpKind::Lt,  OpKind::Le,
    OpKind::Gt,    OpKind::Ge,     OpKind::Eq,  OpKind::Ne,  OpKind::And, OpKind::Or};
constexpr std::array kFunctions = {OpKind::Min, OpKind::Max, OpKind::Abs,  OpKind::Sqrt,
                                   OpKind::Exp, OpKind::Log, OpKind::Tanh, OpKind::Fma};

bool is_defined_on(OpKind kind, Type type) {
  if (ir::is_half(type)) return false;
  if (kind >= OpKind::Not) return type == Type::Bool;
  if (type == Type::Bool) return kind == OpKind::Eq || kind == OpKind::Ne;
  if (kind == OpKind::Rem || (kind >= OpKind::BitNot && kind <= OpKind::Shr))
    return !ir::is_float(type);
  return kind < OpKind::Sqrt || kind > OpKind::Fma || ir::is_float(type);
}

/// A whole-number literal has the type `Index` until it meets a typed operand.
class Parser {
 public:
  Parser(std::string_view text, const Expr& old, const std::vector<ir::Sym>& parameters)
      : text_(text), tokens_(tokenize(text)) {
    if (tokens_.size() > kMostTokens) fail(Problem::BadInput, "the expression is too long");
    collect(old);
    for (const ir::Sym& parameter : parameters) {
      if (parameter->role == ir::Role::Parameter) leaves_.push_back(ir::var(parameter));
    }
  }

  Expr whole(Type wanted) {
    Expr value = typed(conditional(), wanted);
    if (next_ < tokens_.size()) reject(fmt::format("unexpected '{}'", tokens_[next_]));
    return value;
  }

 private:
  void collect(const Expr& expr) {
    const bool is_leaf = expr.as<ir::Load>() != nullptr || expr.as<ir::Var>() != nullptr ||
                         ir::as_op(expr, OpKind::Narrow) != nullptr;
    if (is_leaf && expr.type() != Type::Index) return leaves_.push_back(expr);
    for (const Expr& part : ir::children(expr)) collect(part);
  }

  Expr conditional() {
    Expr condition = binary(0);
    if (!accept("?")) return condition;
    const Expr then = conditional();
    expect(":");
    const std::vector<Expr> both = alike({then, conditional()});
    return ir::select(typed(condition, Type::Bool), both[0], both[1]);
  }

  Expr binary(int weakest) {
    Expr left = operand();
    while (next_ < tokens_.size()) {
      const auto* const found = std::ranges::find(kBinaryOperators, tokens_[next_], ir::spelling);
      if (found == kBinaryOperators.end() || ir::precedence(*found) < weakest) break;
      ++next_;
      left = operation(*found, {left, binary(ir::precedence(*found) + 1)});
    }
    return left;
  }

  Expr operand() {
    if (next_ == tokens_.size()) reject("it ends too soon");
    if (Expr found = leaf()) return found;
    const std::string_view token = tokens_[next_++];
    if (token == "-") {
      const Expr value = operand();
      if (const auto* number = value.as<ir::Real>()) return ir::real(value.type(), -number->value);
      if (value.type() == Type::Index) return -value.as<ir::Int>()->value;
      return operation(OpKind::Neg, {value});
    }
    if (token == "!") return operation(OpKind::Not, {operand()});
    if (token == "~") return operation(OpKind::BitNot, {operand()});
    if (token == "true" || token == "false") return ir::boolean(token == "true");
    if (token == "(") return listed(1)[0];
    if (!is_identifier(token)) return literal(token);
    if (accept("(")) return call(token);
    reject(fmt::format("'{}' is neither a parameter nor spelled as in the old expression", token));
  }

  /// The longest element or variable that is spelled from here on.
  Expr leaf() {
    Expr longest;
    std::size_t length = 0;
    for (const Expr& candidate : leaves_) {
      const std::string text = ir::to_string(candidate);
      const Tokens words = tokenize(text);
      if (words.size() > length && words.size() <= tokens_.size() - next_ &&
          std::equal(words.begin(), words.end(), &tokens_[next_])) {
        longest = candidate;
        length = words.size();
      }
    }
    next_ += length;
    return longest;
  }

  Expr call(std::string_view name) {
    const auto* const found = std::ranges::find(kFunctions, name, ir::spelling);
    if (found != kFunctions.end())
      return operation(*found, listed(*found == OpKind::Fma ? 3 : *found <= OpKind::Max ? 2 : 1));
    for (const ir::MathFunction& function : ir::math_functions()) {
      if (function.name == name)
        return operation(function.kind, listed(static_cast<std::size_t>(function.arity)));
    }
    for (int number = 0; number < static_cast<int>(Type::Index); ++number) {
      const auto type = static_cast<Type>(number);
      if (name == fmt::format("bit_cast_{}", ir::name(type))) return bit_cast(type);
      if (ir::name(type) != name) continue;
      const Expr value = listed(1)[0];
      if (ir::is_half(type) && value.as<ir::Real>() != nullptr)
        return ir::number(type, value.as<ir::Real>()->value);
      return ir::cast(type, value.type() == Type::Index ? typed(value, Type::I64) : value);
    }
    reject(fmt::format("there is no function or type '{}'", name));
  }

  Expr bit_cast(Type type) {
    const Expr value = alike(listed(1))[0];
    if (ir::bytes(value.type()) != ir::bytes(type) ||
        ir::is_float(value.type()) == ir::is_float(type))
      reject("bit_cast turns a float into an integer of the same size, or the other way");
    return ir::bitcast(type, value);
  }

  std::vector<Expr> listed(std::size_t count) {
    std::vector<Expr> values;
    while (values.size() < count) {
      values.push_back(conditional());
      expect(values.size() < count ? "," : ")");
    }
    return values;
  }

  Expr literal(std::string_view token) {
    std::int64_t number = 0;
    const auto [last, error] = std::from_chars(token.data(), token.data() + token.size(), number);
    if (error == std::errc() && last == token.data() + token.size()) return number;
    std::string digits(token);
    if (token.ends_with('e') && next_ + 1 < tokens_.size()) {
      digits += tokens_[next_++];
      digits += tokens_[next_++];
    }
    const bool is_single = digits.ends_with('f');
    if (is_single) digits.pop_back();
    char* end = nullptr;
    const double value =
        is_single ? std::strtof(digits.c_str(), &end) : std::strtod(digits.c_str(), &end);
    if (*end != '\0' || digits.find_first_of(".e") == std::string::npos)
      reject(fmt::format("unexpected '{}'", token));
    return ir::real(is_single ? Type::F32 : Type::F64, value);
  }

  Expr operation(OpKind kind, std::vector<Expr> operands) const {
    if (kind == OpKind::Shl || kind == OpKind::Shr) {
      for (Expr& operand : operands) operand = alike({operand})[0];
    } else {
      operands = alike(operands);
    }
    for (const Expr& operand : operands) {
      if (!is_defined_on(kind, operand.type()))
        reject(fmt::format("'{}' takes no {}", ir::spelling(kind), ir::name(operand.type())));
    }
    return ir::op(kind, std::move(operands));
  }

  std::vector<Expr> alike(std::vector<Expr> operands) const {
    const auto first = std::ranges::find_if(
        operands, [](const Expr& operand) { return operand.type() != Type::Index; });
    const Type type = first == operands.end() ? Type::I32 : first->type();
    for (Expr& operand : operands) operand = typed(operand, type);
    return operands;
  }

  Expr typed(const Expr& expr, Type wanted) const {
    if (expr.type() == wanted) return expr;
    if (expr.type() != Type::Index) {
      reject(fmt::format("'{}' is {}, not {}", ir::to_string(expr), ir::name(expr.type()),
                         ir::name(wanted)));
    }
    const std::int64_t value = expr.as<ir::Int>()->value;
    return wanted == Type::I64 || (wanted == Type::U64 && value >= 0)
               ? ir::integer(wanted, value)
               : ir::number(wanted, static_cast<double>(value));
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
  std::vector<Expr> leaves_;
  std::size_t next_ = 0;
};

}  // namespace

Expr parse_value(std::string_view text, const Expr& old, const std::vector<ir::Sym>& parameters) {
  return Parser(text, old, parameters).whole(old.type());
}

}  // namespace lw::rewrites
