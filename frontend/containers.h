// The standard library's contiguous containers, read by what the standard says that they do.
#pragma once

#include <optional>

#include "frontend/reading.h"

namespace lw::frontend {

struct Container {
  enum Kind : std::uint8_t {
    Array,
    Vector,
    Valarray,
    View,  ///< A span or a string view.
    UniquePointer,
  };
  Kind kind;
  clang::QualType element;
  std::int64_t length = 0;  ///< Of an array.
};

std::optional<Container> as_container(clang::QualType type);
/// Whether it is a pointer, or a container's iterator.
bool is_pointer_like(clang::QualType type);

/// A call of a method or an operator of a container or an iterator.
struct ContainerCall {
  std::string name;  ///< "size", "operator[]" and so on.
  const clang::Expr* object = nullptr;
  const clang::Expr* argument = nullptr;
};

std::optional<ContainerCall> as_container_call(const clang::Expr* expr);

/// Each of these refuses a call that gives anything else.
Place read_container_place(Reading& reading, const ContainerCall& call, const clang::Expr* use);
Pointer read_container_pointer(Reading& reading, const ContainerCall& call, const clang::Expr* use);
ir::Expr read_container_value(Reading& reading, const ContainerCall& call, const clang::Expr* use);

/// For a container or a C array of the type `type`.
Pointer first_element(Reading& reading, const Place& whole, clang::QualType type,
                      const clang::Expr* use);
/// As an index.
ir::Expr element_count(Reading& reading, const Place& whole, clang::QualType type,
                       const clang::Expr* use);

/// Declares a local `std::vector<T> t(n)` or `t(n, value)` as a buffer, and fills it.
Place declare_vector(Reading& reading, const clang::VarDecl* variable, const SourceRange& where,
                     ir::Block& block);

}  // namespace lw::frontend
