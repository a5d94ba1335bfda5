#include "backends/call.h"

#include <algorithm>

#include "backends/address.h"
#include "ir/access.h"
#include "ir/polynomial.h"
#include "ir/simplify.h"
#include "ir/target.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"

namespace lw::backends {
namespace {

using namespace ir;

/// Pointer arithmetic is undefined outside the array, so this is done on integers.
Code loose_address(const Printer& printer, const Load& element, const Expr& offset) {
  const Sym& array = element.buffer;
  Load start = element;
  if (has_parts(*array)) start.index.back() = 0;
  const Dialect& dialect = printer.dialect;
  const std::string address = dialect.library("uintptr_t", "stdint");
  const auto reinterpreted = [&](const std::string& type, const std::string& value) {
    return dialect.is_c() ? fmt::format("({})({})", type, value)
                          : fmt::format("reinterpret_cast<{}>({})", type, value);
  };
  dialect.prelude().define(fmt::format(
      R"(// The address of an element that need not exist.
static inline void* $lw_address(const void* $array, {} $size, {} $offset) {{
  return {};
}})",
      address, dialect.type(Type::Index),
      reinterpreted("void*", fmt::format("{} + {} * $size", reinterpreted(address, "$array"),
                                         dialect.cast(address, {"$offset"})))));
  return {fmt::format("{}({}, sizeof({}), {})", dialect.prelude().spelling("lw_address"),
                      has_parts(*array)
                          ? "&" + printer.expressions.print(load(array, start.index)).text
                          : printer.names.of(array),
                      dialect.type(array->type), printer.expressions.print_signed(offset).text)};
}

/// A tile's address, as its memory spells one.
Code tile_address(const Printer& printer, const Load& first) {
  const Expr number = simplify(register_number(first) + printer.first_registers.at(first.buffer));
  // A register's number fits an `int`, and a macro may need it as a bare literal.
  const Code code = constant(number)
                        ? Code{std::to_string(*constant(number)), Type::I32}
                        : printer.dialect.convert(Type::I32, printer.expressions.print(number));
  std::string text = first.buffer->memory->address;
  if (text == "{0}") return code;
  const std::string operand = code.at(Binding::Postfix);
  for (auto at = text.find("{0}"); at != std::string::npos;
       at = text.find("{0}", at + operand.size()))
    text.replace(at, 3, operand);
  return {.text = text, .binding = Binding::Conditional};
}

/// A swizzle repeats every eight rows, so whole periods are added afterwards. A compiler then
/// shares the rest among an unrolled loop's instructions.
Code swizzled_address(const Printer& printer, const Load& first) {
  const std::int64_t period = 8 * first.buffer->memory->swizzle / bytes(first.buffer->type);
  const auto [periods, rest] =
      Polynomial(simplify(flat_offset(first, {}))).divide(Polynomial(Expr(period)));
  const bool separates = periods.constant() != 0 && printer.ranges.of(rest.expr()).low >= 0 &&
                         printer.ranges.of(periods.expr()).low >= 0;
  Load place = first;
  if (separates) {
    std::ranges::fill(place.index, 0);
    place.index.back() = rest.expr();
  }
  const Code element = printer.expressions.print(load(place.buffer, place.index));
  const Code start = prefix("&", element, element.type);
  if (!separates) return start;
  return {fmt::format("{} + {}", start.text,
                      printer.expressions.print_signed(simplify((periods * period).expr()))
                          .at(Binding::Prefix)),
          element.type, Binding::Sum};
}

Code argument(const Printer& printer, const Call& call, std::size_t number,
              const FoldedCalls& folded) {
  const Symbol& parameter = *call.instruction->parameters[number];
  const Expr& value = call.arguments[number];
  if (const Expr offset = untouched_offset(call, number)) {
    const Dialect& dialect = printer.dialect;
    Code address = loose_address(printer, *value.as<Load>(), offset);
    if (call.instruction->body.empty()) return address;
    return {.text = dialect.cast(dialect.type(parameter.type) + "*", address),
            .binding = dialect.is_c() ? Binding::Prefix : Binding::Postfix};
  }
  if (is_addressed(parameter)) return tile_address(printer, *value.as<Load>());
  if (parameter.memory && !is_pointer(parameter) && !is_window(parameter)) {
    const Load& element = *value.as<Load>();
    const auto found = folded.find(element.buffer);
    return found != folded.end() ? found->second : Code{printer.expressions.row(element)};
  }
  if (std::ranges::count(call.instruction->immediates, number) > 0) {
    const Expr folded_value = simplify(value);
    if (constant(folded_value)) return printer.expressions.print(folded_value);
    fail(Problem::Unsupported,
         fmt::format("'{}' needs a constant for '{}'; unroll the loop that it depends on",
                     call.instruction->name, parameter.name),
         call.instruction->where);
  }
  if (const auto* first = value.as<Load>(); parameter.role == Role::Array && parameter.rank() > 0 &&
                                            first->buffer->memory &&
                                            first->buffer->memory->swizzle != 0)
    return swizzled_address(printer, *first);
  const Code code = printer.expressions.print(value);
  if (parameter.role == Role::Array) return prefix("&", code, code.type);
  // A form may be a macro or an overload, so the type must be exact.
  if (parameter.type != Type::Index) return printer.dialect.convert(promoted(parameter.type), code);
  return printer.dialect.convert(fits_int(printer, call, number) ? Type::I32 : Type::Index, code);
}

/// Whether the form is one name followed by its arguments.
bool is_plain_call(std::string_view form) {
  const std::vector<Token> tokens = scan_code(form);
  int depth = 0;
  for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
    depth += tokens[i].text == "(" ? 1 : tokens[i].text == ")" ? -1 : 0;
    if (depth == 0) return false;
  }
  return !tokens.empty() && tokens.front().kind == Token::Kind::Word;
}

/// How tightly an argument must bind between these parts of a form.
Binding needed_between(std::string_view left, std::string_view right) {
  left = left.substr(0, left.find_last_not_of(' ') + 1);
  if (!right.starts_with(',') && !right.starts_with(')')) return Binding::Postfix;
  return left.ends_with('(') || left.ends_with(',') ? Binding::Conditional : Binding::Prefix;
}

/// `form` with the arguments in its holes, and `object` in the one after them.
std::string filled(const Printer& printer, const Call& call, std::string_view form,
                   const FoldedCalls& folded, const std::string& object) {
  const Instruction& instruction = *call.instruction;
  std::string text;
  for (std::size_t at = 0; at < form.size(); ++at) {
    const std::size_t end = form.find_first_not_of("0123456789", at + 1);
    if (form[at] != '{' || end == at + 1 || end == std::string_view::npos || form[end] != '}') {
      text += form[at];
      continue;
    }
    const std::size_t number = std::stoul(std::string(form.substr(at + 1, end - at - 1)));
    const bool is_object = number == call.arguments.size() && !object.empty();
    if (number >= call.arguments.size() && !is_object) {
      fail(Problem::BadInput, fmt::format("'{}' has no argument {}", instruction.name, number),
           instruction.where);
    }
    text += (is_object ? Code{object} : argument(printer, call, number, folded))
                .at(needed_between(form.substr(0, at), form.substr(end + 1)));
    at = end;
  }
  return text;
}

}  // namespace

std::string print_preparation(const Printer& printer, const Call& call, const std::string& object) {
  printer.dialect.prelude().define_helper_of(*call.instruction);
  return filled(printer, call, call.instruction->prepare, {}, object);
}

bool fits_int(const Printer& printer, const Call& call, std::size_t number) {
  const Sym& parameter = call.instruction->parameters[number];
  const auto excludes = [&](std::int64_t value) {
    const Expr allowed = substitute(all_of(call.instruction->preconditions), {{parameter, value}});
    return constant(simplify(allowed)) == 0;
  };
  return printer.ranges.of(call.arguments[number]).fits(Type::I32) ||
         (excludes(std::int64_t{INT32_MAX} + 1) && excludes(std::int64_t{INT32_MIN} - 1));
}

Code print_call(const Printer& printer, const Call& call, const FoldedCalls& folded) {
  const Instruction& instruction = *call.instruction;
  printer.dialect.prelude().define_helper_of(instruction);
  const std::string_view form = instruction.form;
  if (form == "{0}") return argument(printer, call, 0, folded);
  const auto object = printer.prepared.find(&call);
  const std::string text =
      filled(printer, call, form, folded, object != printer.prepared.end() ? object->second : "");
  return {.text = text, .binding = is_plain_call(form) ? Binding::Postfix : Binding::Conditional};
}

}  // namespace lw::backends
