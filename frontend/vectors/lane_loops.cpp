#include "frontend/vectors/lane_loops.h"

#include "frontend/variables.h"
#include "ir/polynomial.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

using ir::Expr;

/// Any two lanes have a pattern, so a shorter loop must cover the whole vector.
constexpr std::size_t kFewestIterations = 4;
constexpr std::size_t kLongestPeriod = 4;

/// One loop: the statements of an iteration, each as `condition ? target : value`.
struct Pattern {
  std::vector<Expr> body;
  std::size_t iterations = 0;
};

Pattern find_pattern(std::span<const Expr> stores, std::size_t period, const Expr& lane) {
  Pattern pattern;
  for (std::size_t next = 1; (next + 1) * period <= stores.size(); ++next) {
    std::vector<Expr> body;
    for (std::size_t i = 0; i < period; ++i) {
      body.push_back(
          generalised(stores[i], stores[next * period + i], static_cast<std::int64_t>(next), lane));
      if (!body.back()) return pattern;
    }
    if (next > 1 && !ir::same(body, pattern.body)) break;
    pattern = {std::move(body), next + 1};
  }
  return pattern;
}

void emit_store(Reading& reading, const Expr& store, const SourceRange& where, ir::Block& block) {
  const std::vector<Expr>& parts = ir::children(store);
  const auto& [buffer, index] = *parts[1].as<ir::Load>();
  if (ir::constant(parts[0]) == 1)
    return reading.emit(block, where, ir::Assign{buffer, index, parts[2]});
  const ir::StmtId id = reading.next_id();
  ir::If branch{parts[0]};
  reading.emit(branch.then, where, ir::Assign{buffer, index, parts[2]});
  block.push_back(ir::make_stmt(id, reading.origin(where), std::move(branch)));
}

bool may_be_same(const ir::Load& a, const ir::Load& b) {
  if (a.buffer != b.buffer)
    return a.buffer->role == ir::Role::Array && b.buffer->role == ir::Role::Array;
  return llvm::all_of(llvm::zip(a.index, b.index), [](const auto& pair) {
    return ir::constant_difference(std::get<0>(pair), std::get<1>(pair)).value_or(0) == 0;
  });
}

/// Whether `value` may read what the lanes before `lane` store.
bool may_see_earlier(const std::vector<Expr>& targets, std::size_t lane, const Expr& value) {
  return ir::contains(value, [&](const Expr& part) {
    const auto* element = part.as<ir::Load>();
    return element != nullptr && !ir::same(part, targets[lane]) &&
           llvm::any_of(llvm::ArrayRef(targets).take_front(lane), [&](const Expr& target) {
             return may_be_same(*element, *target.as<ir::Load>());
           });
  });
}

std::vector<LaneStore> stores_of(const std::vector<Expr>& targets, const Vector& value) {
  std::vector<LaneStore> stores;
  for (const auto& [target, lane] : llvm::zip_equal(targets, value.lanes)) {
    if (!ir::same(target, lane) || reads_arrays(target))
      stores.push_back({ir::boolean(true), target, lane});
  }
  return stores;
}

}  // namespace

ir::Block& prefix_of(const Reading& reading, const clang::Expr* use) {
  if (reading.prefix == nullptr) {
    reading.parsed.refuse(use, "vector code that takes statements, under '?:', '&&' or '||'",
                          "keep its value in a variable");
  }
  return *reading.prefix;
}

void emit_lanes(Reading& reading, std::span<const LaneStore> stores, const SourceRange& where,
                ir::Block& block) {
  std::vector<Expr> all;
  for (const auto& [condition, target, value] : stores)
    all.push_back(ir::select(condition, target, value));
  for (std::span<const Expr> rest = all; !rest.empty();) {
    const ir::Sym lane = ir::make_counter("lane");
    Pattern pattern;
    for (std::size_t period = 1; period <= kLongestPeriod && pattern.body.empty(); ++period) {
      pattern = find_pattern(rest, period, ir::var(lane));
      if (pattern.iterations < kFewestIterations && pattern.iterations != all.size()) pattern = {};
    }
    if (pattern.body.empty()) {
      emit_store(reading, rest.front(), where, block);
      rest = rest.subspan(1);
      continue;
    }
    const ir::StmtId id = reading.next_id();
    ir::Origin origin = reading.origin(where);
    ir::For loop{lane, 0, static_cast<std::int64_t>(pattern.iterations)};
    for (const Expr& store : pattern.body) emit_store(reading, store, where, loop.body);
    block.push_back(ir::make_stmt(id, std::move(origin), std::move(loop)));
    rest = rest.subspan(pattern.iterations * pattern.body.size());
  }
}

Vector saved(Reading& reading, const Vector& value, const clang::Expr* use) {
  if (llvm::all_of(value.lanes, is_constant) && value.is_typeless) return value;
  const SourceRange where = reading.parsed.where(use);
  const ir::Sym local = ir::make_symbol({.name = "lanes",
                                         .role = ir::Role::Local,
                                         .type = value.type(),
                                         .where = where,
                                         .shape = {Expr(std::ssize(value.lanes))}});
  Vector copy{.is_typeless = value.is_typeless};
  for (std::int64_t lane = 0; lane < std::ssize(value.lanes); ++lane)
    copy.lanes.push_back(ir::load(local, {Expr(lane)}));
  reading.emit(prefix_of(reading, use), where, ir::Alloc{local});
  emit_lanes(reading, stores_of(copy.lanes, value), where, *reading.prefix);
  return copy;
}

Expr saved(Reading& reading, const Expr& value, const clang::Expr* use) {
  const SourceRange where = reading.parsed.where(use);
  const bool is_index = value.type() == ir::Type::Index;
  const Expr stored = is_index ? ir::narrow(ir::Type::I64, value) : value;
  const ir::Sym local =
      declare_local(reading, "scalar", stored.type(), where, prefix_of(reading, use));
  reading.emit(*reading.prefix, where, ir::Assign{local, {}, stored});
  return ir::cast(value.type(), ir::load(local, {}));
}

Vector made_cheap(Reading& reading, const Vector& value, const clang::Expr* use) {
  const auto is_free = [](const Expr& lane) { return is_cheap(lane) && !reads_arrays(lane); };
  return llvm::all_of(value.lanes, is_free) ? value : saved(reading, value, use);
}

Vector in_lanes(Reading& reading, const Vector& value, ir::Type type, const clang::Expr* use) {
  const bool repeats =
      ir::bytes(type) < ir::bytes(value.type()) && !llvm::all_of(value.lanes, is_cheap);
  return viewed(repeats ? saved(reading, value, use) : value, type);
}

void store_lanes(Reading& reading, const std::vector<Expr>& targets, const Vector& value,
                 const clang::Expr* use) {
  Vector stored = in_lanes(reading, value, targets.front().type(), use);
  bool needs_copy = false;
  for (std::size_t lane = 1; lane < targets.size(); ++lane) {
    needs_copy = needs_copy || may_see_earlier(targets, lane, stored.lanes[lane]);
    for (const Expr& subscript : ir::children(targets[lane])) {
      if (!reads_arrays(subscript) && !may_see_earlier(targets, lane, subscript)) continue;
      reading.parsed.refuse(use, "a store of a vector at an offset that it may change",
                            "keep the offset in a local");
    }
  }
  if (needs_copy) stored = saved(reading, stored, use);
  emit_lanes(reading, stores_of(targets, stored), reading.parsed.where(use),
             prefix_of(reading, use));
}

}  // namespace lw::frontend
