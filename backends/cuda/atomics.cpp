#include "backends/cuda/atomics.h"

#include "checker/update.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"

namespace lw::backends::cuda {
namespace {

using namespace ir;

std::string swap_loop(const Dialect& dialect) {
  dialect.prelude().include("<type_traits>");
  dialect.prelude().define(
      R"(// Replaces `*$target` by `$next(*$target)` atomically.
template <class $T, class $Next>
__device__ __forceinline__ void $lw_update($T* $target, $Next $next) {
  using $Narrow = std::conditional_t<sizeof($T) == 2, unsigned short, unsigned>;
  using $Bits = std::conditional_t<sizeof($T) == 8, unsigned long long, $Narrow>;
  for ($Bits $expected = 0;;) {
    const $T $value = $next(__builtin_bit_cast($T, $expected));
    const $Bits $found = atomicCAS(reinterpret_cast<$Bits*>($target), $expected, __builtin_bit_cast($Bits, $value));
    if ($found == $expected) return;
    $expected = $found;
  }
})");
  return dialect.prelude().spelling("lw_update");
}

/// Beside an addend of 2^-100 or more a subnormal number is lost in rounding anyway, and the sum is
/// zero or normal.
std::string float_addition(const Dialect& dialect) {
  swap_loop(dialect);
  dialect.prelude().define(
      R"(// atomicAdd flushes subnormal numbers, which matters only if `$addend` is tiny.
static __device__ __forceinline__ void $lw_add(float* $target, float $addend) {
  if ($addend >= 0x1p-100f || $addend <= -0x1p-100f) {
    atomicAdd($target, $addend);
  } else {
    $lw_update($target, [=](float $old) { return $old + $addend; });
  }
})");
  return dialect.prelude().spelling("lw_add");
}

/// The function that does it in one instruction; empty if there is none.
std::string native_function(const Dialect& dialect, const checker::Update& update, Type type) {
  const OpKind kind = update.operation.kind;
  const bool is_in_own_type = update.operation.operands[update.position].type() == type;
  if (bytes(type) < 4 || type == Type::Index) return "";
  if (is_float(type)) {
    if (update.combiner() != OpKind::Add || !is_in_own_type) return "";
    return type == Type::F32 ? float_addition(dialect) : "atomicAdd";
  }
  switch (kind) {
    case OpKind::Add:
    case OpKind::Sub: return "atomicAdd";
    case OpKind::BitAnd: return "atomicAnd";
    case OpKind::BitOr: return "atomicOr";
    case OpKind::BitXor: return "atomicXor";
    case OpKind::Min: return is_in_own_type && bytes(type) == 4 ? "atomicMin" : "";
    case OpKind::Max: return is_in_own_type && bytes(type) == 4 ? "atomicMax" : "";
    default: return "";
  }
}

}  // namespace

std::optional<std::string> print_atomic(Printer& printer, const Stmt& assignment) {
  const Assign& assign = *as<Assign>(assignment);
  const std::optional<checker::Update> update = checker::as_update(assign);
  if (!update || update->operation.kind == OpKind::Fma) return std::nullopt;
  const Dialect& dialect = printer.dialect;
  const Type type = assign.buffer->type;
  if (bytes(type) == 1) {
    throw Failure({.problem = Problem::Unsupported,
                   .message = "a GPU cannot update a single byte atomically",
                   .where = assignment->origin.where,
                   .help = "accumulate in a wider type"});
  }
  const Expr target = load(assign.buffer, assign.index);
  std::string address = "&" + printer.expressions.print(target).text;

  if (const std::string function = native_function(dialect, *update, type); !function.empty()) {
    Expr operand = update->operation.operands[1 - update->position];
    if (update->operation.kind == OpKind::Sub)
      operand = op(OpKind::Neg, {is_float(type) ? operand : cast(Type::U64, operand)});
    const Code code = printer.expressions.print(operand);
    if (bytes(type) == 4 || is_float(type))
      return fmt::format("{}({}, {})", function, address, dialect.convert(type, code).text);
    return fmt::format("{}(reinterpret_cast<unsigned long long*>({}), {})", function, address,
                       dialect.cast("unsigned long long", code));
  }

  const BlockScope scope(printer);
  const Sym old = make_symbol({.name = "old", .type = type});
  const std::string name = printer.names.declare(old);
  const Expr next = transform(
      assign.value, [&](const Expr& part) { return same(part, target) ? var(old) : part; });
  return fmt::format("{}({}, [&]({} {}) {{ return {}; }})", swap_loop(dialect), address,
                     dialect.type(type), name,
                     dialect.convert(type, printer.expressions.print(next)).text);
}

}  // namespace lw::backends::cuda
