#include "rewrites/concerned.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "ir/kernel_source.h"
#include "ir/traverse.h"
#include "rewrites/tokens.h"
#include "support/diagnostic.h"

namespace lw::rewrites {
namespace {

using Names = std::set<std::string>;

/// Whether `name`, which may be a path such as `layer->size`, stands by itself in `text`.
bool mentions(std::string_view text, const std::string& name) {
  const Tokens words = tokenize(text);
  const Tokens wanted = tokenize(name);
  const auto is_link = [&](std::size_t at) {
    return at < words.size() && (words[at] == "." || words[at] == "->");
  };
  for (std::size_t at = 0; at + wanted.size() <= words.size(); ++at) {
    const auto first = words.begin() + static_cast<std::ptrdiff_t>(at);
    if (std::equal(wanted.begin(), wanted.end(), first) && !is_link(at - 1) &&
        !is_link(at + wanted.size())) {
      return true;
    }
  }
  return false;
}

/// The names that some region has, and that this one lacks or has with another meaning.
Names foreign_names(const std::vector<const ir::Kernel*>& regions, const ir::Kernel& here) {
  Names names;
  for (const ir::Kernel* region : regions) {
    for (const ir::Sym& parameter : region->parameters) names.insert(parameter->name);
  }
  for (const ir::Sym& parameter : here.parameters) {
    const Tokens path = tokenize(parameter->name);
    if (std::ranges::find_first_of(path, here.source->renewed) == path.end())
      names.erase(parameter->name);
  }
  return names;
}

bool comes_from_call(const ir::Kernel& region, const std::string& helper) {
  bool found = false;
  ir::walk(region.body, [&](const ir::Stmt& stmt) {
    for (const std::string& name : stmt->origin.expanded_from)
      found = found || name == helper || name.ends_with("::" + helper);
  });
  return found;
}

bool writes(const ir::Kernel& region, const std::string& array) {
  return std::ranges::any_of(region.parameters, [&](const ir::Sym& parameter) {
    return parameter->name == array && parameter->role == ir::Role::Array && !parameter->read_only;
  });
}

}  // namespace

std::vector<Delivery> concerned_regions(const std::vector<const ir::Kernel*>& regions,
                                        const Primitive& primitive, const List& arguments) {
  const std::string* subject = arguments.empty() ? nullptr : arguments.front().as<std::string>();
  std::vector<Delivery> deliveries;
  for (std::size_t index = 0; index < regions.size(); ++index) {
    const ir::Kernel& region = *regions[index];
    const Names foreign = foreign_names(regions, region);
    List kept = arguments;
    std::erase_if(kept, [&](const Value& argument) {
      const auto* text = argument.as<std::string>();
      return text != nullptr && std::ranges::any_of(foreign, [&](const std::string& name) {
               return mentions(*text, name);
             });
    });
    if (primitive.name == "allow") {
      deliveries.push_back({index, arguments});
    } else if (primitive.name == "inline") {
      if (comes_from_call(region, *subject)) deliveries.push_back({index, arguments});
    } else if (kept.size() == arguments.size() ||
               (primitive.name == "disjoint" && kept.size() > 1)) {
      deliveries.push_back({index, std::move(kept)});
    }
    // What a region stores need not lie in the range.
    if (primitive.name == "range" && writes(region, *subject)) break;
  }
  // The primitive says best what is wrong with the helper's name.
  if (deliveries.empty() && primitive.name == "inline") return {{0, arguments}};
  if (deliveries.empty()) {
    throw Failure({.problem = Problem::BadInput,
                   .message = fmt::format("this fact concerns no region of '{}'", regions[0]->name),
                   .help = "one region must use all of its names, and the function must not have "
                           "changed or hidden a parameter among them"});
  }
  return deliveries;
}

}  // namespace lw::rewrites
