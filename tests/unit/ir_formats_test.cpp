#include <bit>
#include <cmath>

#include "ir/scalar.h"
#include "tests/unit/catch.h"

namespace lw::ir {
namespace {

TEST_CASE("every half float keeps its bits, and halfway cases round to even") {
  for (const Type type : {Type::F16, Type::BF16}) {
    int wrong = 0;
    for (std::int64_t bits = 0; bits < 0x10000; ++bits) {
      const double value = from_bits(bits, type).real;
      const double next = from_bits(bits + 1, type).real;
      wrong += to_bits({.real = value}, type) != bits;
      if (!std::isfinite(value) || !std::isfinite(next)) continue;
      const double halfway = (value + next) / 2;
      wrong += rounded(halfway, type) != (bits % 2 == 0 ? value : next);
      wrong += rounded(std::nextafter(halfway, next), type) != next;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("half floats have their standard encodings and limits") {
  CHECK(from_bits(0x3C00, Type::F16).real == 1);
  CHECK(from_bits(0x0001, Type::F16).real == 0x1p-24);
  CHECK(from_bits(0xC049, Type::BF16).real == std::bit_cast<float>(0xC0490000U));
  CHECK(rounded(65519.9, Type::F16) == 65504);
  CHECK(std::isinf(rounded(65520, Type::F16)));
}

TEST_CASE("a whole number is rounded once, and a signalling NaN stays one") {
  const Wide just_above_halfway = (Wide{257} << 54) + 1;
  CHECK(convert({just_above_halfway}, Type::I64, Type::BF16).value().real == 0x1.02p62);
  CHECK(to_bits(from_bits(0x7F800001, Type::F32), Type::F32) == 0x7F800001);
}

}  // namespace
}  // namespace lw::ir
