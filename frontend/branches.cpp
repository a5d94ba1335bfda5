#include "frontend/branches.h"

#include <llvm/Support/SaveAndRestore.h>

#include "frontend/constants.h"
#include "frontend/expressions.h"
#include "frontend/jumps.h"
#include "frontend/side_effects.h"
#include "frontend/statements.h"
#include "frontend/syntax.h"
#include "frontend/types.h"
#include "ir/index_form.h"
#include "ir/simplify.h"

namespace lw::frontend {
namespace {

/// A case that falls through repeats the next, and a choice of pointers all that follows it.
constexpr int kMostCases = 5000;

std::vector<const clang::Stmt*> joined(std::vector<const clang::Stmt*> first, Statements rest) {
  llvm::append_range(first, rest);
  return first;
}

void count_case(Reading& reading) {
  if (++reading.flow.cases <= kMostCases) return;
  reading.parsed.refuse(&reading.function,
                        fmt::format("a function with more than {} cases to read", kMostCases));
}

void read_side(Reading& reading, const clang::Stmt* side, Statements sequel, ir::Block& block) {
  if (sequel.empty()) {
    if (side != nullptr) llvm::append_range(block, read_block(reading, side));
    return;
  }
  const llvm::SaveAndRestore nesting(reading.nesting, reading.nesting + 1);
  const Deeper deeper(reading, 1);
  read_sequence(reading, joined({side}, sequel), block);
}

/// Reads a `switch` as a chain of branches, each with the statements from its labels onwards.
class Switch {
 public:
  Switch(Reading& reading, const clang::SwitchStmt* choice)
      : reading_(reading), choice_(choice), where_(statement_where(reading, choice)) {}

  void read(ir::Block& block) {
    read_clause(reading_, choice_->getInit(), block);
    read_clause(reading_, choice_->getConditionVariableDeclStmt(), block);
    {
      const FullExpression whole(reading_, choice_->getCond(), &block);
      value_ = read_value(reading_, choice_->getCond());
    }
    find_cases();
    const llvm::SaveAndRestore nesting(reading_.nesting, reading_.nesting + 1);
    Frame frame(reading_, Frame::Kind::Switch);
    frame.changed = changed_variables({choice_->getBody()});
    ir::Block chain;
    read_cases(cases_, frame.changed, chain);
    arrive(reading_, frame, chain);
    llvm::append_range(block, chain);
  }

 private:
  struct Case {
    ir::Expr condition;
    std::size_t first = 0;  ///< Among the statements.
  };

  void find_cases() {
    std::vector<const clang::Stmt*> body = {choice_->getBody()};
    if (const auto* braces = dyn_cast<clang::CompoundStmt>(body.front()))
      body.assign(braces->body_begin(), braces->body_end());
    std::set<const clang::SwitchCase*> found;
    for (const clang::Stmt* statement : body) {
      std::vector<ir::Expr> matches;
      while (const auto* label = dyn_cast<clang::SwitchCase>(statement)) {
        if (llvm::any_of(statements_, llvm::IsaPred<clang::DeclStmt>))
          refuse(label, "a 'case' that jumps past a declaration");
        if (const auto* numbered = dyn_cast<clang::CaseStmt>(label)) {
          matches.push_back(match(numbered));
        } else {
          default_ = statements_.size();
        }
        found.insert(label);
        statement = label->getSubStmt();
      }
      if (!matches.empty() && default_ != statements_.size())
        cases_.push_back({ir::any_of(matches), statements_.size()});
      statements_.push_back(statement);
    }
    for (const auto* label = choice_->getSwitchCaseList(); label != nullptr;
         label = label->getNextSwitchCase()) {
      if (!found.contains(label)) refuse(label, "a 'case' inside another statement");
    }
  }

  ir::Expr match(const clang::CaseStmt* label) const {
    const auto number_in = [&](const clang::Expr* expr) {
      const ir::Expr number = constant_value(reading_.parsed, expr);
      if (!number) refuse(label, "a 'case' whose value is not known");
      return convert(value_.type(), number);
    };
    const ir::Expr low = number_in(label->getLHS());
    const ir::Expr condition =
        label->getRHS() == nullptr
            ? ir::eq(value_, low)
            : ir::all_of({value_ >= low, value_ <= number_in(label->getRHS())});
    return ir::simplify(ir::with_index_arithmetic(condition));
  }

  void read_cases(llvm::ArrayRef<Case> cases, const std::vector<Variable>& changed,
                  ir::Block& block) {
    if (cases.empty()) return read_from(default_.value_or(statements_.size()), block);
    const Deeper deeper(reading_, 1);
    read_sides(
        reading_, cases.front().condition, reading_.origin(where_), changed,
        [&](ir::Block& side) { read_from(cases.front().first, side); },
        [&](ir::Block& side) { read_cases(cases.drop_front(), changed, side); }, block);
  }

  void read_from(std::size_t first, ir::Block& block) {
    count_case(reading_);
    read_sequence(reading_, Statements(statements_).drop_front(first), block);
  }

  [[noreturn]] void refuse(const clang::SwitchCase* label, const char* construct) const {
    reading_.parsed.refuse(reading_.parsed.where(label->getKeywordLoc()), construct);
  }

  Reading& reading_;
  const clang::SwitchStmt* choice_;
  SourceRange where_;
  ir::Expr value_;
  std::vector<const clang::Stmt*> statements_;  ///< Without their labels.
  std::vector<Case> cases_;
  std::optional<std::size_t> default_;
};

}  // namespace

void read_if(Reading& reading, const clang::IfStmt* branch, const Sequels& sequels,
             ir::Block& block) {
  const SourceRange where = statement_where(reading, branch);
  if (branch->isConsteval()) reading.parsed.refuse(where.first_line(), "an 'if consteval'");
  read_clause(reading, branch->getInit(), block);
  read_clause(reading, branch->getConditionVariableDeclStmt(), block);
  const auto then = [&](ir::Block& side) {
    read_side(reading, branch->getThen(), sequels.then, side);
  };
  const auto otherwise = [&](ir::Block& side) {
    read_side(reading, branch->getElse(), sequels.otherwise, side);
  };
  if (branch->isConstexpr()) {
    const bool holds = branch->getCond()->EvaluateKnownConstInt(reading.parsed.ast()) != 0;
    return holds ? then(block) : otherwise(block);
  }

  ir::Expr condition;
  {
    const FullExpression whole(reading, branch->getCond(), &block);
    condition = read_condition(reading, branch->getCond());
  }
  ir::Origin origin = reading.origin(where);
  take_comments(reading, reading.parsed.where(branch->getRParenLoc()).end, origin.comments);
  const std::vector<Variable> changed = changed_variables(
      joined(joined({branch->getThen(), branch->getElse()}, sequels.then), sequels.otherwise));
  read_sides(reading, condition, std::move(origin), changed, then, otherwise, block);
}

void read_switch(Reading& reading, const clang::SwitchStmt* choice, ir::Block& block) {
  Switch(reading, choice).read(block);
}

const clang::ConditionalOperator* pointer_choice(const Reading& reading, const clang::Stmt* first) {
  const clang::Expr* value = nullptr;
  if (const auto* declaration = dyn_cast<clang::DeclStmt>(first)) {
    const auto* variable = dyn_cast<clang::VarDecl>(*declaration->decl_begin());
    if (variable != nullptr && variable->hasLocalStorage()) value = variable->getInit();
  } else if (const auto* assignment = dyn_cast<clang::BinaryOperator>(first)) {
    if (assignment->getOpcode() == clang::BO_Assign && named_variable(assignment->getLHS()))
      value = assignment->getRHS();
  }
  const auto* choice = value != nullptr
                           ? dyn_cast<clang::ConditionalOperator>(value->IgnoreParenImpCasts())
                           : nullptr;
  const bool is_new = choice != nullptr && choice->getType()->isPointerType() &&
                      !reading.flow.choices.contains(choice) &&
                      !choice->HasSideEffects(reading.parsed.ast());
  return is_new ? choice : nullptr;
}

void read_for_each_side(Reading& reading, const clang::ConditionalOperator* choice,
                        Statements statements, ir::Block& block) {
  const Deeper deeper(reading, 1);
  const llvm::SaveAndRestore choices(reading.flow.choices);
  const auto with = [&](const clang::Expr* side) {
    return [&, side](ir::Block& into) {
      count_case(reading);
      reading.flow.choices[choice] = side;
      read_sequence(reading, statements, into);
    };
  };
  ir::Expr condition;
  {
    const FullExpression whole(reading, choice->getCond(), &block);
    condition = read_condition(reading, choice->getCond());
  }
  read_sides(reading, condition, reading.origin(reading.parsed.where(choice)),
             changed_variables(statements), with(choice->getTrueExpr()),
             with(choice->getFalseExpr()), block);
}

void read_sides(Reading& reading, const ir::Expr& condition, ir::Origin origin,
                const std::vector<Variable>& changed, const SideReader& then,
                const SideReader& otherwise, ir::Block& block) {
  bool& is_reachable = reading.flow.is_reachable;
  const bool is_obliged =
      !reading.obligations.empty() && reading.obligations.back().before > reading.last_id;
  const ir::StmtId id = reading.next_id();
  ir::If node{condition};
  const Values before = values_of(reading, changed);
  then(node.then);
  const bool then_goes_on = std::exchange(is_reachable, true);
  const Values after_then = outliving(values_of(reading, changed), node.then);
  restore(reading, before);
  otherwise(node.otherwise);
  const Values after_else = outliving(values_of(reading, changed), node.otherwise);
  restore(reading, !then_goes_on  ? after_else
                   : is_reachable ? merged(reading, after_then, after_else, condition)
                                  : after_then);
  is_reachable = is_reachable || then_goes_on;

  reading.comments.take_before(origin.where.end, origin.comments.before);
  if (node.then.empty() && node.otherwise.empty() && !before.empty() && !is_obliged) return;
  if (node.then.empty() && !then_goes_on)
    node = {ir::simplify(ir::negation(condition)), std::move(node.otherwise)};
  block.push_back(ir::make_stmt(id, std::move(origin), std::move(node)));
}

}  // namespace lw::frontend
