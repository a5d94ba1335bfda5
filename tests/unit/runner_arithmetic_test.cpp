#include <algorithm>
#include <cmath>

#include "ir/scalar.h"
#include "runner/random.h"
#include "runner/tracked.h"
#include "tests/unit/catch.h"

namespace lw::runner {
namespace {

using ir::OpKind;
using ir::Type;

Tracked single(OpKind kind, const Tracked& a, const Tracked& b) {
  return tracked_operation(kind, Type::F32, a, b, a);
}

TEST_CASE("integers follow C") {
  const auto result = [](OpKind kind, Type type, std::int64_t a, std::int64_t b) {
    const std::optional<ir::Wide> value = integer_operation(kind, type, a, b);
    return value ? to_string(ir::Scalar{*value}, type) : "undefined";
  };
  CHECK(result(OpKind::Div, Type::I32, -7, 2) == "-3");
  CHECK(result(OpKind::Rem, Type::Index, -7, 2) == "-1");
  CHECK(result(OpKind::Sub, Type::U64, 0, 1) == "18446744073709551615");
  CHECK(result(OpKind::Add, Type::I32, INT32_MAX, 1) == "undefined");
  CHECK(result(OpKind::Rem, Type::I32, INT32_MIN, -1) == "undefined");
  CHECK(result(OpKind::Shl, Type::U32, 1, 32) == "undefined");
  CHECK_FALSE(convert({.real = 256}, Type::F32, Type::U8));
}

TEST_CASE("the error bound covers a dot product in any order, fused or not") {
  Random random;
  const auto draw = [&] {
    return std::ldexp(static_cast<float>(random.below(1 << 24)) - 0x1p23F,
                      -static_cast<int>(random.below(30)));
  };
  for (int round = 0; round < 200; ++round) {
    std::vector<std::pair<float, float>> terms(1 + random.below(100));
    Tracked sum = Tracked::given(0);
    for (auto& [a, b] : terms) {
      a = draw();
      b = draw();
      sum = single(OpKind::Add, sum, single(OpKind::Mul, Tracked::given(a), Tracked::given(b)));
    }
    std::ranges::sort(terms);
    float fused = 0;
    for (const auto& [a, b] : terms) fused = std::fma(a, b, fused);
    REQUIRE(std::abs(fused - sum.precise) <= sum.bound());
    REQUIRE(std::abs(sum.rounded - sum.precise) <= sum.bound());
    REQUIRE(sum.bound() < 2e-5 * sum.magnitude);
  }
}

TEST_CASE("whole numbers are exact only while every partial sum is") {
  const auto sum = [](double a, double b) {
    return single(OpKind::Add, Tracked::given(a), Tracked::given(b));
  };
  CHECK(sum(0x1p23, -0x1p23).bound() == 0);
  CHECK(sum(0x1p24, -1).bound() > 0);
  CHECK(sum(0.5, 1).bound() > 0);
}

TEST_CASE("cancellation leaves a quotient unbounded and a comparison unclear") {
  const Tracked third = single(OpKind::Div, Tracked::given(1), Tracked::given(3));
  const Tracked nothing = single(OpKind::Sub, third, third);
  CHECK(std::isinf(single(OpKind::Div, Tracked::given(1), nothing).bound()));
  CHECK_FALSE(is_clear_cut(nothing, Tracked::given(0)));
  CHECK(is_clear_cut(third, Tracked::given(0)));
}

}  // namespace
}  // namespace lw::runner
