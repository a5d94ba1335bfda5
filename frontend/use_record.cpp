#include "frontend/use_record.h"

#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>
#include <limits>

#include "frontend/changes.h"
#include "frontend/local_lambdas.h"
#include "frontend/row_sizes.h"

namespace lw::frontend {
namespace {

using Access = UseRecord::Access;
using Use = UseRecord::Use;

constexpr int kNever = std::numeric_limits<int>::max();

/// Whether control surely does not reach its end.
bool leaves(const clang::Stmt* statement) {
  if (const auto* braces = dyn_cast_or_null<clang::CompoundStmt>(statement))
    return leaves(braces->body_back());
  if (const auto* expr = dyn_cast_or_null<clang::Expr>(statement)) {
    const auto* call = dyn_cast<clang::CallExpr>(expr->IgnoreImplicit());
    const clang::FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
    return isa<clang::CXXThrowExpr>(expr->IgnoreImplicit()) ||
           (callee != nullptr && callee->isNoReturn());
  }
  return llvm::isa_and_nonnull<clang::ReturnStmt, clang::BreakStmt, clang::ContinueStmt,
                               clang::GotoStmt>(statement);
}

/// These take references only to give one of them back.
bool chooses_an_argument(const clang::CallExpr* call) {
  const clang::FunctionDecl* callee = call->getDirectCallee();
  return callee != nullptr && callee->isInStdNamespace() && callee->getIdentifier() != nullptr &&
         (callee->getName() == "min" || callee->getName() == "max") && call->getNumArgs() == 2;
}

/// Walks the function once. It follows the structure of statements, and gives up on any stretch
/// that a jump may enter.
class Walk {
 public:
  explicit Walk(UseRecord& found) : found_(found) {}

  void run(const clang::FunctionDecl& function) {
    for (const clang::ParmVarDecl* parameter : function.parameters()) declare(parameter, true);
    if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&function)) {
      for (const clang::CXXCtorInitializer* each : constructor->inits()) operand(each->getInit());
    }
    statement(function.getBody());
    for (Use& use : found_.uses) {
      for (const Span& entry : entries_) {
        if (entry.begin == 0 && entry.end < use.time) use.earliest = 0;
        if (entry.begin >= use.exposed.begin || !use.exposed.holds(entry.end)) continue;
        use.exposed = {0, kNever};
        use.is_set = isa<clang::ParmVarDecl>(use.variable);
      }
    }
  }

 private:
  /// The last assignment or declaration of a variable that every path to here passes.
  struct Latest {
    int time = 0;
    std::size_t loops = 0;  ///< How many lay around it.
    bool is_set = true;
  };
  using Assignments = std::map<const clang::VarDecl*, Latest>;

  struct Switch {
    int begin = 0;
    Assignments latest;
  };

  struct Loop {
    int begin = 0;
    std::vector<std::size_t> carried;  ///< The uses that may see a value from an earlier iteration.
  };

  void declare(const clang::NamedDecl* declaration, bool is_set) {
    found_.declared.push_back(declaration);
    found_.scopes[declaration] = {++clock_, kNever};
    in_scope_.push_back(declaration);
    if (const auto* variable = dyn_cast<clang::VarDecl>(declaration)) {
      latest_[variable] = {clock_, loops_.size(), is_set};
      loops_at_declaration_[variable] = loops_.size();
    }
  }

  void declarations(const clang::DeclStmt* statement) {
    for (const clang::Decl* declaration : statement->decls()) {
      const auto* variable = dyn_cast<clang::VarDecl>(declaration);
      if (const auto* named = dyn_cast<clang::NamedDecl>(declaration))
        declare(named, variable != nullptr && variable->hasInit());
      if (const auto* enumeration = dyn_cast<clang::EnumDecl>(declaration)) {
        for (const clang::EnumConstantDecl* each : enumeration->enumerators()) declare(each, true);
      }
    }
    for (const clang::Expr* size : row_sizes(statement)) operand(size);
    for (const clang::Stmt* child : statement->children()) operand(child);
  }

  void record(const clang::VarDecl* variable, Access access) {
    if (!loops_at_declaration_.contains(variable)) declare(variable, true);
    const Latest last = latest_[variable];
    const std::size_t depth = loops_at_declaration_[variable];
    ++clock_;
    if (last.loops < loops_.size()) loops_[last.loops].carried.push_back(found_.uses.size());
    found_.uses_of[variable].push_back(found_.uses.size());
    found_.uses.push_back({.variable = variable,
                           .access = access,
                           .time = clock_,
                           .exposed = {last.time, clock_},
                           .earliest = depth < loops_.size() ? loops_[depth].begin : clock_,
                           .sure_since = sure_since_,
                           .is_set = last.is_set,
                           .is_captured = found_.scopes[variable].begin < lambda_});
    if (may_be_skipped_ || access == Access::Mention || access == Access::Escape) return;
    // A defined program reads only what has a value.
    latest_[variable].is_set = true;
    if (access == Access::Write) latest_[variable] = {clock_, loops_.size(), true};
  }

  /// Walks code that may not run, and returns what holds after it if it does.
  template <class Action>
  Assignments optional(const Action& action) {
    const llvm::SaveAndRestore unsure(sure_since_, ++clock_);
    Assignments before = latest_;
    action();
    return std::exchange(latest_, std::move(before));
  }

  template <class Action>
  void repeated(const Action& action) {
    loops_.push_back({++clock_});
    Assignments before = latest_;
    action();
    latest_ = std::move(before);
    ++clock_;
    for (const std::size_t use : loops_.back().carried) found_.uses[use].exposed.end = clock_;
    loops_.pop_back();
  }

  void all_children(const clang::Stmt* node) {
    for (const clang::Stmt* child : node->children()) optional([&] { statement(child); });
  }

  void branch(const clang::IfStmt* node) {
    statement(node->getInit());
    statement(node->getConditionVariableDeclStmt());
    statement(node->getCond());
    Assignments then = optional([&] { statement(node->getThen()); });
    Assignments otherwise = optional([&] { statement(node->getElse()); });
    if (leaves(node->getThen())) then = otherwise;
    if (leaves(node->getElse())) otherwise = then;
    for (auto& [variable, last] : latest_) {
      const Latest& a = then[variable];
      const Latest& b = otherwise[variable];
      last = a.time < b.time ? a : b;
      last.is_set = a.is_set && b.is_set;
    }
  }

  void compound(const clang::Stmt* node) {
    if (isa<clang::CompoundStmt, clang::AttributedStmt, clang::ReturnStmt>(node)) {
      for (const clang::Stmt* child : node->children()) {
        isa<clang::ReturnStmt>(node) ? operand(child) : statement(child);
      }
    } else if (const auto* choice = dyn_cast<clang::IfStmt>(node)) {
      branch(choice);
    } else if (const auto* loop = dyn_cast<clang::ForStmt>(node)) {
      statement(loop->getInit());
      repeated([&] {
        statement(loop->getConditionVariableDeclStmt());
        statement(loop->getCond());
        optional([&] { statement(loop->getBody()); });
        optional([&] { statement(loop->getInc()); });
      });
    } else if (const auto* while_loop = dyn_cast<clang::WhileStmt>(node)) {
      repeated([&] {
        statement(while_loop->getConditionVariableDeclStmt());
        statement(while_loop->getCond());
        optional([&] { statement(while_loop->getBody()); });
      });
    } else if (const auto* captured = dyn_cast<clang::CapturedStmt>(node)) {
      repeated([&] { optional([&] { statement(captured->getCapturedStmt()); }); });
    } else if (isa<clang::DoStmt, clang::CXXForRangeStmt>(node)) {
      repeated([&] { all_children(node); });
    } else if (isa<clang::AsmStmt>(node)) {
      for (const clang::Stmt* child : node->children()) operand(child);
    } else {
      if (const auto* handler = dyn_cast<clang::CXXCatchStmt>(node);
          handler != nullptr && handler->getExceptionDecl() != nullptr) {
        declare(handler->getExceptionDecl(), true);
      }
      const llvm::SaveAndRestore inner(
          switch_, isa<clang::SwitchStmt>(node) ? Switch{clock_, latest_} : switch_);
      all_children(node);
    }
  }

  void statement(const clang::Stmt* node) {
    if (node == nullptr) return;
    const int begin = ++clock_;
    if (const auto* expr = dyn_cast<clang::Expr>(node)) {
      expression(expr, Access::Read);
    } else if (const auto* declaration = dyn_cast<clang::DeclStmt>(node)) {
      declarations(declaration);
    } else if (const auto* label = dyn_cast<clang::LabelStmt>(node)) {
      if (label->getDecl()->isUsed()) entries_.push_back({0, clock_});
      statement(label->getSubStmt());
    } else if (const auto* entry = dyn_cast<clang::SwitchCase>(node)) {
      entries_.push_back({switch_.begin, clock_});
      for (const auto& [variable, last] : switch_.latest) latest_[variable].is_set = last.is_set;
      statement(entry->getSubStmt());
    } else {
      const std::size_t outer = in_scope_.size();
      compound(node);
      close_scope(outer);
    }
    found_.spans[node] = {begin, ++clock_};
  }

  void close_scope(std::size_t outer) {
    for (; in_scope_.size() > outer; in_scope_.pop_back()) {
      found_.scopes[in_scope_.back()].end = clock_;
      latest_.erase(dyn_cast<clang::VarDecl>(in_scope_.back()));
    }
  }

  void lambda(const clang::LambdaExpr* node) {
    const std::size_t outer = in_scope_.size();
    for (const auto& [capture, value] : llvm::zip(node->captures(), node->capture_inits())) {
      if (node->isInitCapture(&capture)) {
        const auto* variable = llvm::cast<clang::VarDecl>(capture.getCapturedVar());
        operand(variable->getInit());
        declare(variable, true);
      } else if (capture.getCaptureKind() == clang::LCK_ByCopy) {
        operand(value);
      }
    }
    const llvm::SaveAndRestore inside(lambda_, ++clock_);
    const llvm::SaveAndRestore sure(may_be_skipped_, false);
    repeated([&] {
      for (const clang::ParmVarDecl* each : node->getCallOperator()->parameters())
        declare(each, true);
      optional([&] { statement(node->getBody()); });
    });
    close_scope(outer);
  }

  /// A call does with the captured variables what the lambda's body does.
  void use_captures(const clang::LambdaExpr* called) {
    std::vector<const clang::LambdaExpr*> reached = {called};
    for (std::size_t i = 0; i < reached.size(); ++i) {
      const std::vector<Variable> changed = changed_variables({reached[i]->getBody()});
      for (const clang::LambdaCapture& capture : reached[i]->captures()) {
        const auto* variable = capture.capturesVariable()
                                   ? dyn_cast<clang::VarDecl>(capture.getCapturedVar())
                                   : nullptr;
        if (variable == nullptr || variable->isInitCapture()) continue;
        record(variable, llvm::is_contained(changed, variable) ? Access::Update : Access::Follow);
        const clang::LambdaExpr* inner = lambda_in(variable);
        if (inner != nullptr && !llvm::is_contained(reached, inner)) reached.push_back(inner);
      }
    }
  }

  /// A part of something that is not understood, which may keep any object that it is given.
  void operand(const clang::Stmt* node) {
    if (const auto* expr = dyn_cast_or_null<clang::Expr>(node)) {
      expression(expr, expr->isGLValue() ? Access::Escape : Access::Read);
    } else {
      optional([&] { statement(node); });
    }
  }

  template <class Action>
  void lazily(const Action& action) {
    const llvm::SaveAndRestore skipped(may_be_skipped_, true);
    const llvm::SaveAndRestore unsure(sure_since_, ++clock_);
    action();
  }

  /// How a pointer is used if what it points to is accessed so.
  static Access through(Access access) {
    return access == Access::Escape ? Access::Read : Access::Follow;
  }

  void conversion(const clang::CastExpr* cast, Access access) {
    const clang::Expr* from = cast->getSubExpr();
    for (const clang::Expr* size : row_sizes(cast)) operand(size);
    switch (cast->getCastKind()) {
      case clang::CK_LValueToRValue:
        return expression(from, access == Access::Follow ? access : Access::Read);
      case clang::CK_NoOp: return expression(from, access);
      case clang::CK_PointerToBoolean: return expression(from, Access::Follow);
      case clang::CK_ArrayToPointerDecay:
        return expression(from, access == Access::Follow ? Access::Update : Access::Escape);
      case clang::CK_ToVoid:
        return expression(from, isa<clang::DeclRefExpr>(from->IgnoreParenImpCasts())
                                    ? Access::Mention
                                    : Access::Read);
      default: return operand(from);
    }
  }

  void operation(const clang::BinaryOperator* binary, Access access) {
    const clang::Expr* left = binary->getLHS();
    const clang::Expr* right = binary->getRHS();
    if (binary->isAssignmentOp()) {
      operand(right);
      const Access store = binary->isCompoundAssignmentOp() ? Access::Update : Access::Write;
      expression(left, access == Access::Escape ? access : store);
    } else if (binary->isCommaOp()) {
      expression(left, Access::Read);
      expression(right, access);
    } else if (binary->isLogicalOp()) {
      operand(left);
      lazily([&] { operand(right); });
    } else if (binary->isComparisonOp() || (binary->isAdditiveOp() && access == Access::Follow)) {
      expression(left, Access::Follow);
      expression(right, Access::Follow);
    } else {
      operand(left);
      operand(right);
    }
  }

  void expression(const clang::Expr* expr, Access access) {
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(expr)) {
      const auto* variable = dyn_cast<clang::VarDecl>(name->getDecl());
      if (variable == nullptr || !variable->isLocalVarDeclOrParm()) return;
      record(variable, name->isNonOdrUse() == clang::NOUR_Unevaluated ? Access::Mention : access);
    } else if (isa<clang::ParenExpr, clang::FullExpr>(expr)) {
      expression(llvm::cast<clang::Expr>(*expr->child_begin()), access);
    } else if (const auto* cast = dyn_cast<clang::CastExpr>(expr)) {
      conversion(cast, access);
    } else if (const auto* binary = dyn_cast<clang::BinaryOperator>(expr)) {
      operation(binary, access);
    } else if (const auto* unary = dyn_cast<clang::UnaryOperator>(expr)) {
      if (unary->getOpcode() == clang::UO_Deref)
        return expression(unary->getSubExpr(), through(access));
      if (!unary->isIncrementDecrementOp()) return operand(unary->getSubExpr());
      expression(unary->getSubExpr(), access == Access::Escape ? access : Access::Update);
    } else if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(expr)) {
      operand(element->getIdx());
      const clang::Expr* base = element->getBase();
      base->isGLValue() ? operand(base) : expression(base, through(access));
    } else if (const auto* member = dyn_cast<clang::MemberExpr>(expr)) {
      if (!isa<clang::FieldDecl>(member->getMemberDecl())) return operand(member->getBase());
      const Access part = access == Access::Write ? Access::Update : access;
      expression(member->getBase(), member->isArrow() ? through(access) : part);
    } else if (const auto* choice = dyn_cast<clang::ConditionalOperator>(expr)) {
      operand(choice->getCond());
      lazily([&] {
        expression(choice->getTrueExpr(), access);
        expression(choice->getFalseExpr(), access);
      });
    } else if (const auto* call = dyn_cast<clang::CallExpr>(expr)) {
      if (const clang::VarDecl* closure = called_lambda(call))
        lazily([&] { use_captures(lambda_in(closure)); });
      const bool only_reads = access == Access::Read && chooses_an_argument(call);
      for (const clang::Stmt* child : call->children())
        only_reads ? expression(llvm::cast<clang::Expr>(child), access) : operand(child);
    } else if (const auto* function = dyn_cast<clang::LambdaExpr>(expr)) {
      lambda(function);
    } else {
      lazily([&] {
        for (const clang::Stmt* child : expr->children()) operand(child);
      });
    }
  }

  UseRecord& found_;
  int clock_ = 0;
  int sure_since_ = 0;
  int lambda_ = 0;  ///< When the innermost lambda began.
  Switch switch_;
  bool may_be_skipped_ = false;  ///< In a part of an expression that may not be evaluated.
  Assignments latest_;
  std::map<const clang::VarDecl*, std::size_t> loops_at_declaration_;
  std::vector<Loop> loops_;
  std::vector<const clang::NamedDecl*> in_scope_;
  /// Jumps: from as early as `begin`, or from anywhere if that is 0, to `end`.
  std::vector<Span> entries_;
};

}  // namespace

UseRecord record_uses(const clang::FunctionDecl& function) {
  UseRecord record;
  Walk(record).run(function);
  return record;
}

}  // namespace lw::frontend
