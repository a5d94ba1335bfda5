#include "backends/named_indices.h"

#include <algorithm>

#include "backends/call.h"
#include "backends/paths.h"
#include "backends/uses.h"
#include "ir/target.h"
#include "ir/traverse.h"

namespace lw::backends {
namespace {

using namespace ir;

constexpr int kUsesWorthAName = 8;
constexpr int kSafeBits = 62;

bool is_named(const Printer& printer, const Expr& index) {
  return std::ranges::any_of(printer.expressions.named,
                             [&](const auto& entry) { return same(entry.first, index); });
}

void name(Printer& printer, const Expr& index, const std::string& wanted, Type type = Type::Index) {
  Code value = printer.expressions.print(index);
  if (!holds(type, value.type)) value = printer.dialect.convert(type, value);
  const std::string chosen = printer.names.invent(wanted);
  printer.out.add("const {} {} = {};", printer.dialect.type(type), chosen, value.text);
  printer.expressions.named.emplace_back(index, Code{chosen, type});
}

/// The outermost minima and maxima in `index`.
void gather_extremes(const Expr& index, std::vector<Expr>& found) {
  if (index.type() != Type::Index || index.as<Op>() == nullptr) return;
  if (as_op(index, OpKind::Min) != nullptr || as_op(index, OpKind::Max) != nullptr) {
    found.push_back(index);
    return;
  }
  for (const Expr& operand : children(index)) gather_extremes(operand, found);
}

/// `inner` holds the counters that are not declared yet.
void name_bounds_before(Printer& printer, const Stmt& stmt, std::vector<Sym> inner) {
  const auto* loop = as<For>(stmt);
  if (loop == nullptr) return;
  std::vector<Expr> extremes;
  if (!is_named(printer, loop->upper)) gather_extremes(loop->upper, extremes);
  for (const Expr& extreme : extremes) {
    const auto is_used = [&](const Sym& counter) { return mentions(extreme, counter); };
    if (is_named(printer, extreme) || can_trap(extreme) || std::ranges::any_of(inner, is_used))
      continue;
    name(printer, extreme, loop->counter->name + (same(extreme, loop->upper) ? "_end" : "_extent"),
         printer.index_type(extreme));
  }
  inner.push_back(loop->counter);
  for (const Stmt& nested : loop->body) name_bounds_before(printer, nested, inner);
}

/// A clamp, or a quotient or remainder of more than a variable.
bool is_costly(const Expr& index) {
  const auto* operation = index.as<Op>();
  if (operation == nullptr || index.type() != Type::Index) return false;
  if (operation->kind == OpKind::Min || operation->kind == OpKind::Max) return true;
  return (operation->kind == OpKind::Div || operation->kind == OpKind::Rem) &&
         contains(operation->operands[0], [](const Expr& part) {
           return part.as<Op>() != nullptr && part.as<Op>()->kind != OpKind::Cast;
         });
}

/// Counts the costly indices that a loop does not change, in its subscripts and strides.
class SteadyIndices {
 public:
  struct Entry {
    Expr index;
    std::string name;
    int uses = 0;
  };

  SteadyIndices(const Printer& printer, const Stmt& loop)
      : printer_(printer), inner_(symbols_declared_in({loop})) {
    for_each_part(Block{loop}, [&](const Expr& part) {
      const auto* element = part.as<Load>();
      if (element == nullptr || element->buffer->memory) return;
      const std::size_t rank = element->index.size();
      bool needs_stride = false;
      for (std::size_t d = 0; d < rank; ++d) {
        count(element->index[d], d + 1 == rank ? "column" : "row");
        if (needs_stride && element->buffer->shape[d])
          count(element->buffer->shape[d], d + 1 == rank ? "width" : "height");
        needs_stride = needs_stride || !constant(element->index[d]);
      }
    });
  }

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  void count(const Expr& index, const char* name) {
    if (index.type() != Type::Index || is_named(printer_, index)) return;
    if (!is_costly(index) || !is_ready(index)) {
      for (const Expr& operand : children(index)) count(operand, name);
      return;
    }
    auto entry =
        std::ranges::find_if(entries_, [&](const Entry& e) { return same(e.index, index); });
    if (entry == entries_.end()) entry = entries_.insert(entry, {index, name});
    ++entry->uses;
  }

  /// Whether it can be computed before the loop, even one that never runs.
  bool is_ready(const Expr& index) const {
    const auto is_used = [&](const Sym& symbol) { return mentions(index, symbol); };
    const auto may_overflow = [&](const Expr& part) {
      return !is_within(printer_.ranges.of(part), kSafeBits);
    };
    return !can_trap(index) && std::ranges::none_of(inner_, is_used) &&
           !contains(index, may_overflow);
  }

  const Printer& printer_;
  std::vector<Sym> inner_;
  std::vector<Entry> entries_;
};

}  // namespace

void name_bounds(Printer& printer, const Stmt& loop) {
  const SteadyIndices steady(printer, loop);
  for (const auto& [index, wanted, uses] : steady.entries()) {
    if (uses >= kUsesWorthAName) name(printer, index, wanted, printer.index_type(index));
  }
  name_bounds_before(printer, loop, {});
}

void name_arguments(Printer& printer, const Call& call, const Block& block) {
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const Symbol& parameter = *call.instruction->parameters[i];
    const Op* narrowing = as_op(call.arguments[i], OpKind::Narrow);
    const Expr& index = narrowing != nullptr ? narrowing->operands[0] : call.arguments[i];
    if (index.type() != Type::Index || index.as<Op>() == nullptr || reads_memory(index) ||
        (parameter.type != Type::I32 && parameter.type != Type::Index) ||
        !fits_int(printer, call, i) || is_named(printer, index) ||
        printer.expressions.print(index).type == Type::I32) {
      continue;
    }
    int uses = 0;
    for_each_part(block, [&](const Expr& part) { uses += same(part, index) ? 1 : 0; });
    if (uses > 1) name(printer, index, parameter.name, Type::I32);
  }
}

void name_signed_parameters(Printer& printer, const Block& block) {
  name_paths(printer, block);
  for (const Sym& parameter : printer.kernel.parameters) {
    if (parameter->role != Role::Parameter || parameter->type != Type::U64) continue;
    const Expr index = cast(Type::Index, var(parameter));
    int direct_uses = 0;
    int uses_as_stride = 0;
    for_each_part(block, [&](const Expr& part) {
      direct_uses += same(part, index) ? 1 : 0;
      const auto* element = part.as<Load>();
      for (std::size_t d = 1; element != nullptr && d < element->index.size(); ++d)
        uses_as_stride += mentions(element->buffer->shape[d], parameter) ? 1 : 0;
    });
    if (direct_uses > 0 && direct_uses + uses_as_stride > 2 &&
        printer.ranges.of(index).fits(Type::Index)) {
      name(printer, index, "signed_" + parameter->name);
    }
  }
}

}  // namespace lw::backends
