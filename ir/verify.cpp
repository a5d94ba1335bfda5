#include "ir/verify.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "ir/print.h"
#include "ir/target.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"

namespace lw::ir {
namespace {

class Verifier {
 public:
  void declare(const Sym& symbol) {
    expect(scope_.insert(symbol.get()).second, "a symbol is declared twice");
  }

  void check(const Block& block) {
    for (const Stmt& stmt : block) check(stmt);
    for (const Stmt& stmt : block) {
      if (const auto* alloc = as<Alloc>(stmt)) scope_.erase(alloc->buffer.get());
    }
  }

 private:
  void check(const Stmt& stmt) {
    current_ = stmt;
    expect(ids_.insert(stmt->id).second, "an id is used twice");
    for (const Expr& expr : expressions(stmt)) check(expr);
    if (const auto* loop = as<For>(stmt)) {
      check(*loop);
    } else if (const auto* branch = as<If>(stmt)) {
      expect(branch->condition.type() == Type::Bool, "a condition is not a Bool");
      check(branch->then);
      check(branch->otherwise);
    } else if (const auto* assign = as<Assign>(stmt)) {
      expect(assign->value.type() == assign->buffer->type, "a value has the wrong type");
      expect(!assign->buffer->read_only, "a read-only array is written");
    } else if (const auto* alloc = as<Alloc>(stmt)) {
      expect(std::ranges::all_of(alloc->buffer->shape, is_invariant), "an extent varies");
      declare(alloc->buffer);
    } else if (const auto* call = as<Call>(stmt)) {
      expect(std::ranges::equal(call->arguments, call->instruction->parameters,
                                [](const Expr& argument, const Sym& parameter) {
                                  return argument.type() == parameter->type;
                                }),
             "an argument has the wrong type");
    }
  }

  void check(const For& loop) {
    expect(loop.lower.type() == Type::Index && loop.upper.type() == Type::Index,
           "a bound is not an index");
    if (reads_memory(loop.lower) || reads_memory(loop.upper)) {
      for (const Sym& buffer : written_buffers(loop.body)) {
        expect(!mentions(loop.upper, buffer) && !mentions(loop.lower, buffer),
               "a loop changes its own bound");
      }
    }
    declare(loop.counter);
    check(loop.body);
    scope_.erase(loop.counter.get());
  }

  void check(const Expr& expr) {
    for (const Expr& child : children(expr)) check(child);
    if (const auto* scalar = expr.as<Var>()) {
      expect(scope_.contains(scalar->symbol.get()), "a variable is out of scope");
    } else if (const auto* element = expr.as<Load>()) {
      expect(scope_.contains(element->buffer.get()), "a buffer is out of scope");
      expect(element->index.size() == element->buffer->rank(), "a subscript is missing");
      for (const Expr& subscript : element->index)
        expect(subscript.type() == Type::Index, "a subscript is not an index");
    } else if (const auto* operation = expr.as<Op>()) {
      const std::vector<Expr>& operands = operation->operands;
      const bool is_shift = operation->kind == OpKind::Shl || operation->kind == OpKind::Shr;
      expect(is_shift || operands.size() < 2 ||
                 operands.back().type() == operands[operands.size() - 2].type(),
             "operands differ in type");
      expect(!is_half(operands[0].type()) || operation->kind >= OpKind::Cast,
             "a half float is computed with");
    }
  }

  void expect(bool holds, std::string_view otherwise) const {
    if (holds) return;
    if (!current_) fail(Problem::Internal, std::string(otherwise));
    fail(Problem::Internal, fmt::format("{} in '{}'", otherwise, headline(current_)),
         current_->origin.where);
  }

  std::unordered_set<const Symbol*> scope_;
  std::unordered_set<StmtId> ids_;
  Stmt current_;
};

}  // namespace

std::vector<Sym> locals_in_scope(const Site& site) {
  std::vector<Sym> locals;
  const Block* block = &site.root;
  for (std::size_t depth = 0; depth <= site.path.size() && !site.siblings.empty(); ++depth) {
    const bool is_last = depth == site.path.size();
    const Stmt& end = is_last ? site.stmt() : site.path[depth].owner;
    for (const Stmt& stmt : *block) {
      if (stmt == end) break;
      if (const auto* alloc = as<Alloc>(stmt)) locals.push_back(alloc->buffer);
    }
    if (!is_last) block = blocks(end).at(site.path[depth].in_else ? 1 : 0);
  }
  return locals;
}

void verify(const Block& block, const std::vector<Sym>& parameters, const Site& site) {
  Verifier verifier;
  for (const Sym& parameter : parameters) verifier.declare(parameter);
  for (const Sym& local : locals_in_scope(site)) verifier.declare(local);
  for (const Enclosure& enclosure : site.path) {
    if (const auto* loop = as<For>(enclosure.owner)) verifier.declare(loop->counter);
  }
  verifier.check(block);
}

}  // namespace lw::ir
