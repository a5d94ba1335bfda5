// What the source's OpenMP directives say of a loop. Whether it runs on threads is its `Level`.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ir/stmt.h"

namespace lw::ir {

/// A clause that bears on speed alone, such as `schedule(static, 4)`.
struct Clause {
  /// Text, or the value of a variable that new code may not declare.
  struct Piece {
    std::string text;
    Expr value;
  };

  std::string name;
  std::vector<Piece> argument;
};

/// Leave to change the order of the updates of one buffer, in one stretch of the source.
struct Permission {
  Sym buffer;  ///< As it was read. Later forms of it have its name and its place.
  OpKind combiner = OpKind::Add;  ///< What a `reduction` clause names.
  SourceRange where;
  bool is_atomic = false;  ///< From `omp atomic`, which only lets threads take turns.

  bool covers(const Symbol& updated, const SourceRange& statement) const;
};

struct Pragma {
  bool has_threads = false;   ///< The source says `parallel for`.
  bool is_required = false;   ///< A schedule asked for threads too, so the output needs OpenMP.
  bool has_simd = false;      ///< Printed only where the iterations are proved independent.
  bool is_collapsed = false;  ///< It shares the directive of the loop around it, where it can.
  std::vector<Clause> clauses;
  std::vector<Permission> permissions;
};

/// For the two loops that `loop` is split into: threads go outside, and lanes inside.
std::shared_ptr<const Pragma> outer_pragma(const For& loop);
std::shared_ptr<const Pragma> inner_pragma(const For& loop);

}  // namespace lw::ir
