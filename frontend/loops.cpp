#include "frontend/loops.h"

#include "frontend/branches.h"
#include "frontend/expressions.h"
#include "frontend/inductions.h"
#include "frontend/jumps.h"
#include "frontend/range_loops.h"
#include "frontend/side_effects.h"
#include "frontend/statements.h"
#include "frontend/syntax.h"
#include "frontend/wide_bounds.h"
#include "ir/polynomial.h"
#include "ir/simplify.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

using ir::Expr;

struct Parts {
  const clang::Stmt* start = nullptr;
  const clang::Expr* test = nullptr;
  const clang::Expr* step = nullptr;
  const clang::Stmt* body = nullptr;
  clang::SourceLocation end_of_head;
  bool tests_last = false;
  const RangeLoop* range = nullptr;
};

Parts parts_of(const Parsed& parsed, const clang::Stmt* loop) {
  const auto refuse_if = [&](bool condition, const char* construct) {
    if (condition) parsed.refuse(parsed.where(loop->getBeginLoc()), construct);
  };
  const char* declares = "a loop whose condition declares a variable";
  if (const auto* counted = dyn_cast<clang::ForStmt>(loop)) {
    refuse_if(counted->getCond() == nullptr, "a loop without a condition");
    refuse_if(counted->getConditionVariable() != nullptr, declares);
    return {counted->getInit(), counted->getCond(), counted->getInc(), counted->getBody(),
            counted->getRParenLoc()};
  }
  if (const auto* plain = dyn_cast<clang::WhileStmt>(loop)) {
    refuse_if(plain->getConditionVariable() != nullptr, declares);
    return {nullptr, plain->getCond(), nullptr, plain->getBody(), plain->getRParenLoc()};
  }
  const auto* last = llvm::cast<clang::DoStmt>(loop);
  return {nullptr, last->getCond(), nullptr, last->getBody(), last->getDoLoc(), true};
}

/// One operand of the `&&`s in a loop's condition.
struct Test {
  const clang::Expr* source = nullptr;
  Expr probed;  ///< Over the placeholders.
  std::vector<ir::Obligation> obligations;
  bool is_bound = false;  ///< If not, the loop leaves early when it fails.
};

void split(const clang::Expr* test, std::vector<Test>& tests) {
  const auto* both = dyn_cast<clang::BinaryOperator>(test->IgnoreImplicit()->IgnoreParens());
  if (both == nullptr || both->getOpcode() != clang::BO_LAnd) return tests.push_back({test});
  split(both->getLHS(), tests);
  split(both->getRHS(), tests);
}

/// A counter must not take the name of a parameter, which scripts use for its value on entry.
std::string counter_name(const Reading& reading, Variable variable) {
  if (!isa<clang::ParmVarDecl>(variable)) return variable->getNameAsString();
  std::set<std::string> taken;
  for (const Variable parameter : reading.function.parameters())
    taken.insert(parameter->getNameAsString());
  for_each_node(&reading.body, [&](const clang::Stmt* node, int /*depth*/) {
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(node))
      taken.insert(name->getDecl()->getNameAsString());
  });
  for (const Frame* frame : reading.flow.frames) {
    if (frame->counter) taken.insert(frame->counter->name);
  }
  for (const char* name : {"i", "j", "k"}) {
    if (!taken.contains(name)) return name;
  }
  return variable->getNameAsString() + "_step";
}

/// Inside a loop of `trips` iterations, `max(trips, 0)` is `trips`. That makes a pointer which
/// walks through a nest `i * n + j`.
Expr given_some(const Expr& trips, const Expr& expr) {
  const Expr plain = ir::transform(expr, [&](const Expr& part) {
    const ir::Op* clamp =
        part.type() == ir::Type::Index ? ir::as_op(part, ir::OpKind::Max) : nullptr;
    const bool is_count = clamp != nullptr && ir::constant(clamp->operands[1]) == 0 &&
                          ir::constant_difference(clamp->operands[0], trips) == 0;
    return is_count ? clamp->operands[0] : part;
  });
  return plain.get() == expr.get() ? expr : ir::simplify(plain);
}

/// Reads an iteration twice: with placeholders, to find how each variable steps, and then with the
/// values that follow from that.
class Loop {
 public:
  /// `loaded` are the buffers that the first values of its followed variables read.
  Loop(Reading& reading, const clang::Stmt* loop, const Parts& parts, const SourceRange& where,
       const std::vector<ir::Sym>& loaded, const ir::Block& block)
      : reading_(reading),
        parts_(parts),
        where_(where),
        head_(reading.parsed.where(
            parts.tests_last ? parts.test->getSourceRange()
                             : clang::SourceRange(loop->getBeginLoc(), parts.end_of_head))),
        jumps_(jumps_from(parts.body)),
        inductions_(reading, loop, {parts.test, parts.body, parts.step}, block),
        probes_body_(inductions_.are_changed_by(parts.body)) {
    llvm::append_range(reading.flow.steady, loaded);
    split(parts.test, tests_);
  }

  void read(const std::string& label, ir::Block& block) {
    probe();
    inductions_.secure_starts(may_exit(), where_, block);
    find_bounds();
    if (may_exit()) inductions_.store_last(count_, true, where_, block);
    if (jumps_.breaks || jumps_.returns || has_exit_test())
      flag_ = declare_flag(reading_, "done", where_, block);

    for (const auto& [condition, otherwise] : requirements_) reading_.oblige(condition, otherwise);
    const ir::StmtId id = reading_.next_id();
    ir::Origin origin = reading_.origin(where_);
    take_comments(reading_, reading_.parsed.where(parts_.end_of_head).end, origin.comments);
    ir::For node{.counter = counter_, .lower = lower_, .upper = upper_, .label = label};
    if (!reading_.flow.is_probing) node.body = read_iteration();
    reading_.comments.take_before(where_.end, origin.comments.before);
    for (const ir::Sym& written : ir::written_buffers(node.body)) {
      if (ir::mentions(lower_, written) || ir::mentions(upper_, written)) {
        reading_.parsed.refuse(
            head_,
            fmt::format("a loop whose body writes '{}', which its bounds read", written->name));
      }
    }
    block.push_back(ir::make_stmt(id, std::move(origin), with_clamped_bounds(std::move(node))));

    if (!may_exit()) inductions_.store_last(count_, false, where_, block);
    inductions_.finish(jumps_.breaks || has_exit_test() ? Expr() : count_);
  }

 private:
  bool may_exit() const { return jumps_.breaks || jumps_.returns || tests_.size() > 1; }
  bool has_exit_test() const { return !llvm::all_of(tests_, std::mem_fn(&Test::is_bound)); }

  void probe() {
    const llvm::SaveAndRestore probing(reading_.flow.is_probing, true);
    const llvm::SaveAndRestore comments(reading_.comments);
    const llvm::SaveAndRestore last_id(reading_.last_id);
    const llvm::SaveAndRestore dissolved(reading_.dissolved);
    const llvm::SaveAndRestore expansions(reading_.expansions);
    const llvm::SaveAndRestore cases(reading_.flow.cases);
    const llvm::SaveAndRestore obligations(reading_.obligations, {});
    const Frame loop(reading_, Frame::Kind::Loop);
    ir::Block dropped;
    if (!parts_.tests_last) {
      probe_tests();
      inductions_.note_evaluated(tests_.front().probed);
      inductions_.note_test();
    }
    if (probes_body_) read_body(dropped);
    reading_.flow.is_reachable = true;
    read_clause(reading_, parts_.step, dropped);
    if (parts_.tests_last) probe_tests();
    inductions_.find_steps(dropped, may_exit());
  }

  void probe_tests() {
    for (Test& test : tests_) {
      reading_.obligations.clear();
      test.probed = read_test(test);
      test.obligations = reading_.obligations;
    }
  }

  Expr read_test(const Test& test) {
    ir::Block effects;
    const FullExpression whole(reading_, test.source, &test == tests_.data() ? &effects : nullptr);
    Expr condition = read_condition(reading_, test.source);
    if (!effects.empty()) {
      reading_.parsed.refuse(
          test.source,
          "a loop whose condition stores, or calls a helper that is more than an expression");
    }
    return condition;
  }

  void find_bounds() {
    std::string reason;
    bool may_be_negative = false;
    for (Test& test : tests_) {
      auto found = count_trips(reading_, test.probed, inductions_.all(), !may_exit());
      auto* bound = std::get_if<TripCount>(&found);
      if (const char* obstacle = bound != nullptr ? obstacle_to(test, *bound) : nullptr) {
        found = obstacle;
        bound = nullptr;
      }
      if (bound == nullptr) {
        const auto is_tested = [&](const Induction& induction) {
          return ir::mentions(test.probed, induction.placeholder);
        };
        if (reason.empty() || llvm::any_of(inductions_.all(), is_tested))
          reason = std::get<std::string>(found);
        continue;
      }
      bound->ends_by_wrapping |= parts_.tests_last;
      may_be_negative |= bound->may_be_negative;
      add_bound(test, *bound);
    }
    if (!counter_) reading_.parsed.refuse(parts_.test, reason);
    count_iterations(may_be_negative);
  }

  /// Why the IR, which evaluates bounds before the first iteration, cannot take it; else null.
  const char* obstacle_to(const Test& test, const TripCount& bound) const {
    const bool may_be_skipped =
        &test != tests_.data() || (parts_.tests_last && (jumps_.breaks || jumps_.returns));
    if (may_be_skipped && !inductions_.is_safe_to_evaluate(bound.upper))
      return "a loop whose bound is loaded only if it has not ended already";
    if (!parts_.tests_last && llvm::any_of(bound.counters, [&](const auto& counter) {
          return inductions_.may_not_exist(inductions_.all()[counter.first].step->size);
        })) {
      return "a loop whose step is in an object that need not exist if the loop is empty";
    }
    return bound.ends_by_wrapping && parts_.tests_last ? "a 'do' loop whose counter wraps around"
                                                       : nullptr;
  }

  void add_bound(Test& test, const TripCount& bound) {
    test.is_bound = true;
    inductions_.take(bound);
    for (const ir::Obligation& obligation : test.obligations)
      requirements_.push_back({obligation.condition, obligation.otherwise});
    for (const Requirement& requirement : bound.requirements) {
      if (ir::constant(requirement.condition) == 0)
        reading_.parsed.refuse(test.source, "a loop in which " + requirement.otherwise);
      requirements_.push_back(requirement);
    }
    if (counter_) {
      upper_ = ir::simplify(ir::min(upper_, lower_ + bound.upper - bound.lower));
      return;
    }
    const Variable variable = inductions_.all()[bound.counters.front().first].variable;
    counter_ = ir::make_symbol({.name = counter_name(reading_, variable),
                                .role = ir::Role::Counter,
                                .where = reading_.parsed.where(variable)});
    lower_ = bound.lower;
    upper_ = bound.upper;
  }

  void count_iterations(bool may_be_negative) {
    if (parts_.tests_last) {
      upper_ = ir::simplify(may_be_negative ? ir::max(upper_ + 1, lower_ + 1) : upper_ + 1);
      may_be_negative = false;
    }
    count_ = ir::simplify(upper_ - lower_);
    // A counter that goes on from loop to loop ends at `max(upper, lower)`.
    const bool continues =
        ir::Polynomial(count_).terms().size() > ir::Polynomial(upper_).terms().size();
    if (may_be_negative)
      count_ = ir::simplify(continues ? ir::max(upper_, lower_) - lower_ : ir::max(count_, 0));
    const ir::Wide least = range_of(reading_, lower_).low;
    const ir::Wide most = range_of(reading_, upper_).high;
    reading_.counter_ranges[counter_] = {
        least, std::max(least, most < ir::Interval::kUnbounded ? most - 1 : most)};
  }

  ir::Block read_iteration() {
    const std::size_t first_obligation = reading_.obligations.size();
    inductions_.begin_iteration(ir::simplify(ir::var(counter_) - lower_));
    Frame loop(reading_, Frame::Kind::Loop);
    loop.flag = flag_;
    loop.counter = counter_;
    loop.borrowed = inductions_.borrowed();
    ir::Block body;
    if (parts_.tests_last) {
      read_work(body);
    } else {
      read_exit_tests([&](ir::Block& side) { read_work(side); }, body);
    }
    if (reading_.flow.is_reachable && probes_body_) inductions_.check_steps(head_);
    reading_.flow.is_reachable = true;
    if (flag_) emit_unless(reading_, flag_, std::exchange(body, {}), where_, body);

    const Expr trips = upper_ - lower_;
    for (ir::Obligation& obligation : llvm::drop_begin(reading_.obligations, first_obligation))
      obligation.condition = given_some(trips, obligation.condition);
    return ir::transform_stmts(body, [&](const ir::Stmt& stmt) {
      return ir::map_expressions(stmt, [&](const Expr& expr) { return given_some(trips, expr); });
    });
  }

  void read_body(ir::Block& block) {
    Frame iteration(reading_, Frame::Kind::Iteration);
    iteration.changed = inductions_.changed();
    if (parts_.range != nullptr) parts_.range->read_element(block);
    const ir::Block body = read_block(reading_, parts_.body);
    arrive(reading_, iteration, body);
    llvm::append_range(block, body);
  }

  /// The body and what follows it.
  void read_work(ir::Block& block) {
    read_body(block);
    if (!reading_.flow.is_reachable) return;
    ir::Block ending;
    read_clause(reading_, parts_.step, ending);
    if (parts_.tests_last) read_exit_tests([](ir::Block&) {}, ending);
    if (jumps_.breaks || jumps_.returns) {
      emit_unless(reading_, flag_, std::move(ending), where_, block);
    } else {
      llvm::append_range(block, ending);
    }
  }

  /// Reads the condition for its effects, and for the tests that the bounds do not cover.
  void read_exit_tests(const SideReader& go_on, ir::Block& block) {
    const std::size_t obligations = reading_.obligations.size();
    std::vector<Expr> conditions;
    for (const Test& test : tests_) {
      const Expr condition = read_test(test);
      // After the last iteration of `do`, a bound that fails keeps the next test from running.
      if (!test.is_bound || parts_.tests_last) conditions.push_back(condition);
    }
    if (!has_exit_test()) {
      reading_.obligations.resize(obligations);
      return go_on(block);
    }
    read_sides(
        reading_, ir::all_of(conditions), reading_.origin(head_), inductions_.changed(), go_on,
        [&](ir::Block& side) { leave_loop(reading_, head_, side); }, block);
  }

  Reading& reading_;
  const Parts& parts_;
  const SourceRange& where_;
  SourceRange head_;
  Jumps jumps_;
  Inductions inductions_;
  bool probes_body_;
  std::vector<Test> tests_;

  ir::Sym counter_;
  Expr lower_;
  Expr upper_;
  Expr count_;  ///< Of the iterations, unless the loop leaves early. It is never negative.
  std::vector<Requirement> requirements_;
  ir::Sym flag_;  ///< Set when the loop leaves early; null if it cannot.
};

/// `do { } while (0)`.
void read_once(Reading& reading, const clang::Stmt* body, ir::Block& block) {
  Frame once(reading, Frame::Kind::Once);
  once.changed = changed_variables({body});
  const ir::Block inner = read_block(reading, body);
  arrive(reading, once, inner);
  llvm::append_range(block, inner);
}

/// Reads the first clause of a `for`, and gives the followed variables that it sets.
Values read_start(Reading& reading, const clang::Stmt* start, ir::Block& block) {
  const llvm::SaveAndRestore starts(reading.flow.starts_loop, true);
  read_clause(reading, start, block);
  std::vector<Variable> started = changed_variables({start});
  if (const auto* declarations = dyn_cast_or_null<clang::DeclStmt>(start)) {
    for (const clang::Decl* declaration : declarations->decls())
      started.push_back(dyn_cast<clang::VarDecl>(declaration));
  }
  return values_of(reading, started);
}

}  // namespace

void read_loop(Reading& reading, const clang::Stmt* loop, const std::string& label,
               const SourceRange& where, ir::Block& block) {
  std::optional<RangeLoop> range;
  const auto* each = dyn_cast<clang::CXXForRangeStmt>(loop);
  if (each != nullptr) range.emplace(reading, *each, block);
  const Parts parts = range ? Parts{range->start,         range->test, range->step, each->getBody(),
                                    each->getRParenLoc(), false,       &*range}
                            : parts_of(reading.parsed, loop);
  // Scripts name a range-based loop by its variable.
  const std::string name =
      range && label.empty() ? each->getLoopVariable()->getNameAsString() : label;
  if (parts.tests_last && parts.test->isIntegerConstantExpr(reading.parsed.ast()) &&
      parts.test->EvaluateKnownConstInt(reading.parsed.ast()) == 0) {
    return read_once(reading, parts.body, block);
  }
  const std::size_t first = block.size();
  // A loaded first value is loaded again at each use, which is right if nothing here writes it.
  std::vector<std::pair<Variable, ir::Sym>> loads;
  for (const auto& [variable, value] : read_start(reading, parts.start, block)) {
    for (const ir::Sym& buffer : unsteady_buffers(reading, value))
      loads.emplace_back(variable, buffer);
  }
  const auto loaded = llvm::make_second_range(loads);
  Loop(reading, loop, parts, where, {loaded.begin(), loaded.end()}, block).read(name, block);

  const ir::Block made(block.begin() + static_cast<std::ptrdiff_t>(first), block.end());
  for (const auto& [variable, buffer] : loads) {
    if (llvm::is_contained(ir::written_buffers(made), buffer)) {
      demand_storage(
          reading, variable, reading.parsed.where(parts.start),
          fmt::format("a loop whose body writes '{}', which its bounds read", buffer->name));
    }
    reading.bindings[variable] = IdleCounter{};
  }
}

}  // namespace lw::frontend
