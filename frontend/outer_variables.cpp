#include "frontend/outer_variables.h"

#include "frontend/annotations.h"
#include "frontend/assertions.h"
#include "frontend/changes.h"
#include "frontend/constants.h"
#include "frontend/declarations.h"
#include "frontend/local_lambdas.h"
#include "frontend/objects.h"
#include "frontend/syntax.h"
#include "frontend/types.h"
#include "frontend/variables.h"
#include "ir/moved_pointer.h"
#include "ir/simplify.h"

namespace lw::frontend {
namespace {

std::vector<const clang::VarDecl*> locals_in(const clang::Stmt* root) {
  std::vector<const clang::VarDecl*> found;
  for_each_node(root, [&](const clang::Stmt* node, int /*depth*/) {
    const auto* variable = named_variable(dyn_cast<clang::DeclRefExpr>(node));
    if (variable != nullptr && variable->isLocalVarDeclOrParm()) found.push_back(variable);
  });
  return found;
}

/// Those that the lengths of its rows were computed from.
std::vector<const clang::VarDecl*> extent_variables(const clang::VarDecl* variable) {
  const clang::ASTContext& ast = variable->getASTContext();
  std::vector<const clang::VarDecl*> found;
  if (!variable->getType()->isVariablyModifiedType()) return found;
  clang::QualType type = variable->getType()->isArrayType()
                             ? ast.getAsArrayType(variable->getType())->getElementType()
                             : variable->getType()->getPointeeType();
  while (const clang::ArrayType* array = type.isNull() ? nullptr : ast.getAsArrayType(type)) {
    if (const auto* varying = dyn_cast<clang::VariableArrayType>(array))
      llvm::append_range(found, locals_in(varying->getSizeExpr()));
    type = array->getElementType();
  }
  return found;
}

/// Other code may have changed what a path leads to.
bool mentions_a_path(const clang::Stmt* annotation) {
  bool found = false;
  for_each_node(annotation, [&](const clang::Stmt* node, int /*depth*/) {
    const auto* variable = named_variable(dyn_cast<clang::DeclRefExpr>(node));
    if (isa<clang::CXXThisExpr>(node)) found = true;
    if (variable == nullptr) return;
    const clang::QualType type = variable->getType();
    const bool is_plain =
        type->isArithmeticType() ||
        (type->isPointerType() &&
         variable->getASTContext().getBaseElementType(type->getPointeeType())->isArithmeticType());
    found = found || !is_plain || (variable->hasGlobalStorage() && !type.isConstQualified());
  });
  return found;
}

bool is_number(const clang::VarDecl* variable) { return variable->getType()->isArithmeticType(); }

bool points_to_numbers(const clang::VarDecl* variable) {
  const clang::QualType type = variable->getType();
  return type->isPointerType() &&
         variable->getASTContext().getBaseElementType(type->getPointeeType())->isArithmeticType();
}

/// Reads it as a parameter of this type would be.
void bind_as_parameter(Reading& reading, const clang::VarDecl* variable, clang::QualType type) {
  const clang::ParmVarDecl* parameter = clang::ParmVarDecl::Create(
      reading.parsed.ast(), const_cast<clang::DeclContext*>(variable->getDeclContext()),
      variable->getBeginLoc(), variable->getLocation(), variable->getIdentifier(), type, nullptr,
      clang::SC_None, nullptr);
  read_parameter(reading, parameter);
  reading.bindings[variable] = reading.bindings.at(parameter);
  reading.bindings.erase(parameter);
}

void bind_as_memory(Reading& reading, const clang::VarDecl* variable) {
  reading.bindings[variable] = Place{reading.parameters.emplace_back(
      std::make_shared<ir::Symbol>(read_object(reading, variable, ir::Role::Array)))};
}

}  // namespace

OuterVariables::OuterVariables(const Parsed& parsed, const clang::FunctionDecl& function,
                               const VariableUses& uses, Span span, Setting setting)
    : parsed_(parsed),
      function_(function),
      uses_(uses),
      span_(span),
      setting_(setting),
      variables_(uses.used_from_outside(span)) {
  std::vector<const clang::VarDecl*> more;
  if (const auto* body = dyn_cast<clang::CompoundStmt>(function.getBody())) {
    const auto first = llvm::find_if_not(body->body(), annotation_call);
    const bool is_first =
        first != body->body_end() && uses.span(*first, *first).begin == span.begin;
    const std::vector<const clang::Stmt*> asserts = entry_asserts(parsed, *body);
    for (const clang::Stmt* statement : body->body()) {
      const bool is_fact = annotation_call(statement) != nullptr ||
                           (llvm::is_contained(asserts, statement) &&
                            uses.span(statement, statement).end < span.begin);
      if (!is_fact || !still_holds(statement, is_first)) continue;
      annotations_.push_back(statement);
      llvm::append_range(more, locals_in(statement));
    }
  }
  // A script's facts may mention these.
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    if (!setting.is_closed && (is_number(parameter) || points_to_numbers(parameter)) &&
        is_as_declared(parameter)) {
      more.push_back(parameter);
    }
  }
  llvm::append_range(variables_, more);
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    for (const clang::VarDecl* extent : extent_variables(variables_[i])) {
      if (is_as_declared(extent)) variables_.push_back(extent);
    }
  }
  llvm::sort(variables_, [&](const clang::VarDecl* a, const clang::VarDecl* b) {
    return uses.scope_of(a)->begin < uses.scope_of(b)->begin;
  });
  variables_.erase(std::unique(variables_.begin(), variables_.end()), variables_.end());
}

/// Whether its name, anywhere in the region, gives the value that it was declared with.
bool OuterVariables::is_as_declared(const clang::VarDecl* variable) const {
  const Span* scope = uses_.scope_of(variable);
  return scope != nullptr && scope->holds(span_.begin) && variable->getIdentifier() != nullptr &&
         (isa<clang::ParmVarDecl>(variable) || variable->hasInit()) &&
         uses_.standing(variable, span_).never_changes && uses_.is_nameable(variable, span_);
}

bool OuterVariables::still_holds(const clang::Stmt* annotation, bool is_first) const {
  const clang::CallExpr* call = annotation_call(annotation);
  if (!is_first && mentions_a_path(annotation)) return false;
  if (!is_first && call != nullptr && loopwright_name(call->getDirectCallee()) == "range") {
    // Only a restrict pointer to const promises that no code before the region stores there.
    const clang::VarDecl* array = named_variable(call->getArg(0));
    if (array == nullptr || !array->getType().isRestrictQualified() ||
        !array->getType()->getPointeeType().isConstQualified() || setting_.is_in_lambda) {
      return false;
    }
  }
  return llvm::all_of(locals_in(annotation), [&](const clang::VarDecl* variable) {
    return is_as_declared(variable) &&
           (!setting_.is_closed || llvm::is_contained(variables_, variable));
  });
}

void OuterVariables::bind(Reading& reading, const SourceRange& where, ir::Block& block) {
  bound_.clear();
  for (const clang::VarDecl* variable : variables_) {
    try {
      bind(reading, variable, where, block);
    } catch (const Failure& failure) {
      if (!is_refusal(failure.diagnostic.problem)) throw;
      reading.unreadable[variable] = failure.diagnostic;
    }
  }
}

void OuterVariables::bind(Reading& reading, const clang::VarDecl* variable,
                          const SourceRange& where, ir::Block& block) {
  clang::ASTContext& ast = parsed_.ast();
  const clang::QualType type = variable->getType();
  if (const ir::Expr value = constant_value(parsed_, variable)) {
    reading.bindings[variable] = Folded{value};
    return;
  }
  if (variable->isLocalExternDecl() || variable->getTLSKind() != clang::VarDecl::TLS_None ||
      variable->hasAttr<clang::AsmLabelAttr>()) {
    parsed_.refuse(variable, fmt::format("'{}', which is extern, thread-local or a named register",
                                         variable->getNameAsString()));
  }
  if (const clang::LambdaExpr* lambda = lambda_in(variable)) {
    check_captures(reading, variable, *lambda);
    // It has no value, and calls to it are expanded.
    reading.bindings[variable] = IdleCounter{};
    return;
  }
  check_extents(variable);
  Bound bound{variable, uses_.standing(variable, span_)};
  const std::size_t earlier = reading.parameters.size();
  if (is_number(variable) && !type->isEnumeralType()) {
    bind_scalar(reading, bound, where, block);
  } else if (type->isPointerType()) {
    bind_pointer(reading, bound, where, block);
  } else if (type->isEnumeralType() || !ast.getBaseElementType(type)->isArithmeticType()) {
    read_object_parameter(reading, variable);
  } else if (type->isVariablyModifiedType()) {
    bind_as_parameter(reading, variable, ast.getArrayDecayedType(type));
  } else {
    bind_as_memory(reading, variable);
  }
  if (reading.parameters.size() == earlier) return;
  bound.symbol = reading.parameters[earlier];
  bound_.push_back(std::move(bound));
}

/// Its body is read in the region, where each name must mean what it does in the lambda.
void OuterVariables::check_captures(Reading& reading, const clang::VarDecl* closure,
                                    const clang::LambdaExpr& lambda) const {
  const std::vector<Variable> changed = changed_variables({lambda.getBody()});
  for (const clang::LambdaCapture& capture : lambda.captures()) {
    const auto* variable =
        capture.capturesVariable() ? dyn_cast<clang::VarDecl>(capture.getCapturedVar()) : nullptr;
    bool is_same = capture.getCaptureKind() == clang::LCK_This;
    if (variable != nullptr && !variable->isInitCapture() && uses_.is_nameable(variable, span_)) {
      const clang::QualType type = variable->getType();
      is_same = capture.getCaptureKind() == clang::LCK_ByRef
                    ? !type->isPointerType() || !llvm::is_contained(changed, variable)
                    : lambda_in(variable) != nullptr ||
                          (type->isScalarType() && is_as_declared(variable));
      if (llvm::is_contained(changed, variable)) reading.flow.escaped.insert(variable);
    }
    if (is_same && !setting_.is_closed) continue;
    parsed_.refuse(parsed_.where(capture.getLocation()),
                   fmt::format("a call to the lambda '{}', because of what it captures here",
                               closure->getNameAsString()),
                   "capture variables by reference, or copy only scalars that never change");
  }
}

void OuterVariables::check_extents(const clang::VarDecl* variable) {
  for (const clang::VarDecl* extent : extent_variables(variable)) {
    if (is_as_declared(extent)) continue;
    refuse_at_the_cut(variable, "the array '{}', whose size comes from a variable that may change",
                      "keep the size in a constant");
  }
}

void OuterVariables::bind_scalar(Reading& reading, const Bound& scalar, const SourceRange& where,
                                 ir::Block& block) {
  const auto& [variable, standing, symbol] = scalar;
  const clang::QualType type = variable->getType();
  if (standing.never_changes && type->isIntegerType() && !type.isVolatileQualified() &&
      !isa<clang::ParmVarDecl>(variable) && variable->hasInit()) {
    if (const ir::Expr value = constant_value(parsed_, variable->getInit())) {
      reading.bindings[variable] = Folded{value};
      return;
    }
  }
  const bool is_steady = !standing.is_written && standing.is_initialised &&
                         (!standing.has_escaped || type.isConstQualified());
  if (is_steady || reading.unchanging.contains(variable)) {
    bind_as_parameter(reading, variable, type);
  } else if (type->isIntegerType() && standing.is_read_first && standing.is_initialised &&
             !standing.is_read_later && !standing.has_escaped) {
    bind_as_parameter(reading, variable, type);
    reading.flow.inputs.push_back(variable);
  } else if (standing.is_read_first || standing.is_read_later) {
    bind_as_memory(reading, variable);
    // Adding up its steps after a loop would read it even if the loop is empty.
    if (!standing.is_initialised) reading.flow.escaped.insert(variable);
  } else {
    const ir::Sym local = ir::make_symbol(read_object(reading, variable, ir::Role::Local));
    const std::optional<Binding> followed = follow_scalar(reading, variable, {});
    if (!followed) reading.emit(block, where, ir::Alloc{local});
    reading.bindings[variable] = followed.value_or(Place{local});
  }
}

void OuterVariables::bind_pointer(Reading& reading, const Bound& pointer, const SourceRange& where,
                                  ir::Block& block) {
  const auto& [variable, standing, symbol] = pointer;
  const bool is_moved = standing.is_written && standing.is_read_later;
  const bool is_followed =
      points_to_numbers(variable) || variable->getType()->getPointeeType()->isRecordType();
  if (is_moved && (!standing.is_read_first || standing.has_escaped || !is_followed)) {
    refuse_at_the_cut(variable, "a change to the pointer '{}', which other code may read",
                      "step a copy of it, or subscript it");
  }
  if (standing.is_written && !standing.is_read_first) {
    reading.bindings[variable] = follow_pointer(reading, variable, {}, where, block);
    return;
  }
  if (!standing.is_initialised) {
    refuse_at_the_cut(variable, "the pointer '{}', which may have no value before the loop",
                      "initialise it where it is declared");
  }
  if (points_to_numbers(variable)) {
    bind_as_parameter(reading, variable, variable->getType());
  } else {
    read_object_parameter(reading, variable);
  }
  reading.flow.inputs.push_back(variable);
}

void OuterVariables::leave(Reading& reading, const SourceRange& where, ir::Block& block) {
  for (const auto& [variable, standing, symbol] : bound_) {
    if (!variable->getType()->isPointerType() || !standing.is_written || !standing.is_read_later)
      continue;
    const ir::Expr distance = current_value(reading, variable);
    const auto* last = std::get_if<Pointer>(reading.find(variable));
    const Object* object = last != nullptr ? object_of(reading, last->target.buffer) : nullptr;
    const bool is_own =
        points_to_numbers(variable)
            ? last != nullptr && last->target.buffer == symbol
            : object != nullptr && object->key == key_of(variable->getCanonicalDecl()) + "/*";
    if (!is_own || last->target.index.size() != 1) {
      refuse_at_the_cut(variable, "the pointer '{}', which is left in another array for other code",
                        "use a new pointer in the loop");
    }
    const ir::Sym moved = reading.parameters.emplace_back(
        std::make_shared<ir::Symbol>(ir::distance_moved(variable->getNameAsString())));
    reading.emit(block, where,
                 ir::Assign{moved, {}, ir::simplify(ir::narrow(moved->type, distance))});
  }
}

void OuterVariables::refuse_at_the_cut(const clang::VarDecl* variable, const char* construct,
                                       std::string help) {
  const std::string text = fmt::format(fmt::runtime(construct), variable->getNameAsString());
  refusals_at_the_cut_.push_back(text);
  parsed_.refuse(variable, text, std::move(help));
}

bool OuterVariables::blames_the_cut(const Diagnostic& refusal) const {
  return llvm::any_of(refusals_at_the_cut_,
                      [&](const std::string& text) { return refusal.message.ends_with(text); });
}

/// Whether its memory is reached only through it, and through pointers that were made from it.
bool OuterVariables::is_exclusive(const Bound& array) const {
  const clang::QualType type = array.variable->getType();
  if (!type->isPointerType()) return type->isArrayType() || type->isArithmeticType();
  // A lambda may outlive the function for which the promise was made.
  return type.isRestrictQualified() && !setting_.is_in_lambda &&
         uses_.is_unchanged_at(array.variable, span_);
}

void OuterVariables::finish(ir::Kernel& kernel) const {
  const auto is_array = [](const Bound& each) { return each.symbol->role == ir::Role::Array; };
  const auto is_pointer = [](const Bound& each) {
    return each.variable->getType()->isPointerType();
  };
  for (const Bound& array : llvm::make_filter_range(bound_, is_array)) {
    const bool has_others =
        is_pointer(array) ? array.standing.has_leaked : array.standing.has_escaped;
    array.symbol->is_restrict = is_exclusive(array) && !has_others;
  }
  // A pointer that was fixed before another came to be cannot have been made from it.
  const auto is_independent = [&](const Bound& other, const Bound& of) {
    if (!is_pointer(other)) return is_exclusive(other);
    const bool is_older = &other < &of || (isa<clang::ParmVarDecl>(other.variable) &&
                                           isa<clang::ParmVarDecl>(of.variable));
    return is_older && of.variable->hasLocalStorage() && !setting_.is_in_lambda &&
           uses_.is_unchanged_at(other.variable, span_);
  };
  for (const Bound& a : bound_) {
    for (const Bound& b : bound_) {
      if (kernel.may_overlap(a.symbol, b.symbol) && !(a.symbol->read_only && b.symbol->read_only) &&
          is_exclusive(a) && is_independent(b, a)) {
        kernel.disjoint.emplace_back(a.symbol, b.symbol);
      }
    }
  }
  const bool may_store_anywhere = llvm::any_of(kernel.parameters, [&](const ir::Sym& array) {
    return array->role == ir::Role::Array && !array->read_only && !array->is_restrict &&
           (ir::bytes(array->type) == 1 || !kernel.strict_aliasing);
  });
  for (const Bound& pointer : llvm::make_filter_range(bound_, is_pointer)) {
    if (!may_store_anywhere || !pointer.standing.has_escaped) continue;
    parsed_.refuse(pointer.variable,
                   fmt::format("the pointer '{}', whose address was taken, beside a store that may "
                               "change it",
                               pointer.variable->getNameAsString()),
                   "copy it to a new pointer before the loop");
  }
}

std::set<const clang::VarDecl*> OuterVariables::unchanging(const ir::Kernel& kernel) const {
  std::set<const clang::VarDecl*> found;
  for (const Bound& scalar : bound_) {
    const auto may_change = [&](const ir::Sym& array) {
      return !array->read_only && kernel.may_overlap(array, scalar.symbol);
    };
    // C, unlike C++, lets one read a variable without a value if its address has been taken.
    const bool may_be_read =
        scalar.standing.is_initialised ||
        (scalar.standing.has_escaped && !parsed_.ast().getLangOpts().CPlusPlus);
    if (is_number(scalar.variable) && scalar.symbol->read_only && !scalar.symbol->access &&
        may_be_read && llvm::none_of(kernel.parameters, may_change)) {
      found.insert(scalar.variable);
    }
  }
  return found;
}

void OuterVariables::describe(ir::KernelSource& source) const {
  for (const clang::NamedDecl* declaration : uses_.in_scope(span_)) {
    source.outer_names.push_back(declaration->getNameAsString());
    if (!llvm::is_contained(function_.parameters(), declaration)) continue;
    const auto* parameter = llvm::cast<clang::VarDecl>(declaration);
    const bool is_hidden = !uses_.is_nameable(parameter, {span_.begin, span_.begin});
    if (is_hidden || !uses_.is_unchanged_at(parameter, span_))
      source.renewed.push_back(source.outer_names.back());
  }
}

}  // namespace lw::frontend
