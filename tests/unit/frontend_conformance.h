// The core of the program that runs each instruction beside its description.
#pragma once

#include <loopwright/hardware.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <limits>
#include <random>
#include <tuple>

namespace conformance {

constexpr int kTrials = 20000;
constexpr int kMostLanes = 16;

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
  Argument(std::mt19937_64& random, lw::index /*count*/) : value(draw<T>(random)) {}
  T described() { return value; }
  T real() { return value; }
  bool agrees() const { return true; }

  T value;
};

template <>
struct Argument<lw::index> {
  Argument(std::mt19937_64& /*random*/, lw::index count) : value(count) {}
  lw::index described() { return value; }
  lw::index real() { return value; }
  bool agrees() const { return true; }

  lw::index value;
};

template <class T>
struct Argument<T*> {
  using Element = std::remove_const_t<T>;

  Argument(std::mt19937_64& random, lw::index /*count*/) {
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
  Argument(std::mt19937_64& random, lw::index /*count*/) {
    for (auto& element : value.elements) element = draw<typename Row::element>(random);
  }
  Row described() { return value; }
  Row real() { return value; }
  bool agrees() const { return true; }

  Row value;
};

/// `real` takes rows and gives the machine's register. Counts run from 1 to `lanes`.
template <class Result, class... Parameters, class Real>
bool conforms(const char* name, Result (*described)(Parameters...), lw::index lanes, Real real) {
  [[maybe_unused]] std::mt19937_64 random;
  for (int trial = 0; trial < kTrials; ++trial) {
    [[maybe_unused]] const lw::index count = trial % lanes + 1;
    const auto compare = [&](auto... arguments) {
      if constexpr (std::is_void_v<Result>) {
        described(arguments.described()...);
        real(arguments.real()...);
      } else {
        const Result expected = described(arguments.described()...);
        const Result actual = __builtin_bit_cast(Result, real(arguments.real()...));
        if (!agree(expected.elements, actual.elements, Result::lanes)) return false;
      }
      return (arguments.agrees() && ...);
    };
    if (!compare(Argument<Parameters>(random, count)...)) {
      std::printf("%s differs from its description in trial %d\n", name, trial);
      return false;
    }
  }
  return true;
}

}  // namespace conformance
