#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "checker/coverage.h"
#include "checker/dependence.h"
#include "ir/polynomial.h"
#include "ir/simplify.h"
#include "rewrites/footprint.h"
#include "rewrites/loops.h"
#include "rewrites/primitives/all.h"
#include "rewrites/storage.h"

namespace lw::rewrites {
namespace {

using checker::Access;
using checker::Instance;
using ir::Expr;

/// For each counter, what a subscript adds to it.
using Offsets = std::map<ir::Sym, Expr>;

/// The statements that fill a local, and what runs after they start.
struct Production {
  ir::Site consumer;  ///< Of the loop, or of the statement around it that is beside the producers.
  ir::Block producers;
  ir::Block others;  ///< Up to the consumer, and with it.
};

bool writes(const ir::Stmt& stmt, const ir::Sym& buffer) {
  return std::ranges::count(ir::written_buffers({stmt}), buffer) > 0;
}

/// A buffer other than `own` that `stmt` writes and does not declare; null if there is none.
ir::Sym side_effect(const ir::Stmt& stmt, const ir::Sym& own) {
  std::vector<ir::Sym> written = ir::written_buffers({stmt});
  std::erase(written, own);
  ir::walk({stmt}, [&](const ir::Stmt& inner) {
    if (const auto* alloc = ir::as<ir::Alloc>(inner)) std::erase(written, alloc->buffer);
  });
  return written.empty() ? nullptr : written.front();
}

Production find_production(const Rewrite& rw, const ir::Site& loop, const ir::Sym& buffer) {
  for (ir::Site site = loop;; site = rw.site(handle(site.parent()))) {
    if (writes(site.stmt(), buffer) && site.stmt() == loop.stmt())
      rw.unsupported("this loop writes it too", site.stmt());
    Production found{site};
    for (const ir::Stmt& stmt : site.before()) {
      if (writes(stmt, buffer)) {
        found.producers.push_back(stmt);
      } else if (!found.producers.empty()) {
        found.others.push_back(stmt);
      }
    }
    found.others.push_back(site.stmt());
    if (!found.producers.empty()) return found;
    if (site.path.empty()) rw.unsupported("nothing before this loop writes it", loop.stmt());
  }
}

/// Requires that the producers would compute the same, and do nothing else, anywhere in the
/// consumer.
void require_movable(const Rewrite& rw, const Production& production, const ir::Sym& buffer) {
  for (const ir::Stmt& stmt : production.producers) {
    if (const ir::Sym other = side_effect(stmt, buffer)) {
      rw.unsupported(fmt::format("this also writes '{}'", other->name), stmt,
                     "k:fission separates the two; k:move brings a temporary inside");
    }
  }
  rw.require(checker::no_conflict(
      rw.context(production.consumer), production.producers, production.others,
      [](const Instance&, const Instance& b) { return ir::boolean(b.access().is_write); },
      "an element would have changed before it is used again"));
}

/// The loops of the producers that step through one dimension. Leaving out some of their iterations
/// leaves out exactly the work on some values of that subscript. None unless all accesses have one.
Offsets loops_over(const ir::Block& producers, const ir::Sym& buffer, std::size_t dimension) {
  std::vector<ir::Sym> separable;
  ir::walk(producers, [&](const ir::Stmt& stmt) {
    if (ir::as<ir::For>(stmt) != nullptr && !side_effect(stmt, buffer))
      separable.push_back(loop_of(stmt).counter);
  });
  Offsets offsets;
  const std::vector<Access> uses = checker::accesses_to(producers, buffer);
  for (const Access& access : uses) {
    const Expr& subscript = access.index[dimension];
    std::vector<ir::Sym> counters;
    for (const ir::Enclosure& enclosure : access.path) {
      const auto* loop = ir::as<ir::For>(enclosure.owner);
      if (loop != nullptr && ir::mentions(subscript, loop->counter))
        counters.push_back(loop->counter);
    }
    if (counters.size() != 1 || std::ranges::count(separable, counters[0]) == 0) return {};
    const Expr offset = ir::simplify(subscript - ir::var(counters[0]));
    if (ir::mentions(offset, counters[0]) || ir::can_trap(offset)) return {};
    if (ir::constant_difference(offsets.try_emplace(counters[0], offset).first->second, offset) !=
        0)
      return {};
  }
  // Inside such a loop, no other may choose the subscript.
  const auto is_chosen = [&](const ir::Enclosure& enclosure) {
    const auto* loop = ir::as<ir::For>(enclosure.owner);
    return loop != nullptr && offsets.contains(loop->counter);
  };
  for (const Access& access : uses) {
    if (std::ranges::count_if(access.path, is_chosen) != 1) return {};
  }
  return offsets;
}

/// A loop whose iteration `i` has to itself the subscripts from `height * i + first` up to those of
/// the next, as one that writes two rows at a time does.
struct Bands {
  ir::Sym counter;
  std::int64_t height;
  std::int64_t first;
};

/// The one such loop that holds all accesses, if there is one.
std::optional<Bands> bands_over(const ir::Block& producers, const ir::Sym& buffer,
                                std::size_t dimension) {
  const std::vector<Access> uses = checker::accesses_to(producers, buffer);
  for (const ir::Enclosure& enclosure : uses.front().path) {
    const auto* loop = ir::as<ir::For>(enclosure.owner);
    if (loop == nullptr || side_effect(enclosure.owner, buffer)) continue;
    std::set<std::int64_t> heights;
    std::set<std::int64_t> offsets;
    const bool is_regular = std::ranges::all_of(uses, [&](const Access& use) {
      const auto parts = ir::Polynomial(use.index[dimension]).linear_in(loop->counter);
      if (!parts || !parts->slope.constant() || !parts->rest.constant()) return false;
      heights.insert(*parts->slope.constant());
      offsets.insert(*parts->rest.constant());
      return true;
    });
    if (is_regular && heights.size() == 1 &&
        ir::Wide{*offsets.rbegin()} - *offsets.begin() < *heights.begin())
      return Bands{loop->counter, *heights.begin(), *offsets.begin()};
  }
  return std::nullopt;
}

/// Below `first`, division rounds the wrong way; the proof of initialisation then refuses.
ir::Block narrowed(const ir::Block& producers, const Bands& bands, const checker::Bounds& needed) {
  return ir::transform_stmts(producers, [&](const ir::Stmt& stmt) {
    const auto* loop = ir::as<ir::For>(stmt);
    if (loop == nullptr || loop->counter != bands.counter) return stmt;
    return with_range(stmt, ir::max((needed.low - bands.first) / bands.height, loop->lower),
                      ir::min((needed.high - bands.first) / bands.height + 1, loop->upper));
  });
}

ir::Block narrowed(const ir::Block& producers, const Offsets& offsets,
                   const checker::Bounds& needed) {
  return ir::transform_stmts(producers, [&](const ir::Stmt& stmt) {
    const auto* loop = ir::as<ir::For>(stmt);
    if (loop == nullptr || !offsets.contains(loop->counter)) return stmt;
    const Expr& offset = offsets.at(loop->counter);
    return with_range(stmt, ir::max(needed.low - offset, loop->lower),
                      ir::min(needed.high - offset + 1, loop->upper));
  });
}

/// Cuts `producers` down to what the statements from `first` on read, and gives the elements that
/// the two then touch.
std::vector<checker::Bounds> narrow(const Rewrite& rw, const ir::Site& first, const ir::Sym& buffer,
                                    ir::Block& producers) {
  const checker::Context context = rw.context(first);
  const std::vector<Access> reads = checker::accesses_to(first.siblings, buffer);
  std::vector<checker::Bounds> box(buffer->rank());
  bool is_narrowed = box.empty();
  for (std::size_t d = 0; d < box.size(); ++d) {
    const Offsets offsets = loops_over(producers, buffer, d);
    if (!offsets.empty()) {
      box[d] = footprint(rw, context, reads, d);
      producers = narrowed(producers, offsets, box[d]);
      is_narrowed = true;
    } else if (const std::optional<Bands> bands = bands_over(producers, buffer, d)) {
      producers = narrowed(producers, *bands, footprint(rw, context, reads, d));
      is_narrowed = true;
    }
  }
  if (!is_narrowed) {
    rw.unsupported("no loop here computes one element or row at a time, so all would run each time",
                   producers.front(), "split and vectorize the producer afterwards");
  }
  const std::vector<Access> all =
      checker::accesses_to(ir::concat(producers, first.siblings), buffer);
  for (std::size_t d = 0; d < box.size(); ++d) {
    if (!box[d].low) box[d] = footprint(rw, context, all, d);
  }
  return box;
}

/// `block` on a new local that holds just `box`. Dimensions of one element are dropped.
ir::Block in_own_local(Rewrite& rw, const ir::Site& first, const ir::Block& block,
                       const std::vector<checker::Bounds>& box, const std::string& name) {
  const ir::Sym& buffer = ir::as<ir::Alloc>(block.front())->buffer;
  ir::Symbol part = *buffer;
  part.name = name;
  part.is_scratch = true;
  part.shape.clear();
  std::vector<std::size_t> kept;
  for (std::size_t d = 0; d < box.size(); ++d) {
    const Expr size = ir::simplify(box[d].high - box[d].low + 1);
    if (ir::constant(size) == 1 && !(d + 1 == box.size() && is_operand(block, buffer))) continue;
    kept.push_back(d);
    part.shape.push_back(extent_for(rw, first, size));
  }
  part.written_rank = kept.size();
  return ir::redirect(block, buffer, ir::make_symbol(std::move(part)), [&](const auto& index) {
    std::vector<Expr> inside;
    inside.reserve(kept.size());
    for (const std::size_t d : kept) inside.push_back(index[d] - box[d].low);
    return inside;
  });
}

/// Whether nothing but the producers and `loop` uses the local.
bool serves_only(const Production& production, const ir::Stmt& loop, const ir::Sym& buffer) {
  const ir::Block users = ir::concat(production.producers, {loop});
  const auto count = [&](const ir::Block& block) {
    std::size_t uses = 0;
    ir::walk(block, [&](const ir::Stmt& stmt) {
      if (ir::as<ir::Opaque>(stmt) != nullptr) ++uses;
      for (const Expr& expr : ir::expressions(stmt)) uses += ir::mentions(expr, buffer) ? 1 : 0;
    });
    return uses;
  };
  const bool is_in_bounds = ir::mentions(loop_of(loop).upper - loop_of(loop).lower, buffer);
  return !is_in_bounds && count(users) == count(production.consumer.root);
}

List recompute(Rewrite& rw, const Arguments& args) {
  const ir::Stmt alloc = rw.site(args["local"]).stmt();
  const ir::Sym buffer = ir::as<ir::Alloc>(alloc)->buffer;
  const ir::Site site = rw.site(args["loop"]);
  const ir::Stmt& loop = site.stmt();
  const ir::Block& body = loop_of(loop).body;
  if (!ir::mentions(body, buffer))
    fail(Problem::BadInput, fmt::format("{} does not use {}", quoted(loop), quoted(alloc)));
  rw.intend(fmt::format("compute {} inside {}", quoted(alloc), quoted(loop)));
  if (buffer->memory) rw.unsupported("it is in registers", alloc);
  const Production production = find_production(rw, site, buffer);
  require_movable(rw, production, buffer);

  const bool moves = serves_only(production, loop, buffer);
  const ir::Site first = rw.site(handle(body.front()));
  ir::Block producers = production.producers;
  if (!moves) {
    for (ir::Stmt& stmt : producers) stmt = plain_copy(rw, stmt);
  }
  const std::vector<checker::Bounds> box = narrow(rw, first, buffer, producers);
  const ir::Block computed = ir::concat(producers, body);
  const std::vector<Access> uses = checker::accesses_to(computed, buffer);
  for (const Access& use : uses) {
    if (use.is_write) continue;
    rw.require(checker::initialised(
        rw.context(first), use, uses,
        {"initialisation", "this could read an element that is not computed again",
         use.stmt->origin.where}));
  }

  const ir::Stmt declaration = moves ? alloc : rw.make(ir::Alloc{buffer}, alloc);
  const std::string name = args.text("name", buffer->name + (moves ? "" : "_local"));
  const ir::Block next = in_own_local(rw, first, ir::concat({declaration}, computed), box, name);
  ir::Block root = ir::splice(site, 1, {ir::with_body(loop, {})});
  if (moves) root = ir::splice(ir::locate(root, alloc->id).value(), 1, {});
  // The proof takes arrays as apart, which only the region's guard tests. So a producer that stays
  // is renewed, and the region then reaches back to it.
  for (const ir::Stmt& stmt : production.producers) {
    root = ir::splice(ir::locate(root, stmt->id).value(), 1,
                      moves ? ir::Block() : ir::Block{ir::with_node(stmt, stmt->node)});
  }
  root = ir::splice(ir::locate(root, loop->id).value(), 1, {ir::with_body(loop, next)});

  // The edit covers the block that declares the local.
  ir::Site whole = rw.site(args["local"]);
  const ir::Stmt outermost =
      whole.path.size() < site.path.size() ? site.path[whole.path.size()].owner : loop;
  whole.position = 0;
  rw.replace(whole, ir::locate(root, outermost->id).value().siblings, whole.siblings.size());

  List handles = {handle(declaration)};
  for (const ir::Stmt& stmt : producers) handles.push_back(handle(stmt));
  return handles;
}

}  // namespace

Primitive recompute_primitive() {
  return Primitive{
      "recompute", recompute,
      "In each iteration of a loop, compute the part of a local that the iteration reads, into a "
      "local of that size. The part is inferred, and parts may overlap. The statements that "
      "write the local before the loop are moved if nothing else needs them, and else copied."}
      .param("local", Kind::Local,
             "written by loops whose counters are its subscripts, or by one that writes a few rows "
             "at a time")
      .param("loop", Kind::Loop, "reads it")
      .option("name", Kind::Name, "of the new local; by default the old, with `_local` for a copy")
      .returns("the new declaration, then each statement that computes it");
}

}  // namespace lw::rewrites
