#include "cli/listing.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/access.h"
#include "ir/globals.h"
#include "ir/print.h"
#include "ir/traverse.h"
#include "rewrites/selector.h"

namespace lw::cli {
namespace {

std::string extents(const ir::Symbol& array, std::size_t from) {
  std::string text;
  for (std::size_t d = from; d < array.rank(); ++d) {
    const bool is_known = array.shape[d] && ir::constant(array.shape[d]) != ir::kUnknownExtent;
    text += "[" + (is_known ? ir::to_string(array.shape[d]) : "") + "]";
  }
  return text;
}

std::string type_name(ir::Type type) {
  switch (type) {
    case ir::Type::Bool: return "bool";
    case ir::Type::F32: return "float";
    case ir::Type::F64: return "double";
    case ir::Type::F16: return "_Float16";
    case ir::Type::BF16: return "__bf16";
    case ir::Type::I32: return "int";
    case ir::Type::U32: return "unsigned";
    default: return fmt::format("{}int{}_t", ir::is_unsigned(type) ? "u" : "", 8 * ir::bytes(type));
  }
}

std::string declaration(const ir::Symbol& parameter) {
  const std::string type =
      parameter.spelling.empty() ? type_name(parameter.type) : parameter.spelling;
  if (parameter.role != ir::Role::Array || parameter.access) return type + " " + parameter.name;
  if (parameter.written_rank == 0) return type + "& " + parameter.name;
  const std::string_view constness = parameter.read_only ? "const " : "";
  const std::string pointer = (parameter.is_restrict ? "* restrict " : "* ") + parameter.name;
  if (parameter.written_rank == 1) return fmt::format("{}{}{}", constness, type, pointer);
  return fmt::format("{}{} ({}){}", constness, type, pointer,
                     extents(parameter, parameter.rank() + 1 - parameter.written_rank));
}

std::string apart(const ir::Sym& a, const ir::Sym& b) {
  return fmt::format("{} and {} do not overlap", a->name, b->name);
}

void add_facts(const ir::Kernel& kernel, Listing& listing) {
  for (const ir::Fact& fact : kernel.declared)
    listing.declared.push_back(ir::to_string(fact.condition));
  for (const ir::ValueRange& range : kernel.ranges) {
    listing.declared.push_back(fmt::format("{} <= {}[_] <= {}", ir::to_string(range.low),
                                           range.array->name, ir::to_string(range.high)));
  }
  for (const auto& [a, b] : kernel.disjoint) listing.declared.push_back(apart(a, b));

  for (const ir::Fact& fact : kernel.guarded)
    listing.guarded.push_back(ir::to_string(fact.condition));
  const std::vector<ir::Sym> written = ir::written_buffers(kernel.body);
  for (auto a = kernel.parameters.begin(); a != kernel.parameters.end(); ++a) {
    for (auto b = a + 1; b != kernel.parameters.end(); ++b) {
      if (kernel.may_overlap(*a, *b) && ir::mentions(kernel.body, *a) &&
          ir::mentions(kernel.body, *b) &&
          std::ranges::count(written, *a) + std::ranges::count(written, *b) != 0) {
        listing.guarded.push_back(apart(*a, *b));
      }
    }
  }
}

void list_block(const ir::Block& block, int depth, const ir::Block& outline,
                std::vector<ListedLine>& lines) {
  for (const ir::Stmt& stmt : block) {
    lines.push_back({.depth = depth, .text = ir::headline(stmt), .where = stmt->origin.where});
    if (const auto* loop = ir::as<ir::For>(stmt)) {
      lines.back().loop = rewrites::selector_for(outline, stmt, rewrites::Kind::Loop);
      lines.back().label = loop->label;
      list_block(loop->body, depth + 1, outline, lines);
    } else if (const auto* branch = ir::as<ir::If>(stmt)) {
      list_block(branch->then, depth + 1, outline, lines);
      if (!branch->otherwise.empty()) lines.push_back({.depth = depth, .text = "else"});
      list_block(branch->otherwise, depth + 1, outline, lines);
    }
  }
}

}  // namespace

Listing list_facts(const ir::Kernel& kernel) {
  Listing listing;
  std::vector<std::string> parameters;
  for (const ir::Sym& parameter : kernel.parameters) {
    if (!ir::is_global(kernel, parameter)) parameters.push_back(declaration(*parameter));
    if (parameter->role == ir::Role::Array &&
        !(parameter->access && parameter->access->is_stand_in)) {
      listing.shapes.push_back(
          parameter->name +
          (ir::has_parts(*parameter) && parameter->name.find("[]") != std::string::npos
               ? ""
               : extents(*parameter, 0)));
    }
  }
  listing.signature = fmt::format("{} {}({})", kernel.result ? type_name(*kernel.result) : "void",
                                  kernel.name, fmt::join(parameters, ", "));
  add_facts(kernel, listing);
  for (const ir::OptIn opt_in : kernel.allowed) listing.allowed.emplace_back(ir::name(opt_in));
  return listing;
}

Listing list_kernel(const ir::Kernel& kernel, const ir::Block& outline) {
  Listing listing = list_facts(kernel);
  list_block(kernel.body, 0, outline, listing.body);
  return listing;
}

}  // namespace lw::cli
