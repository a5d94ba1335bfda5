// What a hardware library is written with. A library is ordinary C++20: Loopwright reads it, and a
// compiler can run it. This header needs no system header, so that a library loads quickly.
#pragma once

#include "../loopwright.h"

namespace lw {

/// A lane number or a count of lanes. A parameter of this type takes a loop bound as it is.
using index = decltype(static_cast<char*>(nullptr) - static_cast<char*>(nullptr));

/// An `index` that the intrinsic needs as a constant. `lw::assume` gives its range.
using immediate = index;

/// A library declares one. The constant's name is the target's. Lists are parted by spaces.
struct target {
  const char* includes = "";      ///< With their brackets or quotes.
  const char* flags = "";         ///< What a compiler needs to build the output.
  const char* architecture = "";  ///< "x86_64", "aarch64", "riscv64", or empty for any.
  const char* features = "";      ///< What the CPU needs for the whole target.
  const char* extras = "";        ///< `-t NAME+x` defines the macro `LW_EXTRA_x`.
  /// Vector lengths in bits, ascending. `LW_VECTOR_BITS` is defined as one of them, and the
  /// instructions must be right on any machine whose vectors are at least that long.
  const char* lengths = "";
  const char* length = "";    ///< A C expression for the machine's vector bits.
  const char* compiler = "";  ///< "clang" if GCC cannot build the output.
  const char* emulator = "";  ///< Arguments for qemu-user; {bits} or {bytes} is a vector length.
  const char* sources = "";   ///< Files in the library's folder to link with the output.
  /// C files in the library's folder that do the work of LLVM's intrinsics where the CPU cannot.
  const char* stand_ins = "";
  int preference = 0;  ///< `host` is the bundled target with the highest that the CPU runs.
  // For a file with several targets, which is built without their `flags`.
  const char* enable = "";            ///< What `__attribute__((target(...)))` takes in their place.
  const char* present = "";           ///< A C condition that the machine has the `features`.
  const char* present_includes = "";  ///< The headers that the condition needs.
};

/// A library for a GPU declares one. The limits are those of one multiprocessor.
struct gpu {
  int capability = 0;        ///< 80 for sm_80.
  int block_threads = 1024;  ///< The most in one block, like `block_shared_bytes`.
  int block_shared_bytes = 48 * 1024;
  int threads = 2048;
  int blocks = 32;
  int shared_bytes = 48 * 1024;
  int registers = 64 * 1024;
};

/// Threads of a GPU that act together.
enum class team : unsigned char { none, thread, warp, warp_group, block };

/// How the output names a register of a memory.
enum naming {
  by_variable,  ///< As a variable, for the compiler to allocate.
  by_address,   ///< As an integer, which Loopwright chooses.
  by_number,    ///< The same, and it must be a literal.
};

/// A register file or a scratchpad. The constant's name is the one that schedules use.
struct memory {
  int registers = 0;
  naming named = by_variable;
  int rows = 1;  ///< In each register, if they are not variables.
  /// The expression to print for an address, with {0} for the register's number.
  const char* address = "{0}";
  /// Whether its rows' C types have no fixed size, so that there are no arrays of them.
  bool sizeless = false;
  /// Whether each row is several registers that only move together, and so is no vector.
  bool tuples = false;
  team owner = team::none;  ///< On a GPU, each such team has its own.
  /// On a GPU, whether any code may reach it, for any type. It then needs no `registers`.
  bool plain = false;
  /// 32, 64 or 128 for shared memory whose 16-byte pieces are permuted within rows of so many
  /// bytes.
  int swizzle = 0;
};

/// A string as a template argument.
template <index Size>
struct text {
  constexpr text(const char (&literal)[Size]) {  // NOLINT(google-explicit-constructor)
    for (index i = 0; i < Size; ++i) characters[i] = literal[i];
  }
  char characters[Size] = {};
};

/// One register of `Memory`, holding `Lanes` elements. The output calls its type `Spelling`.
template <const memory& Memory, class Element, index Lanes, text Spelling>
struct row {
  using element = Element;
  static constexpr index lanes = Lanes;

  Element& operator[](index lane) { return elements[lane]; }
  const Element& operator[](index lane) const { return elements[lane]; }

  Element elements[Lanes];
};

/// Rows of `Lanes` elements in a memory that is named by address or number, from the start of a
/// register on. An instruction reads and writes them in place, as `t[row][lane]`.
template <const memory& Memory, class Element, index Lanes>
struct tile {
  using element = Element;
  using line = Element[Lanes];
  static constexpr index lanes = Lanes;

  line& operator[](index number) const { return lines[number]; }

  line* lines;
};

/// One tile of a GPU's memory whose `rows` exceed 1. The threads of its owner each hold a part, in
/// a variable of the type `Spelling`. An instruction reads and writes it in place, as
/// `f[row][lane]`.
template <const memory& Memory, class Element, index Lanes, text Spelling>
struct fragment {
  using element = Element;
  using line = Element[Lanes];
  static constexpr index rows = Memory.rows;
  static constexpr index lanes = Lanes;

  line& operator[](index number) const { return lines[number]; }

  line* lines;
};

/// A pointer that must lie in a plain memory with the owner of `Memory`.
template <class Element, const memory* Memory>
struct pointer {
  Element& operator[](index number) const { return first[number]; }

  Element* first;
};

/// Rows of an array in ordinary memory, or in the plain `Memory`, used as `w[row][column]`. The
/// parameter after it must be an `index`, which is given the distance between rows in elements.
template <class Element, const memory* Memory = nullptr>
struct window {
  using element = Element;
  using line = Element[];

  line& operator[](index number) const { return *reinterpret_cast<line*>(first + number * stride); }

  Element* first;
  index stride;
};

/// What owns the memories that are named by address or number, and the settings: a matrix unit or
/// an accelerator. A library declares at most one. Its state is unknown whenever it is entered.
struct unit {
  bool per_thread = false;    ///< Each thread has its own. Otherwise parallel loops may not use it.
  bool asynchronous = false;  ///< Its accesses to ordinary memory are complete only after `leave`.
  const char* available = "";   ///< A condition; the original code runs if it is false.
  const char* enter = "";       ///< A statement to run before using it, without its semicolon.
  const char* leave = "";       ///< One to run afterwards.
  const char* attributes = "";  ///< What a function must be declared with to use it.
  const char* helper = "";      ///< Definitions that these need at file scope.
};

/// A configuration register. It holds an integer or a floating-point number.
struct setting {
  bool clears = false;  ///< Writing it destroys what the unit's memories hold.
};

/// Says that the instruction writes a setting. Such an instruction does nothing else.
template <class T>
void set(const setting& /*which*/, T /*value*/) {}

/// Says that the instruction means its body only while the setting has this value.
template <class T>
void need(const setting& /*which*/, T /*value*/) {}

/// Says that a pointer or a window must start at a multiple of so many bytes.
template <class Operand>
void aligned(Operand /*operand*/, int /*bytes*/) {}

/// A GPU block's asynchronous operations of one kind. A commit closes a group of those issued since
/// the last one. A wait returns once all but the latest N groups are complete.
struct queue {
  bool chains = false;  ///< Its operations on one fragment run in order, with no wait between.
  /// Its operations see other code's writes only after an instruction that `fences`.
  bool needs_fence = false;
  int depth = 0;  ///< If not 0, the most groups that may be begun and not awaited.
  /// A declaration for the start of each kernel that uses it. {0} points to its `shared_bytes`.
  const char* setup = "";
  int shared_bytes = 0;
};

struct details {
  const char* features = "";  ///< The CPU features that it needs, parted by spaces.
  double cost = 1;            ///< Reciprocal throughput, in cycles.
  /// The expression to print, with {0}, {1}, ... for the arguments. Empty for a plain call.
  const char* form = "";
  /// A definition that `form` needs at file scope, valid as C and as C++.
  const char* helper = "";
  double ulps = 0;  ///< For an approximation, the bound on its error.
  /// Its sums of floats are grouped and rounded in the unit's own way, so it needs `precision`.
  bool own_rounding = false;
  lw::team team = lw::team::none;  ///< On a GPU, who runs it together; a single thread by default.
  bool synchronizes = false;       ///< Its form ends in a barrier for that team.
  const queue* issues = nullptr;   ///< It does what its body says at some time before a wait.
  const queue* commits = nullptr;
  const queue* waits = nullptr;  ///< Its parameter, if it has one, is N.
  bool fences = false;
  const char* prepared_type = "";  ///< Of an object that the host must make for it.
  /// An expression that makes the object before the launch, and gives a `cudaError_t`. Here and in
  /// `form`, the hole after the last argument's stands for the object.
  const char* prepare = "";
};

/// How `loopwright hwcheck` gets values into and out of a row. Both are C expressions, in which
/// {0} points to the row's elements, followed by noise. For a tile, both are statements that move
/// one register: {0} points to its rows, end to end, and {1} is its address.
template <class Row>
struct packing {
  const char* pack = "";    ///< Gives a register. It should fill unspecified bits with the noise.
  const char* unpack = "";  ///< Stores the elements of the register {1}. It may overwrite noise.
  const char* helper = "";
};

/// An instruction that does exactly what `meaning` does. The constant's name is the instruction's.
template <class Function>
struct instruction {
  constexpr explicit instruction(Function* function, details given = {})
      : meaning(function), about(given) {}

  Function* meaning;
  details about;
};

// The standard functions of the same names.

template <class T>
T min(T a, T b) {
  return b < a ? b : a;
}
template <class T>
T max(T a, T b) {
  return a < b ? b : a;
}
template <class To, class From>
To bit_cast(From value) {
  return __builtin_bit_cast(To, value);
}
template <class Unsigned>
int popcount(Unsigned x) {
  return __builtin_popcountll(x & (~0ULL >> (64 - 8 * sizeof x)));
}

#define LW_MATH_1(name)                                         \
  inline float name(float x) { return __builtin_##name##f(x); } \
  inline double name(double x) { return __builtin_##name(x); }
#define LW_MATH_2(name)                                                     \
  inline float name(float a, float b) { return __builtin_##name##f(a, b); } \
  inline double name(double a, double b) { return __builtin_##name(a, b); }
LW_MATH_1(fabs)
LW_MATH_1(sqrt)
LW_MATH_1(floor)
LW_MATH_1(ceil)
LW_MATH_1(trunc)
LW_MATH_1(round)
LW_MATH_1(rint)
LW_MATH_1(exp)
LW_MATH_1(exp2)
LW_MATH_1(expm1)
LW_MATH_1(log)
LW_MATH_1(log2)
LW_MATH_1(log10)
LW_MATH_1(log1p)
LW_MATH_1(cbrt)
LW_MATH_1(sin)
LW_MATH_1(cos)
LW_MATH_1(tan)
LW_MATH_1(asin)
LW_MATH_1(acos)
LW_MATH_1(atan)
LW_MATH_1(sinh)
LW_MATH_1(cosh)
LW_MATH_1(tanh)
LW_MATH_1(asinh)
LW_MATH_1(acosh)
LW_MATH_1(atanh)
LW_MATH_1(erf)
LW_MATH_1(erfc)
LW_MATH_1(lgamma)
LW_MATH_1(tgamma)
LW_MATH_2(pow)
LW_MATH_2(atan2)
LW_MATH_2(hypot)
LW_MATH_2(fmod)
LW_MATH_2(fmin)
LW_MATH_2(fmax)
LW_MATH_2(fdim)
LW_MATH_2(copysign)
#undef LW_MATH_1
#undef LW_MATH_2

inline float fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
inline double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }

}  // namespace lw
