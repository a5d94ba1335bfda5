#include "ir/print.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "ir/access.h"
#include "ir/math_function.h"
#include "ir/target.h"
#include "ir/traverse.h"
#include "support/overloaded.h"

namespace lw::ir {
namespace {

constexpr int kPrefix = 12;
constexpr int kPrimary = 13;

struct Syntax {
  std::string_view text;
  int precedence;
};

Syntax syntax(OpKind kind) {
  switch (kind) {
    case OpKind::Select: return {"?", 1};
    case OpKind::Or: return {"||", 2};
    case OpKind::And: return {"&&", 3};
    case OpKind::BitOr: return {"|", 4};
    case OpKind::BitXor: return {"^", 5};
    case OpKind::BitAnd: return {"&", 6};
    case OpKind::Eq: return {"==", 7};
    case OpKind::Ne: return {"!=", 7};
    case OpKind::Lt: return {"<", 8};
    case OpKind::Le: return {"<=", 8};
    case OpKind::Gt: return {">", 8};
    case OpKind::Ge: return {">=", 8};
    case OpKind::Shl: return {"<<", 9};
    case OpKind::Shr: return {">>", 9};
    case OpKind::Add: return {"+", 10};
    case OpKind::Sub: return {"-", 10};
    case OpKind::Mul: return {"*", 11};
    case OpKind::Div: return {"/", 11};
    case OpKind::Rem: return {"%", 11};
    case OpKind::Neg: return {"-", kPrefix};
    case OpKind::Not: return {"!", kPrefix};
    case OpKind::BitNot: return {"~", kPrefix};
    case OpKind::Min: return {"min", kPrimary};
    case OpKind::Max: return {"max", kPrimary};
    case OpKind::Abs: return {"abs", kPrimary};
    case OpKind::Sqrt: return {"sqrt", kPrimary};
    case OpKind::Exp: return {"exp", kPrimary};
    case OpKind::Log: return {"log", kPrimary};
    case OpKind::Tanh: return {"tanh", kPrimary};
    case OpKind::Fma: return {"fma", kPrimary};
    case OpKind::Cast:
    case OpKind::Narrow: return {"cast", kPrimary};
    case OpKind::Bitcast: return {"bit_cast", kPrimary};
    default: return {math_function(kind)->name, kPrimary};
  }
}

std::string text(const Expr& expr, int needed);

std::string listed(const std::vector<Expr>& exprs) {
  std::string result;
  for (const Expr& expr : exprs) result += (result.empty() ? "" : ", ") + text(expr, 0);
  return result;
}

std::string subscripts(const std::vector<Expr>& index) {
  std::string result;
  for (const Expr& subscript : index) result += "[" + (subscript ? text(subscript, 0) : "") + "]";
  return result;
}

std::string element_text(const Load& element) {
  if (!has_parts(*element.buffer)) return element.buffer->name + subscripts(element.index);
  std::vector<std::string> each;
  for (const Expr& subscript : element.index) each.push_back(subscripts({subscript}));
  return interleave(element.buffer->access->labels, each);
}

std::string operation_text(const Expr& expr, const Op& operation, int needed) {
  const std::vector<Expr>& operands = operation.operands;
  if (operation.kind == OpKind::Narrow || operation.kind == OpKind::Cast) {
    const bool is_exact = operation.kind == OpKind::Narrow || expr.type() == Type::Index;
    return is_exact ? text(operands[0], needed)
                    : fmt::format("{}({})", name(expr.type()), text(operands[0], 0));
  }
  if (operation.kind == OpKind::Bitcast)
    return fmt::format("bit_cast_{}({})", name(expr.type()), text(operands[0], 0));
  const auto [sign, level] = syntax(operation.kind);
  std::string result;
  if (level == kPrimary) {
    result = fmt::format("{}({})", sign, listed(operands));
  } else if (level == kPrefix) {
    result = fmt::format("{}{}", sign, text(operands[0], kPrimary));
  } else if (operation.kind == OpKind::Select) {
    result = fmt::format("{} ? {} : {}", text(operands[0], level + 1), text(operands[1], level + 1),
                         text(operands[2], level));
  } else {
    result = fmt::format("{} {} {}", text(operands[0], level), sign, text(operands[1], level + 1));
  }
  return level < needed ? "(" + result + ")" : result;
}

std::string real_text(Type type, double value) {
  if (is_half(type)) return fmt::format("{}({})", name(type), real_text(Type::F32, value));
  std::string digits =
      type == Type::F32 ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
  if (digits.find('n') != std::string::npos) return digits;  // inf and nan
  if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
  return type == Type::F32 ? digits + "f" : digits;
}

std::string text(const Expr& expr, int needed) {
  return std::visit(
      Overloaded{
          [&](const Int& number) -> std::string {
            if (expr.type() == Type::Bool) return number.value != 0 ? "true" : "false";
            if (expr.type() == Type::U64)
              return std::to_string(static_cast<std::uint64_t>(number.value));
            return std::to_string(number.value);
          },
          [&](const Real& number) { return real_text(expr.type(), number.value); },
          [](const Var& scalar) { return scalar.symbol->name; },
          [](const Load& element) { return element_text(element); },
          [&](const Op& operation) { return operation_text(expr, operation, needed); },
          [](const Unspecified&) { return std::string("unspecified"); },
      },
      expr->node);
}

std::string assignment_text(const Assign& assign) {
  const Expr target = load(assign.buffer, assign.index);
  const auto* update = assign.value.as<Op>();
  if (update != nullptr && update->operands.size() == 2 && same(update->operands[0], target)) {
    const auto [sign, level] = syntax(update->kind);
    if (level >= syntax(OpKind::BitOr).precedence && level < kPrefix &&
        !is_comparison(update->kind)) {
      return fmt::format("{} {}= {}", to_string(target), sign, to_string(update->operands[1]));
    }
  }
  return fmt::format("{} = {}", to_string(target), to_string(assign.value));
}

std::string call_text(const Call& call) {
  std::vector<Expr> inputs = call.arguments;
  if (call.instruction->returns) inputs.pop_back();
  const std::string applied = fmt::format("{}({})", call.instruction->name, listed(inputs));
  return call.instruction->returns ? to_string(call.arguments.back()) + " = " + applied : applied;
}

std::string_view prefix(Level level) {
  constexpr std::array kPrefixes = {"", "parallel ", "blocks ", "warpgroups ", "warps ", "lanes "};
  return kPrefixes.at(static_cast<std::size_t>(level));
}

}  // namespace

std::string_view spelling(OpKind kind) { return syntax(kind).text; }
int precedence(OpKind kind) { return syntax(kind).precedence; }
std::string to_string(const Expr& expr) { return text(expr, 0); }

std::string headline(const Stmt& stmt) {
  return std::visit(
      Overloaded{
          [](const For& loop) {
            return fmt::format("{}{}for {} in [{}, {})",
                               loop.label.empty() ? "" : loop.label + ": ", prefix(loop.level),
                               loop.counter->name, to_string(loop.lower), to_string(loop.upper));
          },
          [](const If& branch) { return fmt::format("if ({})", to_string(branch.condition)); },
          [](const Assign& assign) { return assignment_text(assign); },
          [](const Alloc& alloc) {
            const Symbol& buffer = *alloc.buffer;
            return fmt::format("{} {}{}{}", name(buffer.type), buffer.name,
                               subscripts(buffer.shape),
                               buffer.memory ? " in " + buffer.memory->name : "");
          },
          [](const Call& call) { return call_text(call); },
          [](const Return& result) {
            return result.value ? "return " + to_string(result.value) : "return";
          },
          [](const Opaque& opaque) { return fmt::format("opaque ({})", opaque.reason); },
      },
      stmt->node);
}

std::string to_string(const Block& block, int depth) {
  const std::string indent(2 * static_cast<std::size_t>(depth), ' ');
  std::string result;
  for (const Stmt& stmt : block) {
    result += indent + headline(stmt) + "\n";
    const std::vector<const Block*> inner = blocks(stmt);
    if (!inner.empty()) result += to_string(*inner[0], depth + 1);
    if (inner.size() > 1 && !inner[1]->empty())
      result += indent + "else\n" + to_string(*inner[1], depth + 1);
  }
  return result;
}

}  // namespace lw::ir
