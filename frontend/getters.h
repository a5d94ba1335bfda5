// How new code names a member that only the class's own methods may name.
#pragma once

#include "frontend/objects.h"

namespace lw::frontend {

/// Whether the kernel itself could write `record.field`.
bool is_accessible(const Reading& reading, clang::QualType record, const clang::FieldDecl* field);
/// Whether the field's plain name finds it in `record`, which may be a derived class.
bool is_found_by_name(clang::QualType record, const clang::NamedDecl* member);

struct Getters {
  Getter itself;
  Getter data;  ///< A pointer to its first element.
  Getter size;
};

/// Public methods that do nothing but return these. `before_member` ends with `.` or `->`.
Getters find_getters(const Object& record, const clang::FieldDecl* field,
                     const std::vector<std::string>& before_member);

[[noreturn]] void refuse_hidden(const Reading& reading, const std::string& name,
                                const clang::Expr* use);

}  // namespace lw::frontend
