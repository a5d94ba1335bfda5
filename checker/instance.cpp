#include "checker/instance.h"

#include "checker/context.h"

namespace lw::checker {

ir::Expr forget_loads(const ir::Expr& expr, const BufferTest& changes) {
  if (!ir::reads_memory(expr)) return expr;
  return ir::transform(expr, [&](const ir::Expr& part) {
    const auto* element = part.as<ir::Load>();
    if (element == nullptr || !changes(element->buffer)) return part;
    return ir::var(ir::make_symbol(
        {.name = element->buffer->name, .role = ir::Role::Counter, .type = part.type()}));
  });
}

Instance::Instance(const Access& access, const BufferTest& changes) : access_(&access) {
  const auto own = [&](const ir::Expr& expr) { return rename(forget_loads(expr, changes)); };
  for (const ir::Enclosure& enclosure : access.path) {
    if (const auto* loop = ir::as<ir::For>(enclosure.owner)) {
      counters_.emplace_back(loop->counter, ir::var(ir::make_counter(loop->counter->name)));
    }
    conditions_.push_back(own(condition_inside(enclosure)));
  }
  for (const ir::Expr& condition : access.conditions) conditions_.push_back(own(condition));
  for (const ir::Expr& subscript : access.index) index_.push_back(own(subscript));
}

ir::Expr Instance::operator[](const ir::Sym& counter) const {
  for (const auto& [symbol, value] : counters_) {
    if (symbol == counter) return value;
  }
  return ir::var(ir::make_counter(counter->name));
}

std::vector<ir::Expr> same_element(const Instance& a, const Instance& b) {
  std::vector<ir::Expr> equal;
  equal.reserve(a.index().size());
  for (std::size_t d = 0; d < a.index().size(); ++d)
    equal.push_back(ir::eq(a.index()[d], b.index()[d]));
  for (std::size_t depth = 0; depth < a.access().private_depth; ++depth) {
    if (const auto* loop = ir::as<ir::For>(a.access().path[depth].owner)) {
      equal.push_back(ir::eq(a[loop->counter], b[loop->counter]));
    }
  }
  return equal;
}

std::size_t common_depth(const ir::Path& a, const ir::Path& b) {
  std::size_t depth = 0;
  while (depth < a.size() && depth < b.size() && a[depth].owner->id == b[depth].owner->id &&
         a[depth].in_else == b[depth].in_else)
    ++depth;
  return depth;
}

}  // namespace lw::checker
