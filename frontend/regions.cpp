#include "frontend/regions.h"

#include <algorithm>

#include "frontend/loop_syntax.h"
#include "frontend/runs.h"
#include "frontend/syntax.h"

namespace lw::frontend {
namespace {

/// In nodes of Clang's tree, which is walked by recursion.
constexpr int kDeepestTree = 1500;

/// What holds for all that lies inside some statement.
struct Inside {
  Setting setting;
  std::optional<Diagnostic> seal;  ///< Why there can be no region here.
  int bound_loops = 0;             ///< How many more levels of loops belong to a pragma above.
  std::vector<std::size_t> loops;  ///< The unread ones around it, as places in the function's list.
};

Diagnostic refusal(const SourceRange& where, const std::string& construct) {
  return {.problem = Problem::Unsupported, .message = "cannot read " + construct, .where = where};
}

/// Reads what it can of a block, and goes down into each statement that is left.
class Search {
 public:
  Search(const FunctionText& text, const Finish& finish, ir::Function& function)
      : survey_(text), parsed_(text.parsed), finish_(finish), function_(function) {}

  void run() {
    const SourceRange& body = survey_.text.body;
    enter(survey_.text.function.getBody(), {body.begin, body.end}, {}, {});
  }

 private:
  void block(const std::vector<Passage>& passages, ir::Part part, const Inside& inside) {
    Runs runs(survey_, passages, inside.setting);
    std::map<std::size_t, Run> readable;
    if (!inside.seal && inside.bound_loops == 0) {
      for (const Run& run : runs.longest()) readable[run.begin] = run;
    }
    for (std::size_t at = 0; at < passages.size();) {
      const std::size_t end = readable.contains(at) ? readable[at].end : at + 1;
      if (end > at + 1) {
        Attempt together = runs.read({at, end});
        if (keep(together, part)) at = end;
      }
      for (const std::size_t first = at; at < end; ++at) {
        const bool may_be_kept =
            readable.contains(first) && runs.holds_loop(at) && !runs.declares_for_later(at, at + 1);
        const ir::Part own = passages[at].lead.must_stay_one ? ir::Part::Statement : part;
        if (!may_be_kept || !keep(runs.alone(at), own)) leave(runs, at, passages[at], inside);
      }
    }
  }

  /// Adds the attempt's kernel as a region, or else says in the attempt why not.
  bool keep(Attempt& attempt, ir::Part part) {
    if (!attempt.kernel) return false;
    ir::Kernel kernel = *std::exchange(attempt.kernel, std::nullopt);
    ir::KernelSource source = *kernel.source;
    source.part = part;
    kernel.source = std::make_shared<const ir::KernelSource>(std::move(source));
    try {
      finish_(kernel);
    } catch (const Failure& failure) {
      if (!is_refusal(failure.diagnostic.problem)) throw;
      attempt.inside.push_back(failure.diagnostic);
      return false;
    }
    function_.regions.push_back(std::move(kernel));
    return true;
  }

  /// For a passage that is in no region.
  void leave(Runs& runs, std::size_t at, const Passage& passage, Inside inside) {
    if (!runs.holds_loop(at) && inside.loops.empty()) return;
    const Attempt& attempt = runs.alone(at);
    for (const std::size_t loop : inside.loops) blame(loop, attempt.inside);
    if (attempt.kernel && !runs.holds_loop(at)) return;

    std::vector<Diagnostic> obstacles = attempt.inside;
    llvm::append_range(obstacles, attempt.at_the_cut);
    if (inside.seal) obstacles.push_back(*inside.seal);
    if (inside.bound_loops > 0)
      obstacles.push_back(refusal(passage.where.first_line(), "a loop that an outer pragma binds"));
    if (obstacles.empty())
      obstacles.push_back(refusal(passage.where.first_line(), "a macro that also declares a name"));

    inside.setting.is_closed = inside.setting.is_closed || passage.lead.is_governed;
    inside.bound_loops = std::max(inside.bound_loops, passage.lead.loops);
    if (passage.lead.seal) inside.seal = passage.lead.seal;
    // Only the last can hold text that follows the macro.
    const Room none{passage.room.end, passage.room.begin};
    for (const clang::Stmt* statement : passage.statements)
      enter(statement, statement == passage.statements.back() ? passage.room : none, obstacles,
            inside);
  }

  void blame(std::size_t loop, const std::vector<Diagnostic>& obstacles) {
    std::vector<Diagnostic>& known = function_.unread[loop].obstacles;
    for (const Diagnostic& obstacle : obstacles) {
      const auto place = [](const Diagnostic& each) { return each.where.begin; };
      const auto later = std::ranges::lower_bound(known, place(obstacle), {}, place);
      if (later == known.end() || place(*later) != place(obstacle)) known.insert(later, obstacle);
    }
  }

  /// Goes into a statement that is not read for these reasons.
  void enter(const clang::Stmt* written, Room room, const std::vector<Diagnostic>& obstacles,
             Inside inside) {
    const auto* label = dyn_cast<clang::LabelStmt>(written);
    if (label != nullptr && label->getDecl()->isUsed() && !inside.seal) {
      const std::span<const Token> rest =
          between(survey_.text.tokens, parsed_.where(label->getIdentLoc()).end, room.end);
      const auto colon = std::ranges::find_if_not(rest, &Token::is_comment);
      const bool is_plain = colon != rest.end() && colon->kind == clang::tok::colon;
      return part(label->getSubStmt(), {is_plain ? colon->end : room.end, room.end}, inside);
    }
    const clang::Stmt* statement = unwrapped(written);
    if (is_loop(statement)) {
      inside.loops.push_back(function_.unread.size());
      function_.unread.push_back(unread_loop(parsed_, statement));
      if (label != nullptr) function_.unread.back().label = label->getName();
      blame(inside.loops.back(), obstacles);
      inside.bound_loops = std::max(inside.bound_loops - 1, 0);
    }
    if (const auto* braces = dyn_cast<clang::CompoundStmt>(statement))
      return block(survey_.text.passages(*braces), ir::Part::Statements, inside);
    if (isa<clang::Expr>(statement)) return look_for_blocks(statement, inside);
    for (const clang::Stmt* child : statement->children()) {
      if (child == nullptr) continue;
      if (const std::optional<Room> own = room_of(statement, child, room)) {
        part(child, *own, inside);
      } else {
        look_for_blocks(child, inside);
      }
    }
  }

  /// A statement that is one part of another.
  void part(const clang::Stmt* statement, Room room, Inside inside) {
    if (inside.loops.empty() && !survey_.holders_of_loops.contains(statement)) return;
    const std::vector<Passage> passages = survey_.text.passages({statement}, room);
    if (!isa<clang::CompoundStmt, clang::CXXCatchStmt>(statement))
      return block(passages, ir::Part::Statement, inside);
    const Lead& lead = passages.front().lead;
    inside.setting.is_closed = inside.setting.is_closed || lead.is_governed;
    if (lead.seal) inside.seal = lead.seal;
    enter(statement, room, {}, inside);
  }

  /// The text between the tokens around `child`, if it is a statement of its own in `parent`.
  std::optional<Room> room_of(const clang::Stmt* parent, const clang::Stmt* child,
                              Room room) const {
    const auto after = [&](clang::SourceLocation token, clang::SourceLocation next = {}) {
      return Room{parsed_.where(token).end, next.isValid() ? parsed_.where(next).begin : room.end};
    };
    if (const auto* loop = dyn_cast<clang::ForStmt>(parent); loop && child == loop->getBody())
      return after(loop->getRParenLoc());
    if (const auto* loop = dyn_cast<clang::WhileStmt>(parent); loop && child == loop->getBody())
      return after(loop->getRParenLoc());
    if (const auto* loop = dyn_cast<clang::CXXForRangeStmt>(parent);
        loop && child == loop->getBody())
      return after(loop->getRParenLoc());
    if (const auto* loop = dyn_cast<clang::DoStmt>(parent); loop && child == loop->getBody())
      return after(loop->getDoLoc(), loop->getWhileLoc());
    if (const auto* branch = dyn_cast<clang::IfStmt>(parent); branch && !branch->isConsteval()) {
      if (child == branch->getThen()) return after(branch->getRParenLoc(), branch->getElseLoc());
      if (child == branch->getElse()) return after(branch->getElseLoc());
    }
    if (const auto* choice = dyn_cast<clang::SwitchStmt>(parent);
        choice && child == choice->getBody())
      return after(choice->getRParenLoc());
    if (const auto* entry = dyn_cast<clang::SwitchCase>(parent);
        entry && child == entry->getSubStmt())
      return after(entry->getColonLoc());
    if (isa<clang::CXXTryStmt, clang::CXXCatchStmt>(parent)) return room;
    return std::nullopt;
  }

  /// Lambdas and statement expressions hold blocks.
  void look_for_blocks(const clang::Stmt* node, Inside inside) {
    if (!survey_.holders_of_loops.contains(node)) return;
    if (const auto* lambda = dyn_cast<clang::LambdaExpr>(node)) {
      for (const clang::Expr* value : lambda->capture_inits()) look_for_blocks(value, inside);
      inside.setting = {.is_in_lambda = true, .is_closed = true};
      inside.bound_loops = 0;
      inside.loops.clear();
      const clang::CXXMethodDecl* call = lambda->getCallOperator();
      if (lambda->isGenericLambda() || call->isConsteval() ||
          !isa<clang::CompoundStmt>(lambda->getBody())) {
        return leave_unread(parsed_, lambda->getBody(),
                            refusal(parsed_.where(lambda->getBeginLoc()),
                                    "a lambda that is generic, consteval or a coroutine"),
                            function_);
      }
      return enter(lambda->getBody(), {}, {}, inside);
    }
    if (const auto* valued = dyn_cast<clang::StmtExpr>(node)) {
      std::vector<Passage> passages = survey_.text.passages(*valued->getSubStmt());
      // The last one gives the value.
      passages.back().lead.must_stay_one = true;
      return block(passages, ir::Part::Statements, inside);
    }
    for (const clang::Stmt* child : node->children()) look_for_blocks(child, inside);
  }

  const Survey survey_;
  const Parsed& parsed_;
  const Finish& finish_;
  ir::Function& function_;
};

}  // namespace

void find_regions(const FunctionText& text, const Finish& finish, ir::Function& function) {
  const clang::Stmt* body = text.function.getBody();
  int deepest = 0;
  for_each_node(body, [&](const clang::Stmt*, int depth) { deepest = std::max(deepest, depth); });
  if (deepest > kDeepestTree) {
    return leave_unread(text.parsed, body, function.obstacle.value(), function);
  }
  Search(text, finish, function).run();
}

void leave_unread(const Parsed& parsed, const clang::Stmt* body, const Diagnostic& obstacle,
                  ir::Function& function) {
  const auto earlier = static_cast<std::ptrdiff_t>(function.unread.size());
  for_each_node(body, [&](const clang::Stmt* node, int /*depth*/) {
    if (!is_loop(node)) return;
    function.unread.push_back(unread_loop(parsed, node));
    function.unread.back().obstacles = {obstacle};
  });
  std::ranges::sort(function.unread.begin() + earlier, function.unread.end(), {},
                    [](const ir::UnreadLoop& loop) { return loop.where.begin; });
}

}  // namespace lw::frontend
