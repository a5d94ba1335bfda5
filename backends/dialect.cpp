#include "backends/dialect.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "backends/uses.h"
#include "ir/kernel_source.h"
#include "ir/premises.h"
#include "ir/print.h"
#include "support/diagnostic.h"

namespace lw::backends {
namespace {

using ir::OpKind;
using ir::Type;

Code literal(std::string text, Type type) {
  const Binding binding = text.starts_with('-') ? Binding::Prefix : Binding::Postfix;
  return {std::move(text), type, binding, true};
}

/// The fewest digits that read back as `value`.
std::string digits(auto value) {
  std::string text = fmt::format("{}", value);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

/// Not every compiler knows both names of the type, so new code takes the source's.
bool uses_arm_halves(const ir::Kernel& kernel) {
  const auto is_arms = [](const ir::Sym& symbol) { return symbol->spelling == "__fp16"; };
  return std::ranges::any_of(kernel.parameters, is_arms) ||
         std::ranges::any_of(buffers_in(kernel.body), is_arms);
}

}  // namespace

bool Dialect::is_c99() const { return ir::premises_of(kernel_).is_c99; }

void Dialect::include(const std::string& header, const std::string& macro) const {
  prelude_.include(is_c() ? "<" + header + ".h>" : "<c" + header + ">", macro);
}

std::string Dialect::library(const std::string& name, const std::string& header) const {
  include(header);
  if (!is_c()) return "std::" + name;
  if (surrounding_.contains(name)) {
    fail(Problem::Unsupported,
         fmt::format("the new code needs '{}' from <{}.h>, which a variable hides", name, header),
         kernel_.where);
  }
  return name;
}

std::string Dialect::type(Type type) const {
  if (is_cuda_ && ir::is_half(type)) {
    prelude_.include(type == Type::F16 ? "<cuda_fp16.h>" : "<cuda_bf16.h>");
    return type == Type::F16 ? "__half" : "__nv_bfloat16";
  }
  switch (type) {
    case Type::Bool: return is_c() ? "_Bool" : "bool";
    case Type::I32: return "int";
    case Type::U32: return "unsigned";
    case Type::F32: return "float";
    case Type::F64: return "double";
    case Type::F16: return uses_arm_halves(kernel_) ? "__fp16" : "_Float16";
    case Type::BF16: return "__bf16";
    case Type::Index: return library("ptrdiff_t", "stddef");
    default:
      return library(
          fmt::format("{}int{}_t", ir::is_unsigned(type) ? "u" : "", 8 * ir::bytes(type)),
          "stdint");
  }
}

std::string Dialect::cast(const std::string& to, const Code& code) const {
  return is_c() ? fmt::format("({}){}", to, code.at(Binding::Prefix))
                : fmt::format("static_cast<{}>({})", to, code.text);
}

Code Dialect::convert(Type to, const Code& code) const {
  if (code.type == to) return code;
  // CUDA's halves are classes with many conversions, of which that to `float` is exact.
  if (is_cuda_ && ir::is_half(code.type) && to != Type::F32)
    return convert(to, convert(Type::F32, code));
  if (!is_c() && to == Type::Index && code.type == Type::I32)
    return {fmt::format("{}{{{}}}", type(to), code.text), to};
  return {cast(type(to), code), to, is_c() ? Binding::Prefix : Binding::Postfix};
}

Code Dialect::integer(Type type, std::int64_t value) const {
  if (type == Type::Bool && !is_c()) return literal(value != 0 ? "true" : "false", type);
  if (type == Type::U32)
    return literal(fmt::format("{}u", static_cast<std::uint32_t>(value)), type);
  if (type == Type::U64)
    return literal(fmt::format("{}ULL", static_cast<std::uint64_t>(value)), type);
  const bool is_wide = type == Type::I64 || value < INT32_MIN || value > INT32_MAX;
  const Type printed = is_wide ? Type::I64 : Type::I32;
  const char* suffix = is_wide ? "LL" : "";
  // C has no negative literals, and the negation of the least value does not fit.
  if (value == ir::lowest(printed))
    return {fmt::format("{}{} - 1", value + 1, suffix), printed, Binding::Sum, true};
  return literal(fmt::format("{}{}", value, suffix), printed);
}

Code Dialect::real(Type type, double value) const {
  if (ir::is_half(type)) return convert(type, real(Type::F32, value));
  if (std::isfinite(value))
    return literal(type == Type::F32 ? digits(static_cast<float>(value)) + "f" : digits(value),
                   type);
  include("math");
  return literal(
      fmt::format("{}{}", std::signbit(value) ? "-" : "", std::isnan(value) ? "NAN" : "INFINITY"),
      Type::F32);
}

Code Dialect::zero(Type type) const {
  return ir::is_float(type) ? real(type, 0) : integer(type, 0);
}

Code Dialect::extreme(OpKind kind, Type type, const Code& a, const Code& b) const {
  const std::string which = kind == OpKind::Min ? "min" : "max";
  if (is_c() || (!is_cuda_ && std::ranges::count(kernel_.source->macros, which) > 0)) {
    const std::string name = fmt::format("lw_{}_{}", which, ir::name(type));
    prelude_.define(
        fmt::format("static inline {0} ${1}({0} $a, {0} $b) {{ return {2} ? $b : $a; }}",
                    this->type(type), name, kind == OpKind::Min ? "$b < $a" : "$a < $b"));
    return {fmt::format("{}({}, {})", prelude_.spelling(name), a.text, b.text), type};
  }
  if (is_cuda_) {
    // Device code has no `std::min`, and CUDA's own treats NaN otherwise.
    prelude_.define(
        fmt::format("template <class $T>\n__host__ __device__ __forceinline__ $T $lw_{}($T $a, "
                    "$T $b) {{ return {} ? $b : $a; }}",
                    which, kind == OpKind::Min ? "$b < $a" : "$a < $b"));
  } else {
    prelude_.include("<algorithm>");
  }
  const std::string name = is_cuda_ ? prelude_.spelling("lw_" + which) : "std::" + which;
  // Types such as `long` and `long long` are one to the IR, and two to template deduction.
  const bool is_one_type = type == Type::Index || ir::is_float(type) || ir::bytes(type) == 4;
  const bool deduces = is_one_type && a.type == type && b.type == type;
  return {fmt::format("{}{}({}, {})", name, deduces ? "" : "<" + this->type(type) + ">", a.text,
                      b.text),
          type};
}

Code Dialect::function(OpKind kind, Type type, const std::vector<Code>& arguments) const {
  std::string name(ir::spelling(kind));
  if (is_c() && kind == OpKind::Abs && type != Type::I32)
    name = ir::is_float(type) ? "fabs" : "llabs";
  if (is_c() && type == Type::F32) name += 'f';
  std::vector<std::string> texts;
  for (const Code& argument : arguments) texts.push_back(convert(type, argument).text);
  return {fmt::format("{}({})", library(name, ir::is_float(type) ? "math" : "stdlib"),
                      fmt::join(texts, ", ")),
          type};
}

Code Dialect::to_whole(OpKind rounding, const Code& value) const {
  const std::string name =
      fmt::format("ll{}{}", ir::spelling(rounding), is_c() && value.type == Type::F32 ? "f" : "");
  return {fmt::format("{}({})", library(name, "math"), value.text), Type::I64};
}

Code Dialect::bit_cast(Type to, const Code& value) const {
  // Unlike std::bit_cast, this needs no C++20.
  if (!is_c()) return {fmt::format("__builtin_bit_cast({}, {})", type(to), value.text), to};
  const std::string name = fmt::format("lw_{}_as_{}", ir::name(value.type), ir::name(to));
  // No function takes or returns an `__fp16`.
  const auto passed = [&](Type each) { return each == Type::F16 ? "_Float16" : type(each); };
  prelude_.define(fmt::format(
      "static inline {0} ${1}({2} $value) {{ union {{ {2} $from; {0} $to; }} $bits = {{$value}}; "
      "return $bits.$to; }}",
      passed(to), name, passed(value.type)));
  return {fmt::format("{}({})", prelude_.spelling(name), value.text), to};
}

Code Dialect::at_run_time(const Code& value) const {
  const std::string name = fmt::format("lw_unfolded_{}", ir::name(value.type));
  prelude_.define(fmt::format(
      "// Keeps the compiler from computing a call itself, with other rounding than the "
      "library's.\n"
      "static inline {0} ${1}({0} $value) {{ volatile {0} $copy = $value; return $copy; }}",
      type(value.type), name));
  return {fmt::format("{}({})", prelude_.spelling(name), value.text), value.type};
}

}  // namespace lw::backends
