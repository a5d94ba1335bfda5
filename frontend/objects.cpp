#include "frontend/objects.h"

#include <llvm/ADT/StringExtras.h>

#include "frontend/containers.h"
#include "frontend/expressions.h"
#include "frontend/getters.h"
#include "frontend/globals.h"
#include "frontend/syntax.h"
#include "frontend/types.h"
#include "ir/polynomial.h"
#include "ir/simplify.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

std::string name_of(const Spelling& spelling) {
  std::string name = llvm::join(spelling.label, "[]");
  while (name.ends_with("[]")) name.resize(name.size() - 2);
  return name;
}

/// A subscript that can be written into a path: a constant, or a parameter plus one.
struct FixedSubscript {
  ir::Sym parameter;
  std::int64_t offset = 0;

  std::string text(bool is_code) const {
    if (!parameter) return fmt::format("[{}]", offset);
    const std::string& name =
        is_code && parameter->access ? parameter->access->text : parameter->name;
    if (offset == 0) return "[" + name + "]";
    return fmt::format("[{} {} {}{}]", name, offset > 0 ? '+' : '-', std::abs(offset),
                       is_code ? "L" : "");
  }
};

std::optional<FixedSubscript> as_fixed(const ir::Expr& subscript) {
  const ir::Polynomial sum(subscript);
  if (sum.offset() < INT32_MIN || sum.offset() > INT32_MAX) return {};
  if (sum.constant()) return FixedSubscript{nullptr, sum.offset()};
  const ir::Expr rest = ir::simplify(subscript - ir::Expr(sum.offset()));
  const ir::Op* conversion = ir::as_op(rest, ir::OpKind::Cast);
  const auto* scalar = conversion != nullptr ? conversion->operands[0].as<ir::Var>() : nullptr;
  if (scalar == nullptr || scalar->symbol->role != ir::Role::Parameter ||
      ir::bytes(scalar->symbol->type) == 1) {
    return {};
  }
  return FixedSubscript{scalar->symbol, sum.offset()};
}

Object fixed_element(const Object& array, const std::vector<FixedSubscript>& subscripts) {
  std::vector<std::string> code;
  std::vector<std::string> label;
  for (const FixedSubscript& subscript : subscripts) {
    code.push_back(subscript.text(true));
    label.push_back(subscript.text(false));
  }
  Object draft = within(array, llvm::join(code, ""));
  draft.symbol.shape.clear();
  draft.inherited = 0;
  draft.spelling = {{ir::interleave(array.spelling.code, code)},
                    {ir::interleave(array.spelling.label, label)}};
  if (array.is_pointee && code == std::vector<std::string>{"[0]"} &&
      !array.access.text.ends_with(".data()")) {
    draft.arrow = array.access.text;
    draft.arrow_label = array.spelling.label.front();
  }
  for (const FixedSubscript& subscript : subscripts) {
    draft.access.steps.push_back({subscript.text(true), !subscript.parameter});
    if (subscript.parameter && subscript.parameter->access)
      llvm::append_range(draft.access.cells, subscript.parameter->access->cells);
  }
  if (draft.arrow != "this") draft.access.holder = draft.key;
  return draft;
}

/// Whether a jump could skip something that is read at the top level.
bool may_leave_early(const Reading& reading) {
  bool found = false;
  for_each_node(&reading.body, [&](const clang::Stmt* node, int /*depth*/) {
    found =
        found || (isa<clang::ReturnStmt, clang::GotoStmt, clang::DoStmt, clang::SwitchStmt>(node) &&
                  node != reading.body.body_back());
  });
  return found;
}

}  // namespace

Spelling Spelling::in_code(const std::string& before, const std::string& after) const {
  Spelling result = *this;
  result.code.front().insert(0, before);
  result.code.back() += after;
  return result;
}

Spelling Spelling::then(const std::string& text) const {
  Spelling result = in_code("", text);
  result.label.back() += text;
  return result;
}

void add_subscript(Object& draft, const ir::Expr& extent) {
  draft.symbol.shape.push_back(extent);
  draft.spelling.code.emplace_back();
  draft.spelling.label.emplace_back();
}

Object* object_of(const Reading& reading, const ir::Sym& symbol) {
  const auto found = reading.objects->by_symbol.find(symbol.get());
  return found != reading.objects->by_symbol.end() ? found->second : nullptr;
}

ir::Sym symbol_of(const Reading& reading, const Object& object) {
  return {reading.objects->by_key.at(object.key), &object.symbol};
}

std::string key_of(const void* declaration) { return fmt::format("<{}>", declaration); }

std::string variable_key(const clang::VarDecl* variable) {
  return fmt::format("{}@{}", variable->getNameAsString(),
                     variable->getLocation().getRawEncoding());
}

clang::QualType read_extents(Reading& reading, clang::QualType type, const std::string& name,
                             const SourceRange& where, std::vector<ir::Expr>& shape) {
  while (true) {
    const clang::ArrayType* array = reading.parsed.ast().getAsArrayType(type);
    const std::optional<Container> container = as_container(type);
    ir::Expr extent;
    if (container && container->kind == Container::Array) {
      if (container->length > 0) extent = container->length;
      type = container->element.withCVRQualifiers(type.getCVRQualifiers());
    } else if (array == nullptr) {
      return type;
    } else {
      if (const auto* fixed = dyn_cast<clang::ConstantArrayType>(array)) {
        if (!fixed->isZeroSize()) extent = fixed->getSExtSize();
      } else if (const auto* varying = dyn_cast<clang::VariableArrayType>(array)) {
        extent = read_extent(reading, varying);
      }
      type = array->getElementType();
    }
    if (!extent || !ir::is_invariant(extent)) {
      reading.parsed.refuse(
          where, fmt::format("the array '{}', whose size is not a positive constant", name));
    }
    shape.push_back(extent);
  }
}

Object& add_object(Reading& reading, Object draft, clang::QualType type, const SourceRange& where) {
  std::shared_ptr<Object>& slot = reading.objects->by_key[draft.key];
  if (slot) return *slot;
  const clang::ASTContext& ast = reading.parsed.ast();
  const std::string name = name_of(draft.spelling);
  const bool had_subscripts = draft.symbol.rank() > 0;
  const bool starts_as_container = as_container(type).has_value();
  std::vector<ir::Expr> extents;
  draft.type = read_extents(reading, type, name, where, extents);
  for (const ir::Expr& extent : extents) add_subscript(draft, extent);
  if (draft.type.isVolatileQualified()) reading.parsed.refuse(where, "the volatile '" + name + "'");
  draft.is_c_array = draft.is_c_array && ast.hasSameType(ast.getBaseElementType(type), draft.type);
  draft.is_const = draft.is_const || draft.type.isConstQualified();

  ir::Symbol& symbol = draft.symbol;
  ir::Access& access = draft.access;
  const std::size_t own = symbol.rank() - draft.inherited;
  symbol.name = name;
  symbol.type = arithmetic_type(ast, draft.type).value_or(ir::Type::Index);
  symbol.spelling =
      draft.type.getCanonicalType().getUnqualifiedType().getAsString(ast.getPrintingPolicy());
  symbol.where = where;
  symbol.written_rank = symbol.rank();
  symbol.read_only = symbol.role == ir::Role::Array;
  if (!had_subscripts) {
    access.text = draft.spelling.code.front() + (starts_as_container && own > 0 ? ".data()" : "");
    if (access.storage.empty()) access.storage = access.text;
  }
  if (draft.inherited > 0 || (own > 1 && !draft.is_c_array)) {
    access.parts = draft.spelling.code;
    access.labels = draft.spelling.label;
    access.dense_rank = std::min<std::size_t>(own, 1);
  }

  slot = std::make_shared<Object>(std::move(draft));
  // It lies in the same object as the symbol, which would own itself if this pointer did.
  slot->symbol.access = {std::shared_ptr<void>(), &slot->access};
  reading.objects->by_symbol[&slot->symbol] = slot.get();
  return *slot;
}

Object within(const Object& outer, const std::string& step) {
  Object draft{.key = outer.key + "/" + step,
               .spelling = outer.spelling,
               .symbol = {.role = outer.symbol.role,
                          .shape = outer.symbol.shape,
                          .is_restrict = outer.symbol.is_restrict},
               .access = outer.access,
               .inherited = outer.symbol.rank(),
               .is_const = outer.is_const};
  draft.access.parts = draft.access.labels = draft.access.aliases = draft.access.row_start = {};
  draft.access.is_owned = false;
  draft.access.storage = "";
  draft.access.is_surely_read = false;
  if (draft.inherited == 0) draft.access.length = "";
  return draft;
}

Place settled(const Reading& reading, Place place, const clang::Expr* use) {
  const Object* object = object_of(reading, place.buffer);
  if (object == nullptr || !object->underlying || place.index.size() < place.buffer->rank())
    return place;
  if (object->viewed) {
    // The first subscript is an offset, and the others are those of rows.
    ir::Expr offset = place.index[1];
    for (std::size_t d = 2; d < place.index.size(); ++d)
      offset = offset * place.buffer->shape[d] + place.index[d];
    return {object->underlying, {ir::simplify(place.index[0] + offset)}};
  }
  if (ir::constant(place.index.back()) != 0) {
    reading.parsed.refuse(use, fmt::format("arithmetic on the address of '{}', which is no array",
                                           object->underlying->name));
  }
  place.index.pop_back();
  return {object->underlying, std::move(place.index)};
}

Place element_object(Reading& reading, const Place& given, const clang::Expr* use) {
  Place place = settled(reading, given, use);
  const Object* array = object_of(reading, place.buffer);
  if (array == nullptr) reading.parsed.refuse(use, describe(use));
  if (array->inherited == place.index.size()) return place;
  if (array->is_hidden) refuse_hidden(reading, array->symbol.name, use);

  std::vector<FixedSubscript> fixed;
  for (const ir::Expr& subscript : place.index) {
    if (const auto known = as_fixed(subscript)) fixed.push_back(*known);
  }
  const std::string lesson = "varies " + array->key;
  const bool may_be_fixed = array->inherited == 0 && array->symbol.role == ir::Role::Array;
  if (may_be_fixed && fixed.size() < place.index.size()) reading.lessons.insert(lesson);
  Object draft;
  if (may_be_fixed && !reading.lessons.contains(lesson)) {
    draft = fixed_element(*array, fixed);
    draft.access.length = "";
    place.index.clear();
  } else {
    if (place.may_leave_row && place.index.size() > array->inherited + 1)
      reading.parsed.refuse(use, "a pointer into one row of an array of structs or pointers");
    draft = within(*array, "[]");
    draft.access.steps.resize(draft.access.steps.size() + place.index.size() - array->inherited,
                              {"[]", false});
  }
  const Object& element = add_object(reading, draft, array->type, reading.parsed.where(use));
  return {symbol_of(reading, element), std::move(place.index)};
}

Pointer follow(Reading& reading, const Place& given, const Indirection& way,
               const clang::Expr* use) {
  Place place = element_object(reading, given, use);
  const Object& cell = *object_of(reading, place.buffer);
  if (cell.symbol.role != ir::Role::Array)
    reading.parsed.refuse(use, fmt::format("the pointer '{}' in a local", cell.symbol.name));
  if (cell.is_hidden && cell.data.code.empty()) refuse_hidden(reading, cell.symbol.name, use);

  Object draft = within(cell, "*");
  ir::Access& access = draft.access;
  const bool has_getter = !cell.data.code.empty();
  std::vector<std::string> pointer = cell.spelling.in_code(way.before, way.after).code;
  if (has_getter) pointer = cell.data.code;
  if (has_getter || !way.is_owned) draft.spelling.code = pointer;
  if (draft.inherited == 0) access.text = pointer.front();
  access.cells.push_back(place.buffer);
  access.holder = (has_getter ? cell.data.needs_element : way.needs_element) ? draft.key : "";
  access.is_sealed = draft.symbol.is_restrict = false;
  access.row_rank = draft.inherited;
  access.is_owned = way.is_owned && !cell.is_hidden;
  if (draft.inherited > 0 && !way.needs_element && !(has_getter && cell.data.needs_element))
    access.row_start = pointer;
  access.length = "";
  if (way.is_owned) {
    access.steps.push_back({.text = "elements", .leaves_object = true});
    if (draft.inherited == 0 && !cell.is_hidden) access.length = cell.access.text + ".size()";
  } else {
    access.home = draft.key;
    access.home_name = cell.symbol.name;
    access.steps.clear();
    access.is_in_variable = false;
    access.rows_may_alias = draft.inherited > 0;
  }
  draft.is_const = (way.is_owned && cell.is_const) || (has_getter && cell.data.is_const);
  draft.is_pointee = true;
  // Not even a fixed number of rows may be read in full.
  if (draft.inherited > 0) draft.symbol.shape.front() = {};
  add_subscript(draft, draft.inherited > 0 ? ir::Expr(ir::kUnknownExtent) : ir::Expr());
  const Object& target = add_object(reading, draft, way.element,
                                    use != nullptr ? reading.parsed.where(use) : cell.symbol.where);
  note_read(reading, target.access.cells);
  place.index.emplace_back(0);
  return {{symbol_of(reading, target), std::move(place.index)}};
}

Pointer address_of(Reading& reading, const Place& given, const clang::Expr* use) {
  Place place = given;
  const Object* object = object_of(reading, place.buffer);
  if (place.index.size() > (object != nullptr ? object->inherited : 0)) {
    place.may_leave_row = true;
    return {std::move(place)};
  }
  if (place.index.size() < place.buffer->rank()) {
    reading.parsed.refuse(use,
                          fmt::format("the address of the whole array '{}'", place.buffer->name));
  }
  Object draft{.key = key_of(place.buffer.get()) + "&",
               .spelling = {{""}, {"&" + place.buffer->name}},
               .underlying = place.buffer};
  for (std::size_t d = 0; d <= place.index.size(); ++d) add_subscript(draft, ir::kUnknownExtent);
  place.buffer = symbol_of(
      reading, add_object(reading, draft, reading.parsed.ast().VoidTy, reading.parsed.where(use)));
  place.index.emplace_back(0);
  return {std::move(place)};
}

void use_array(Reading& reading, const ir::Sym& array) {
  const auto symbol = std::const_pointer_cast<ir::Symbol>(array);
  if (array->access && array->role == ir::Role::Array &&
      !llvm::is_contained(reading.globals, symbol))
    reading.globals.push_back(symbol);
}

void finish_objects(Reading& reading) {
  for (const auto& [key, object] : reading.objects->by_key) {
    if (object->symbol.access)
      object->symbol.access = std::make_shared<const ir::Access>(object->access);
  }
}

void note_read(Reading& reading, const std::vector<ir::Sym>& cells) {
  if (reading.nesting > 0 || reading.prefix == nullptr || may_leave_early(reading)) return;
  for (const ir::Sym& cell : cells) object_of(reading, cell)->access.is_surely_read = true;
}

}  // namespace lw::frontend
