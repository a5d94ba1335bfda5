#include "checker/operands.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/access.h"
#include "ir/gpu.h"
#include "ir/print.h"
#include "ir/simplify.h"

namespace lw::checker {
namespace {

using ir::Expr;

constexpr int kSwizzledPiece = 16;

int alignment_of(const ir::Instruction& instruction, std::size_t operand) {
  return operand < instruction.alignments.size() ? instruction.alignments[operand] : 0;
}

/// Whether all that it touches of a pointer lies in one of the pieces that a swizzle keeps whole.
bool keeps_to_one_piece(const ir::Instruction& instruction, std::size_t operand) {
  const ir::Sym& parameter = instruction.parameters[operand];
  const std::int64_t elements =
      std::min(alignment_of(instruction, operand), kSwizzledPiece) / ir::bytes(parameter->type);
  return std::ranges::all_of(accesses_to(instruction.body, parameter), [&](const Access& access) {
    const auto* loop = access.path.empty() ? nullptr : ir::as<ir::For>(access.path[0].owner);
    return loop != nullptr && ir::same(access.index, {ir::var(loop->counter)}) &&
           ir::constant(loop->lower) == 0 &&
           ir::constant(loop->upper).value_or(INT64_MAX) <= elements;
  });
}

}  // namespace

bool takes_memory_of(const ir::Instruction& instruction, std::size_t operand,
                     const ir::Symbol& buffer) {
  const ir::Symbol& parameter = *instruction.parameters[operand];
  if (!buffer.memory || !buffer.memory->is_plain || parameter.rank() == 2 ||
      (parameter.memory && !ir::is_pointer(parameter)))
    return buffer.memory == parameter.memory;
  const bool is_reached = parameter.memory ? parameter.memory->owner == buffer.memory->owner
                                           : instruction.queueing == ir::Queueing::None;
  return is_reached && (buffer.memory->swizzle == 0 || parameter.rank() == 0 ||
                        keeps_to_one_piece(instruction, operand));
}

Verdict aligned(const Context& context, const ir::Stmt& call, std::size_t operand) {
  const auto& [instruction, arguments] = *ir::as<ir::Call>(call);
  const int alignment = alignment_of(*instruction, operand);
  const std::int64_t elements = alignment / ir::bytes(arguments[operand].type());
  if (elements <= 1) return {};
  const ir::Load& first = *arguments[operand].as<ir::Load>();
  const Concern concern{"alignment",
                        fmt::format("{} needs '{}' at a multiple of {} bytes", instruction->name,
                                    ir::to_string(arguments[operand]), alignment),
                        call->origin.where};
  if (ir::has_parts(*first.buffer)) return refuted(concern);
  // From the first extent that is no constant outward, the stride alone must be a multiple.
  std::vector<Expr> facts;
  Expr offset = 0;
  Expr stride = 1;
  for (std::size_t d = first.index.size(); d-- > 0;) {
    if (!ir::constant(stride)) {
      facts.push_back(ir::eq(stride % elements, 0));
      break;
    }
    offset = offset + first.index[d] * stride;
    // The subscripts that name an owner take no storage, so they must not be what aligns it.
    if (first.buffer->memory && !ir::is_shared(*first.buffer))
      facts.push_back(ir::eq(offset % elements, 0));
    if (d > 0) stride = ir::simplify(stride * first.buffer->shape[d]);
  }
  facts.push_back(ir::eq(offset % elements, 0));
  const Expr needed = ir::simplify(ir::all_of(facts));
  if (ir::constant(needed) == 1) return {};
  Verdict verdict = holds(context, needed, concern);
  if (!verdict) verdict.help = "k:specialize or k:assume can settle the length of a row";
  return verdict;
}

Verdict preparable(const ir::Stmt& call) {
  const auto& [instruction, arguments] = *ir::as<ir::Call>(call);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (instruction->prepare.find(fmt::format("{{{}}}", i)) == std::string::npos) continue;
    const auto* first =
        instruction->parameters[i]->role == ir::Role::Array ? arguments[i].as<ir::Load>() : nullptr;
    if (first != nullptr ? first->buffer->role == ir::Role::Array &&
                               std::ranges::all_of(first->index, ir::is_invariant)
                         : ir::is_invariant(arguments[i]))
      continue;
    return refuted({"launch",
                    fmt::format("{} needs the host to know '{}' before the launch",
                                instruction->name, ir::to_string(arguments[i])),
                    call->origin.where});
  }
  return {};
}

}  // namespace lw::checker
