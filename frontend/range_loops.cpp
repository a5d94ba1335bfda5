#include "frontend/range_loops.h"

#include "frontend/places.h"
#include "frontend/statements.h"
#include "frontend/variables.h"
#include "ir/index_form.h"
#include "ir/simplify.h"

namespace lw::frontend {
namespace {

const clang::VarDecl* declared_by(const clang::DeclStmt* statement) {
  return llvm::cast<clang::VarDecl>(statement->getSingleDecl());
}

/// Makes the nodes that the source leaves out, all at the place of the loop's variable.
class Builder {
 public:
  Builder(clang::ASTContext& ast, const clang::VarDecl* element) : ast_(ast), element_(element) {}

  clang::VarDecl* variable(const char* suffix) const {
    return clang::VarDecl::Create(ast_, const_cast<clang::DeclContext*>(element_->getDeclContext()),
                                  at(), at(),
                                  &ast_.Idents.get(element_->getNameAsString() + suffix),
                                  ast_.LongTy, nullptr, clang::SC_None);
  }

  clang::Stmt* from_zero(clang::VarDecl* counter) const {
    counter->setInit(clang::IntegerLiteral::Create(ast_, llvm::APInt(64, 0), ast_.LongTy, at()));
    return new (ast_) clang::DeclStmt(clang::DeclGroupRef(counter), at(), at());
  }

  clang::Expr* less(clang::VarDecl* a, clang::VarDecl* b) const {
    return clang::BinaryOperator::Create(ast_, value_of(a), value_of(b), clang::BO_LT, ast_.BoolTy,
                                         clang::VK_PRValue, clang::OK_Ordinary, at(), {});
  }

  clang::Expr* increment(clang::VarDecl* counter) const {
    return clang::UnaryOperator::Create(ast_, name_of(counter), clang::UO_PreInc, ast_.LongTy,
                                        clang::VK_LValue, clang::OK_Ordinary, at(), true, {});
  }

 private:
  clang::SourceLocation at() const { return element_->getLocation(); }

  clang::Expr* name_of(clang::VarDecl* variable) const {
    return new (ast_)
        clang::DeclRefExpr(ast_, variable, false, ast_.LongTy, clang::VK_LValue, at());
  }

  clang::Expr* value_of(clang::VarDecl* variable) const {
    return clang::ImplicitCastExpr::Create(ast_, ast_.LongTy, clang::CK_LValueToRValue,
                                           name_of(variable), nullptr, clang::VK_PRValue, {});
  }

  clang::ASTContext& ast_;
  const clang::VarDecl* element_;
};

}  // namespace

RangeLoop::RangeLoop(Reading& reading, const clang::CXXForRangeStmt& loop, ir::Block& block)
    : reading_(reading), loop_(loop) {
  if (!loop.getRangeInit()->isLValue())
    reading.parsed.refuse(loop.getRangeInit(), "a range-based 'for' loop over a temporary");
  read_clause(reading, loop.getInit(), block);
  read_clause(reading, loop.getRangeStmt(), block);
  first_ = read_pointer(reading, declared_by(loop.getBeginStmt())->getInit());
  const Pointer end = read_pointer(reading, declared_by(loop.getEndStmt())->getInit());
  if (!have_one_base(first_, end))
    reading.parsed.refuse(loop.getRangeInit(), "a range whose two ends lie in different arrays");

  const Builder builder(reading.parsed.ast(), loop.getLoopVariable());
  clang::VarDecl* index = builder.variable("_index");
  clang::VarDecl* count = builder.variable("_count");
  reading.reassigned.insert(index);
  reading.bindings[count] =
      Folded{ir::narrow(ir::Type::I64, ir::simplify(position_of(end) - position_of(first_)))};
  index_ = index;
  start = builder.from_zero(index);
  test = builder.less(index, count);
  step = builder.increment(index);
}

void RangeLoop::read_element(ir::Block& block) const {
  reading_.bindings[declared_by(loop_.getBeginStmt())] =
      moved(first_, ir::as_index(current_value(reading_, index_)));
  read_clause(reading_, loop_.getLoopVarStmt(), block);
}

}  // namespace lw::frontend
