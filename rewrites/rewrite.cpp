#include "rewrites/rewrite.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "checker/prepare.h"
#include "checker/program.h"
#include "checker/simplify.h"
#include "ir/pragma.h"
#include "ir/print.h"
#include "ir/verify.h"

namespace lw::rewrites {
namespace {

constexpr std::size_t kMostStatements = 50000;
constexpr std::size_t kDeepestNesting = 64;

std::size_t depth_of(const ir::Block& block) {
  std::size_t depth = 0;
  for (const ir::Stmt& stmt : block) {
    for (const ir::Block* inner : ir::blocks(stmt)) depth = std::max(depth, 1 + depth_of(*inner));
  }
  return depth;
}

bool changes_its_bounds(const ir::Stmt& stmt) {
  const auto* loop = ir::as<ir::For>(stmt);
  if (loop == nullptr || !(ir::reads_memory(loop->lower) || ir::reads_memory(loop->upper)))
    return false;
  return std::ranges::any_of(ir::written_buffers(loop->body), [&](const ir::Sym& buffer) {
    return ir::mentions(loop->lower, buffer) || ir::mentions(loop->upper, buffer);
  });
}

/// The outermost one, or null.
ir::Stmt parallel_loop_around(const ir::Site& site) {
  for (const ir::Enclosure& enclosure : site.path) {
    const auto* loop = ir::as<ir::For>(enclosure.owner);
    if (loop != nullptr && loop->level != ir::Level::Serial) return enclosure.owner;
  }
  return nullptr;
}

bool has_reduction_clause(const ir::Stmt& loop) {
  const auto& pragma = ir::as<ir::For>(loop)->pragma;
  return pragma && !pragma->permissions.empty();
}

bool has_atomics(const ir::Site& site, std::size_t count) {
  bool found = false;
  const auto first = site.siblings.begin() + static_cast<std::ptrdiff_t>(site.position);
  ir::walk({first, first + static_cast<std::ptrdiff_t>(count)}, [&](const ir::Stmt& stmt) {
    const auto* assign = ir::as<ir::Assign>(stmt);
    found = found || (assign != nullptr && assign->is_atomic);
  });
  return found;
}

/// Simplifies only what the edit made, so that the rest of the file keeps its text.
ir::Block simplify_changes(const checker::Context& context, const ir::Site& site,
                           const ir::Block& replacement) {
  ir::Block result;
  for (const ir::Stmt& stmt : replacement) {
    const bool is_untouched = std::ranges::count(site.siblings, stmt) > 0;
    result =
        ir::concat(std::move(result),
                   is_untouched ? ir::Block{stmt} : checker::simplify(context, ir::Block{stmt}));
  }
  return result;
}

}  // namespace

void require(const checker::Verdict& verdict, const std::string& message) {
  if (verdict) return;
  const bool is_refuted = verdict.kind == checker::Verdict::Kind::Refuted;
  throw Failure({.problem = is_refuted ? Problem::Unsafe : Problem::Undecided,
                 .message = message,
                 .rule = verdict.rule,
                 .notes = {verdict.note},
                 .help = verdict.help});
}

std::vector<ir::Sym> Rewrite::scope(const ir::Site& site) const {
  std::vector<ir::Sym> symbols = kernel().parameters;
  for (const ir::Enclosure& enclosure : site.path) {
    if (const auto* loop = ir::as<ir::For>(enclosure.owner)) symbols.push_back(loop->counter);
  }
  return symbols;
}

void Rewrite::require(const checker::Verdict& verdict) const {
  if (!verdict) rewrites::require(verdict, "cannot " + goal_);
}

void Rewrite::unsupported(const std::string& reason, const ir::Stmt& at, std::string help) const {
  throw Failure({.problem = Problem::Unsupported,
                 .message = "cannot " + goal_,
                 .notes = {{reason, at->origin.where}},
                 .help = std::move(help)});
}

ir::StmtId Rewrite::new_id(ir::StmtId source) {
  schedule_.sources_.push_back(source);
  return static_cast<ir::StmtId>(schedule_.sources_.size() - 1);
}

ir::Stmt Rewrite::make(ir::StmtKind node, const ir::Stmt& near) {
  return ir::make_stmt(new_id(0), {.where = near->origin.where, .step = schedule_.steps() + 1},
                       std::move(node));
}

ir::Block Rewrite::copy(const ir::Block& block) {
  std::unordered_map<const ir::Symbol*, ir::Sym> renewed;
  ir::walk(block, [&](const ir::Stmt& stmt) {
    if (const auto* opaque = ir::as<ir::Opaque>(stmt)) unsupported(opaque->reason, stmt);
    if (const auto* loop = ir::as<ir::For>(stmt))
      renewed[loop->counter.get()] = ir::make_symbol(*loop->counter);
    if (const auto* alloc = ir::as<ir::Alloc>(stmt))
      renewed[alloc->buffer.get()] = ir::make_symbol(*alloc->buffer);
  });
  const ir::Block renamed = ir::transform(block, [&](const ir::Expr& expr) {
    const auto* scalar = expr.as<ir::Var>();
    const auto* element = expr.as<ir::Load>();
    if (scalar != nullptr && renewed.contains(scalar->symbol.get()))
      return ir::var(renewed.at(scalar->symbol.get()));
    if (element != nullptr && renewed.contains(element->buffer.get()))
      return ir::load(renewed.at(element->buffer.get()), element->index);
    return expr;
  });
  return ir::transform_stmts(renamed, [&](const ir::Stmt& stmt) {
    ir::StmtKind node = stmt->node;
    if (auto* loop = std::get_if<ir::For>(&node)) loop->counter = renewed.at(loop->counter.get());
    if (auto* alloc = std::get_if<ir::Alloc>(&node))
      alloc->buffer = renewed.at(alloc->buffer.get());
    return ir::make_stmt(new_id(stmt->id), stmt->origin, std::move(node));
  });
}

void Rewrite::replace(const ir::Site& site, const ir::Block& replacement, std::size_t count) {
  if (site.path.size() + depth_of(replacement) > kDeepestNesting) {
    unsupported(fmt::format("statements would nest more than {} deep", kDeepestNesting),
                site.stmt());
  }
  const std::size_t added = ir::count_statements(replacement);
  // Each statement has an id, so a kernel with few ids needs no counting.
  if (schedule_.sources_.size() > kMostStatements && added > ir::count_statements({site.stmt()}) &&
      added + ir::count_statements(site.root) > kMostStatements) {
    unsupported(fmt::format("the kernel would have more than {} statements", kMostStatements),
                site.stmt());
  }
  ir::walk(replacement, [&](const ir::Stmt& stmt) {
    if (changes_its_bounds(stmt)) unsupported("this loop would write what its bounds read", stmt);
  });
  const checker::Context here = context(site);
  const ir::Block simple = simplify_changes(here, site, replacement);
  ir::verify(simple, kernel().parameters, site);
  require(checker::race_free(here, simple));
  ir::Block body = ir::splice(site, count, simple);
  // Elsewhere a step keeps to the elements that its iteration has to itself.
  if (const ir::Stmt threads = parallel_loop_around(site);
      threads && (has_atomics(site, count) || has_reduction_clause(threads))) {
    const ir::Site around = ir::locate(body, threads->id).value();
    require(checker::race_free(context(around), {around.stmt()}));
  }
  schedule_.state_.current.body = std::move(body);
}

void Rewrite::merge(const ir::Stmt& gone, const ir::Stmt& kept) {
  schedule_.state_.merged[gone->id] = kept->id;
}

void Rewrite::declare(const std::function<void(ir::Kernel&)>& add) {
  Schedule::State& state = schedule_.state_;
  if (has_edits()) {
    add(state.current);
    checker::require_consistent_facts(state.current, *schedule_.solver_);
  } else {
    add(state.as_read);
    state.original = checker::prepare(state.as_read, *schedule_.solver_);
    state.current = state.original;
  }
}

std::string quoted(const ir::Stmt& stmt) {
  if (const auto* loop = ir::as<ir::For>(stmt)) return "'" + loop->counter->name + "'";
  if (const auto* alloc = ir::as<ir::Alloc>(stmt)) return "'" + alloc->buffer->name + "'";
  return "'" + ir::headline(stmt) + "'";
}

ir::Stmt inheriting_comments(const ir::Stmt& stmt, const ir::Stmt& removed) {
  const ir::Comments& old = removed->origin.comments;
  ir::Comments comments = stmt->origin.comments;
  std::vector<std::string> lead = old.before;
  if (!old.beside.empty()) lead.push_back(old.beside);
  if (lead.empty() && old.after.empty()) return stmt;
  comments.before.insert(comments.before.begin(), lead.begin(), lead.end());
  comments.after.insert(comments.after.end(), old.after.begin(), old.after.end());
  return ir::with_comments(stmt, std::move(comments));
}

}  // namespace lw::rewrites
