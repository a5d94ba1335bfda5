#include "frontend/memory_calls.h"

#include <cmath>

#include "frontend/calls.h"
#include "frontend/expressions.h"
#include "frontend/places.h"
#include "frontend/ranges.h"
#include "frontend/syntax.h"
#include "frontend/types.h"
#include "frontend/vectors/catalog.h"
#include "ir/index_form.h"
#include "ir/scalar.h"
#include "ir/simplify.h"
#include "ir/undefined.h"

namespace lw::frontend {
namespace {

using ir::Expr;

/// What a `void*` argument points to: numbers, or rows of them.
struct Operand {
  const clang::Expr* pointer = nullptr;
  const clang::Expr* variable = nullptr;  ///< The `x` of `&x`, which has no neighbours.
  ir::Type type = ir::Type::U8;
  std::vector<std::int64_t> extents;  ///< Of one row.
  std::int64_t bytes = 0;             ///< Of one number or row.
};

Operand operand_of(const CallLoop& call, unsigned position) {
  const clang::ASTContext& ast = call.reading().parsed.ast();
  const clang::Expr* pointer = call.argument(position)->IgnoreParens();
  while (pointer->getType()->isVoidPointerType() && isa<clang::CastExpr>(pointer))
    pointer = llvm::cast<clang::CastExpr>(pointer)->getSubExpr()->IgnoreParens();
  Operand operand{.pointer = pointer};
  const auto* address = dyn_cast<clang::UnaryOperator>(pointer);
  if (address != nullptr && address->getOpcode() == clang::UO_AddrOf &&
      isa<clang::DeclRefExpr, clang::MemberExpr>(address->getSubExpr()->IgnoreParens())) {
    operand.variable = address->getSubExpr();
  }
  clang::QualType element = pointer->getType()->getPointeeType();
  if (element.isNull()) call.refuse("on anything but numbers");
  const clang::QualType whole = element;
  while (const clang::ConstantArrayType* row = ast.getAsConstantArrayType(element)) {
    operand.extents.push_back(row->getSExtSize());
    element = row->getElementType();
  }
  const std::optional<ir::Type> type = arithmetic_type(ast, element);
  if (!type || llvm::is_contained(operand.extents, 0)) call.refuse("on anything but numbers");
  operand.type = *type;
  operand.bytes = ast.getTypeSizeInChars(whole).getQuantity();
  return operand;
}

void add_factors(const Expr& product, std::vector<Expr>& factors) {
  const ir::Op* both = ir::as_op(product, ir::OpKind::Mul);
  if (both == nullptr) return factors.push_back(product);
  for (const Expr& factor : both->operands) add_factors(factor, factors);
}

void demand_no_sign(Reading& reading, const Expr& size) {
  const auto& catalog = reading.parsed.catalog;
  if (!catalog || !catalog->keeps_demands() || !ir::is_signed(size.type())) return;
  const Expr holds = ir::simplify(ir::as_index(size) >= 0);
  if (ir::constant(holds) != 1)
    reading.oblige(holds, fmt::format("a size in bytes may be negative{}", ir::kUndefined));
}

/// How many units of `unit` bytes the last argument covers.
Expr count_of(const CallLoop& call, std::int64_t unit) {
  Expr bytes = read_value(call.reading(), call.argument(2));
  // A signed size never wraps, and the call is undefined if it is negative.
  const ir::Op* conversion = ir::as_op(bytes, ir::OpKind::Cast);
  const bool is_signed = conversion != nullptr && ir::is_signed(conversion->operands[0].type());
  if (is_signed) bytes = Expr(conversion->operands[0]);
  demand_no_sign(call.reading(), bytes);
  std::vector<Expr> factors;
  add_factors(bytes, factors);
  std::int64_t scale = 1;
  llvm::erase_if(factors, [&](const Expr& factor) {
    const std::optional<std::int64_t> value = ir::constant(factor);
    std::int64_t product = 0;
    if (!value || __builtin_mul_overflow(scale, *value, &product) || product > INT32_MAX)
      return false;
    scale = product;
    return true;
  });
  if (scale % unit != 0) {
    call.refuse("on what may not be a whole number of elements", "write the size as n * sizeof(T)");
  }
  if (factors.empty()) return scale / unit;
  // A small factor cannot wrap the product, and a negative one makes the call undefined.
  const ir::Op* widening = ir::as_op(factors[0], ir::OpKind::Cast);
  if (!is_signed && factors.size() == 1 && widening != nullptr &&
      ir::is_integer(widening->operands[0].type()) &&
      ir::bytes(widening->operands[0].type()) <= 4) {
    demand_no_sign(call.reading(), widening->operands[0]);
    return ir::simplify(ir::as_index(widening->operands[0]) * (scale / unit));
  }
  // Only a power of two still divides a product that has wrapped.
  if (!is_signed && !llvm::isPowerOf2_64(static_cast<std::uint64_t>(unit)))
    call.refuse("on rows whose number may wrap around");
  return ir::simplify(ir::as_index(bytes) / unit);
}

/// Calls `visit` in loops over the numbers of one row, with their subscripts.
void for_each_number(CallLoop& call, ir::Block& block, const ir::Sym& array,
                     llvm::ArrayRef<std::int64_t> extents, const std::vector<Expr>& subscripts,
                     const std::function<void(const std::vector<Expr>&, ir::Block&)>& visit) {
  if (extents.empty()) return visit(subscripts, block);
  call.loop(block, array, 0, extents.front(), [&](const Expr& i, ir::Block& body) {
    std::vector<Expr> more = subscripts;
    more.push_back(i);
    for_each_number(call, body, array, extents.drop_front(), more, visit);
  });
}

Place within(Place row, const std::vector<Expr>& subscripts) {
  llvm::append_range(row.index, subscripts);
  return row;
}

/// An operand's numbers or rows, of which a variable has one.
class Run {
 public:
  Run(const CallLoop& call, const Operand& operand, const Expr& count)
      : is_single_(operand.variable != nullptr) {
    if (is_single_ && ir::constant(count) != 1)
      call.refuse("on a part of a variable, or beyond it");
    start = is_single_ ? Pointer{read_place(call.reading(), operand.variable)}
                       : read_pointer(call.reading(), operand.pointer);
  }

  Place at(const Expr& position) const {
    return is_single_ ? start.target : advanced(start, position);
  }

  Pointer start;

 private:
  bool is_single_;
};

/// An element in which every byte is the second argument.
Expr filling_of(const CallLoop& call, ir::Type type) {
  const Expr byte = convert(ir::Type::U8, read_value(call.reading(), call.argument(1)));
  const std::optional<std::int64_t> known = ir::constant(byte);
  if (type == ir::Type::Bool && known.value_or(2) > 1)
    call.refuse("that may store no valid 'bool'");
  if (ir::bytes(type) == 1) return convert(type, byte);
  if (!known) call.refuse("that fills wide elements with a byte that is not constant");
  const std::uint64_t bits = static_cast<std::uint64_t>(*known) * 0x0101010101010101U;
  return reinterpreted(type, convert(ir::unsigned_twin(type),
                                     ir::integer(ir::Type::U64, static_cast<std::int64_t>(bits))));
}

void read_set(CallLoop& call) {
  const Operand operand = operand_of(call, 0);
  const Expr count = count_of(call, operand.bytes);
  const Run run(call, operand, count);
  const Expr value = filling_of(call, operand.type);
  const ir::Sym& array = run.start.target.buffer;
  call.require_steady(run.start.target.index, array);
  call.require_steady({count, value}, array);
  const auto set_one = [&](const Expr& position, ir::Block& block) {
    for_each_number(call, block, array, operand.extents, {},
                    [&](const std::vector<Expr>& subscripts, ir::Block& body) {
                      call.assign(body, call.element(within(run.at(position), subscripts)), value);
                    });
  };
  ir::constant(count) == 1 ? set_one(0, call.block())
                           : call.loop(call.block(), array, 0, count, set_one);
}

/// One number as another type. One side is a variable, so that memory is only ever accessed as
/// the type that it is declared with.
void read_pun(CallLoop& call, const Operand& to, const Operand& from, const Expr& count) {
  const bool fits = to.bytes == from.bytes && to.extents.empty() && from.extents.empty() &&
                    ir::constant(count) == 1 &&
                    (to.variable != nullptr || from.variable != nullptr);
  if (!fits || (to.type != from.type && (to.type == ir::Type::Bool || from.type == ir::Type::Bool)))
    call.refuse("between different types, but for one number to or from a variable of its size");
  if (to.type != from.type && (to.variable == nullptr || from.variable == nullptr))
    call.reading().lessons.insert(kPunsMemory);
  const Expr value = from.variable != nullptr ? read_value(call.reading(), from.variable)
                                              : call.element(Run(call, from, count).at(0));
  call.assign(call.block(), call.element(Run(call, to, count).at(0)),
              reinterpreted(to.type, value));
}

void read_copy(CallLoop& call, bool may_overlap) {
  const Operand to = operand_of(call, 0);
  const Operand from = operand_of(call, 1);
  const Expr count = count_of(call, to.bytes);
  if (to.type != from.type || to.extents != from.extents ||
      (from.variable != nullptr && from.extents.empty())) {
    return read_pun(call, to, from, count);
  }
  const Run target(call, to, count);
  const Run source(call, from, count);
  const ir::Sym& array = target.start.target.buffer;
  call.require_steady(target.start.target.index, array);
  call.require_steady(source.start.target.index, array);
  call.require_steady({count}, array);
  const auto copy_one = [&](const Expr& position, ir::Block& block) {
    for_each_number(call, block, array, to.extents, {},
                    [&](const std::vector<Expr>& subscripts, ir::Block& body) {
                      const Expr value = call.element(within(source.at(position), subscripts));
                      call.assign(body, call.element(within(target.at(position), subscripts)),
                                  value);
                    });
  };
  if (ir::constant(count) == 1) return copy_one(0, call.block());
  if (may_overlap) return move_elements(call, target.start, source.start, count, copy_one);
  call.loop(call.block(), array, 0, count, copy_one);
}

}  // namespace

bool read_memory_call(Reading& reading, const clang::CallExpr* call) {
  const std::string name = standard_name(call);
  if ((name != "memcpy" && name != "memmove" && name != "memset") || call->getNumArgs() != 3)
    return false;
  CallLoop loop(reading, call);
  name == "memset" ? read_set(loop) : read_copy(loop, name == "memmove");
  return true;
}

}  // namespace lw::frontend
