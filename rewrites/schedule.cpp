#include "rewrites/schedule.h"

#include <fmt/core.h>

#include "checker/gpu.h"
#include "checker/prepare.h"
#include "checker/program.h"
#include "checker/unit.h"
#include "ir/kernel_source.h"
#include "ir/print.h"
#include "ir/target.h"
#include "ir/traverse.h"
#include "ir/verify.h"
#include "rewrites/rewrite.h"
#include "rewrites/selector.h"

namespace lw::rewrites {
namespace {

constexpr int kMostSteps = 20000;
constexpr std::size_t kLookBack = 4;

}  // namespace

Schedule::Schedule(ir::Kernel as_read, const ir::Target& target, checker::Solver& solver)
    : target_(&target), solver_(&solver) {
  ir::StmtId highest = 0;
  ir::walk(as_read.body, [&](const ir::Stmt& stmt) { highest = std::max(highest, stmt->id); });
  if (as_read.source) {
    for (const ir::SourceStatement& statement : as_read.source->statements) {
      for (const ir::StmtId id : statement.ids) highest = std::max(highest, id);
    }
  }
  sources_.resize(highest + 1);
  state_.original = checker::prepare(as_read, solver);
  state_.current = state_.original;
  state_.as_read = std::move(as_read);
  first_state_ = state_;
}

List Schedule::apply(const Primitive& primitive, List arguments) {
  if (steps() >= kMostSteps)
    fail(Problem::BadInput, fmt::format("a schedule may have at most {} steps", kMostSteps));
  Step step{&primitive, bound(primitive, std::move(arguments)), kernel().body, steps() + 1,
            state_.last};
  State before = state_;
  List results;
  try {
    Rewrite rewrite(*this);
    results = primitive.apply(rewrite, step.arguments);
    if (target_->unit) rewrite.require(checker::configured(entry(), kernel().body));
  } catch (...) {
    state_ = std::move(before);
    throw;
  }
  state_.last = std::make_shared<const Step>(std::move(step));
  // Simplification may have shown that something just made can never run.
  for (Value& result : results) {
    if (const auto* handle = result.as<Handle>(); handle != nullptr && !find(*handle)) result = {};
  }
  return results;
}

List Schedule::ask(const Primitive& query, List arguments) {
  Rewrite rewrite(*this);
  return query.apply(rewrite, bound(query, std::move(arguments)));
}

Arguments Schedule::bound(const Primitive& primitive, List arguments) const {
  return {primitive, std::move(arguments),
          [&](const Value& name, Kind kind) { return resolve(name, kind); }};
}

void Schedule::prove() const {
  if (kernel().body == state_.original.body) return;
  ir::verify(kernel().body, kernel().parameters);
  const std::string refusal = fmt::format("cannot accept the scheduled '{}'", kernel().name);
  require(checker::fits_gpu(entry(), *target_, kernel().body), refusal);
  require(checker::well_formed(entry(), kernel().body), refusal);
}

std::optional<ir::Site> Schedule::find(Handle handle) const {
  while (state_.merged.contains(handle.id)) handle.id = state_.merged.at(handle.id);
  const ir::Block& body = kernel().body;
  const std::size_t start = last_found_ - std::min(last_found_, kLookBack);
  for (std::size_t tried = 0; tried < body.size(); ++tried) {
    const std::size_t position = (start + tried) % body.size();
    std::optional<ir::Site> site = ir::locate({body[position]}, handle.id);
    if (!site) continue;
    last_found_ = position;
    site->root = body;
    if (site->path.empty()) {
      site->siblings = body;
      site->position = position;
    }
    return site;
  }
  return std::nullopt;
}

ir::Site Schedule::site(Handle handle) const {
  std::optional<ir::Site> found = find(handle);
  if (!found)
    fail(Problem::BadInput,
         "this handle's statement no longer exists: a rewrite removed it, or k:try undid it");
  return std::move(*found);
}

Handle Schedule::resolve(const Value& name, Kind kind) const {
  if (const auto* selector = name.as<std::string>())
    return {select_one(kernel().body, *selector, kind)->id};
  const ir::Stmt stmt = site(std::get<Handle>(name.data)).stmt();
  if ((kind == Kind::Loop && ir::as<ir::For>(stmt) == nullptr) ||
      (kind == Kind::Local && ir::as<ir::Alloc>(stmt) == nullptr)) {
    fail(Problem::BadInput, fmt::format("'{}' is not a {}", ir::headline(stmt),
                                        kind == Kind::Loop ? "loop" : "declaration"));
  }
  return {stmt->id};
}

bool Schedule::descends_from(ir::StmtId id, Handle handle) const {
  while (state_.merged.contains(handle.id)) handle.id = state_.merged.at(handle.id);
  while (id != 0 && id != handle.id) id = sources_.at(id);
  return id != 0;
}

}  // namespace lw::rewrites
