#include "frontend/vectors/layout.h"

#include "frontend/clang_versions.h"
#include "frontend/jumps.h"
#include "frontend/syntax.h"
#include "frontend/types.h"

namespace lw::frontend {
namespace {

bool is_lane_number(const clang::ASTContext& ast, clang::QualType type) {
  return arithmetic_type(ast, type).value_or(ir::Type::Bool) != ir::Type::Bool &&
         !type->isEnumeralType();
}

bool is_vector_record(const clang::RecordDecl* record) {
  record = record->getDefinition();
  if (record == nullptr || record->field_empty() || record->isInvalidDecl()) return false;
  if (llvm::none_of(record->fields(), [](const clang::FieldDecl* field) {
        return is_vector_data(field->getType());
      })) {
    return false;
  }
  const auto* with_code = dyn_cast<clang::CXXRecordDecl>(record);
  if (record->isDependentContext() ||
      (with_code != nullptr &&
       (!with_code->isTrivial() || !with_code->isAggregate() || with_code->getNumBases() > 0))) {
    return false;
  }
  const clang::ASTContext& ast = record->getASTContext();
  std::size_t sum = 0;
  for (const clang::FieldDecl* field : record->fields()) {
    const clang::ConstantArrayType* array = ast.getAsConstantArrayType(field->getType());
    const bool is_view =
        record->isUnion() && !field->isBitField() &&
        is_lane_number(ast, array != nullptr ? array->getElementType() : field->getType());
    if (!is_view && !is_vector_data(field->getType())) return false;
    sum += size_of(ast, field->getType());
  }
  return record->isUnion() || sum == size_of(ast, type_of(*record));
}

const clang::VarDecl* assigned_variable(const clang::Stmt* node) {
  const auto* store = dyn_cast<clang::BinaryOperator>(node);
  return store != nullptr && store->isAssignmentOp() && store->getType()->isVectorType()
             ? named_variable(store->getLHS())
             : nullptr;
}

/// The reader takes such a block's statements once each, in order.
bool runs_straight(const clang::CompoundStmt& block) {
  bool is_straight = true;
  for (const clang::Stmt* statement : block.body())
    is_straight = is_straight && (statement == block.body_back() || !jumps_from(statement).any());
  for_each_node(&block, [&](const clang::Stmt* node, int depth) {
    const auto* choice = dyn_cast<clang::ConditionalOperator>(node);
    is_straight = is_straight && (choice == nullptr || !choice->getType()->isPointerType()) &&
                  (depth != 1 || !isa<clang::SwitchCase>(node));
  });
  return is_straight;
}

}  // namespace

bool is_vector_data(clang::QualType type) {
  if (type.isNull() || type.isVolatileQualified()) return false;
  const clang::Type* plain = type.getCanonicalType().getTypePtr();
  if (const auto* array = dyn_cast<clang::ConstantArrayType>(plain))
    return !array->isZeroSize() && is_vector_data(array->getElementType());
  if (const clang::RecordDecl* record = plain->getAsRecordDecl()) return is_vector_record(record);
  const auto* vector = dyn_cast<clang::VectorType>(plain);
  const auto* lane =
      vector != nullptr ? vector->getElementType()->getAs<clang::BuiltinType>() : nullptr;
  using Kind = clang::BuiltinType;
  return lane != nullptr && !isa<clang::ExtVectorType>(vector) &&
         llvm::isPowerOf2_32(vector->getNumElements()) &&
         !llvm::is_contained({Kind::Bool, Kind::Int128, Kind::UInt128, Kind::LongDouble,
                              Kind::Float128, Kind::Ibm128},
                             lane->getKind());
}

bool leads_to_vectors(clang::QualType type) {
  while (!type.isNull() && (type->isPointerType() || type->isReferenceType()))
    type = type->getPointeeType();
  return is_vector_data(type);
}

clang::QualType lane_type(const clang::ASTContext& ast, clang::QualType type) {
  type = ast.getBaseElementType(type).getCanonicalType().getUnqualifiedType();
  if (const auto* vector = type->getAs<clang::VectorType>()) return vector->getElementType();
  const clang::RecordDecl* record = type->getAsRecordDecl();
  if (record == nullptr) return type;
  const auto view = llvm::find_if(record->fields(), [](const clang::FieldDecl* field) {
    return !is_vector_data(field->getType());
  });
  return lane_type(ast, (view != record->field_end() ? view : record->field_begin())->getType());
}

std::size_t size_of(const clang::ASTContext& ast, clang::QualType type) {
  return static_cast<std::size_t>(ast.getTypeSizeInChars(type).getQuantity());
}

clang::QualType c_type(const clang::ASTContext& ast, ir::Type type) {
  if (type == ir::Type::BF16) return ast.BFloat16Ty;
  if (type == ir::Type::F16) return ast.Float16Ty;
  if (ir::is_float(type)) return type == ir::Type::F32 ? ast.FloatTy : ast.DoubleTy;
  if (ir::bytes(type) == 8) return ir::is_signed(type) ? ast.LongLongTy : ast.UnsignedLongLongTy;
  return ast.getIntTypeForBitwidth(8 * static_cast<unsigned>(ir::bytes(type)), ir::is_signed(type));
}

VectorHabits::VectorHabits(const clang::Stmt* body) {
  std::set<const clang::Expr*> plain;
  std::vector<const clang::DeclRefExpr*> names;
  std::vector<const clang::CompoundStmt*> blocks;
  for_each_node(body, [&](const clang::Stmt* node, int /*depth*/) {
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(node)) names.push_back(name);
    if (const auto* block = dyn_cast<clang::CompoundStmt>(node)) blocks.push_back(block);
    if (const clang::VarDecl* variable = assigned_variable(node)) {
      assigned.insert(variable);
      plain.insert(store_target(node)->IgnoreParens());
    }
    const auto* cast = dyn_cast<clang::CastExpr>(node);
    if (cast != nullptr && cast->getCastKind() == clang::CK_LValueToRValue)
      plain.insert(cast->getSubExpr()->IgnoreParens());
  });
  for (const clang::DeclRefExpr* name : names) {
    if (!plain.contains(name)) escaped.insert(named_variable(name));
  }
  for (const clang::CompoundStmt* block : blocks) {
    if (!runs_straight(*block)) continue;
    std::set<const clang::Decl*> covered;
    for (const clang::Stmt* statement : block->body()) {
      if (const auto* declarations = dyn_cast<clang::DeclStmt>(statement))
        covered.insert(declarations->decl_begin(), declarations->decl_end());
    }
    for (const clang::Stmt* statement : llvm::reverse(block->body())) {
      const clang::VarDecl* variable = assigned_variable(statement);
      if (variable == nullptr || escaped.contains(variable) || !variable->hasLocalStorage() ||
          variable->getType()->isReferenceType()) {
        continue;
      }
      assignments[llvm::cast<clang::Expr>(statement)] = {block, covered.insert(variable).second};
    }
  }
}

}  // namespace lw::frontend
