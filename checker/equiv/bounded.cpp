#include "checker/equiv/bounded.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/traverse.h"

namespace lw::checker::equiv {
namespace {

constexpr std::int64_t kStepsOfOneRun = 4'000'000;
constexpr std::int64_t kWorkPerStep = 2;
constexpr std::int64_t kWorkPerPoint = 100;

/// A value for each size, or all its negative values at once.
using Point = std::vector<ir::Interval>;

class Sweep {
 public:
  Sweep(const Pair& pair, const std::vector<ir::OptIn>& allowed,
        const std::vector<ir::OptIn>& excused, std::int64_t limit, Ledger& ledger)
      : pair_(pair),
        allowed_(allowed),
        excused_(excused),
        limit_(limit),
        ledger_(ledger),
        placements_(pair.placements()) {
    for (std::size_t p = 0; p < pair.size(); ++p) {
      if (pair.uses[p] == Use::Size) sizes_.push_back(p);
    }
  }

  Coverage run() {
    for (std::int64_t largest = 0; largest <= limit_ && !coverage_.is_complete; ++largest) {
      Point point;
      if (!shell(point, largest, largest == 0)) break;
      coverage_.limit = largest;
      coverage_.is_complete = !coverage_.floor && std::ranges::all_of(sizes_, [&](std::size_t p) {
        return pair_.ranges[p].high <= largest;
      });
    }
    coverage_.is_out_of_work = ledger_.work_left <= 0;
    for (const ir::Kernel* kernel : {&pair_.first, &pair_.second}) find_idle_loops(kernel->body);
    return coverage_;
  }

 private:
  /// Every completion of `point` in which the largest size is `largest`.
  bool shell(Point& point, std::int64_t largest, bool has_largest) {
    if (point.size() == sizes_.size()) return !has_largest || visit(point);
    const ir::Interval& range = pair_.ranges[sizes_[point.size()]];
    const bool must_be_largest = !has_largest && point.size() + 1 == sizes_.size();
    for (Wide size = must_be_largest ? largest : -1; size <= largest; ++size) {
      const ir::Interval values{size < 0 ? range.low : std::max(size, range.low),
                                std::min(size, range.high)};
      if (values.low > values.high) continue;
      point.push_back(values);
      const bool holds = shell(point, largest, has_largest || size == largest);
      point.pop_back();
      if (!holds) return false;
    }
    return true;
  }

  bool visit(const Point& point) {
    if (std::ranges::all_of(placements_,
                            [&](const Placement& each) { return compare(point, each); }))
      return true;
    const auto open = std::ranges::find_if(
        point, [](const ir::Interval& values) { return values.low < values.high; });
    if (coverage_.example || open == point.end() || ledger_.work_left <= 0) return false;
    // The negative sizes cannot be had all at once, so the nearest are taken one by one.
    coverage_.obstacle.reset();
    if (open->low < -limit_) coverage_.floor = limit_;
    Point single = point;
    for (Wide size = open->high; size >= std::max<Wide>(open->low, -limit_); --size) {
      single[static_cast<std::size_t>(open - point.begin())] = {size, size};
      if (!visit(single)) return false;
    }
    return true;
  }

  bool compare(const Point& point, const Placement& placement) {
    const auto stop = [&](const std::string& why, const SourceRange& where) {
      coverage_.obstacle = Note{describe(point, placement) + why, where};
      return false;
    };
    if ((ledger_.work_left -= kWorkPerPoint) <= 0) return stop("the limit on work is reached", {});
    Terms terms(allowed_);
    std::vector<Term> arguments(pair_.size());
    for (std::size_t s = 0; s < sizes_.size(); ++s)
      arguments[sizes_[s]] = terms.unknown(Type::Index, point[s]);
    Entry entry(terms, pair_, placement, arguments);
    if (entry.is_impossible()) return true;
    Machine first(entry, pair_.first, kStepsOfOneRun);
    Machine second(entry, pair_.second, kStepsOfOneRun);
    for (Machine* machine : {&first, &second}) {
      try {
        machine->run(machine->kernel().body);
      } catch (const Stuck& stuck) {
        coverage_.example = follow_up(entry, {}, excused_);
        return stop(fmt::format("'{}' cannot be followed: {}", machine->kernel().name, stuck.why),
                    stuck.where);
      }
      ledger_.work_left -= kWorkPerStep * machine->steps;
      const auto sure =
          std::ranges::find_if(first.faults, [](const Fault& fault) { return fault.when->is(1); });
      if (sure == first.faults.end()) continue;
      // Dividing by a size of 0 is common. Anything else is more likely a mistake than a contract.
      const std::string why =
          fmt::format("'{}' has no defined result: {}", pair_.first.name, sure->describe());
      if (sure->kind != Fault::Kind::Arithmetic) return stop(why, sure->stmt->origin.where);
      if (!coverage_.undefined) coverage_.undefined = describe(point, placement) + why;
      return true;
    }
    const std::optional<Mismatch> mismatch = find_mismatch(entry, ledger_, {}, first, second);
    if (mismatch) {
      coverage_.example = follow_up(entry, mismatch->suspects, excused_);
      return stop(ledger_.work_left <= 0 ? "the limit on work is reached" : describe(*mismatch),
                  mismatch->where);
    }
    coverage_.points += &placement == &placements_.front() ? 1 : 0;
    reached_.merge(first.reached_loops);
    reached_.merge(second.reached_loops);
    return true;
  }

  std::string describe(const Point& point, const Placement& placement) const {
    std::vector<std::string> parts;
    for (std::size_t s = 0; s < sizes_.size(); ++s) {
      const std::string& name = pair_.parameter(sizes_[s]).name;
      parts.push_back(point[s].low < point[s].high ? name + " < 0"
                                                   : fmt::format("{} = {}", name, point[s].low));
    }
    for (std::size_t p = 0; p < pair_.size(); ++p) {
      if (placement[p] != p)
        parts.push_back(pair_.parameter(p).name + " = " + pair_.parameter(placement[p]).name);
    }
    return parts.empty() ? "" : fmt::format("with {}, ", fmt::join(parts, ", "));
  }

  std::string describe(const Mismatch& mismatch) const {
    const auto element = [&] {
      const std::string& name = pair_.parameter(mismatch.array).name;
      return mismatch.address->is_constant() ? fmt::format("{}[{}]", name, mismatch.address->value)
                                             : "an element of " + name;
    };
    const std::string& second = pair_.second.name;
    switch (mismatch.kind) {
      case Mismatch::Kind::Misread: return mismatch.fault;
      case Mismatch::Kind::Fault:
        return fmt::format("it may be that {} only in '{}'", mismatch.fault, second);
      case Mismatch::Kind::Read:
        return fmt::format("it may be that only '{}' reads {}", second, element());
      case Mismatch::Kind::Write:
        return fmt::format("it may be that only '{}' writes {}", second, element());
      case Mismatch::Kind::Element:
        return fmt::format("the values of {} are not proved equal", element());
      case Mismatch::Kind::Result: break;
    }
    return "the returned values are not proved equal";
  }

  void find_idle_loops(const ir::Block& block) {
    for (const ir::Stmt& stmt : block) {
      if (ir::as<ir::For>(stmt) != nullptr && !reached_.contains(stmt.get())) {
        coverage_.idle_loops.push_back(stmt->origin.where);
        continue;
      }
      for (const ir::Block* inner : ir::blocks(stmt)) find_idle_loops(*inner);
    }
  }

  const Pair& pair_;
  const std::vector<ir::OptIn>& allowed_;
  const std::vector<ir::OptIn>& excused_;
  std::int64_t limit_;
  Ledger& ledger_;
  std::vector<Placement> placements_;
  std::vector<std::size_t> sizes_;
  std::unordered_set<const ir::StmtNode*> reached_;
  Coverage coverage_;
};

}  // namespace

Coverage compare_up_to(const Pair& pair, const std::vector<ir::OptIn>& allowed,
                       const std::vector<ir::OptIn>& excused, std::int64_t limit, Ledger& ledger) {
  return Sweep(pair, allowed, excused, limit, ledger).run();
}

}  // namespace lw::checker::equiv
