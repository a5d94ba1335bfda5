#include "checker/neutral.h"

#include <algorithm>

#include "checker/algebra.h"
#include "checker/coverage.h"
#include "ir/simplify.h"

namespace lw::checker {
namespace {

using ir::Expr;

bool is_plus_zero(const Expr& value) { return ir::same(value, ir::number(value.type(), 0)); }

/// A condition that holds whenever the value is other than +0.
Expr may_not_be_zero(const Expr& value) {
  const ir::Op* choice = ir::as_op(value, ir::OpKind::Select);
  if (choice != nullptr && !ir::reads_memory(choice->operands[0])) {
    const std::vector<Expr>& parts = choice->operands;
    return ir::any_of({ir::all_of({parts[0], may_not_be_zero(parts[1])}),
                       ir::all_of({ir::negation(parts[0]), may_not_be_zero(parts[2])})});
  }
  return ir::boolean(!is_plus_zero(value));
}

/// Proves that every write of the element, whenever it runs, stores zero.
Verdict holds_zero(const Context& entry, const Access& read, const std::vector<Access>& uses) {
  const auto changes = [](const ir::Sym&) { return true; };
  const Instance reader(read, changes);
  for (const Access& write : uses) {
    if (!write.is_write) continue;
    const Instance writer(write, changes);
    std::vector<Expr> conditions = same_element(writer, reader);
    for (const Instance* each : {&writer, &reader})
      conditions.insert(conditions.end(), each->conditions().begin(), each->conditions().end());
    conditions.push_back(writer.rename(may_not_be_zero(ir::as<ir::Assign>(write.stmt)->value)));
    Verdict verdict = never(entry, conditions,
                            {"padding", "an added iteration could read something other than zero",
                             read.stmt->origin.where},
                            {&writer, &reader});
    if (!verdict) return verdict;
  }
  return {};
}

}  // namespace

Verdict changes_nothing(const Context& entry, const ir::Site& site) {
  const ir::Stmt& only = ir::as<ir::For>(site.stmt())->body.at(0);
  const ir::Assign& assign = *ir::as<ir::Assign>(only);
  const SourceRange& where = only->origin.where;
  const Expr old = ir::load(assign.buffer, assign.index);
  for (const Access& own : accesses({only})) {
    const std::string name = "'" + own.buffer->name + "'";
    if (own.buffer->role != ir::Role::Local)
      return refuted(
          {"padding", "an added iteration would touch " + name + ", which is no local", where});
    if (std::ranges::any_of(own.index, ir::can_trap))
      return refuted({"trap", "a subscript could be undefined in an added iteration", where});
    const std::vector<Access> uses = accesses_to(site.root, own.buffer);
    for (const Access& use : uses) {
      if (use.stmt->id != only->id || !ir::same(use.index, own.index) ||
          use.is_write != own.is_write)
        continue;
      Verdict verdict = holds_at(entry, use, in_shape(use.buffer, use.index),
                                 {"bounds", "an added iteration would leave " + name, where});
      if (verdict && !use.is_write) {
        verdict =
            initialised(entry, use, uses,
                        {"initialisation",
                         "an added iteration would read " + name + " before it is set", where});
      }
      if (verdict && !ir::same(ir::load(use.buffer, use.index), old))
        verdict = holds_zero(entry, use, uses);
      if (!verdict) return verdict;
    }
  }
  const Expr value = ir::transform(assign.value, [&](const Expr& part) {
    const bool is_zero =
        part.as<ir::Load>() != nullptr
            ? !ir::same(part, old)
            : ir::as_op(part, ir::OpKind::Cast) != nullptr && is_plus_zero(ir::children(part)[0]);
    return is_zero ? ir::number(part.type(), 0) : part;
  });
  return same_value(entry.inside(site.path).inside(ir::Enclosure{site.stmt()}), old,
                    ir::simplify(value), where);
}

}  // namespace lw::checker
