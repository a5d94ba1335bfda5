#include "ir/target.h"

#include <algorithm>

#include "ir/simplify.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"

namespace lw::ir {
namespace {

template <class Item>
Item named(const std::vector<Item>& items, std::string_view wanted) {
  const auto found =
      std::ranges::find_if(items, [&](const Item& item) { return item->name == wanted; });
  return found == items.end() ? nullptr : *found;
}

}  // namespace

const RegisterType* Memory::type_for(Type element) const {
  const auto found = std::ranges::find(types, element, &RegisterType::element);
  return found == types.end() ? nullptr : &*found;
}

std::string Target::label() const {
  std::string text = name;
  for (const std::string& extra : chosen_extras) text += "+" + extra;
  if (!lengths.empty() && vector_bits != lengths.front()) text += "@" + std::to_string(vector_bits);
  return text;
}

std::shared_ptr<const Memory> Target::memory(std::string_view wanted) const {
  return named(memories, wanted);
}

std::shared_ptr<const Instruction> Target::instruction(std::string_view wanted) const {
  return named(instructions, wanted);
}

std::vector<std::string> helper_definitions(const Instruction& instruction) {
  const std::string& helper = instruction.helper;
  const bool has_parts = instruction.team != Team::None || instruction.queueing != Queueing::None;
  std::vector<std::string> definitions;
  for (std::size_t start = 0; start < helper.size();) {
    const std::size_t end =
        std::min(has_parts ? helper.find("\n\n", start) : helper.size(), helper.size());
    if (end > start) definitions.push_back(helper.substr(start, end - start));
    start = end + 2;
  }
  return definitions;
}

bool is_fragment(const Symbol& buffer) {
  return buffer.memory && !buffer.memory->unit && buffer.memory->rows > 1;
}

bool is_pointer(const Symbol& parameter) { return parameter.rank() == 1 && !parameter.shape[0]; }

Block meaning(const Stmt& call) {
  const auto& [instruction, arguments] = *as<Call>(call);
  const auto bind = [&](const Expr& expr) {
    const auto* scalar = expr.as<Var>();
    const auto* element = expr.as<Load>();
    if (scalar == nullptr && element == nullptr) return expr;
    const auto& parameters = instruction->parameters;
    const auto found =
        std::ranges::find(parameters, scalar != nullptr ? scalar->symbol : element->buffer);
    if (found == parameters.end()) return expr;
    const Expr& argument = arguments.at(static_cast<std::size_t>(found - parameters.begin()));
    if (scalar != nullptr || element->index.empty()) return argument;
    Load first = *argument.as<Load>();
    if (first.index.size() < element->index.size()) {
      fail(Problem::Unsupported,
           instruction->name + " needs more dimensions than '" + first.buffer->name + "' has",
           call->origin.where);
    }
    const std::size_t outer = first.index.size() - element->index.size();
    for (std::size_t d = 0; d < element->index.size(); ++d)
      first.index[outer + d] = simplify(first.index[outer + d] + element->index[d]);
    return load(first.buffer, std::move(first.index));
  };
  return transform_stmts(instruction->body, [&](const Stmt& stmt) {
    const Stmt bound =
        map_expressions(stmt, [&](const Expr& expr) { return transform(expr, bind); });
    return make_stmt(call->id, {.where = call->origin.where, .step = call->origin.step},
                     bound->node);
  });
}

}  // namespace lw::ir
