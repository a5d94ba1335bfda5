#include "ir/function.h"

#include "ir/kernel_source.h"
#include "ir/traverse.h"

namespace lw::ir {
namespace {

std::vector<const Block*> bodies_of(const Function& function) {
  std::vector<const Block*> bodies;
  bodies.reserve(function.regions.size());
  for (const Kernel& region : function.regions) bodies.push_back(&region.body);
  return bodies;
}

}  // namespace

Outline::Outline(const Function& function) : Outline(function, bodies_of(function)) {}

Outline::Outline(const Function& function, const std::vector<const Block*>& bodies) {
  std::size_t next = 0;
  const auto add_unread_before = [&](std::size_t offset) {
    for (; next < function.unread.size() && function.unread[next].where.begin < offset; ++next) {
      const UnreadLoop& loop = function.unread[next];
      statements.push_back(make_stmt(
          0, {loop.where},
          For{.counter = make_counter(loop.counter), .lower = 0, .upper = 0, .label = loop.label}));
      entries.push_back({false, next});
    }
  };
  for (std::size_t region = 0; region < bodies.size(); ++region) {
    if (!function.unread.empty()) add_unread_before(function.regions[region].source->extent.end);
    statements.insert(statements.end(), bodies[region]->begin(), bodies[region]->end());
    entries.resize(statements.size(), {true, region});
  }
  add_unread_before(std::string::npos);
}

Outline::Entry Outline::entry_of(const Stmt& stmt) const {
  for (std::size_t position = 0; position < statements.size(); ++position) {
    bool is_found = false;
    walk({statements[position]}, [&](const Stmt& part) { is_found = is_found || part == stmt; });
    if (is_found) return entries[position];
  }
  fail(Problem::Internal, "a statement lies outside its function");
}

}  // namespace lw::ir
