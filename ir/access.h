// Data that a kernel reaches through a path, such as `layer->weight` or `p[i].x`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/kernel.h"

namespace lw::ir {

/// A step from an object to a part of it.
struct Step {
  std::string text;
  /// Whether two steps with different texts lead to different parts: a member, or a constant.
  bool is_exact = true;
  bool leaves_object = false;  ///< It leads from a vector to its elements.
};

/// The symbol's name is the path as scripts write it, with `[]` for each inner subscript.
struct Access {
  /// In C: a scalar's value, or a pointer to the array's first element or outermost row.
  std::string text;
  /// The C text around each subscript, for an array that is not plain rows at `text`. Else empty.
  std::vector<std::string> parts;
  std::vector<std::string> labels;   ///< The same, as scripts see it.
  std::vector<std::string> aliases;  ///< Local pointers to its start.
  std::string storage;               ///< For rank 0, an lvalue that holds it.
  std::string length;                ///< In C, of the container that it fills; may be empty.

  /// With `parts`, how many of the last dimensions are laid out without gaps.
  std::size_t dense_rank = 0;
  /// How many of the first subscripts choose a row that has an address of its own.
  std::size_t row_rank = 0;
  /// If each row is a plain array, the C text around those subscripts that gives a pointer to it.
  std::vector<std::string> row_start;
  bool is_owned = false;        ///< Its elements are those of a vector, which is its last cell.
  bool rows_may_alias = false;  ///< Whether those rows can overlap each other.

  std::string home;       ///< Identifies the variable, or what a pointer points to, that holds it.
  std::string home_name;  ///< As scripts name that.
  std::vector<Step> steps;
  bool is_in_variable = false;  ///< Such homes are apart from each other.
  bool is_sealed = false;       ///< No store reaches it under another name.

  /// What evaluating `text` reads, outermost first. None of it may change while the kernel runs.
  /// A pointer or a container has the type `Index`.
  std::vector<Sym> cells;
  /// Identifies the object that must exist for this to be addressed; empty if it always does.
  std::string holder;
  bool is_surely_read = false;  ///< By a statement that may have left no trace in the IR.

  /// It only stands for a parameter that is neither a number nor a pointer to numbers.
  bool is_stand_in = false;
  /// A local `std::vector`. As it is read, its `Alloc` is followed by one loop that fills it.
  bool is_vector = false;
};

/// The extent of a row whose length is not known. No proof uses it.
constexpr std::int64_t kUnknownExtent = std::int64_t{1} << 32;

/// This many ids are unused after that of the loop that fills a vector.
constexpr StmtId kSpareFillIds = 7;

/// Whether an element's address is not simply an offset from the array's.
bool has_parts(const Symbol& array);
/// Whether its rows have addresses of their own.
bool has_rows(const Sym& array);
/// How many of its last dimensions an instruction may take as contiguous.
std::size_t dense_rank(const Symbol& array);
/// `around[0][subscripts[0]]around[1]...`; each subscript brings its brackets.
std::string interleave(const std::vector<std::string>& around,
                       const std::vector<std::string>& subscripts);

/// Whether their paths alone say if two arrays can share memory, and if so, what they say.
std::optional<bool> paths_may_meet(const Symbol& a, const Symbol& b);
/// Whether two rows of `array` could share memory, given what is declared.
bool rows_may_meet(const Kernel& kernel, const Sym& array);
/// Whether a store to `array` could change what the path of `user` reads; if so, those cells.
std::vector<Sym> cells_in_reach(const Kernel& kernel, const Sym& array, const Sym& user);

/// Whether a script's text names the symbol, give or take `this->`, `[]`, `.data()` and spaces.
bool answers_to(const Symbol& symbol, std::string_view name);
/// Whether it has this very name, or answers to it while none of `others` has it.
bool is_named(const Sym& symbol, std::string_view name, const std::vector<Sym>& others);
/// The last of `symbols` with this very name, or else the last that answers to it, or null.
Sym find_named(const std::vector<Sym>& symbols, std::string_view name);

}  // namespace lw::ir
