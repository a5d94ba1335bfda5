// What is run to test one instruction, and what its operands may be.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "ir/kernel.h"
#include "ir/target.h"

namespace lw::runner::hwcheck {

using InstructionRef = std::shared_ptr<const ir::Instruction>;

enum class Kind : std::uint8_t {
  Scalar,
  Row,
  Tile,     ///< Registers of an addressed memory.
  Pointer,  ///< To ordinary memory; a window too.
  Number,   ///< A scalar result.
};

struct Operand {
  Kind kind = Kind::Scalar;
  ir::Sym declared;            ///< The instruction's parameter.
  ir::Sym symbol;              ///< The same in `Check::description`, where arrays are flat.
  bool is_result = false;      ///< It is returned, and so has no value before.
  std::int64_t elements = 0;   ///< For a pointer, as many as are worth offering.
  std::int64_t registers = 0;  ///< Of a tile.
  /// For an integer scalar that is an index or has preconditions, all that are tried.
  std::vector<std::int64_t> values;
  bool is_immediate = false;
};

/// One way to print the call.
struct Variant {
  /// For each operand, the value of an immediate or the first register of a tile.
  std::vector<std::int64_t> literals;
  bool is_wide = false;  ///< Indices are `ptrdiff_t`, not `int`.
};

struct Check {
  InstructionRef subject;      ///< What is reported.
  InstructionRef instruction;  ///< The subject, or if that writes settings, one that needs them.
  /// What writes the settings that `instruction` needs. Their scalars follow its operands.
  std::vector<InstructionRef> setters;
  std::vector<Operand> operands;
  std::vector<Variant> variants;
  /// The oracle. For an approximation, its result is computed and kept as `double`.
  ir::Kernel description;
  bool is_approximate = false;
  bool is_on_gpu = false;  ///< Its operands are copied there, so their placement is of no account.
};

/// The check, or why there can be none.
std::variant<Check, std::string> plan_check(const ir::Target& target,
                                            const InstructionRef& subject);

/// Null if the library declares none for the row or tile.
const ir::Packing* packing_of(const ir::Target& target, const ir::Symbol& row);

}  // namespace lw::runner::hwcheck
