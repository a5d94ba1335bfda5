#include "ir/access.h"

#include <algorithm>

namespace lw::ir {
namespace {

std::string plain_name(std::string_view path) {
  std::string name(path);
  std::erase(name, ' ');
  for (const std::string_view noise : {"this->", "[]", "[_]", ".data()", ".get()"}) {
    for (std::size_t at = 0; (at = name.find(noise, at)) != std::string::npos;)
      name.erase(at, noise.size());
  }
  for (std::size_t at = 0; (at = name.find("->", at)) != std::string::npos;)
    name.replace(at, 2, ".");
  return name.starts_with("::") ? name.substr(2) : name;
}

bool is_declared_apart(const Kernel& kernel, const Sym& a, const Sym& b) {
  return std::ranges::count(kernel.disjoint, std::pair(a, b)) +
             std::ranges::count(kernel.disjoint, std::pair(b, a)) >
         0;
}

}  // namespace

bool has_parts(const Symbol& array) {
  return array.role == Role::Array && array.access && !array.access->parts.empty();
}

bool has_rows(const Sym& array) { return has_parts(*array) && array->access->row_rank > 0; }

std::size_t dense_rank(const Symbol& array) {
  return has_parts(array) ? array.access->dense_rank : array.rank();
}

std::string interleave(const std::vector<std::string>& around,
                       const std::vector<std::string>& subscripts) {
  std::string text = around.front();
  for (std::size_t d = 0; d < subscripts.size(); ++d) text += subscripts[d] + around.at(d + 1);
  return text;
}

std::optional<bool> paths_may_meet(const Symbol& a, const Symbol& b) {
  if (a.access && b.access && a.access->home == b.access->home) {
    const std::vector<Step>& ours = a.access->steps;
    const std::vector<Step>& theirs = b.access->steps;
    for (std::size_t i = 0; i < std::min(ours.size(), theirs.size()); ++i) {
      if (ours[i].is_exact && theirs[i].is_exact && ours[i].text != theirs[i].text) return false;
    }
    const std::vector<Step>& longer = ours.size() > theirs.size() ? ours : theirs;
    return std::none_of(longer.begin() + std::min(std::ssize(ours), std::ssize(theirs)),
                        longer.end(), [](const Step& step) { return step.leaves_object; });
  }
  const auto is_exclusive = [](const Symbol& one) {
    return one.is_restrict || (one.access && one.access->is_sealed);
  };
  if (is_exclusive(a) || is_exclusive(b)) return false;
  if (a.access && b.access && a.access->is_in_variable && b.access->is_in_variable) return false;
  return std::nullopt;
}

bool rows_may_meet(const Kernel& kernel, const Sym& array) {
  return has_parts(*array) && array->access->rows_may_alias &&
         !is_declared_apart(kernel, array, array);
}

std::vector<Sym> cells_in_reach(const Kernel& kernel, const Sym& array, const Sym& user) {
  std::vector<Sym> cells;
  if (!user->access) return cells;
  // What is declared of rows holds of the table that lists them too.
  const bool spares_tables = is_declared_apart(kernel, array, user);
  for (const Sym& cell : user->access->cells) {
    if (kernel.may_overlap(array, cell) && !(spares_tables && cell->rank() > 0))
      cells.push_back(cell);
  }
  return cells;
}

bool answers_to(const Symbol& symbol, std::string_view name) {
  if (!symbol.access) return symbol.name == name;
  return !symbol.access->is_stand_in && (plain_name(symbol.name) == plain_name(name) ||
                                         std::ranges::count(symbol.access->aliases, name) > 0);
}

bool is_named(const Sym& symbol, std::string_view name, const std::vector<Sym>& others) {
  return answers_to(*symbol, name) &&
         (symbol->name == name || find_named(others, name)->name != name);
}

Sym find_named(const std::vector<Sym>& symbols, std::string_view name) {
  Sym found;
  for (const Sym& symbol : symbols) {
    if (answers_to(*symbol, name) && (!found || found->name != name || symbol->name == name))
      found = symbol;
  }
  return found;
}

}  // namespace lw::ir
