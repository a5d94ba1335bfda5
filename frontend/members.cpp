#include "frontend/members.h"

#include "frontend/containers.h"
#include "frontend/getters.h"
#include "frontend/globals.h"

namespace lw::frontend {
namespace {

void check_field(const Reading& reading, const Object& record, const clang::FieldDecl* field,
                 const clang::Expr* use) {
  const auto refuse_if = [&](bool condition, const char* reason) {
    if (!condition) return;
    reading.parsed.refuse(use, fmt::format("the member '{}', {}", field->getName().str(), reason));
  };
  const clang::RecordDecl* parent = field->getParent();
  refuse_if(parent->isUnion(), "which is in a union");
  refuse_if(field->isBitField(), "which is a bit-field");
  refuse_if(field->hasAttr<clang::PackedAttr>() || parent->hasAttr<clang::PackedAttr>() ||
                parent->hasAttr<clang::MaxFieldAlignmentAttr>(),
            "which is packed");
  refuse_if(parent->hasAttr<clang::MayAliasAttr>(), "whose struct may alias anything");
  refuse_if(parent->isInStdNamespace() && field->getAccess() != clang::AS_public,
            "which is the standard library's own");
  refuse_if(!is_found_by_name(record.type, field), "which another of its name hides");
}

/// The text before a member's name.
Spelling before_member(const Object& record) {
  if (record.arrow.empty()) return record.spelling.then(".");
  return {{record.arrow + "->"}, {record.arrow_label + "->"}};
}

/// Gives `draft`, a member that new code cannot name, the getters that stand in for it.
void use_getters(const Reading& reading, const Object& record, const clang::FieldDecl* field,
                 const clang::Expr* use, Object& draft) {
  const Getters getters = find_getters(record, field, before_member(record).code);
  draft.access.storage = record.access.storage;
  if (!getters.itself.code.empty()) {
    draft.spelling.code = getters.itself.code;
    draft.is_const = getters.itself.is_const;
    return;
  }
  draft.data = getters.data;
  draft.size = getters.size;
  draft.is_hidden = true;
  if (draft.data.code.empty() && draft.size.code.empty())
    refuse_hidden(reading, field->getNameAsString(), use);
}

/// An array at the end of a struct that is allocated longer than it is declared.
bool is_open_ended(const Reading& reading, const clang::FieldDecl* field) {
  if (field->getType()->isIncompleteArrayType()) return true;
  const auto* array = reading.parsed.ast().getAsConstantArrayType(field->getType());
  return array != nullptr && array->getSExtSize() <= 1 &&
         llvm::none_of(field->getParent()->fields(), [&](const clang::FieldDecl* other) {
           return other->getFieldIndex() > field->getFieldIndex();
         });
}

}  // namespace

Place member_of(Reading& reading, const Place& whole, const clang::FieldDecl* field,
                const clang::Expr* use) {
  const Place place = element_object(reading, whole, use);
  const Object& record = *object_of(reading, place.buffer);
  check_field(reading, record, field, use);
  if (record.is_hidden) refuse_hidden(reading, record.symbol.name, use);

  Object draft = within(record, key_of(field));
  draft.access.steps.push_back({key_of(field)});
  draft.is_const = draft.is_const && !field->isMutable();
  draft.access.is_sealed = draft.access.is_sealed && !field->isMutable();
  const std::string name = field->getNameAsString();
  if (field->isAnonymousStructOrUnion()) {
    draft.arrow = record.arrow;
    draft.arrow_label = record.arrow_label;
    draft.access.storage = record.access.storage;
  } else {
    draft.spelling = before_member(record).then(name);
    if (record.arrow == "this" && !may_hide(reading.function, name)) draft.spelling.label = {name};
    if (record.symbol.role == ir::Role::Array && !is_accessible(reading, record.type, field))
      use_getters(reading, record, field, use, draft);
  }

  clang::QualType type = field->getType();
  if (type->isReferenceType()) {
    if (draft.inherited > 0 || draft.symbol.role != ir::Role::Array)
      reading.parsed.refuse(use, fmt::format("the reference '{}' in an array or a local", name));
    const Object& cell =
        add_object(reading, draft, reading.parsed.ast().VoidPtrTy, reading.parsed.where(use));
    draft.key += "/&";
    draft.access = {.home = draft.key,
                    .home_name = cell.symbol.name,
                    .cells = cell.access.cells,
                    .holder = cell.access.holder};
    draft.symbol.is_restrict = draft.is_const = false;
    type = type.getNonReferenceType();
  }
  const bool is_hidden_array = draft.is_hidden && (type->isArrayType() || as_container(type));
  if (is_open_ended(reading, field) && draft.inherited == 0) {
    draft.access.text = draft.spelling.code.front();
    add_subscript(draft, {});
    type = reading.parsed.ast().getAsArrayType(type)->getElementType();
  }
  std::vector<ir::Expr> extents;
  read_extents(reading, type, name, reading.parsed.where(use), extents);
  if (is_hidden_array && !extents.empty()) {
    if (extents.size() > 1 || draft.data.code.empty()) refuse_hidden(reading, name, use);
    draft.spelling.code = draft.data.code;
    draft.is_const = draft.is_const || draft.data.is_const;
    draft.is_hidden = false;
    if (draft.inherited == 0) draft.access.text = draft.data.code.front();
    add_subscript(draft, extents.front());
    type = read_extents(reading, type, name, {}, extents);
  }
  return {symbol_of(reading, add_object(reading, draft, type, reading.parsed.where(use))),
          place.index};
}

}  // namespace lw::frontend
