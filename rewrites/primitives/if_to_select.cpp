#include <algorithm>

#include "checker/eager.h"
#include "checker/update.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {
namespace {

using ir::Expr;

/// One assignment for a last statement of each branch, if they assign the same element.
std::optional<ir::Assign> merged_ends(const ir::If& branch, const Expr& condition) {
  if (branch.then.empty() || branch.otherwise.empty()) return std::nullopt;
  const auto* a = ir::as<ir::Assign>(branch.then.back());
  const auto* b = ir::as<ir::Assign>(branch.otherwise.back());
  if (a == nullptr || b == nullptr || a->buffer != b->buffer || !ir::same(a->index, b->index))
    return std::nullopt;
  return ir::Assign{a->buffer, a->index, ir::select(condition, a->value, b->value)};
}

class Flattener {
 public:
  Flattener(Rewrite& rw, const ir::Site& site) : rw_(rw), site_(site) {
    for (const ir::Stmt& earlier : site.before()) {
      std::erase_if(blank_, [&](const ir::Sym& local) { return mentions(earlier, local); });
      declare(earlier);
    }
  }

  /// Adds the statements of `block`, each made to do nothing unless `guard` holds.
  void add(const ir::Block& block, const Expr& guard) {
    for (const ir::Stmt& stmt : block) {
      if (ir::as<ir::Alloc>(stmt) != nullptr) {
        declare(stmt);
        result.push_back(stmt);
      } else {
        result.push_back(guarded(stmt, guard));
      }
    }
  }

  ir::Block result;

 private:
  static bool mentions(const ir::Stmt& stmt, const ir::Sym& local) {
    return ir::mentions(ir::Block{stmt}, local);
  }

  void declare(const ir::Stmt& stmt) {
    const auto* alloc = ir::as<ir::Alloc>(stmt);
    if (alloc != nullptr && alloc->buffer->rank() == 0) blank_.push_back(alloc->buffer);
  }

  /// What an assignment can store where it used to be skipped; null if it may store nothing.
  Expr idle_value(const ir::Assign& assign) {
    const ir::Sym& buffer = assign.buffer;
    if (std::ranges::count(blank_, buffer) > 0) {
      filled_.push_back(buffer);
      return ir::number(buffer->type, 0);
    }
    const Expr old = ir::load(buffer, assign.index);
    const bool is_set =
        std::ranges::count(filled_, buffer) > 0 || checker::is_set(rw_.entry(), site_, old);
    return is_set && !assign.is_atomic ? old : Expr();
  }

  ir::Stmt guarded(const ir::Stmt& stmt, const Expr& guard) {
    const auto* assign = ir::as<ir::Assign>(stmt);
    const Expr idle = assign != nullptr ? idle_value(*assign) : Expr();
    std::erase_if(blank_, [&](const ir::Sym& local) { return mentions(stmt, local); });
    if (idle) {
      const Expr value = checker::with_extreme(ir::select(guard, assign->value, idle));
      return ir::with_node(stmt, ir::Assign{assign->buffer, assign->index, value});
    }
    const auto* inner = ir::as<ir::If>(stmt);
    if (inner == nullptr || !inner->otherwise.empty()) return rw_.make(ir::If{guard, {stmt}}, stmt);
    return ir::with_node(stmt, ir::If{ir::all_of({guard, inner->condition}), inner->then});
  }

  Rewrite& rw_;
  const ir::Site& site_;
  std::vector<ir::Sym> blank_;   ///< Scalars that hold no value yet.
  std::vector<ir::Sym> filled_;  ///< Those that have since been given one on every path.
};

List if_to_select(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["statement"]);
  const ir::Stmt& stmt = site.stmt();
  rw.intend("turn " + quoted(stmt) + " into selections");
  if (ir::as<ir::If>(stmt) == nullptr) rw.unsupported("this is not an 'if'", stmt);
  ir::If branch = *ir::as<ir::If>(stmt);
  checker::accesses({stmt});  // Refuses opaque statements.

  // A condition that is needed more than once is tested before the branches can change it.
  Flattener flat(rw, site);
  Expr condition = branch.condition;
  const std::size_t uses = branch.then.size() + branch.otherwise.size();
  if (uses > (merged_ends(branch, condition) ? 2 : 1)) {
    const ir::Sym mask = ir::make_symbol({.name = args.text("name", "mask"),
                                          .role = ir::Role::Local,
                                          .type = ir::Type::Bool,
                                          .where = stmt->origin.where,
                                          .is_scratch = true});
    flat.result = {rw.make(ir::Alloc{mask}, stmt), rw.make(ir::Assign{mask, {}, condition}, stmt)};
    condition = ir::load(mask, {});
  }

  ir::Stmt last;
  if (std::optional<ir::Assign> merged = merged_ends(branch, condition)) {
    merged->value = checker::with_extreme(merged->value);
    last = inheriting_comments(ir::with_node(branch.then.back(), *merged), branch.otherwise.back());
    rw.merge(branch.otherwise.back(), last);
    branch.then.pop_back();
    branch.otherwise.pop_back();
  }
  flat.add(branch.then, condition);
  flat.add(branch.otherwise, ir::negation(condition));
  if (last) flat.result.push_back(last);
  if (!flat.result.empty()) flat.result[0] = inheriting_comments(flat.result[0], stmt);
  rw.replace(site, flat.result);

  List handles;
  std::ranges::transform(flat.result, std::back_inserter(handles), handle);
  return {{std::move(handles)}};
}

}  // namespace

Primitive if_to_select_primitive() {
  return Primitive{
      "if_to_select", if_to_select,
      "Flatten an `if`: its assignments become `x = c ? e : x`, or `min` and `max` where they are "
      "just that. Nothing new is written, so a statement keeps an `if` of its own unless its "
      "element has been written before, or both branches end by writing it."}
      .param("statement", Kind::Statement, "an `if`; flatten those inside it first")
      .option("name", Kind::Name, "of the local for a condition that is reused; `mask` by default")
      .returns("a list of the statements that it became");
}

}  // namespace lw::rewrites
