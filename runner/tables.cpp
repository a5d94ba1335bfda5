#include "runner/tables.h"

#include <algorithm>

#include "ir/access.h"
#include "ir/premises.h"
#include "ir/site.h"
#include "ir/traverse.h"

namespace lw::runner {
namespace {

/// The declaration of `local` and its stores; nothing unless the elements are just those it holds.
ir::Block filling(const ir::Sym& local, const std::vector<ir::Expr>& elements) {
  ir::Wide count = 1;
  for (const ir::Expr& extent : local->shape)
    count *= extent ? ir::constant(extent).value_or(0) : 0;
  if (count != ir::Wide{elements.size()} || elements.front().type() != local->type) return {};

  ir::Block block = {ir::make_stmt(0, {local->where}, ir::Alloc{local})};
  std::int64_t place = 0;
  for (const ir::Expr& element : elements) {
    std::vector<ir::Expr> index(local->rank());
    std::int64_t rest = place++;
    for (std::size_t d = index.size(); d-- > 0;) {
      const std::int64_t extent = ir::constant(local->shape[d]).value_or(1);
      index[d] = rest % extent;
      rest /= extent;
    }
    block.push_back(ir::make_stmt(0, {local->where}, ir::Assign{local, index, element}));
  }
  return block;
}

void take_in(ir::Kernel& kernel, const ir::Sym& table, const std::vector<ir::Expr>& elements) {
  const ir::Sym local = ir::make_symbol({.name = table->name,
                                         .role = ir::Role::Local,
                                         .type = table->type,
                                         .where = table->where,
                                         .shape = table->shape});
  const ir::Block start = filling(local, elements);
  if (start.empty()) return;
  const auto unchanged = [](std::vector<ir::Expr> index) { return index; };
  kernel.body = ir::concat(start, ir::redirect(kernel.body, table, local, unchanged));
  std::erase(kernel.parameters, table);
  std::erase_if(kernel.ranges, [&](const ir::ValueRange& range) { return range.array == table; });
  std::erase_if(kernel.disjoint,
                [&](const auto& pair) { return pair.first == table || pair.second == table; });
}

}  // namespace

ir::Kernel with_own_tables(ir::Kernel kernel) {
  for (const ir::ConstantTable& table : ir::premises_of(kernel).tables) {
    const auto found = std::ranges::find_if(kernel.parameters, [&](const ir::Sym& parameter) {
      return parameter->role == ir::Role::Array && parameter->access &&
             parameter->access->home == table.home;
    });
    if (found != kernel.parameters.end()) take_in(kernel, ir::Sym(*found), table.elements);
  }
  return kernel;
}

}  // namespace lw::runner
