// Which writes a read can see.
#pragma once

#include "checker/dependence.h"

namespace lw::checker {

/// That `a` runs before `b`. Their accesses come from one call of `accesses`.
ir::Expr runs_before(const Instance& a, const Instance& b);

/// The loops and branches around both, of two accesses from one call of `accesses`. Unlike
/// `common_depth`, it tells the statements inside an instruction apart.
std::size_t shared_depth(const Access& a, const Access& b);

/// The accesses of a block that stands at a context. It errs by finding flows that cannot happen.
class Flow {
 public:
  Flow(Context context, const ir::Block& block);

  const Context& context() const { return context_; }
  const std::vector<Access>& accesses() const { return accesses_; }
  std::vector<Access> reads_of(const ir::Sym& buffer) const { return select(buffer, false); }
  std::vector<Access> writes_of(const ir::Sym& buffer) const { return select(buffer, true); }
  bool changes(const ir::Sym& buffer) const;
  Instance instance(const Access& access) const;

  /// Proves that one of `killers` overwrites what `write` stores before `read` could see it.
  Verdict never_reaches(const Access& write, const Access& read, const std::vector<Access>& killers,
                        const Concern& concern) const;
  /// Proves that one of `killers` overwrites what `write` stores before the block ends.
  Verdict never_survives(const Access& write, const std::vector<Access>& killers,
                         const Concern& concern) const;
  /// Proves that each read of `buffers` would still see the same write if the elements for which
  /// `collide(write, read)` holds shared one place.
  Verdict keeps_values(const std::vector<ir::Sym>& buffers, const Pairing& collide) const;

 private:
  std::vector<Access> select(const ir::Sym& buffer, bool is_write) const;
  Verdict keeps_value(const Access& intruder, const Access& read, const Pairing& collide) const;

  Context context_;
  std::vector<Access> accesses_;
  std::vector<ir::Sym> written_;
};

/// What holds if all of them run, followed by `more`.
std::vector<ir::Expr> all_run(const std::vector<const Instance*>& instances,
                              std::vector<ir::Expr> more);

}  // namespace lw::checker
