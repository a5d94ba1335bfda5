// What a primitive works through: places, proofs and edits.
#pragma once

#include <functional>
#include <string>

#include "checker/verdict.h"
#include "ir/traverse.h"
#include "rewrites/arguments.h"
#include "rewrites/schedule.h"

namespace lw::rewrites {

/// Refuses with `message` unless the verdict is a proof.
void require(const checker::Verdict& verdict, const std::string& message);

/// One step in progress.
class Rewrite {
 public:
  explicit Rewrite(Schedule& schedule) : schedule_(schedule) {}

  const Schedule& schedule() const { return schedule_; }
  const ir::Kernel& kernel() const { return schedule_.kernel(); }
  const ir::Target& target() const { return schedule_.target(); }
  ir::Site site(const Value& handle) const { return schedule_.site(std::get<Handle>(handle.data)); }
  checker::Context entry() const { return schedule_.entry(); }
  checker::Context context(const ir::Site& site) const { return entry().inside(site.path); }
  /// The parameters, then the counters around the site: what a script's expression may use there.
  std::vector<ir::Sym> scope(const ir::Site& site) const;

  /// Completes "cannot ..." in every refusal from here on.
  void intend(std::string goal) { goal_ = std::move(goal); }
  void require(const checker::Verdict& verdict) const;
  /// For code whose form the primitive does not handle.
  [[noreturn]] void unsupported(const std::string& reason, const ir::Stmt& at,
                                std::string help = "") const;

  /// A new statement, which messages will locate at `near`.
  ir::Stmt make(ir::StmtKind node, const ir::Stmt& near);
  /// The block with new ids, counters and locals. Each statement remembers its source.
  ir::Block copy(const ir::Block& block);
  /// Puts `replacement`, simplified, in place of `count` statements. Checks its structure, and
  /// proves again that its parallel loops have no race.
  void replace(const ir::Site& site, const ir::Block& replacement, std::size_t count = 1);
  /// From now on the handle of `gone` names `kept`.
  void merge(const ir::Stmt& gone, const ir::Stmt& kept);

  /// Adds facts or opt-ins. Before the first edit, dimensions are recovered again with them.
  void declare(const std::function<void(ir::Kernel&)>& add);
  bool has_edits() const { return kernel().body != schedule_.state_.original.body; }

 private:
  ir::StmtId new_id(ir::StmtId source);

  Schedule& schedule_;
  std::string goal_;
};

inline Value handle(const ir::Stmt& stmt) { return stmt ? Value{Handle{stmt->id}} : Value{}; }

/// "'i'" for a loop, "'t'" for a declaration, and the statement's own text otherwise.
std::string quoted(const ir::Stmt& stmt);

/// `stmt` with the comments of `removed` before its own.
ir::Stmt inheriting_comments(const ir::Stmt& stmt, const ir::Stmt& removed);

}  // namespace lw::rewrites
