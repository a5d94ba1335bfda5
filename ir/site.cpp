#include "ir/site.h"

#include <algorithm>

#include "ir/traverse.h"

namespace lw::ir {
namespace {

/// On success, `site` has its path innermost first.
bool search(const Block& block, StmtId id, Site& site) {
  for (std::size_t position = 0; position < block.size(); ++position) {
    const Stmt& stmt = block[position];
    if (stmt->id == id) {
      site.siblings = block;
      site.position = position;
      return true;
    }
    const auto* loop = as<For>(stmt);
    const auto* branch = as<If>(stmt);
    const bool in_else = branch != nullptr && search(branch->otherwise, id, site);
    if (in_else || (loop != nullptr && search(loop->body, id, site)) ||
        (branch != nullptr && search(branch->then, id, site))) {
      site.path.push_back({stmt, in_else});
      return true;
    }
  }
  return false;
}

const Block& held_by(const Enclosure& enclosure) {
  return *blocks(enclosure.owner).at(enclosure.in_else ? 1 : 0);
}

Stmt holding(const Enclosure& enclosure, Block block) {
  if (as<For>(enclosure.owner) != nullptr) return with_body(enclosure.owner, std::move(block));
  If branch = *as<If>(enclosure.owner);
  (enclosure.in_else ? branch.otherwise : branch.then) = std::move(block);
  return with_node(enclosure.owner, std::move(branch));
}

}  // namespace

Block Site::before() const {
  return {siblings.begin(), siblings.begin() + static_cast<std::ptrdiff_t>(position)};
}
Block Site::after() const {
  return {siblings.begin() + static_cast<std::ptrdiff_t>(position) + 1, siblings.end()};
}

std::optional<Site> locate(const Block& root, StmtId id) {
  Site site;
  if (!search(root, id, site)) return std::nullopt;
  std::ranges::reverse(site.path);
  site.root = root;
  return site;
}

Block splice(const Site& site, std::size_t count, const Block& replacement) {
  Block block = concat(site.before(), replacement);
  block.insert(block.end(),
               site.siblings.begin() + static_cast<std::ptrdiff_t>(site.position + count),
               site.siblings.end());
  for (std::size_t depth = site.path.size(); depth-- > 0;) {
    const Enclosure& enclosure = site.path[depth];
    const Stmt changed = holding(enclosure, std::move(block));
    block = depth == 0 ? site.root : held_by(site.path[depth - 1]);
    std::ranges::replace(block, enclosure.owner, changed);
  }
  return block;
}

Block concat(Block a, const Block& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

}  // namespace lw::ir
