#include "frontend/containers.h"

#include "frontend/expressions.h"
#include "frontend/getters.h"
#include "frontend/globals.h"
#include "frontend/objects.h"
#include "frontend/places.h"
#include "frontend/syntax.h"
#include "frontend/types.h"
#include "frontend/views.h"
#include "ir/index_form.h"
#include "ir/simplify.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

/// Null unless it is an instance of a template that a system header defines.
const clang::ClassTemplateSpecializationDecl* library_instance(clang::QualType type) {
  const auto* instance =
      dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  if (instance == nullptr) return nullptr;
  const clang::SourceManager& sources = instance->getASTContext().getSourceManager();
  const clang::CXXRecordDecl* pattern = instance->getTemplateInstantiationPattern();
  return sources.isInSystemHeader((pattern != nullptr ? pattern : instance)->getLocation())
             ? instance
             : nullptr;
}

bool is_standard(clang::QualType type, llvm::StringRef name) {
  const auto* instance = library_instance(type);
  return instance != nullptr && instance->isInStdNamespace() && instance->getName() == name;
}

bool is_iterator(clang::QualType type) {
  const auto* instance = library_instance(type);
  return instance != nullptr &&
         (instance->getName() == "__normal_iterator" || instance->getName() == "__wrap_iter");
}

Place read_whole(Reading& reading, const clang::Expr* object) {
  return object->getType()->isPointerType()
             ? settled(reading, read_pointer(reading, object).target, object)
             : read_place(reading, object);
}

clang::QualType whole_type(const clang::Expr* object) {
  const clang::QualType type = object->getType();
  return type->isPointerType() ? type->getPointeeType() : type;
}

bool is_on_iterator(const ContainerCall& call) { return is_iterator(call.object->getType()); }

/// A length or a subscript, without its conversion to `size_t`: a negative one throws, or is
/// undefined.
ir::Expr read_size(Reading& reading, const clang::Expr* argument) {
  const ir::Expr size = read_value(reading, argument);
  const ir::Op* conversion = ir::as_op(size, ir::OpKind::Cast);
  const bool had_sign = conversion != nullptr && size.type() == ir::Type::U64 &&
                        ir::is_signed(conversion->operands[0].type());
  return ir::simplify(ir::as_index(had_sign ? conversion->operands[0] : size));
}

/// New code calls these methods on the whole object, whose class may be derived from `container`.
void check_methods(const Reading& reading, const Object& whole, clang::QualType container,
                   const clang::Expr* use) {
  for (const clang::CXXMethodDecl* method : library_instance(container)->methods()) {
    const std::string name = method->getNameAsString();
    if (llvm::is_contained<std::string_view>({"data", "size", "get", "operator[]"}, name) &&
        !is_found_by_name(whole.type, method)) {
      reading.parsed.refuse(use, fmt::format("a container whose '{}' a derived class hides", name));
    }
  }
}

}  // namespace

std::optional<Container> as_container(clang::QualType type) {
  const auto* instance = library_instance(type);
  if (instance == nullptr || !instance->isInStdNamespace()) return {};
  const llvm::ArrayRef<clang::TemplateArgument> arguments = instance->getTemplateArgs().asArray();
  if (arguments.empty() || arguments[0].getKind() != clang::TemplateArgument::Type) return {};
  const clang::QualType element = arguments[0].getAsType();
  const llvm::StringRef name = instance->getName();
  if (name == "array")
    return Container{Container::Array, element, arguments[1].getAsIntegral().getExtValue()};
  if (name == "vector" && !element->isBooleanType()) {
    // Another allocator may give out any memory, but never the same twice.
    return Container{Container::Vector, element};
  }
  if (name == "valarray") return Container{Container::Valarray, element};
  if (name == "span") return Container{Container::View, element};
  if (name == "basic_string_view") return Container{Container::View, element.withConst()};
  if (name == "unique_ptr" && is_standard(arguments[1].getAsType(), "default_delete")) {
    const clang::ArrayType* array = instance->getASTContext().getAsIncompleteArrayType(element);
    return Container{Container::UniquePointer,
                     array != nullptr ? array->getElementType() : element};
  }
  return {};
}

bool is_pointer_like(clang::QualType type) { return type->isPointerType() || is_iterator(type); }

std::optional<ContainerCall> as_container_call(const clang::Expr* expr) {
  const auto* call = dyn_cast<clang::CallExpr>(expr);
  const clang::FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (callee == nullptr) return {};
  ContainerCall found{callee->getNameAsString()};
  unsigned next = 0;
  if (const auto* method = dyn_cast<clang::CXXMemberCallExpr>(call)) {
    found.object = method->getImplicitObjectArgument();
  } else if (call->getNumArgs() > 0 &&
             (isa<clang::CXXMethodDecl>(callee)
                  ? isa<clang::CXXOperatorCallExpr>(call)
                  : callee->isInStdNamespace() &&
                        (found.name == "size" || found.name == "data" || found.name == "ssize"))) {
    found.object = call->getArg(next++);
  }
  if (found.object == nullptr || call->getNumArgs() > next + 1) return {};
  if (call->getNumArgs() > next) found.argument = call->getArg(next);
  const clang::QualType type = whole_type(found.object);
  const bool is_array = type->isConstantArrayType() && !isa<clang::CXXMethodDecl>(callee);
  return as_container(type) || is_on_iterator(found) || is_array ? std::optional(found)
                                                                 : std::nullopt;
}

Pointer first_element(Reading& reading, const Place& whole, clang::QualType type,
                      const clang::Expr* use) {
  const std::optional<Container> container = as_container(type);
  const Object* object = object_of(reading, whole.buffer);
  if (!container || container->kind == Container::Array || (object != nullptr && object->length)) {
    Pointer first{whole};
    first.target.index.emplace_back(0);
    return first;
  }
  if (object != nullptr) check_methods(reading, *object, type, use);
  Indirection way{.element = container->element, .after = ".data()"};
  if (container->kind == Container::UniquePointer) way.after = ".get()";
  if (container->kind == Container::Valarray) {
    way = {.element = container->element, .before = "(&", .after = "[0])", .needs_element = true};
  }
  way.is_owned = container->kind == Container::Vector || container->kind == Container::Valarray;
  return follow(reading, whole, way, use);
}

ir::Expr element_count(Reading& reading, const Place& whole, clang::QualType type,
                       const clang::Expr* use) {
  const std::optional<Container> container = as_container(type);
  if (!container || container->kind == Container::Array) {
    const ir::Expr& extent = whole.buffer->shape.at(whole.index.size());
    if (!extent) reading.parsed.refuse(use, "an array of unknown length");
    return extent;
  }
  const Object* local = object_of(reading, whole.buffer);
  if (local != nullptr && local->length) return local->length;

  const Place place = element_object(reading, whole, use);
  const Object& cell = *object_of(reading, place.buffer);
  check_methods(reading, cell, type, use);
  if (cell.is_hidden && cell.size.code.empty()) refuse_hidden(reading, cell.symbol.name, use);
  Spelling spelling = cell.spelling.then(".size()");
  if (cell.is_hidden) spelling.code = cell.size.code;
  if (cell.inherited == 0)
    return ir::as_index(derived_value(reading, cell, ir::Type::U64, spelling, use));

  // The length of a row is read from memory, with a sign so that it is sure to fit an index.
  Object draft = within(cell, "size");
  draft.spelling = spelling.in_code("static_cast<long long>(", ")");
  draft.is_const = true;
  const Object& length =
      add_object(reading, draft, reading.parsed.ast().LongLongTy, reading.parsed.where(use));
  return ir::as_index(load_of(reading, {symbol_of(reading, length), place.index}, use));
}

Pointer read_container_pointer(Reading& reading, const ContainerCall& call,
                               const clang::Expr* use) {
  if (is_on_iterator(call)) {
    const Pointer base = read_pointer(reading, call.object);
    if (call.name == "operator->") return base;
    if (call.name != "operator+" && call.name != "operator-")
      reading.parsed.refuse(use, describe(use));
    const ir::Expr distance = read_index(reading, call.argument);
    return moved(base, call.name == "operator+" ? distance : ir::Expr(0) - distance);
  }
  const bool is_end = call.name == "end" || call.name == "cend";
  if (!is_end && !llvm::is_contained<std::string_view>(
                     {"data", "begin", "cbegin", "get", "operator->"}, call.name)) {
    reading.parsed.refuse(use, describe(use));
  }
  const Place whole = read_whole(reading, call.object);
  const clang::QualType type = whole_type(call.object);
  const Pointer first = first_element(reading, whole, type, use);
  return is_end ? moved(first, element_count(reading, whole, type, use)) : first;
}

Place read_container_place(Reading& reading, const ContainerCall& call, const clang::Expr* use) {
  if (!llvm::is_contained<std::string_view>({"operator[]", "operator*", "front", "back"},
                                            call.name)) {
    reading.parsed.refuse(use, describe(use),
                          call.name == "at" ? "'at' may throw; use '[]' in its place" : "");
  }
  ir::Expr offset = call.argument != nullptr ? read_size(reading, call.argument) : ir::Expr(0);
  if (is_on_iterator(call))
    return settled(reading, moved(read_pointer(reading, call.object), offset).target, use);
  const Place whole = read_whole(reading, call.object);
  const clang::QualType type = whole_type(call.object);
  if (call.name == "back") offset = element_count(reading, whole, type, use) - 1;
  return moved(first_element(reading, whole, type, use), offset).target;
}

ir::Expr read_container_value(Reading& reading, const ContainerCall& call, const clang::Expr* use) {
  if (use->isGLValue()) return read_stored(reading, use);
  if (is_on_iterator(call) ||
      !llvm::is_contained<std::string_view>({"size", "ssize", "length", "empty"}, call.name)) {
    reading.parsed.refuse(use, describe(use));
  }
  const ir::Expr count =
      element_count(reading, read_whole(reading, call.object), whole_type(call.object), use);
  if (call.name == "empty") return ir::simplify(ir::eq(count, 0));
  return ir::simplify(ir::narrow(type_of(reading.parsed, use), count));
}

Place declare_vector(Reading& reading, const clang::VarDecl* variable, const SourceRange& where,
                     ir::Block& block) {
  const Parsed& parsed = reading.parsed;
  const std::string name = variable->getNameAsString();
  const auto refuse_if = [&](bool condition, const char* reason) {
    if (condition) parsed.refuse(variable, fmt::format("the vector '{}', {}", name, reason));
  };
  const clang::QualType element = as_container(variable->getType()).value().element;
  refuse_if(!arithmetic_type(parsed.ast(), element) || element->isEnumeralType(),
            "which does not hold numbers");
  refuse_if(!is_standard(library_instance(variable->getType())->getTemplateArgs()[1].getAsType(),
                         "allocator"),
            "which has an allocator of its own");
  const auto* made = dyn_cast<clang::CXXConstructExpr>(variable->getInit()->IgnoreImplicit());
  std::vector<const clang::Expr*> arguments;
  if (made != nullptr) {
    llvm::copy_if(made->arguments(), std::back_inserter(arguments),
                  std::not_fn(llvm::IsaPred<clang::CXXDefaultArgExpr>));
  }
  refuse_if(arguments.empty() || arguments.size() > 2 || !arguments[0]->getType()->isIntegerType(),
            "which is not made from a length, or a length and a value");
  const ir::Expr length = without_wrapping(reading, read_size(reading, arguments[0]),
                                           "the length of a vector may wrap around");
  refuse_if(!ir::is_invariant(length) || ir::can_trap(length),
            "whose length is not known on entry");

  Object& vector = add_object(reading,
                              {.key = fmt::format("vector{}", reading.objects->by_key.size()),
                               .spelling = {{name, ""}, {name, ""}},
                               .symbol = {.role = ir::Role::Local, .shape = {length}},
                               .access = {.is_vector = true},
                               .length = length},
                              element, parsed.where(variable));
  const ir::Sym buffer = symbol_of(reading, vector);
  const ir::Expr value = arguments.size() == 2
                             ? convert(buffer->type, read_value(reading, arguments[1]))
                             : number(buffer->type, 0);
  reading.emit(block, where, ir::Alloc{buffer});
  // `checker::prepare` may give the buffer more dimensions, and takes the next ids for their loops.
  const ir::StmtId loop = reading.next_id();
  reading.last_id += ir::kSpareFillIds;
  const ir::Sym counter = ir::make_counter(name + "_0");
  ir::Block body;
  reading.emit(body, where, ir::Assign{buffer, {ir::var(counter)}, value});
  block.push_back(ir::make_stmt(loop, reading.origin(where), ir::For{counter, 0, length, body}));
  return {buffer};
}

}  // namespace lw::frontend
