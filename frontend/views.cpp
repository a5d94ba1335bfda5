#include "frontend/views.h"

#include <numeric>

#include "frontend/globals.h"
#include "frontend/objects.h"
#include "frontend/syntax.h"
#include "ir/index_form.h"
#include "ir/polynomial.h"
#include "ir/simplify.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

/// No machine has an array this long.
constexpr std::int64_t kLargestOffset = std::int64_t{1} << 60;

/// 0 if it has no fixed size. As in GNU C, `void` is one byte.
std::int64_t size_of(const clang::ASTContext& ast, clang::QualType type) {
  if (type->isVoidType()) return 1;
  const bool has_size = type->isObjectType() && !type->isIncompleteType() &&
                        !type->isVariablyModifiedType() && !type->isSizelessType();
  return has_size ? ast.getTypeSizeInChars(type).getQuantity() : 0;
}

/// `offset / size`, where that is exact; null if no condition on parameters makes it so.
ir::Expr exact_quotient(Reading& reading, const ir::Expr& offset, std::int64_t size) {
  const ir::Polynomial whole(offset);
  if (whole.offset() % size != 0) return {};
  ir::Expr quotient = whole.offset() / size;
  for (ir::Term term : whole.terms()) {
    const std::int64_t common = std::gcd(term.coefficient, size);
    term.coefficient /= common;
    if (common != size) {
      const auto stride = std::find_if(
          term.factors.rbegin(), term.factors.rend(),
          [](auto& factor) { return ir::is_invariant(factor) && !ir::can_trap(factor); });
      if (stride == term.factors.rend()) return {};
      reading.oblige(ir::eq(*stride % (size / common), 0),
                     "a stride in bytes may not be a whole number of elements");
      *stride = *stride / (size / common);
    }
    quotient = quotient + ir::Polynomial(term).expr();
  }
  return ir::simplify(quotient);
}

/// The elements of `base`, as those of another type.
const Object& view_of(Reading& reading, const Object& base, clang::QualType element,
                      const clang::Expr* use) {
  const clang::ASTContext& ast = reading.parsed.ast();
  element = element.getCanonicalType();
  if (!element.isVolatileQualified()) element = element.getUnqualifiedType();
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the reading owns every object
  if (ast.hasSameUnqualifiedType(base.type, element)) return base;
  const std::string type = element.getAsString(ast.getPrintingPolicy());
  Object draft = within(base, type);
  draft.is_const = base.is_const && use->getType()->getPointeeType().isConstQualified();
  draft.access.text =
      fmt::format("(({}{}*){})", type, draft.is_const ? " const" : "", base.access.text);
  draft.spelling = {{draft.access.text, ""}, {fmt::format("({}*){}", type, base.symbol.name), ""}};
  draft.symbol.shape = {ir::Expr()};
  draft.symbol.is_restrict = base.symbol.is_restrict && !is_region(reading);
  draft.inherited = 0;
  draft.is_pointee = true;
  draft.viewed = symbol_of(reading, base);
  draft.access.home = draft.key;
  draft.access.steps.clear();
  draft.access.length = "";
  draft.access.is_in_variable = false;
  if (type.find('(') != std::string::npos) reading.parsed.refuse(use, describe(use));
  return add_object(reading, draft, element, reading.parsed.where(use));
}

}  // namespace

ir::Expr without_wrapping(Reading& reading, const ir::Expr& index, const std::string& otherwise) {
  return ir::simplify(ir::with_index_arithmetic(index, [&](const ir::Expr& exact, ir::Type type) {
    const auto most = std::min<ir::Wide>(ir::highest(type), kLargestOffset);
    const auto least = std::max<ir::Wide>(ir::lowest(type), -kLargestOffset);
    reading.oblige(ir::all_of({exact >= static_cast<std::int64_t>(least),
                               exact <= static_cast<std::int64_t>(most)}),
                   otherwise);
    return true;
  }));
}

Pointer viewed_as(Reading& reading, const Pointer& pointer, clang::QualType target,
                  const clang::Expr* use) {
  const clang::ASTContext& ast = reading.parsed.ast();
  const Object* from = object_of(reading, pointer.target.buffer);
  if (from == nullptr || from->symbol.role != ir::Role::Array || from->symbol.rank() != 1 ||
      pointer.target.index.size() != 1 || from->inherited > 0 || from->underlying ||
      from->is_hidden) {
    reading.parsed.refuse(use, describe(use));
  }
  const Object& base = from->viewed ? *object_of(reading, from->viewed) : *from;
  std::vector<ir::Expr> extents;
  const clang::QualType element =
      read_extents(reading, target, base.symbol.name, reading.parsed.where(use), extents);
  const std::int64_t old_size = size_of(ast, from->type);
  const std::int64_t new_size = size_of(ast, element);
  if (old_size == 0 || new_size == 0) reading.parsed.refuse(use, describe(use));
  ir::Expr start = pointer.target.index[0];
  if (old_size % new_size != 0)
    start = without_wrapping(reading, start, "an offset in bytes may wrap around");
  const ir::Expr offset = exact_quotient(reading, start * old_size, new_size);
  if (!offset) {
    reading.parsed.refuse(use, describe(use) + ", at an offset that may lie inside an element");
  }
  const ir::Sym view = symbol_of(reading, view_of(reading, base, element, use));
  if (extents.empty()) return {{view, {offset}}};

  Object rows{.key = fmt::format("rows{}", reading.objects->by_key.size()),
              .spelling = {{"", "", ""}, {view->name, "", ""}},
              .symbol = {.shape = {ir::kUnknownExtent, ir::kUnknownExtent}},
              .viewed = view,
              .underlying = view};
  return {{symbol_of(reading, add_object(reading, rows, target, reading.parsed.where(use))),
           {offset, 0}}};
}

}  // namespace lw::frontend
