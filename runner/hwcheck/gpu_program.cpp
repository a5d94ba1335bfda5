#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "ir/gpu.h"
#include "runner/hwcheck/gpu_check.h"
#include "runner/words.h"

namespace lw::runner::hwcheck {
namespace {

using namespace ir;

constexpr std::int64_t kSharedAlignment = 1024;

constexpr std::string_view kPreamble = R"(#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct lw_operands {
  long long slots[48];
};
template <class T> __host__ __device__ inline T lw_as(long long bits) {
  T value;
  memcpy((void*)&value, &bits, sizeof value);
  return value;
}
static void lw_require(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "ERROR: %s\n", cudaGetErrorString(error));
  exit(1);
}
static void lw_upload(lw_operands& all, void** slots, int slot, int size_slot, int lead) {
  char* memory = nullptr;
  const size_t bytes = all.slots[size_slot] = *(long long*)slots[size_slot];
  lw_require(cudaMalloc((void**)&memory, bytes));
  lw_require(cudaMemcpy(memory, (char*)slots[slot] - lead, bytes, cudaMemcpyHostToDevice));
  all.slots[slot] = (long long)(memory + lead);
}
static void lw_download(lw_operands& all, void** slots, int slot, int size_slot, int lead) {
  char* memory = (char*)all.slots[slot] - lead;
  lw_require(cudaMemcpy((char*)slots[slot] - lead, memory, all.slots[size_slot], cudaMemcpyDeviceToHost));
  lw_require(cudaFree(memory));
}
__device__ inline int lw_swizzled(int byte, int span) { return span == 0 ? byte : byte ^ (byte >> 3 & (span - 16)); }
__device__ __attribute__((noinline)) void lw_mirror(unsigned char* near, long long far, long long bytes, int span, bool is_in) {
  for (int byte = 4 * threadIdx.x; byte < bytes; byte += 4 * blockDim.x) {
    int *a = (int*)(near + lw_swizzled(byte, span)), *b = (int*)(far + byte);
    *(is_in ? a : b) = *(is_in ? b : a);
  }
}
)";

std::string cuda_type(Type type) {
  switch (type) {
    case Type::Bool: return "bool";
    case Type::F32: return "float";
    case Type::F64: return "double";
    case Type::F16: return "__half";
    case Type::BF16: return "__nv_bfloat16";
    case Type::Index: return "int";
    default: return fmt::format("{}int{}_t", is_unsigned(type) ? "u" : "", 8 * bytes(type));
  }
}

std::string filled(std::string form, const Words& arguments) {
  for (std::size_t a = 0; a < arguments.size(); ++a)
    form = replace_all(std::move(form), fmt::format("{{{}}}", a), arguments[a]);
  return form;
}

/// The kernel of one check, and the host function that the worker calls.
class ChainWriter {
 public:
  explicit ChainWriter(const GpuCheck& chain) : chain_(chain) {
    for (const GpuStep& step : chain.steps) {
      if (step.instruction->team == Team::WarpGroup) threads_ = kWarpGroupThreads;
    }
  }

  std::string write() {
    for (std::size_t o = 0; o < chain_.operands.size(); ++o) add_operand(o);
    for (const GpuStep& step : chain_.steps) add_step(step);
    return fmt::format(
        "__global__ void __launch_bounds__({0}) lw_this_kernel(lw_operands lw_all{1}) {{\n"
        "extern __shared__ __align__(1024) unsigned char lw_shared[];\n"
        "{2}__syncthreads();\n{3}__syncthreads();\n{4}}}\n"
        "static int lw_this(void** lw_slots, int) {{\nlw_operands lw_all;\n{5}"
        "lw_require(cudaFuncSetAttribute(lw_this_kernel, "
        "cudaFuncAttributeMaxDynamicSharedMemorySize, {6}));\n"
        "lw_this_kernel<<<1, {0}, {6}>>>(lw_all{7});\n"
        "lw_require(cudaGetLastError());\nlw_require(cudaDeviceSynchronize());\n{8}return 0;\n}}",
        threads_, more_parameters_, opening_, steps_, closing_, before_launch_, shared_bytes_,
        more_arguments_, after_launch_);
  }

 private:
  std::int64_t reserve_shared(std::int64_t bytes) {
    return std::exchange(shared_bytes_,
                         shared_bytes_ + (bytes / kSharedAlignment + 1) * kSharedAlignment);
  }

  std::string add_shared(const GpuOperand& operand, std::int64_t lead) {
    std::size_t most = 0;
    for (const Sample& sample : chain_.samples.valid)
      most = std::max(most, sample.operands[operand.slot].before.size());
    const std::int64_t start = reserve_shared(static_cast<std::int64_t>(most));
    const int span = operand.declared->memory->swizzle;
    const std::string mirror =
        fmt::format("lw_mirror(lw_shared + {}, lw_all.slots[{}] - {}, lw_all.slots[{}], {}, ",
                    start, operand.slot, lead, operand.size_slot, span);
    opening_ += mirror + "true);\n";
    if (operand.is_written) closing_ += mirror + "false);\n";
    return fmt::format("(({}*)(lw_shared + {} + lw_swizzled({}, {})))",
                       cuda_type(operand.declared->type), start, lead, span);
  }

  void add_operand(std::size_t number) {
    const GpuOperand& operand = chain_.operands[number];
    const Symbol& symbol = *operand.declared;
    const std::string slot = fmt::format("lw_all.slots[{}]", operand.slot);
    const std::int64_t lead = operand.lead * bytes(symbol.type);
    std::string text = fmt::format("(({}*){})", cuda_type(symbol.type), slot);
    if (operand.is_array()) {
      const std::string arguments =
          fmt::format("(lw_all, lw_slots, {}, {}, {});\n", operand.slot, operand.size_slot, lead);
      before_launch_ += "lw_upload" + arguments;
      after_launch_ += "lw_download" + arguments;
    }
    switch (operand.home) {
      case Home::Scalar:
        before_launch_ += fmt::format("{} = *(long long*)lw_slots[{}];\n", slot, operand.slot);
        text = fmt::format("lw_as<{}>({})", cuda_type(symbol.type), slot);
        break;
      case Home::Immediate: text = fmt::format("({})", operand.literal.value_or(0)); break;
      case Home::Global:
      case Home::Number: break;
      case Home::Shared: text = add_shared(operand, lead); break;
      case Home::Lanes: text += "[threadIdx.x % 32]"; break;
      case Home::Fragment:
        text = fmt::format("lw_fragment{}", number);
        opening_ += fmt::format("{} {};\n", symbol.memory->type_for(symbol.type)->spelling, text);
        break;
    }
    spellings_.push_back(std::move(text));
  }

  void add_step(const GpuStep& step) {
    const Instruction& instruction = *step.instruction;
    Words arguments;
    for (const std::size_t operand : step.operands) arguments.push_back(spellings_[operand]);
    const std::string result = instruction.returns ? arguments.back() : "";
    if (instruction.returns) arguments.pop_back();
    if (!instruction.queue_rules.setup.empty() && queues_.insert(instruction.queue).second) {
      const std::string place =
          fmt::format("lw_shared + {}", reserve_shared(instruction.queue_rules.shared_bytes));
      opening_ += filled(instruction.queue_rules.setup, {place}) + ";\n";
    }
    if (!instruction.prepare.empty()) {
      const std::string& object =
          arguments.emplace_back(fmt::format("lw_prepared{}", more_arguments_.size()));
      before_launch_ += fmt::format("{} {};\nlw_require({});\n", instruction.prepared_type, object,
                                    filled(instruction.prepare, arguments));
      more_parameters_ +=
          fmt::format(", const __grid_constant__ {} {}", instruction.prepared_type, object);
      more_arguments_ += ", " + object;
    }
    std::string call = filled(instruction.form, arguments) + ";";
    if (instruction.returns && chain_.operands[step.operands.back()].home == Home::Number) {
      call = fmt::format("const auto lw_result = {} if (threadIdx.x == {}) *{} = lw_result;", call,
                         threads_ - 1, result);
    } else if (instruction.returns) {
      call = result + " = " + call;
    }
    // The last team runs it, since a helper may be right for the first alone.
    const std::int64_t team = instruction.team == Team::Block  ? threads_
                              : instruction.team == Team::None ? 1
                                                               : threads_of(instruction.team);
    steps_ += team == threads_
                  ? fmt::format("{{ {} }}\n", call)
                  : fmt::format("if (threadIdx.x >= {}) {{ {} }}\n", threads_ - team, call);
  }

  const GpuCheck& chain_;
  std::int64_t threads_ = 2 * kWarpThreads;
  std::int64_t shared_bytes_ = 0;
  Words spellings_;  ///< For each operand.
  std::set<std::string> queues_;
  std::string more_parameters_;
  std::string more_arguments_;
  std::string opening_;
  std::string steps_;
  std::string closing_;
  std::string before_launch_;
  std::string after_launch_;
};

}  // namespace

Program write_gpu_program(const Target& target, const std::vector<const GpuCheck*>& checks) {
  Program program;
  for (const std::string& header : target.includes)
    program.text += fmt::format("#include {}\n", header);
  program.text += kPreamble;
  Words table;
  for (const GpuCheck* chain : checks) {
    const std::size_t number = table.size();
    if (chain == nullptr) {
      table.emplace_back("0");
      continue;
    }
    for (const GpuStep& step : chain->steps) {
      program.moves[number].insert(step.instruction->name);
      for (const std::string& definition : helper_definitions(*step.instruction))
        program.define(definition, number);
    }
    table.push_back(program.define(ChainWriter(*chain).write(), number));
  }
  program.text += fmt::format(
      "#line 1 \"<target>\"\nextern \"C\" long lw_vector_bits() {{ return 0; }}\n"
      "extern \"C\" {{ int (*lw_checks[])(void**, int) = {{{}}}; }}\n",
      fmt::join(table, ", "));
  return program;
}

}  // namespace lw::runner::hwcheck
