// What is run to test one instruction of a GPU.
//
// A fragment's layout is hidden, so an instruction runs in a chain with the library's own loads,
// products, stores and waits. The oracle is their descriptions, one after another.
#pragma once

#include "runner/hwcheck/program.h"
#include "runner/hwcheck/samples.h"

namespace lw::runner::hwcheck {

enum class Home : std::uint8_t {
  Scalar,
  Immediate,
  Global,
  Shared,    ///< Copied in before the chain and out after it.
  Lanes,     ///< One element in each thread of a warp.
  Number,    ///< A scalar result.
  Fragment,  ///< Nothing outside the chain sees it.
};

struct GpuOperand {
  Home home = Home::Scalar;
  ir::Sym declared;
  std::string name;
  bool is_written = false;
  /// The elements before a pointer, which leave it no better aligned than it must be.
  std::int64_t lead = 0;
  std::optional<std::int64_t> literal;  ///< An immediate's value, the same in all samples.
  std::size_t slot = 0;                 ///< Among the operands of `GpuCheck::check`.
  std::size_t size_slot = 0;            ///< For an array, that of its size in bytes.

  bool is_array() const { return home >= Home::Global && home != Home::Fragment; }
};

struct GpuStep {
  InstructionRef instruction;
  std::vector<std::size_t> operands;  ///< One for each parameter.
};

struct GpuCheck {
  std::vector<GpuOperand> operands;
  std::vector<GpuStep> steps;
  Check check;  ///< The chain as one instruction on scalars and pointers, for the worker.
  Samples samples;
};

/// The check with its samples, or why there can be none.
std::variant<GpuCheck, std::string> plan_gpu_check(const ir::Target& target,
                                                   const InstructionRef& subject, int effort);

/// Also settles the immediates. The same on every run.
Samples make_gpu_samples(GpuCheck& chain, int effort);

/// As `write_program`, in CUDA.
Program write_gpu_program(const ir::Target& target, const std::vector<const GpuCheck*>& checks);

}  // namespace lw::runner::hwcheck
