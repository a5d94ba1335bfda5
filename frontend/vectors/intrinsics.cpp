#include "frontend/vectors/intrinsics.h"

#include "frontend/expressions.h"
#include "frontend/places.h"
#include "frontend/syntax.h"
#include "frontend/types.h"
#include "frontend/vectors/demands.h"
#include "frontend/vectors/description.h"
#include "frontend/vectors/expressions.h"
#include "frontend/vectors/storage.h"
#include "ir/index_form.h"
#include "ir/simplify.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

using ir::Expr;
using ir::OpKind;
using ir::Type;

/// In nodes. A larger lane is kept in a local before it becomes a part of another.
constexpr int kLargestLane = 60;

std::int64_t lanes_of(const ir::Sym& row) { return ir::constant(row->shape.at(0)).value(); }

/// Without the conversions between integers that keep its lowest `bits`.
Expr low_bits(Expr value, std::int64_t bits) {
  for (const ir::Op* cast = nullptr; (cast = ir::as_op(value, OpKind::Cast)) != nullptr &&
                                     ir::is_integer(cast->operands[0].type()) &&
                                     8 * ir::bytes(cast->operands[0].type()) >= bits;) {
    value = Expr(cast->operands[0]);
  }
  return value;
}

/// The `n` of `(1 << n) - 1`, or null.
Expr count_of_ones(const Expr& mask) {
  const ir::Op* less = ir::as_op(mask, OpKind::Sub);
  const ir::Op* power = less != nullptr ? ir::as_op(less->operands[0], OpKind::Shl) : nullptr;
  const bool fits = power != nullptr && ir::constant(less->operands[1]) == 1 &&
                    ir::constant(power->operands[0]) == 1;
  return fits ? ir::simplify(ir::as_index(power->operands[1])) : Expr();
}

/// The load that it only converts to another type of the same size, or null.
const ir::Load* moved_from(const Expr& value) {
  const auto* operation = value.as<ir::Op>();
  if (operation == nullptr) return value.as<ir::Load>();
  const Type from = operation->operands[0].type();
  const bool keeps_bits =
      operation->kind == OpKind::Bitcast ||
      (operation->kind == OpKind::Cast && ir::is_integer(from) && ir::is_integer(value.type()) &&
       from != Type::Index && ir::bytes(from) == ir::bytes(value.type()));
  return keeps_bits ? moved_from(operation->operands[0]) : nullptr;
}

class IntrinsicReader {
 public:
  IntrinsicReader(Reading& reading, const clang::Expr* call, const IntrinsicCall& intrinsic)
      : reading_(reading),
        call_(call),
        intrinsic_(intrinsic),
        instruction_(*intrinsic.description) {}

  Vector read() {
    check_signature();
    std::vector<std::vector<Expr>> known;
    for (const auto& [parameter, argument] :
         llvm::zip(instruction_.parameters, intrinsic_.arguments))
      known.push_back(read_argument(parameter, argument));
    if (std::optional<Vector> result = combine_bits()) return *result;

    const Effect effect = run_description(instruction_, known);
    if (!effect.obstacle.empty()) refuse(effect.obstacle);
    for (const Expr& condition : effect.preconditions) {
      if (ir::reads_memory(condition)) refuse("whose precondition depends on memory");
      reading_.oblige(condition, fmt::format("an argument of '{}' may be one that its description "
                                             "does not allow",
                                             intrinsic_.name));
    }
    keep_shared_operands(effect);
    if (!effect.stores.empty()) store(effect);
    if (effect.result.empty()) return {};
    const ir::Sym& result = instruction_.parameters.back();
    if (result->rank() == 0) return {{bound(effect.result[0])}};
    const Vector value = bound(with_undefined_lanes(effect.result));
    return result->type == Type::Bool ? Vector{{as_integer(value)}} : value;
  }

 private:
  struct Operand {
    Vector vector;
    std::optional<Pointer> pointer;
    std::vector<Byte> bytes;
    ir::Sym array;  ///< Holds the lanes, if the description looks one up.
  };

  [[noreturn]] void refuse(const std::string& reason) const {
    throw Failure(
        {.problem = Problem::Unsupported,
         .message = fmt::format("cannot read the intrinsic '{}', {}", intrinsic_.name, reason),
         .where = reading_.parsed.where(call_),
         .notes = {{"it is described here", instruction_.where}}});
  }

  bool fits(const ir::Sym& parameter, clang::QualType type) const {
    if (!parameter->memory) {
      return parameter->rank() == 0 ? type->isArithmeticType()
                                    : parameter->rank() == 1 && type->isPointerType();
    }
    if (parameter->rank() != 1 || (!type->isIntegerType() && !is_vector_data(type))) return false;
    const auto size = static_cast<std::int64_t>(size_of(reading_.parsed.ast(), type));
    return parameter->type == Type::Bool
               ? type->isIntegerType()
               : is_vector_data(type) && size == lanes_of(parameter) * ir::bytes(parameter->type);
  }

  void check_signature() const {
    if (instruction_.ulps > 0 || instruction_.own_rounding)
      refuse("whose description is only an approximation of it");
    if (instruction_.unit) refuse("which uses the state of a unit");
    const std::vector<ir::Sym>& parameters = instruction_.parameters;
    bool agrees =
        intrinsic_.arguments.size() + (instruction_.returns ? 1 : 0) == parameters.size() &&
        (instruction_.returns ? fits(parameters.back(), call_->getType())
                              : call_->getType()->isVoidType());
    for (const auto& [parameter, argument] : llvm::zip(parameters, intrinsic_.arguments))
      agrees = agrees && fits(parameter, argument->getType());
    if (!agrees) {
      refuse(fmt::format("whose description has another signature; add one called '{}_as_written'",
                         intrinsic_.name));
    }
  }

  /// A library prints an aligned move as an unaligned one, and what leaves lanes undefined as what
  /// clears them.
  bool is_printed_as_relative() const {
    return !instruction_.form.starts_with(intrinsic_.name + "(");
  }

  std::int64_t widest_row() const {
    std::int64_t bytes = 0;
    for (const ir::Sym& row : instruction_.parameters) {
      if (row->memory) bytes = std::max(bytes, lanes_of(row) * ir::bytes(row->type));
    }
    return bytes;
  }

  /// The undefined lanes are those that are constant whatever the operands are.
  std::vector<Expr> with_undefined_lanes(std::vector<Expr> lanes) {
    if (!is_printed_as_relative() || llvm::none_of(lanes, is_constant)) return lanes;
    std::vector<std::vector<Expr>> unknown;
    for (const ir::Sym& row : llvm::drop_end(instruction_.parameters)) {
      if (!row->memory) return lanes;
      unknown.emplace_back(static_cast<std::size_t>(lanes_of(row)));
    }
    const Effect general = run_description(instruction_, unknown);
    for (auto&& [lane, always] : llvm::zip(lanes, general.result)) {
      if (is_constant(always)) lane = undefined_lane(reading_, lane, call_);
    }
    return lanes;
  }

  Vector read_mask(const clang::Expr* argument, std::int64_t lanes) {
    Expr bits = read_value(reading_, argument);
    const clang::Expr* source = argument->IgnoreParenImpCasts();
    const Variable variable = named_variable(source);
    if (variable != nullptr && variable->isLocalVarDecl() && variable->hasInit() &&
        !reading_.reassigned.contains(variable) && variable->getType()->isIntegerType() &&
        8 * size_of(reading_.parsed.ast(), variable->getType()) >=
            static_cast<std::size_t>(lanes)) {
      source = variable->getInit()->IgnoreParenImpCasts();
    }
    const auto& masks = vectors_of(reading_).masks;
    if (masks.contains(source) && std::ssize(masks.at(source).lanes) == lanes)
      return masks.at(source);
    const Expr count = count_of_ones(low_bits(bits, lanes));
    if (!count && !is_cheap(bits)) bits = saved(reading_, bits, argument);
    const Type type = lanes > 32 ? Type::U64 : Type::U32;
    Vector mask;
    for (int lane = 0; lane < lanes; ++lane) {
      const Expr low = folded(ir::op(OpKind::Shr, {convert(type, bits), number(Type::I32, lane)}));
      mask.lanes.push_back(folded(
          count ? Expr(lane) < count
                : ir::ne(folded(ir::op(OpKind::BitAnd, {low, number(type, 1)})), number(type, 0))));
    }
    return mask;
  }

  Expr as_integer(const Vector& mask) {
    const Vector kept = vectors_of(reading_).masks[call_] = saved(reading_, mask, call_);
    const Type type = kept.lanes.size() > 32 ? Type::U64 : Type::U32;
    Expr bits;
    for (const auto& [lane, is_set] : llvm::enumerate(kept.lanes)) {
      const Expr bit =
          ir::op(OpKind::Shl, {ir::cast(type, is_set), number(Type::I32, static_cast<int>(lane))});
      bits = bits ? ir::op(OpKind::BitOr, {bits, bit}) : bit;
    }
    return bits;
  }

  /// Gives what `run_description` may know of it.
  std::vector<Expr> read_argument(const ir::Sym& parameter, const clang::Expr* argument) {
    if (parameter->role == ir::Role::Parameter) {
      Expr value = parameter->type == Type::Index
                       ? read_index(reading_, argument)
                       : convert(parameter->type, read_value(reading_, argument));
      return {is_cheap(value) ? value : saved(reading_, value, argument)};
    }
    Operand& operand = operands_[parameter];
    if (!parameter->memory) {
      const clang::Expr* plain = without_pointer_casts(argument);
      operand.pointer =
          first_number(reading_, read_pointer(reading_, plain), parameter->type, plain);
      if (is_printed_as_relative())
        demand_alignment(reading_, *operand.pointer, widest_row(), call_);
      return {};
    }
    operand.vector = parameter->type == Type::Bool ? read_mask(argument, lanes_of(parameter))
                                                   : read_vector(reading_, argument);
    if (llvm::any_of(operand.vector.lanes,
                     [](const Expr& e) { return has_more_nodes(e, kLargestLane); }))
      operand.vector = saved(reading_, operand.vector, argument);
    std::vector<Expr> known(static_cast<std::size_t>(lanes_of(parameter)));
    if (llvm::any_of(operand.vector.lanes, is_constant)) {
      known = viewed(operand.vector, parameter->type).lanes;
      for (Expr& lane : known) lane = is_constant(lane) ? lane : Expr();
    }
    return known;
  }

  /// The types that the operands' values suggest for the result, best first.
  std::vector<Type> suggested_types() const {
    std::vector<Type> types;
    for (const bool takes_constants : {false, true}) {
      for (const ir::Sym& parameter : instruction_.parameters) {
        const auto found = operands_.find(parameter);
        if (found == operands_.end() || parameter->type == Type::Bool) continue;
        const Operand& operand = found->second;
        if (operand.pointer) {
          types.push_back(number_at(reading_, *operand.pointer, 0, call_).type());
        } else if (!operand.vector.is_typeless &&
                   llvm::all_of(operand.vector.lanes, is_constant) == takes_constants) {
          types.push_back(operand.vector.type());
        }
      }
    }
    return types;
  }

  /// Logic on bits is the same in lanes of any width, so it keeps those of its operands.
  std::optional<Vector> combine_bits() {
    const Expr formula = bitwise_formula(instruction_);
    const std::vector<Type> types = formula ? suggested_types() : std::vector<Type>();
    if (types.empty()) return {};
    const Type type = ir::is_float(types[0]) ? unsigned_of_size(ir::bytes(types[0])) : types[0];
    for (const ir::Sym& row : llvm::drop_end(instruction_.parameters))
      operands_.at(row).vector = in_lanes(reading_, operands_.at(row).vector, type, call_);
    Vector result;
    while (result.lanes.size() < operands_.begin()->second.vector.lanes.size()) {
      const std::function<Expr(const Expr&)> in_lane = [&](const Expr& part) {
        if (const auto* element = part.as<ir::Load>()) {
          const Expr& lane = operands_.at(element->buffer).vector.lanes[result.lanes.size()];
          return convert(promoted(type), lane);
        }
        std::vector<Expr> parts;
        for (const Expr& child : ir::children(part)) parts.push_back(in_lane(child));
        return folded(ir::op(part.as<ir::Op>()->kind, std::move(parts)));
      };
      result.lanes.push_back(folded(ir::cast(type, in_lane(formula))));
    }
    return result;
  }

  /// Keeps in locals the operands whose lanes would otherwise be computed twice or not be loaded.
  void keep_shared_operands(const Effect& effect) {
    std::map<std::pair<ir::Sym, std::int64_t>, int> uses;
    std::set<ir::Sym> looked_up;
    const std::function<void(const Expr&, int)> count = [&](const Expr& part, int weight) {
      if (const auto* element = part.as<ir::Load>();
          element && operands_.contains(element->buffer)) {
        const std::optional<std::int64_t> lane = ir::constant(element->index[0]);
        if (!lane) looked_up.insert(element->buffer);
        uses[{element->buffer, lane.value_or(0)}] += weight;
      }
      for (const auto& [place, child] : llvm::enumerate(ir::children(part)))
        count(child, place > 0 && ir::is_lazy(part) ? 2 : weight);
    };
    for (const Expr& lane : effect.result) count(lane, 1);
    for (const auto& [condition, pointer, offset, value] : effect.stores) {
      const bool is_plain = ir::constant(condition) && ir::constant(offset);
      for (const Expr& part : {condition, offset, value}) count(part, is_plain ? 1 : 2);
    }
    for (const ir::Sym& row : instruction_.parameters) {
      if (!row->memory || !operands_.contains(row)) continue;
      Operand& operand = operands_.at(row);
      bool is_linear = ir::bytes(row->type) >= ir::bytes(operand.vector.type());
      for (std::int64_t lane = 0; lane < lanes_of(row); ++lane)
        is_linear = is_linear && uses[{row, lane}] == 1;
      if (looked_up.contains(row)) {
        operand.vector =
            saved(reading_, {in_lanes(reading_, operand.vector, row->type, call_).lanes}, call_);
        operand.array = operand.vector.lanes[0].as<ir::Load>()->buffer;
      } else if (!is_linear) {
        operand.vector = made_cheap(reading_, operand.vector, call_);
      }
      operand.bytes = bytes_of(operand.vector.lanes);
    }
  }

  /// The bytes of an element of a parameter.
  std::vector<Byte> bytes_at(const ir::Sym& parameter, const Expr& at) {
    Operand& operand = operands_.at(parameter);
    const std::int64_t size = ir::bytes(parameter->type);
    const std::optional<std::int64_t> lane = ir::constant(at);
    if (!operand.pointer) {
      if (!lane) return bytes_of({{ir::load(operand.array, {at})}});
      return {operand.bytes.begin() + *lane * size, operand.bytes.begin() + (*lane + 1) * size};
    }
    const std::int64_t own = ir::bytes(number_at(reading_, *operand.pointer, 0, call_).type());
    std::vector<Expr> numbers;
    for (std::int64_t part = 0; part < size / own; ++part)
      numbers.push_back(number_at(reading_, *operand.pointer, at * (size / own) + part, call_));
    if (own <= size) return bytes_of(numbers);
    if (!lane || *lane < 0) refuse("which looks up parts of the numbers in this array");
    Expr& whole = split_[{parameter, *lane * size / own}];
    if (!whole) whole = number_at(reading_, *operand.pointer, *lane * size / own, call_);
    const std::vector<Byte> bytes = bytes_of({&whole, 1});
    return {bytes.begin() + *lane * size % own, bytes.begin() + *lane * size % own + size};
  }

  /// With the arguments in place of the parameters.
  Expr bound(const Expr& expr) {
    return ir::transform(expr, [&](const Expr& part) {
      const auto* element = part.as<ir::Load>();
      if (element == nullptr || !operands_.contains(element->buffer)) return folded(part);
      const std::vector<Byte> bytes = bytes_at(element->buffer, element->index[0]);
      return part.type() == Type::Bool ? bytes[0].whole : assembled(bytes, part.type());
    });
  }

  /// What only moves bytes keeps the lanes of its operands, if it leaves them whole.
  Vector bound(const std::vector<Expr>& lanes) {
    const auto is_moved = [&](const Expr& lane) {
      const ir::Load* element = moved_from(lane);
      return lane.type() != Type::Bool &&
             (is_constant(lane) || (element != nullptr && operands_.contains(element->buffer) &&
                                    ir::constant(element->index[0])));
    };
    Vector result;
    if (!llvm::all_of(lanes, is_moved)) {
      for (const Expr& lane : lanes) result.lanes.push_back(bound(lane));
      return result;
    }
    std::vector<Byte> bytes;
    for (const Expr& lane : lanes) {
      const ir::Load* element = moved_from(lane);
      llvm::append_range(bytes, element != nullptr ? bytes_at(element->buffer, element->index[0])
                                                   : bytes_of({&lane, 1}));
    }
    const std::vector<Type> types = suggested_types();
    const auto whole =
        llvm::find_if(types, [&](Type type) { return are_whole_lanes(bytes, type); });
    const bool is_zero = llvm::all_of(
        lanes, [](const Expr& lane) { return ir::same(lane, number(lane.type(), 0)); });
    result = from_bytes(bytes, whole != types.end() ? *whole : lanes[0].type());
    result.is_typeless = is_zero || (types.empty() && !llvm::all_of(lanes, is_constant));
    return result;
  }

  void store(const Effect& effect) {
    if (!effect.result.empty()) refuse("which stores and has a result");
    const ir::Sym& parameter = effect.stores[0].pointer;
    const Pointer& first = *operands_.at(parameter).pointer;
    const Type type = number_at(reading_, first, 0, call_).type();
    bool is_plain = true;
    std::vector<Expr> values;
    for (const auto& [condition, pointer, offset, value] : effect.stores) {
      if (pointer != parameter) refuse("which stores through two pointers");
      is_plain = is_plain && ir::constant(condition) && ir::constant(offset) == std::ssize(values);
      values.push_back(value);
    }
    const std::int64_t size = ir::bytes(parameter->type);
    if ((is_plain ? size * std::ssize(values) : size) % ir::bytes(type) != 0)
      refuse("which may store to a part of a number in this array");
    if (is_plain) {
      std::vector<Expr> targets;
      for (std::int64_t at = 0; at < size * std::ssize(values) / ir::bytes(type); ++at)
        targets.push_back(number_at(reading_, first, at, call_));
      return store_lanes(reading_, targets, bound(values), call_);
    }
    std::vector<LaneStore> stores;
    for (const auto& [condition, pointer, offset, value] : effect.stores) {
      const Vector parts = viewed({{bound(value)}}, type);
      for (const auto& [part, lane] : llvm::enumerate(parts.lanes)) {
        const Expr at = bound(offset) * std::ssize(parts.lanes) + static_cast<std::int64_t>(part);
        stores.push_back({bound(condition), number_at(reading_, first, at, call_), lane});
      }
    }
    const ir::Sym& array = stores[0].target.as<ir::Load>()->buffer;
    const auto may_change = [&](const Expr& part) {
      return reads_arrays(part) || ir::mentions(part, array);
    };
    for (const auto& [condition, target, value] : stores) {
      if (may_change(condition) || may_change(value) ||
          llvm::any_of(ir::children(target), may_change))
        refuse("whose arguments read what it may store to");
    }
    emit_lanes(reading_, stores, reading_.parsed.where(call_), prefix_of(reading_, call_));
  }

  Reading& reading_;
  const clang::Expr* call_;
  const IntrinsicCall& intrinsic_;
  const ir::Instruction& instruction_;
  std::map<ir::Sym, Operand> operands_;
  /// Numbers in memory that hold several elements of a parameter.
  std::map<std::pair<ir::Sym, std::int64_t>, Expr> split_;
};

}  // namespace

Vector read_intrinsic(Reading& reading, const clang::Expr* call, const IntrinsicCall& intrinsic) {
  if (!intrinsic.description)
    reading.parsed.catalog->refuse_unknown(reading.parsed, call, intrinsic.name);
  vectors_of(reading).libraries.insert(intrinsic.library);
  return IntrinsicReader(reading, call, intrinsic).read();
}

}  // namespace lw::frontend
