#include "checker/unrolled/bits.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "checker/unrolled/rules.h"

namespace lw::checker::unrolled {
namespace {

using ir::OpKind;
using ir::Type;
using ir::Wide;

/// The low 64 bits of a number in two's complement, or those of a float.
using Bits = std::vector<Bit>;
constexpr int kBits = 64;
constexpr Bit kZero{nullptr, 0};
constexpr Bit kOne{nullptr, 1};
constexpr std::size_t kMostFields = 8;

const Bits& bits_of(Term term);

Bit at(const Bits& bits, int position) { return bits[static_cast<std::size_t>(position)]; }

/// At any position, however high.
Bit bit_of(Term term, int position) {
  if (position < kBits) return at(bits_of(term), position);
  return ir::is_signed(term->type) ? bits_of(term).back() : kZero;
}

Bits own_bits(Term term) {
  const bool is_number = !ir::is_float(term->type);
  const auto size = static_cast<std::uint64_t>(std::max(term->range.high, ~term->range.low));
  const int length = is_number ? static_cast<int>(std::bit_width(size)) : width(term->type);
  Bits bits(kBits, is_number && term->range.low < 0 ? Bit{term, length} : kZero);
  for (int k = 0; k < kBits; ++k) {
    Bit& bit = bits[static_cast<std::size_t>(k)];
    if (is_number && term->is_constant()) {
      bit = {nullptr, static_cast<int>(term->value >> k & 1)};
    } else if (k < length) {
      bit = {term, k};
    }
  }
  return bits;
}

std::optional<Bit> combined(OpKind op, Bit a, Bit b) {
  const Bit neutral = op == OpKind::BitAnd ? kOne : kZero;
  if (a == neutral) return b;
  if (b == neutral) return a;
  if (a == b) return op == OpKind::BitXor ? kZero : a;
  if (op == OpKind::BitXor) return std::nullopt;
  if (a.source == nullptr) return a;
  return b.source == nullptr ? std::optional(b) : std::nullopt;
}

/// How far a shift by a constant, or a product with a power of two, moves bits up.
std::optional<int> distance_up(Term term) {
  const Term by = term->operands.back();
  if (!by->is_constant() || by->value < 0) return std::nullopt;
  const auto amount = static_cast<std::uint64_t>(by->value);
  if (term->op == OpKind::Mul)
    return std::has_single_bit(amount) ? std::optional(std::countr_zero(amount)) : std::nullopt;
  if (by->value >= width(term->type)) return std::nullopt;
  return static_cast<int>(term->op == OpKind::Shl ? by->value : -by->value);
}

/// Nothing if a bit depends on several.
std::optional<Bits> moved_bits(Term term) {
  if (!moves_bits(term)) return std::nullopt;
  const Term a = term->operands.front();
  const bool is_combined = term->op >= OpKind::BitAnd && term->op <= OpKind::BitXor;
  const std::optional<int> up = is_combined || term->operands.size() == 1 ? 0 : distance_up(term);
  if (!up) return std::nullopt;
  Bits bits;
  bits.reserve(kBits);
  for (int k = 0; k < width(term->type); ++k) {
    std::optional<Bit> bit = k < *up ? kZero : bit_of(a, k - *up);
    if (is_combined) bit = combined(term->op, *bit, bit_of(term->operands[1], k));
    if (!bit) return std::nullopt;
    bits.push_back(*bit);
  }
  bits.resize(kBits, ir::is_signed(term->type) ? Bit(bits.back()) : kZero);
  return bits;
}

const Bits& bits_of(Term term) {
  if (term->bits.empty()) {
    std::optional<Bits> moved = moved_bits(term);
    term->bits = moved ? std::move(*moved) : own_bits(term);
  }
  return term->bits;
}

/// Adjacent bits of one source.
struct Field {
  Term source;
  int from;
  int to;
  int length = 1;
  bool is_signed = false;  ///< Its highest bit fills all above it.
};

bool is_size(int length) { return length == 8 || length == 16 || length == 32; }

std::vector<Field> fields_of(const Bits& bits, int size) {
  std::vector<Field> fields;
  for (int k = 0; k < size; ++k) {
    const Bit first = at(bits, k);
    if (first.source == nullptr) continue;
    Field field{first.source, first.position, k};
    while (k + 1 < size && at(bits, k + 1) == bit_of(field.source, field.from + field.length)) {
      ++field.length;
      ++k;
    }
    field.is_signed = field.to == 0 && is_size(field.length) && k + 1 < size &&
                      std::count(bits.begin() + k, bits.begin() + size, at(bits, k)) == size - k;
    fields.push_back(field);
    if (field.is_signed) break;
  }
  return fields;
}

Term in_place(Terms& terms, const Field& field, Type type) {
  const auto constant = [&](int value) { return terms.integer(Type::I32, value); };
  Term value = field.source;
  if (ir::is_float(value->type)) {
    const bool is_whole = width(value->type) == width(type) && field.from == 0;
    value =
        terms.node(OpKind::Bitcast, is_whole ? type : unsigned_type(width(value->type)), {value});
  }
  value = bitwise(terms, OpKind::Shr, value->type, value, constant(field.from));
  if (field.is_signed) {
    const Type narrow = field.length == 8 ? Type::I8 : field.length == 16 ? Type::I16 : Type::I32;
    value = converted(terms, narrow, value);
  } else if (const Wide mask = (Wide{1} << field.length) - 1;
             field.to + field.length < width(type) &&
             (value->range.low < 0 || value->range.high > mask)) {
    value = is_size(field.length) && field.from == 0
                ? converted(terms, unsigned_type(field.length), value)
                : bitwise(terms, OpKind::BitAnd, type, converted(terms, type, value),
                          terms.integer(type, mask));
  }
  return bitwise(terms, OpKind::Shl, type, converted(terms, type, value), constant(field.to));
}

std::size_t count_sources(const std::vector<Term>& values) {
  std::vector<Term> sources;
  for (const Term value : values) {
    if (value->is_constant()) continue;
    for (const Bit& bit : bits_of(value)) {
      if (bit.source != nullptr && std::ranges::count(sources, bit.source) == 0)
        sources.push_back(bit.source);
    }
  }
  return sources.size();
}

/// The float of this type whose low `count` bits those of `value` are; or null.
Term float_with_bits(Term value, Type type, int count) {
  const Bits& bits = bits_of(value);
  const Term source = bits[0].source;
  for (int k = 0; k < count; ++k) {
    if (at(bits, k) != Bit{source, k}) return nullptr;
  }
  return source != nullptr && source->type == type ? source : nullptr;
}

}  // namespace

bool moves_bits(Term term) {
  if (term->kind != TermNode::Kind::Operation || !is_c_integer(term->type)) return false;
  if (term->op == OpKind::Cast) return is_c_integer(term->operands[0]->type);
  return term->op == OpKind::Bitcast || term->op == OpKind::Mul ||
         (term->op >= OpKind::BitAnd && term->op <= OpKind::Shr);
}

const std::vector<Bit>& traced_bits(Term term) { return bits_of(term); }

Term by_bits(Terms& terms, Term operation, Term plain) {
  const Type type = operation->type;
  const std::optional<Bits> bits = moved_bits(operation);
  if (!bits) return plain;
  Wide ones = 0;
  for (int k = 0; k < width(type); ++k) ones |= Wide{at(*bits, k) == kOne ? 1 : 0} << k;
  const std::vector<Field> fields = fields_of(*bits, width(type));
  if (fields.empty()) return terms.integer(type, ones);
  const bool is_simpler = (fields.size() == 1 && fields[0].to == 0 && ones == 0) ||
                          count_sources({operation}) < count_sources(operation->operands);
  if (!is_simpler || fields.size() > kMostFields) return plain;
  Term result = ones != 0 ? terms.integer(type, ones) : nullptr;
  for (const Field& field : fields) {
    const Term part = in_place(terms, field, type);
    result = result != nullptr ? bitwise(terms, OpKind::BitOr, type, result, part) : part;
  }
  // So the putting together need not be trusted.
  return result->type == type && bits_of(result) == *bits ? result : plain;
}

Term float_of_bits(Terms& terms, Term cast) {
  const Type type = cast->type;
  const int size = width(type);
  const Term value = cast->operands[0];
  if (!is_c_integer(value->type)) return cast;
  if (const Term whole = float_with_bits(value, type, size)) return whole;
  if (ir::is_half(type)) return cast;
  if (const Term source = float_with_bits(value, type, size - 1);
      source != nullptr && bit_of(value, size - 1) == kZero)
    return terms.apply(OpKind::Abs, type, {source});
  const Term flipped = low_bits(value, size);
  if (!flipped->is(OpKind::BitXor) || width(flipped->type) != size) return cast;
  for (const std::size_t side : {0U, 1U}) {
    const Term source = float_with_bits(flipped->operands[side], type, size);
    if (source != nullptr &&
        flipped->operands[1 - side] == terms.integer(flipped->type, Wide{1} << (size - 1)))
      return terms.apply(OpKind::Neg, type, {source});
  }
  return cast;
}

}  // namespace lw::checker::unrolled
