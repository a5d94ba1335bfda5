// What a kernel's source has to do with vector types and intrinsics, of which the IR keeps nothing.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "support/source.h"

namespace lw::ir {

struct Target;

/// A function, type or variable of the file that needs the intrinsics' header.
struct VectorDeclaration {
  std::string name;
  SourceRange where;         ///< Without a final semicolon.
  bool is_private = false;   ///< Compilers warn if nothing uses it.
  bool is_exported = false;  ///< Other files may link to it.
};

/// A move that takes an array of the caller's to start at a multiple of so many bytes.
struct AlignedArray {
  std::string name;
  std::int64_t bytes = 0;
  SourceRange where;
};

/// How the reason of an obligation on the offset of such a move begins.
inline constexpr std::string_view kMisaligned =
    "an aligned move may get an address that is no multiple of";

struct VectorUse {
  std::string architecture;  ///< For which the file was parsed.
  /// Those that describe its intrinsics, the most demanding last. Operators need none.
  std::vector<std::shared_ptr<const Target>> libraries;
  std::vector<SourceRange> statements;  ///< The kernel's own, at its top level, that use vectors.
  std::vector<std::string> helpers;     ///< The functions that they call and that do so too.
  std::vector<AlignedArray> aligned_arrays;     ///< Only under `ParseOptions::keeps_demands`.
  std::vector<VectorDeclaration> declarations;  ///< All in the file.
  /// Definitions of the names for numbers that the file takes from the intrinsics' header.
  std::vector<std::string> aliases;
  /// As in `KernelSource`, but without their tests of the machine.
  std::vector<std::string> branches;
  /// For a region: each expression on vectors in all of its function.
  std::vector<SourceRange> in_function;
};

/// Whether a header of the compiler's with this name is for one architecture only.
inline bool is_header_of_intrinsics(std::string_view name) {
  return name.ends_with("intrin.h") || name.starts_with("arm_") || name.starts_with("riscv_");
}

}  // namespace lw::ir
