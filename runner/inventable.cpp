#include "runner/inventable.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "ir/globals.h"
#include "ir/interval.h"
#include "ir/kernel_source.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"

namespace lw::runner {
namespace {

/// A table of this many entries is easily made.
constexpr ir::Wide kWidestHarmlessRange = 1 << 16;

/// For each buffer that may hold arbitrary values, the array that they come from.
using Sources = std::map<ir::Sym, ir::Sym>;

/// Null if the value is confined. A clamp or a remainder is taken to confine it.
ir::Sym unconfined_source(const ir::Expr& expr, const Sources& sources) {
  if (!ir::is_float(expr.type())) {
    const ir::Interval range = ir::interval(expr);
    if (range.high - range.low <= kWidestHarmlessRange) return nullptr;
  }
  if (const auto* load = expr.as<ir::Load>()) {
    const auto found = sources.find(load->buffer);
    return found == sources.end() ? nullptr : found->second;
  }
  for (const ir::OpKind kind : {ir::OpKind::Min, ir::OpKind::Rem}) {
    if (ir::as_op(expr, kind) != nullptr) return nullptr;
  }
  for (const ir::Expr& child : ir::children(expr)) {
    if (ir::Sym source = unconfined_source(child, sources)) return source;
  }
  return nullptr;
}

Sources find_sources(const KernelPair& kernel) {
  Sources sources;
  for (const ir::Sym& parameter : kernel.before.parameters) {
    if (parameter->role == ir::Role::Array &&
        std::ranges::count(kernel.after.ranges, parameter, &ir::ValueRange::array) == 0) {
      sources.emplace(parameter, parameter);
    }
  }
  for (std::size_t known = 0; known != sources.size();) {
    known = sources.size();
    ir::walk(kernel.before.body, [&](const ir::Stmt& stmt) {
      const auto* assign = ir::as<ir::Assign>(stmt);
      if (assign == nullptr) return;
      if (const ir::Sym source = unconfined_source(assign->value, sources)) {
        sources.emplace(assign->buffer, source);
      }
    });
  }
  return sources;
}

void collect_subscripts(const ir::Expr& expr, std::vector<ir::Expr>& subscripts) {
  for (const ir::Expr& child : ir::children(expr)) {
    if (expr.as<ir::Load>() != nullptr) subscripts.push_back(child);
    collect_subscripts(child, subscripts);
  }
}

void require_known_inputs(const KernelPair& kernel) {
  const Sources sources = find_sources(kernel);
  const std::string refusal = fmt::format("cannot invent inputs for '{}'", kernel.before.name);
  if (kernel.before.source && !kernel.before.source->why_not_callable.empty()) {
    throw Failure(
        {.problem = Problem::Unsupported,
         .message = fmt::format("{}: {}", refusal, kernel.before.source->why_not_callable),
         .where = kernel.before.where,
         .help = "call it from a file of your own, given with --driver"});
  }
  for (const ir::Sym& parameter : kernel.before.parameters) {
    if (!parameter->access && !ir::is_global(kernel.before, parameter)) continue;
    fail(Problem::Unsupported,
         fmt::format("{}: it uses '{}', which is no plain parameter", refusal, parameter->name),
         parameter->where);
  }
  ir::walk(kernel.before.body, [&](const ir::Stmt& stmt) {
    if (const auto* opaque = ir::as<ir::Opaque>(stmt)) {
      throw Failure({.problem = Problem::Unsupported,
                     .message = refusal + ": this statement may do anything",
                     .where = stmt->origin.where,
                     .details = {opaque->reason}});
    }
    std::vector<ir::Expr> indices;
    for (const ir::Expr& expr : ir::expressions(stmt)) {
      if (ir::as<ir::For>(stmt) != nullptr) indices.push_back(expr);
      collect_subscripts(expr, indices);
    }
    for (const ir::Expr& index : indices) {
      const ir::Sym source = unconfined_source(index, sources);
      if (!source) continue;
      throw Failure(
          {.problem = Problem::Unsupported,
           .message = fmt::format("{}: a subscript or bound comes from '{}', which has no range",
                                  refusal, source->name),
           .where = stmt->origin.where,
           .help = fmt::format("declare its values with lw::range({}, low, high)", source->name)});
    }
  });
}

}  // namespace

void require_inventable_inputs(const KernelPair& kernel) {
  try {
    require_known_inputs(kernel);
  } catch (Failure& failure) {
    std::string& help = failure.diagnostic.help;
    if (help.find("--driver") == std::string::npos) {
      help +=
          fmt::format("{}give --driver FILE, with a main() that calls it and prints the results",
                      help.empty() ? "" : ", or ");
    }
    throw;
  }
}

}  // namespace lw::runner
