#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "checker/program.h"
#include "checker/reduction.h"
#include "checker/update.h"
#include "ir/simplify.h"
#include "ir/target.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {
namespace {

using ir::Expr;
using ir::OpKind;

constexpr std::int64_t kMostLanes = 256;

/// A value of `type` that combines operands with one associative operator.
struct Combination {
  OpKind combiner;
  ir::Type type;
  std::vector<Expr> operands = {};
  bool may_overflow = false;

  void add(const Expr& value) {
    const auto* operation = value.as<ir::Op>();
    if (operation != nullptr && operation->kind == combiner) {
      may_overflow = may_overflow || (combiner <= OpKind::Mul && ir::is_signed(value.type()));
      for (const Expr& operand : operation->operands) add(operand);
    } else if (ir::as_op(value, OpKind::Cast) != nullptr &&
               keeps_bits(operation->operands[0].type())) {
      add(operation->operands[0]);
    } else if (!ir::same(ir::simplify(value), checker::identity(combiner, value.type()))) {
      operands.push_back(value);
    }
  }

  /// Whether the operator gives the same bits of `type` when it is done in `other`.
  bool keeps_bits(ir::Type other) const {
    return combiner != OpKind::Min && combiner != OpKind::Max && ir::is_integer(type) &&
           ir::is_integer(other) && ir::bytes(other) >= ir::bytes(type);
  }
};

/// Runs an instruction's body on unknown operands. False if it has more than assignments to its
/// own locals and result, in short loops.
bool run(const ir::Block& block, std::vector<std::pair<Expr, Expr>>& stored) {
  const auto latest = [&](const Expr& part) {
    const auto found = std::find_if(stored.rbegin(), stored.rend(),
                                    [&](const auto& store) { return ir::same(store.first, part); });
    return found == stored.rend() ? part : found->second;
  };
  return std::ranges::all_of(block, [&](const ir::Stmt& stmt) {
    if (const auto* loop = ir::as<ir::For>(stmt)) {
      const auto first = ir::constant(ir::simplify(loop->lower));
      const auto end = ir::constant(ir::simplify(loop->upper));
      if (!first || !end || *first < 0 || *end > kMostLanes) return false;
      for (std::int64_t l = *first; l < *end; ++l) {
        if (!run(ir::substitute(loop->body, {{loop->counter, l}}), stored)) return false;
      }
      return true;
    }
    const auto* assign = ir::as<ir::Assign>(stmt);
    if (assign == nullptr) return ir::as<ir::Alloc>(stmt) != nullptr;
    const Expr place = ir::simplify(ir::load(assign->buffer, assign->index));
    stored.emplace_back(place, ir::transform(ir::simplify(assign->value), latest));
    return std::ranges::none_of(ir::children(place), ir::reads_memory);
  });
}

/// Whether the instruction takes one row of `row`'s kind, and returns its lanes combined.
bool combines(const ir::Instruction& instruction, const ir::Symbol& row, OpKind combiner) {
  const std::vector<ir::Sym>& parameters = instruction.parameters;
  if (!instruction.returns || parameters.size() != 2 || parameters[0]->memory != row.memory ||
      parameters[0]->type != row.type || parameters[1]->type != row.type ||
      parameters[1]->rank() != 0 || instruction.own_rounding || instruction.unit)
    return false;
  std::vector<std::pair<Expr, Expr>> stored;
  if (!run(instruction.body, stored) || stored.empty() ||
      !ir::same(stored.back().first, ir::load(parameters[1], {})))
    return false;
  Combination result{combiner, row.type};
  result.add(stored.back().second);
  std::vector<Expr> lanes;
  for (std::int64_t l = 0; l < ir::constant(row.shape.back()).value_or(0); ++l)
    lanes.push_back(ir::load(parameters[0], {l}));
  return !result.may_overflow &&
         std::ranges::is_permutation(result.operands, lanes,
                                     [](const Expr& a, const Expr& b) { return ir::same(a, b); });
}

/// The first lane of the register that the loop combines into `total`, lane by lane; or null.
Expr merged_row(const ir::For& loop, const Expr& total, const Combination& step) {
  if (step.operands.size() != 2) return {};
  const std::size_t side = ir::same(step.operands[0], total) ? 1 : 0;
  const auto* lane = step.operands[side].as<ir::Load>();
  if (!ir::same(step.operands[1 - side], total) || lane == nullptr || !lane->buffer->memory ||
      lane->buffer->type != total.type() || !ir::same(lane->index.back(), ir::var(loop.counter)) ||
      ir::constant(loop.lower) != 0 || !ir::same(loop.upper, lane->buffer->shape.back()))
    return {};
  std::vector<Expr> index = lane->index;
  index.back() = 0;
  const auto varies = [&](const Expr& subscript) {
    return ir::mentions(subscript, loop.counter) ||
           ir::mentions(subscript, total.as<ir::Load>()->buffer);
  };
  if (std::ranges::any_of(index, varies) || std::ranges::any_of(ir::children(total), varies) ||
      total.as<ir::Load>()->buffer == lane->buffer)
    return {};
  return ir::load(lane->buffer, std::move(index));
}

List reduce_lanes(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["loop"]);
  const ir::Stmt& stmt = site.stmt();
  const ir::For& loop = *ir::as<ir::For>(stmt);
  rw.intend(fmt::format("do {} across the lanes of a register", quoted(stmt)));
  const char* other_form = "it must combine each lane of one register into one element";
  if (loop.body.size() != 1) rw.unsupported(other_form, stmt);

  const auto* plain = ir::as<ir::Assign>(loop.body[0]);
  const std::optional<ir::Assign> assign =
      plain != nullptr ? *plain : checker::as_extreme_update(loop.body[0]);
  const std::optional<checker::Update> update = assign ? checker::as_update(*assign) : std::nullopt;
  if (!assign || !update) rw.unsupported(other_form, stmt);
  const Expr total = ir::load(assign->buffer, assign->index);
  Combination step{update->combiner(), total.type()};
  step.add(assign->value);
  const Expr row = merged_row(loop, total, step);
  if (!row) rw.unsupported(other_form, stmt);
  rw.require(checker::may_regroup(rw.kernel(), assign->buffer, {stmt}, stmt->origin.where));

  std::shared_ptr<const ir::Instruction> cheapest;
  for (const auto& instruction : rw.target().instructions) {
    if ((!cheapest || instruction->cost < cheapest->cost) &&
        combines(*instruction, *row.as<ir::Load>()->buffer, step.combiner))
      cheapest = instruction;
  }
  if (!cheapest)
    rw.unsupported(fmt::format("{} has no instruction for that", rw.target().name), stmt);

  const ir::Sym local = ir::make_symbol({.name = args.text("name", assign->buffer->name + "_lanes"),
                                         .role = ir::Role::Local,
                                         .type = total.type(),
                                         .where = stmt->origin.where,
                                         .is_scratch = true});
  const Expr lanes = ir::load(local, {});
  const ir::Stmt call = ir::with_node(stmt, ir::Call{cheapest, {row, lanes}});
  rw.require(checker::callable(rw.context(site), call));
  const auto storing = [&](const Expr& value) {
    return rw.make(ir::Assign{assign->buffer, assign->index, value}, stmt);
  };
  // A conditional update writes only where it changes the element, so this one must too.
  const ir::Stmt merge =
      plain != nullptr
          ? storing(checker::wrapping(ir::op(step.combiner, {total, lanes})))
          : rw.make(ir::If{step.combiner == OpKind::Max ? lanes > total : lanes < total,
                           {storing(lanes)}},
                    stmt);
  rw.replace(site, {rw.make(ir::Alloc{local}, stmt), call, merge});
  return {handle(call)};
}

}  // namespace

Primitive reduce_lanes_primitive() {
  return Primitive{"reduce_lanes", reduce_lanes,
                   "Do a loop that merges the lanes of a register, as `partial` leaves one, with "
                   "the target's cheapest instruction that combines each lane once by the same "
                   "operator. Floats need `reassociate`."}
      .param("loop", Kind::Loop, "its handle goes to the instruction")
      .option("name", Kind::Name, "of the local for the instruction's result")
      .returns("the instruction");
}

}  // namespace lw::rewrites
