// How each local is declared.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "ir/stmt.h"

namespace lw::backends {

/// What a statement does beyond, or instead of, its plain meaning.
enum class Treatment : std::uint8_t {
  Plain,
  Omitted,           ///< An `Alloc` whose local is declared later, or never.
  Zeroed,            ///< An `Alloc` whose first write a compiler may not see.
  Declares,          ///< The first write to a variable.
  DeclaresConstant,  ///< The only write to a variable.
  Folded,            ///< A call that is printed inside the one call that uses its result.
};

class Locals {
 public:
  /// Any two of the arrays `in_place` may be the same.
  Locals(const ir::Block& block, std::vector<ir::Sym> in_place) : in_place_(std::move(in_place)) {
    plan(block);
  }

  Treatment treatment(const ir::Stmt& stmt) const;
  /// Whether an instruction is handed a pointer into it.
  bool is_passed_by_address(const ir::Sym& buffer) const;

 private:
  void plan(const ir::Block& block);
  void plan_declaration(const ir::Block& block, std::size_t position);
  void plan_folds(const ir::Block& block);

  std::vector<ir::Sym> in_place_;
  std::unordered_map<ir::Stmt, Treatment> treatments_;
  /// From the only call that writes a register to the only one that reads it, in the same block.
  std::unordered_map<ir::Stmt, ir::Stmt> single_use_;
  std::vector<ir::Sym> addressed_;
};

/// Whether C declares it without subscripts: a scalar, or one register.
bool is_variable(const ir::Symbol& local);

}  // namespace lw::backends
