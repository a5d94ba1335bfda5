// Inline PTX. Each statement is decoded once, into actions on numbered registers.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/block.h"

namespace lw::emulator {

/// The place of an operand of the `asm` statement, a register that it declares, or a literal.
using Slot = std::uint16_t;
using Slots = std::vector<Slot>;

/// One thread's run of a statement.
struct Frame {
  Thread& thread;
  std::uint64_t* values;
  char* const* variables;  ///< Where each output is kept.
  std::size_t outputs;

  std::uint64_t& operator[](Slot slot) const { return values[slot]; }
  std::uint32_t word(Slot slot) const { return static_cast<std::uint32_t>(values[slot]); }
  [[noreturn]] void fail(const std::string& what) const { fault(what, thread.site); }
  void require_aligned(std::uint64_t address, std::size_t bytes, const char* what) const {
    if (address % bytes != 0) fail(formatted("%s is not aligned to %zu bytes", what, bytes));
  }
};

using Action = std::function<void(Frame&)>;

/// A register, a list in braces, or in brackets a base with an offset and any coordinates.
struct Operand {
  Slots slots;
  std::int64_t offset = 0;
  bool is_address = false;

  std::uint64_t address(const Frame& frame) const { return frame[slots[0]] + offset; }
};

/// One instruction. Its decoder takes the modifiers that it knows; any other is an error.
struct Syntax {
  std::string text;
  std::string name;
  std::vector<std::string> modifiers;
  std::vector<Operand> operands;
  Thread* thread = nullptr;

  bool take(std::string_view modifier);
  /// The first that is among the choices, or "".
  std::string take_any(std::initializer_list<std::string_view> choices);
  /// The first that starts so, or "".
  std::string take_prefixed(std::string_view prefix);
  void need(std::initializer_list<std::string_view> all);
  void need_operands(std::size_t least, std::size_t most) const;
  void need_capability(int capability) const;

  const Slots& registers(std::size_t position, std::size_t count) const;
  Slot scalar(std::size_t position) const { return registers(position, 1)[0]; }
  const Operand& address(std::size_t position, std::size_t coordinates = 0) const;

  [[noreturn]] void reject(const std::string& why) const;
  [[noreturn]] void reject_unknown() const { reject("it is not emulated"); }
};

/// Each gives no action for an instruction that is not of its family.
Action decode_scalar(Syntax& syntax);
Action decode_matrix(Syntax& syntax);
Action decode_warp_group(Syntax& syntax);
Action decode_copy(Syntax& syntax);
Action decode_barrier(Syntax& syntax);

/// For a load that signals the mbarrier at `address`: how to record its accesses.
Access begin_bulk_load(Frame& frame, std::uint64_t address);
void end_bulk_load(Frame& frame, std::uint64_t address, std::size_t bytes);

}  // namespace lw::emulator
