// The core of the program that runs each instruction beside its description.
#pragma once

#include <loopwright/hardware.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <limits>
#include <random>
#include <tuple>

namespace conformance {

constexpr int kTrials = 3000;
constexpr int kMostLanes = 32;

/// What an instruction may be given.
struct Domain {
  lw::index least = 0;  ///< For a parameter of type `lw::index`, like `most`.
  lw::index most = 0;
  bool takes_offsets = false;  ///< Its rows are subscripts.
};

/// An edge value, any bit pattern, or an ordinary number.
template <class T>
T draw(std::mt19937_64& random) {
  using Limits = std::numeric_limits<T>;
  const T edges[] = {T(0),
                     T(1),
                     Limits::quiet_NaN(),
                     Limits::infinity(),
                     Limits::max(),
                     Limits::epsilon(),
                     Limits::denorm_min()};
  const std::uint64_t bits = random();
  T value;
  switch (random() % 5) {
    case 0: return edges[bits % std::size(edges)];
    case 1: return -edges[bits % std::size(edges)];
    case 2: return bits % 2 == 0 ? Limits::min() : Limits::lowest();
    case 3: std::memcpy(&value, &bits, sizeof value); return value;
    default: return static_cast<T>(static_cast<int>(bits % 20001) - 10000) / 7;
  }
}

template <>
inline bool draw<bool>(std::mt19937_64& random) {
  return random() % 2 == 0;
}

/// A row as the machine holds it: where lanes are wider than elements, an integer is extended by
/// its sign and `true` is all ones.
template <class Register, class Row>
Register held(const Row& row) {
  constexpr std::size_t kWidth = sizeof(Register) / Row::lanes;
  std::array<char, sizeof(Register)> bytes{};
  for (lw::index l = 0; l < Row::lanes; ++l) {
    if constexpr (std::is_floating_point_v<typename Row::element>) {
      std::memcpy(&bytes[l * kWidth], &row[l], kWidth);
    } else {
      const long long lane = std::is_same_v<typename Row::element, bool> ? -row[l] : row[l] + 0LL;
      std::memcpy(&bytes[l * kWidth], &lane, kWidth);
    }
  }
  return __builtin_bit_cast(Register, bytes);
}

/// The same bits, or both NaN.
template <class T>
bool agree(const T* a, const T* b, lw::index count) {
  for (lw::index i = 0; i < count; ++i) {
    if (std::memcmp(a + i, b + i, sizeof(T)) != 0 && (a[i] == a[i] || b[i] == b[i])) return false;
  }
  return true;
}

/// One argument, twice: for the description and for the real instruction.
template <class T>
struct Argument {
  Argument(std::mt19937_64& random, const Domain& /*domain*/) : value(draw<T>(random)) {}
  T described() { return value; }
  T real() { return value; }
  bool agrees() const { return true; }

  T value;
};

template <>
struct Argument<lw::index> {
  Argument(std::mt19937_64& random, const Domain& domain)
      : value(std::uniform_int_distribution<lw::index>(domain.least, domain.most)(random)) {
    if (random() % 4 == 0) value = std::min(value, domain.least + value % 16 * (value > 0));
  }
  lw::index described() { return value; }
  lw::index real() { return value; }
  bool agrees() const { return true; }

  lw::index value;
};

template <class T>
struct Argument<T*> {
  using Element = std::remove_const_t<T>;

  Argument(std::mt19937_64& random, const Domain& /*domain*/) {
    for (Element& element : for_description) element = draw<Element>(random);
    for_real = for_description;
  }
  T* described() { return &for_description[1]; }
  T* real() { return &for_real[1]; }
  bool agrees() const { return agree(for_description.data(), for_real.data(), kMostLanes + 2); }

  /// With an element on each side, to show a stray store.
  std::array<Element, kMostLanes + 2> for_description, for_real;
};

template <class Row>
  requires(Row::lanes > 0)
struct Argument<Row> {
  Argument(std::mt19937_64& random, const Domain& domain) {
    for (auto& element : value.elements)
      element = domain.takes_offsets ? typename Row::element(random() % kMostLanes)
                                     : draw<typename Row::element>(random);
  }
  Row described() { return value; }
  Row real() { return value; }
  bool agrees() const { return true; }

  Row value;
};

/// `real` takes rows and gives the machine's register.
template <class Result, class... Parameters, class Real>
bool conforms(const char* name, Result (*described)(Parameters...),
              [[maybe_unused]] const Domain& domain, Real real) {
  [[maybe_unused]] std::mt19937_64 random;
  for (int trial = 0; trial < kTrials; ++trial) {
    const auto compare = [&](auto... arguments) {
      if constexpr (std::is_void_v<Result>) {
        described(arguments.described()...);
        real(arguments.real()...);
      } else {
        const Result expected = described(arguments.described()...);
        auto actual = real(arguments.real()...);
        if constexpr (std::is_floating_point_v<typename Result::element>) {
          const Result row = __builtin_bit_cast(Result, actual);
          if (!agree(expected.elements, row.elements, Result::lanes)) return false;
        } else {
          const auto wanted = held<decltype(actual)>(expected);
          if (std::memcmp(&wanted, &actual, sizeof actual) != 0) return false;
        }
      }
      return (arguments.agrees() && ...);
    };
    if (!compare(Argument<Parameters>(random, domain)...)) {
      std::printf("%s differs from its description in trial %d\n", name, trial);
      return false;
    }
  }
  return true;
}

/// The distance from the exact result, in units in the last place of a float.
inline double ulps(float actual, double exact) {
  const auto rounded = static_cast<float>(exact);
  if (!std::isfinite(rounded) || !std::isfinite(actual) || exact == 0)
    return agree(&actual, &rounded, 1) ? 0 : HUGE_VAL;
  return std::abs(actual - exact) / std::ldexp(1.0, std::max(std::ilogb(exact), -126) - 23);
}

/// Measures an approximation on edge values and on every `stride`th bit pattern.
template <class Row, class Real>
bool approximates(const char* name, Row (*)(Row), double (*exact)(double), double bound,
                  std::uint64_t stride, Real real) {
  std::mt19937_64 random;
  double worst = 0;
  for (std::uint64_t bits = 0; bits >> 32 == 0;) {
    Row row;
    const bool is_drawn = random() % 64 == 0;
    for (float& element : row.elements) {
      element = is_drawn ? draw<float>(random)
                         : __builtin_bit_cast(float, static_cast<std::uint32_t>(bits += stride));
    }
    const Row result = __builtin_bit_cast(Row, real(row));
    for (lw::index l = 0; l < Row::lanes; ++l)
      worst = std::max(worst, ulps(result[l], exact(row[l])));
  }
  std::printf("%s is within %.2f ulp\n", name, worst);
  return worst <= bound;
}

}  // namespace conformance
