#include "engine/loop_forms.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "checker/effects.h"
#include "engine/run.h"
#include "ir/target.h"
#include "ir/traverse.h"
#include "rewrites/schedule.h"
#include "support/diagnostic.h"

namespace lw::engine {
namespace {

using rewrites::Handle;

constexpr std::size_t kMostAttempts = 64;

/// Applies a primitive wherever it is proposed and proved, until there is no new place.
class Greedy {
 public:
  using Place = std::vector<ir::StmtId>;

  explicit Greedy(rewrites::Schedule& schedule) : schedule_(schedule) {}

  /// `propose` gives the places within one block, whose loop is null at the top level.
  void apply(std::string_view name,
             const std::function<std::vector<Place>(const ir::Stmt&, const ir::Block&)>& propose) {
    const rewrites::Primitive& primitive =
        *std::ranges::find(rewrites::primitives(), name, &rewrites::Primitive::name);
    std::set<Place> tried;
    while (tried.size() < kMostAttempts) {
      std::vector<Place> places = propose(nullptr, schedule_.kernel().body);
      ir::walk(schedule_.kernel().body, [&](const ir::Stmt& stmt) {
        for (const ir::Block* block : ir::blocks(stmt))
          std::ranges::copy(propose(ir::as<ir::For>(stmt) != nullptr ? stmt : nullptr, *block),
                            std::back_inserter(places));
      });
      const auto next = std::ranges::find_if(
          places, [&](const Place& place) { return tried.insert(place).second; });
      if (next == places.end()) return;
      rewrites::List arguments;
      for (const ir::StmtId id : *next) arguments.push_back({Handle{id}});
      try {
        schedule_.apply(primitive, arguments);
      } catch (const Failure& failure) {
        if (failure.diagnostic.problem == Problem::Internal) throw;
      }
    }
  }

 private:
  rewrites::Schedule& schedule_;
};

/// For each array, the first dimension that the loop walks; a loop over tiles walks what the loop
/// within a tile does. Loops over the same data get the same key, however they are named.
std::vector<std::size_t> key_of(const ir::Kernel& kernel, const ir::Stmt& stmt) {
  const ir::For& loop = *ir::as<ir::For>(stmt);
  std::vector<ir::Sym> counters = {loop.counter};
  const auto moves = [&](const ir::Expr& index) {
    return std::ranges::any_of(
        counters, [&](const ir::Sym& counter) { return ir::mentions(index, counter); });
  };
  ir::walk(loop.body, [&](const ir::Stmt& inner) {
    const auto* within = ir::as<ir::For>(inner);
    if (within != nullptr && moves(within->lower)) counters.push_back(within->counter);
  });
  std::vector<std::size_t> key(kernel.parameters.size(), SIZE_MAX);
  for (const checker::Access& access : checker::accesses(loop.body)) {
    const auto dimension = std::ranges::find_if(access.index, moves);
    if (access.buffer->role != ir::Role::Array || dimension == access.index.end()) continue;
    std::size_t& entry = key[checker::equiv::position_of(kernel, access.buffer)];
    entry = std::min(entry, static_cast<std::size_t>(dimension - access.index.begin()));
  }
  return key;
}

std::size_t signed_operations(const ir::Block& body) {
  std::size_t count = 0;
  ir::transform(body, [&](const ir::Expr& expr) {
    const auto* operation = expr.as<ir::Op>();
    if (operation != nullptr && operation->kind <= ir::OpKind::Mul && ir::is_signed(expr.type()))
      ++count;
    return expr;
  });
  return count;
}

}  // namespace

std::string_view describe(LoopForm form) {
  switch (form) {
    case LoopForm::Sorted: return "after interchanging loops";
    case LoopForm::Fused: return "after fusing loops";
    case LoopForm::Distributed: break;
  }
  return "after distributing loops";
}

std::optional<ir::Kernel> placed(ir::Kernel kernel, const checker::equiv::Placement& placement) {
  for (std::size_t p = 0; p < placement.size(); ++p) {
    if (placement[p] == p) continue;
    const ir::Sym gone = kernel.parameters[p];
    const ir::Sym home = kernel.parameters[placement[p]];
    if (!kernel.obligations.empty()) return std::nullopt;
    if (gone->role != ir::Role::Array) {
      kernel.body = ir::substitute(kernel.body, {{gone, ir::var(home)}});
      continue;
    }
    if (gone->rank() != 1 || home->rank() != 1 || gone->shape[0] || home->shape[0])
      return std::nullopt;
    ir::Symbol merged = *home;
    merged.read_only = home->read_only && gone->read_only;
    const ir::Sym both = ir::make_symbol(std::move(merged));
    for (const ir::Sym& each : {gone, home})
      kernel.body = ir::redirect(kernel.body, each, both,
                                 [](const std::vector<ir::Expr>& index) { return index; });
    kernel.replace_parameter(home, both);
  }
  return kernel;
}

std::optional<Reformed> reformed(const ir::Kernel& as_read, LoopForm form,
                                 checker::Solver& solver) {
  using Places = std::vector<Greedy::Place>;
  const ir::Target plain;
  try {
    rewrites::Schedule schedule(as_read, plain, solver);
    Greedy greedy(schedule);
    if (form == LoopForm::Distributed) {
      greedy.apply("fission", [](const ir::Stmt& loop, const ir::Block& block) {
        Places places;
        for (std::size_t i = 1; loop && i < block.size(); ++i) {
          if (ir::as<ir::Alloc>(block[i - 1]) == nullptr) places.push_back({block[i - 1]->id});
        }
        return places;
      });
    }
    greedy.apply("reorder", [&](const ir::Stmt& loop, const ir::Block& block) {
      const bool is_nest = loop && block.size() == 1 && ir::as<ir::For>(block[0]) != nullptr;
      return is_nest && key_of(schedule.kernel(), block[0]) < key_of(schedule.kernel(), loop)
                 ? Places{{block[0]->id, loop->id}}
                 : Places{};
    });
    if (form == LoopForm::Fused) {
      greedy.apply("fuse", [](const ir::Stmt&, const ir::Block& block) {
        Places places;
        for (std::size_t i = 1; i < block.size(); ++i) {
          if (ir::as<ir::For>(block[i - 1]) != nullptr && ir::as<ir::For>(block[i]) != nullptr)
            places.push_back({block[i - 1]->id, block[i]->id});
        }
        return places;
      });
    }
    return Reformed{schedule.kernel(), schedule.steps() > 0,
                    signed_operations(schedule.kernel().body) >= signed_operations(as_read.body)};
  } catch (const Failure& failure) {
    if (failure.diagnostic.problem == Problem::Internal) throw;
    return std::nullopt;
  }
}

std::optional<ir::Kernel> lifted(const EquivSide& side, const std::vector<ir::OptIn>& allowed) {
  std::string script = fmt::format("local k = kernel([==[{}]==])\n", side.name);
  for (const ir::OptIn opt_in : allowed) script += fmt::format("k:allow('{}')\n", ir::name(opt_in));
  try {
    const Outcome outcome = run({.source = side.file->path,
                                 .script = "<lift>",
                                 .target = "scalar",
                                 .compiler_flags = side.flags,
                                 .source_libraries = side.libraries,
                                 .script_text = script + "k:lift()\n"});
    const std::vector<backends::Scheduled>& regions = outcome.versions.at(0).kernels;
    const bool is_whole = regions.size() == 1 && !outcome.runs.at(0).functions.at(0).obstacle;
    if (!is_whole || regions[0].after.body == regions[0].before.body) return std::nullopt;
    return regions[0].after;
  } catch (const Failure&) {
    return std::nullopt;
  }
}

}  // namespace lw::engine
