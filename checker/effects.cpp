#include "checker/effects.h"

#include <algorithm>
#include <unordered_map>

#include "ir/hint.h"
#include "ir/target.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"

namespace lw::checker {
namespace {

bool declares(const ir::Block& block, const ir::Sym& local) {
  return std::ranges::any_of(block, [&](const ir::Stmt& stmt) {
    if (const auto* alloc = ir::as<ir::Alloc>(stmt)) return alloc->buffer == local;
    return std::ranges::any_of(ir::blocks(stmt),
                               [&](const ir::Block* inner) { return declares(*inner, local); });
  });
}

class Collector {
 public:
  /// With a buffer, collects only the accesses to it.
  explicit Collector(ir::Sym only) : only_(std::move(only)) {}

  void visit(const ir::Block& block) {
    for (const ir::Stmt& stmt : block) visit(stmt);
  }

  std::vector<Access> take() { return std::move(found_); }

 private:
  void visit(const ir::Stmt& stmt) {
    if (const auto* opaque = ir::as<ir::Opaque>(stmt)) {
      fail(Problem::Unsupported, opaque->reason, stmt->origin.where);
    } else if (const auto* alloc = ir::as<ir::Alloc>(stmt)) {
      depths_[alloc->buffer.get()] = path_.size();
    } else if (const auto* call = ir::as<ir::Call>(stmt)) {
      // A prefetch touches nothing, but its address is computed.
      for (const ir::Expr& argument : call->arguments) {
        if (!ir::is_hint(*call->instruction)) break;
        for (const ir::Expr& subscript : ir::children(argument)) read(subscript, stmt);
      }
      const auto is_wanted = [&](const ir::Expr& argument) {
        return !only_ || ir::mentions(argument, only_);
      };
      if (std::ranges::any_of(call->arguments, is_wanted) ||
          declares(call->instruction->body, only_))
        visit(ir::meaning(stmt));
    } else if (const auto* assign = ir::as<ir::Assign>(stmt)) {
      for (const ir::Expr& subscript : assign->index) read(subscript, stmt);
      read(assign->value, stmt);
      record(assign->buffer, assign->index, true, stmt);
    } else {
      for (const ir::Expr& expr : ir::expressions(stmt)) read(expr, stmt);
      bool in_else = false;
      for (const ir::Block* inner : ir::blocks(stmt)) {
        path_.push_back({stmt, std::exchange(in_else, true)});
        visit(*inner);
        path_.pop_back();
      }
    }
  }

  void read(const ir::Expr& expr, const ir::Stmt& stmt) {
    const std::vector<ir::Expr>& parts = ir::children(expr);
    const auto* operation = expr.as<ir::Op>();
    const bool is_lazy = ir::is_lazy(expr);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const bool is_guarded = is_lazy && i > 0;
      if (is_guarded)
        conditions_.push_back(operation->kind == ir::OpKind::Or || i == 2 ? ir::negation(parts[0])
                                                                          : parts[0]);
      read(parts[i], stmt);
      if (is_guarded) conditions_.pop_back();
    }
    if (const auto* element = expr.as<ir::Load>())
      record(element->buffer, element->index, false, stmt);
  }

  void record(const ir::Sym& buffer, const std::vector<ir::Expr>& index, bool is_write,
              const ir::Stmt& stmt) {
    if (only_ && buffer != only_) return;
    const auto depth = depths_.find(buffer.get());
    found_.push_back({buffer, index, is_write, stmt, path_, conditions_,
                      depth == depths_.end() ? 0 : depth->second, found_.size()});
  }

  ir::Sym only_;
  ir::Path path_;
  std::vector<ir::Expr> conditions_;
  std::unordered_map<const ir::Symbol*, std::size_t> depths_;
  std::vector<Access> found_;
};

}  // namespace

std::vector<Access> accesses(const ir::Block& block) { return accesses_to(block, nullptr); }

std::vector<Access> accesses_to(const ir::Block& block, const ir::Sym& buffer) {
  Collector collector(buffer);
  collector.visit(block);
  return collector.take();
}

}  // namespace lw::checker
