// The memory that a kernel can name: variables, their members, and what those point to.
// Each object is a symbol. One that holds no numbers only leads to others, and stays out of the IR.
#pragma once

#include <optional>

#include "frontend/reading.h"
#include "ir/access.h"

namespace lw::frontend {

/// The text around each subscript of an object, so one more than its rank.
struct Spelling {
  std::vector<std::string> code;
  std::vector<std::string> label;  ///< As scripts see it.

  /// With text before all of it and after all of it.
  Spelling in_code(const std::string& before, const std::string& after) const;
  Spelling then(const std::string& text) const;
};

/// A public call that gives what a private member would.
struct Getter {
  std::vector<std::string> code;  ///< Like `Spelling::code`; empty if there is no such call.
  bool is_const = false;
  bool needs_element = false;  ///< It takes the address of the first element.
};

/// An array, of rank 0 or more, of one C type.
struct Object {
  std::string key;  ///< Starts with the key of the object that leads to it.
  clang::QualType type;
  Spelling spelling;
  ir::Symbol symbol;
  ir::Access access;

  /// How many subscripts belong to the objects around it.
  std::size_t inherited = 0;
  bool is_pointee = false;  ///< Its first own subscript is that of a pointer.
  bool is_c_array = true;   ///< Whether its own subscripts are all C's.
  std::string arrow;        ///< In `p[0]`, the `p`, which takes `->`.
  std::string arrow_label;
  bool is_const = false;   ///< As new code would name it.
  bool is_hidden = false;  ///< New code cannot name it, but for these getters.
  Getter data;
  Getter size;

  ir::Sym viewed;  ///< The array whose bytes it reads as another type.
  /// What it really is, if it only puts other subscripts on that: see `settled`.
  ir::Sym underlying;
  ir::Expr length;  ///< Of a local vector.

  bool holds_numbers() const { return symbol.type != ir::Type::Index; }
};

/// A struct that is read in the place of a copy of it.
struct Copy {
  std::string lesson;  ///< That it must be copied after all.
  const Object* source = nullptr;
};

struct Objects {
  std::map<std::string, std::shared_ptr<Object>> by_key;
  std::map<const ir::Symbol*, Object*> by_symbol;
  /// For scalars that do not change, the parameters that stand for them.
  std::map<std::string, ir::Sym> values;
  std::vector<Copy> copies;
  std::optional<Place> self;  ///< `*this`, in the method that is being expanded.
};

/// Null for a plain local, and for a register.
Object* object_of(const Reading& reading, const ir::Sym& symbol);
ir::Sym symbol_of(const Reading& reading, const Object& object);
/// A key for what belongs to the declaration.
std::string key_of(const void* declaration);
/// The same, for a parameter that may be a copy of the declaration.
std::string variable_key(const clang::VarDecl* variable);

/// Completes `draft` as an object of `type`, whose extents become further subscripts. If there is
/// one with its key already, gives that.
Object& add_object(Reading& reading, Object draft, clang::QualType type, const SourceRange& where);
void add_subscript(Object& draft, const ir::Expr& extent);
/// The start of a draft for something inside `outer`, or reached through it.
Object within(const Object& outer, const std::string& step);

/// Adds the extents of `type`, if it is a C array or a `std::array`, and gives its element's type.
clang::QualType read_extents(Reading& reading, clang::QualType type, const std::string& name,
                             const SourceRange& where, std::vector<ir::Expr>& shape);

/// The same memory, without the subscripts that only casts and `&` gave it.
Place settled(const Reading& reading, Place place, const clang::Expr* use);
/// The element at `place`, as an object without subscripts of its own. Those that are always
/// constants or parameters become a part of its path.
Place element_object(Reading& reading, const Place& place, const clang::Expr* use);

/// How a pointer or a container leads to its elements.
struct Indirection {
  clang::QualType element;
  std::string before;  ///< Around its text, these give a pointer.
  std::string after;
  bool is_owned = false;       ///< No other object leads to the same elements.
  bool needs_element = false;  ///< The pointer can be had only if there is an element.
};

/// The first element that the pointer or container at `place` leads to.
Pointer follow(Reading& reading, const Place& place, const Indirection& way,
               const clang::Expr* use);
Pointer address_of(Reading& reading, const Place& place, const clang::Expr* use);

/// Makes an object one of the kernel's parameters, unless it is a local or is one already.
void use_array(Reading& reading, const ir::Sym& array);
/// Makes each symbol independent of its object, so that rewrites may copy it.
void finish_objects(Reading& reading);

/// Notes that the original reads these now, if it is sure to get here.
void note_read(Reading& reading, const std::vector<ir::Sym>& cells);

}  // namespace lw::frontend
