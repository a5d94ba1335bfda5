// Integers and pointers that change. flow.h says what it is to follow, store and borrow one.
#pragma once

#include <optional>

#include "frontend/reading.h"

namespace lw::frontend {

/// Follows the `Flow::inputs` that are changed, or copies them by statements in `block`.
void follow_parameters(Reading& reading, ir::Block& block);

/// The binding of a new scalar whose first value is `value`, or null; nothing if it is not
/// followed.
std::optional<Binding> follow_scalar(Reading& reading, Variable variable, const ir::Expr& value);

/// The binding of a new pointer that changes, and that has a `first` value or none yet.
Binding follow_pointer(Reading& reading, Variable variable, const std::optional<Binding>& first,
                       const SourceRange& where, ir::Block& block);

/// The value of a pointer expression; unknown for a null pointer.
Binding read_pointer_or_null(Reading& reading, const clang::Expr* pointer);

/// Gives a value to a followed variable or to a stored pointer.
void assign_variable(Reading& reading, Variable variable, const Binding& value,
                     const SourceRange& where, ir::Block& block);

/// What a variable holds at this point: a scalar's value, or a pointer's last subscript in the
/// target of its binding. This may demand storage, so call it only if the value is needed.
ir::Expr current_value(Reading& reading, Variable variable);

/// Has the function read again with `variable` stored. If that cannot be, refuses `construct`.
[[noreturn]] void demand_storage(const Reading& reading, Variable variable,
                                 const SourceRange& where, const std::string& construct);
/// For a use of a variable whose binding is unknown.
[[noreturn]] void demand_value(const Reading& reading, Variable variable, const SourceRange& use);

/// A followed integer's value or a pointer's last subscript; null if it has none.
ir::Expr position_of(const Binding& binding);
Binding with_position(Binding binding, const ir::Expr& position);
/// Whether they differ at most in their positions.
bool have_one_base(const Binding& a, const Binding& b);

/// Whether it is of a modest size, and reads nothing that may change while it is in scope.
bool is_steady(const Reading& reading, const ir::Expr& value);

/// The loads that keep a followed variable's value from being steady.
std::vector<ir::Sym> unsteady_buffers(const Reading& reading, const Binding& value);

/// The local that holds the position of a stored variable, if a loop may borrow it; else null.
ir::Sym storage_of(const Reading& reading, Variable variable);

/// The bindings of some followed variables.
using Values = std::vector<std::pair<Variable, Binding>>;

/// For those of `variables` that are followed.
Values values_of(const Reading& reading, const std::vector<Variable>& variables);
void restore(Reading& reading, const Values& values);
/// Makes unknown those that read a local of `block`, which is about to end.
Values outliving(Values values, const ir::Block& block);
/// What the same variables hold where two paths meet. `condition`, if not null, chooses `a`.
Values merged(const Reading& reading, Values a, const Values& b, const ir::Expr& condition = {});

/// A scalar local that the source does not declare.
ir::Sym declare_local(Reading& reading, std::string name, ir::Type type, const SourceRange& where,
                      ir::Block& block);

}  // namespace lw::frontend
