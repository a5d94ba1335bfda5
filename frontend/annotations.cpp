#include "frontend/annotations.h"

#include "frontend/assertions.h"
#include "frontend/constants.h"
#include "frontend/expressions.h"
#include "frontend/globals.h"
#include "frontend/places.h"
#include "frontend/syntax.h"
#include "frontend/types.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

/// Refuses an argument that mentions an array or a local, constants aside.
const clang::Expr* over_parameters(Reading& reading, const clang::Expr* argument) {
  for_each_node(argument, [&](const clang::Stmt* node, int /*depth*/) {
    const auto* name = dyn_cast<clang::DeclRefExpr>(node);
    const clang::VarDecl* variable = named_variable(name);
    if (variable == nullptr || std::get_if<Folded>(reading.find(variable)) != nullptr ||
        constant_value(reading.parsed, name) ||
        (binding_of(reading, variable) && ir::is_invariant(read_value(reading, argument)))) {
      return;
    }
    reading.parsed.refuse(name,
                          fmt::format("an annotation that depends on '{}', which is neither a "
                                      "scalar parameter nor a constant",
                                      variable->getNameAsString()));
  });
  if (!ir::is_invariant(read_value(reading, argument)))
    reading.parsed.refuse(argument, "an annotation that depends on a member which may change");
  return argument;
}

std::shared_ptr<ir::Symbol> array_parameter(Reading& reading, const clang::Expr* argument) {
  argument = argument->IgnoreParenImpCasts();
  const clang::VarDecl* variable = named_variable(argument);
  const bool is_array =
      argument->getType()->isArrayType() && std::get_if<Pointer>(reading.find(variable)) == nullptr;
  if ((argument->getType()->isArrayType() || argument->getType()->isPointerType()) &&
      (variable == nullptr || binding_of(reading, variable) != nullptr)) {
    const Place start =
        is_array ? read_place(reading, argument) : read_pointer(reading, argument).target;
    if (start.buffer->type != ir::Type::Index && !ir::has_parts(*start.buffer) &&
        ir::same(start.index, std::vector<ir::Expr>(is_array ? 0 : 1, ir::Expr(0)))) {
      use_array(reading, start.buffer);
      return std::const_pointer_cast<ir::Symbol>(start.buffer);
    }
  }
  reading.parsed.refuse(argument, "an annotation on anything but a pointer parameter or a path");
}

void read_shape(Reading& reading, const clang::CallExpr* call) {
  ir::Symbol& array = *array_parameter(reading, call->getArg(0));
  std::vector<ir::Expr> shape;
  for (const clang::Expr* extent : llvm::drop_begin(call->arguments())) {
    shape.push_back(read_index(reading, over_parameters(reading, extent)));
  }
  if (shape.empty()) reading.parsed.refuse(call, "a shape without extents");
  if (array.shape.front()) {
    reading.parsed.refuse(call, fmt::format("a second shape for '{}'", array.name));
  }
  array.shape.front() = shape.front();
  if (array.written_rank > 1 && !ir::same(array.shape, shape)) {
    reading.parsed.refuse(call,
                          fmt::format("a shape for '{}' that differs from its type", array.name));
  }
  array.shape = std::move(shape);
}

/// A bound as an element. Clamping and rounding are monotonic, so no element ends up outside.
ir::Expr read_element_bound(Reading& reading, const clang::Expr* argument, ir::Type element) {
  ir::Expr bound = read_value(reading, over_parameters(reading, argument));
  if (ir::is_float(element)) return convert(element, bound);
  const ir::Type type = bound.type();
  if (ir::is_float(type)) reading.parsed.refuse(argument, "a floating-point bound on integers");
  const auto limit = [&](ir::Wide value) {
    return ir::integer(type, static_cast<std::int64_t>(value));
  };
  const ir::Interval range = ir::interval(bound);
  if (range.low < ir::lowest(element) && ir::lowest(type) < ir::lowest(element)) {
    bound = ir::max(bound, limit(ir::lowest(element)));
  }
  if (range.high > ir::highest(element) && ir::highest(type) > ir::highest(element)) {
    bound = ir::min(bound, limit(ir::highest(element)));
  }
  return convert(element, bound);
}

void read_disjoint(Reading& reading, const clang::CallExpr* call, ir::Kernel& kernel) {
  std::vector<ir::Sym> earlier;
  for (const clang::Expr* argument : call->arguments()) {
    const ir::Sym array = array_parameter(reading, argument);
    if (llvm::is_contained(earlier, array)) {
      fail(Problem::BadInput, fmt::format("'{}' cannot be disjoint from itself", array->name),
           reading.parsed.where(argument));
    }
    for (const ir::Sym& other : earlier) kernel.disjoint.emplace_back(other, array);
    earlier.push_back(array);
  }
}

}  // namespace

const clang::CallExpr* annotation_call(const clang::Stmt* statement) {
  const auto* expr = dyn_cast<clang::Expr>(statement);
  if (expr == nullptr) return nullptr;
  expr = expr->IgnoreParenCasts();
  // C's macros put the call under `sizeof`.
  if (const auto* size = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(expr)) {
    if (!size->isArgumentType()) expr = size->getArgumentExpr()->IgnoreParens();
  }
  const auto* call = dyn_cast<clang::CallExpr>(expr);
  if (call == nullptr || !isa<clang::DeclRefExpr>(call->getCallee()->IgnoreParenImpCasts())) {
    return nullptr;
  }
  const std::string name = loopwright_name(call->getDirectCallee());
  const bool is_marker = name == "shape" || name == "assume" || name == "disjoint" ||
                         (name == "range" && call->getNumArgs() == 3);
  return is_marker ? call : nullptr;
}

void read_annotations(Reading& reading, ir::Kernel& kernel) {
  for (const clang::Stmt* statement : reading.body.body()) {
    const clang::CallExpr* call = annotation_call(statement);
    if (call == nullptr) continue;
    const std::string name = loopwright_name(call->getDirectCallee());
    if (name == "shape") {
      read_shape(reading, call);
    } else if (name == "disjoint") {
      read_disjoint(reading, call, kernel);
    } else if (name == "assume") {
      kernel.declared.push_back({read_condition(reading, over_parameters(reading, call->getArg(0))),
                                 reading.parsed.where(statement)});
    } else {
      const ir::Sym array = array_parameter(reading, call->getArg(0));
      kernel.ranges.push_back({array, read_element_bound(reading, call->getArg(1), array->type),
                               read_element_bound(reading, call->getArg(2), array->type)});
    }
  }
  llvm::append_range(kernel.declared, asserted_facts(reading));
}

}  // namespace lw::frontend
