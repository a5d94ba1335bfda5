// A hardware library, as read by the front end.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/stmt.h"
#include "ir/unit.h"

namespace lw::ir {

/// How a memory holds rows of one element type.
struct RegisterType {
  Type element;
  int lanes = 0;
  std::string spelling;  ///< The C type of one row.
  std::string initial;   ///< A C expression for some row, if an instruction needs nothing for one.
};

/// Threads of a GPU that act together, narrowest first.
enum class Team : std::uint8_t { None, Thread, Warp, WarpGroup, Block };

/// A register file or a scratchpad. A buffer's last dimension is a row.
struct Memory {
  std::string name;
  int registers = 0;
  std::vector<RegisterType> types;
  /// Null if its registers are variables. Otherwise it is addressed: the back end places its
  /// locals.
  std::shared_ptr<const Unit> unit;
  int rows = 1;              ///< In each register.
  bool is_numbered = false;  ///< Addresses must be constants.
  std::string address;       ///< The expression to print, with {0} for a register's number.
  bool is_sizeless = false;  ///< C has no arrays of its rows.
  bool has_tuples = false;   ///< Its rows are groups of registers, and no vectors.
  Team owner = Team::None;   ///< On a GPU, each such team has its own.
  bool is_plain = false;     ///< Any code reaches it, for any type; otherwise only instructions.
  int swizzle = 0;  ///< If not 0, its 16-byte pieces are permuted within rows of so many bytes.

  /// Null if it cannot hold such elements.
  const RegisterType* type_for(Type element) const;
};

/// What an instruction does to a queue of operations that complete later.
enum class Queueing : std::uint8_t { None, Issues, Commits, Waits };

/// <loopwright/hardware.h> explains these, as the fields of `lw::queue`.
struct QueueRules {
  bool chains = false;
  bool needs_fence = false;
  int depth = 0;
  std::string setup;
  int shared_bytes = 0;
};

struct Instruction {
  std::string name;
  SourceRange where;
  /// Scalars are `Parameter`s. Pointers are `Array`s of rank 1, and so are registers, which have
  /// a memory and a shape. A returned value comes last, as an `Array` (of rank 0 for a scalar).
  /// Tiles of addressed memories and windows of ordinary memory are `Array`s of rank 2, used in
  /// place; their rows run along the argument's last dimension but one.
  std::vector<Sym> parameters;
  bool returns = false;
  /// Its whole meaning. Scalars and registers are passed by value.
  Block body;
  std::vector<Expr> preconditions;  ///< On the scalar parameters.
  /// The C expression to print, with {0}, {1}, ... for the arguments.
  std::string form;
  std::string helper;  ///< A definition that `form` needs at file scope, valid as C and C++.
  std::vector<std::string> features;    ///< The CPU features that it needs, such as "fma".
  double cost = 1;                      ///< Reciprocal throughput, in cycles.
  double ulps = 0;                      ///< For an approximation, the bound on its error.
  std::vector<std::size_t> immediates;  ///< The parameters whose arguments must be constants.
  bool own_rounding = false;            ///< It rounds floats otherwise than its body does.
  std::vector<SettingValue> needs;      ///< It means its body only under these.
  std::vector<SettingValue> sets;       ///< If it has any, its body is empty.
  std::shared_ptr<const Unit> unit;  ///< Null unless it touches a setting or an addressed memory.
  Team team = Team::None;            ///< On a GPU, who must run it together.
  bool synchronizes = false;         ///< It is a barrier for its team.
  std::vector<int> alignments;       ///< In bytes, for each parameter; empty if none needs any.
  std::string queue;
  Queueing queueing = Queueing::None;
  QueueRules queue_rules;
  bool fences = false;        ///< Operations that need a fence see the writes before it.
  std::string prepared_type;  ///< Of what `prepare` makes, or empty.
  /// Host code to run before the launch. In it and in `form`, the hole after the last argument's
  /// stands for the object that it makes.
  std::string prepare;
};

/// Its helper, which for a team's or a queue's instruction is parted at blank lines, so that
/// several can share a definition.
std::vector<std::string> helper_definitions(const Instruction& instruction);

/// Whether its last two dimensions are tiles that a team's threads hold together in variables.
bool is_fragment(const Symbol& buffer);
/// Whether the parameter is a pointer, and no register.
bool is_pointer(const Symbol& parameter);

/// What one multiprocessor of a GPU has, and what one block may take of it.
struct Gpu {
  int capability = 0;  ///< 80 for sm_80.
  int block_threads = 0;
  int block_shared_bytes = 0;
  int threads = 0;
  int blocks = 0;
  int shared_bytes = 0;
  int registers = 0;
};

/// C expressions that move a row to and from the elements at {0}; {1} is the register.
struct Packing {
  std::string memory;
  Type element;
  std::string pack;
  std::string unpack;
  std::string helper;
};

/// <loopwright/hardware.h> explains the fields that a library declares.
struct Target {
  std::string name;
  std::vector<std::string> includes;  ///< With their brackets or quotes.
  std::vector<std::string> flags;     ///< What a compiler needs to build the output.
  std::vector<std::shared_ptr<const Memory>> memories;
  std::vector<std::shared_ptr<const Instruction>> instructions;
  std::vector<Packing> packings;
  std::shared_ptr<const Unit> unit;  ///< Null if it has no settings and no addressed memories.

  SourceRange where;
  std::string folder;  ///< Absolute, like `sources` and `stand_ins`.
  std::string architecture;
  std::vector<std::string> features;
  std::vector<std::string> extras;
  std::vector<int> lengths;
  std::string length;
  std::string compiler;
  std::vector<std::string> emulator;
  std::vector<std::string> sources;
  std::vector<std::string> stand_ins;
  std::string enable;
  std::string present;
  std::vector<std::string> present_includes;
  std::optional<Gpu> gpu;

  std::vector<std::string> chosen_extras;  ///< In the order of `extras`.
  int vector_bits = 0;                     ///< The one of `lengths` that it was read for.

  /// The name with the extras that were chosen, and the length unless it is the least.
  std::string label() const;
  /// Null if there is none of that name.
  std::shared_ptr<const Memory> memory(std::string_view wanted) const;
  std::shared_ptr<const Instruction> instruction(std::string_view wanted) const;
};

/// The instruction's body on the call's arguments. Its statements carry the call's id and origin,
/// so they are for analysis and never enter a kernel.
Block meaning(const Stmt& call);

}  // namespace lw::ir
