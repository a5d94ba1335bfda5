#include "cli/explain/setting.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "ir/traverse.h"
#include "runner/extents.h"
#include "runner/facts.h"
#include "support/diagnostic.h"

namespace lw::cli {
namespace {

/// Three matrices of 1024 by 1024, with a border.
constexpr std::int64_t kMostElements = 3'300'000;
constexpr std::int64_t kLargestSize = 1 << 20;
/// For a size on which no array depends, such as a number of time steps.
constexpr double kMostRepeats = 8;
/// Where data decides how much of an array is touched.
constexpr double kBlindSize = 256;

bool is_number(const ir::Sym& parameter) {
  return parameter->role == ir::Role::Parameter && !ir::is_float(parameter->type);
}

/// Whether a loop's bound or an array's shape reads it.
bool is_size(const ir::Kernel& kernel, const ir::Sym& parameter) {
  bool found = false;
  for (const ir::Sym& array : kernel.parameters) {
    for (const ir::Expr& extent : array->shape)
      found = found || (extent && ir::mentions(extent, parameter));
  }
  ir::walk(kernel.body, [&](const ir::Stmt& stmt) {
    if (const auto* loop = ir::as<ir::For>(stmt))
      found = found || ir::mentions(loop->upper, parameter);
  });
  return found;
}

std::optional<std::int64_t> elements(const ir::Kernel& kernel, const runner::Arguments& arguments) {
  const auto extents = runner::estimate_extents(kernel, arguments);
  if (!extents) return std::nullopt;
  std::int64_t total = 0;
  for (const runner::Extent& extent : *extents) total += std::min(extent.size(), kMostElements + 1);
  return total;
}

class Chooser {
 public:
  Chooser(const ir::Kernel& original, const ir::Kernel& scheduled, const runner::GivenSizes& given)
      : original_(original), scheduled_(scheduled), start_(original.parameters.size(), 1) {
    for (std::size_t p = 0; p < start_.size(); ++p) {
      const ir::Sym& parameter = original.parameters[p];
      if (!is_number(parameter)) continue;
      if (given.contains(parameter->name)) {
        start_[p] = given.at(parameter->name);
        pinned_.push_back(p);
      } else if (is_size(original, parameter)) {
        free_.push_back(p);
      }
    }
  }

  /// The size that the free parameters should share, given what the facts then make of them.
  std::optional<runner::Arguments> choose() const {
    std::optional<runner::Arguments> best;
    for (std::int64_t size = 1; size <= kLargestSize; size *= 2) {
      const std::optional<runner::Arguments> arguments = at(static_cast<double>(size));
      if (!arguments) continue;
      const std::optional<std::int64_t> total = elements(original_, *arguments);
      if (best && (total ? *total > kMostElements : static_cast<double>(size) > kBlindSize)) break;
      best = arguments;
    }
    return best;
  }

 private:
  std::optional<runner::Arguments> at(double size) const {
    runner::Arguments arguments = start_;
    for (const std::size_t p : free_) {
      if (runner::accepts(original_.parameters[p]->type, size)) arguments[p] = size;
    }
    const std::optional<std::int64_t> total = elements(original_, arguments);
    for (const std::size_t p : free_) {
      runner::Arguments fewer = arguments;
      fewer[p] = std::min(fewer[p], kMostRepeats);
      if (total && *total <= kMostElements && elements(original_, fewer) == total)
        arguments = fewer;
    }
    const std::vector<ir::Expr> declared = runner::conditions_of(scheduled_.declared);
    std::vector<ir::Expr> all = runner::conditions_of(scheduled_.guarded);
    all.insert(all.end(), declared.begin(), declared.end());
    const auto fast = runner::satisfy(scheduled_, all, arguments, pinned_);
    return fast ? fast : runner::satisfy(scheduled_, declared, arguments, pinned_);
  }

  const ir::Kernel& original_;
  const ir::Kernel& scheduled_;
  runner::Arguments start_;
  std::vector<std::size_t> pinned_;
  std::vector<std::size_t> free_;
};

}  // namespace

void require_known_sizes(const std::vector<ir::Kernel>& kernels, const runner::GivenSizes& given) {
  std::set<std::string> names;
  for (const ir::Kernel& kernel : kernels) {
    for (const ir::Sym& parameter : kernel.parameters) {
      if (!is_number(parameter)) continue;
      names.insert(parameter->name);
      const auto found = given.find(parameter->name);
      if (found != given.end() && !runner::accepts(parameter->type, found->second)) {
        fail(Problem::BadInput, fmt::format("'{}' cannot be {}", found->first, found->second),
             parameter->where);
      }
    }
  }
  for (const auto& [name, value] : given) {
    if (names.contains(name)) continue;
    throw Failure(
        {.problem = Problem::BadInput,
         .message = fmt::format("there is no integer parameter '{}'", name),
         .help = names.empty() ? "" : fmt::format("there are {}", fmt::join(names, ", "))});
  }
}

Sizes choose_sizes(const ir::Kernel& original, const ir::Kernel& scheduled,
                   const runner::GivenSizes& given) {
  const std::optional<runner::Arguments> arguments = Chooser(original, scheduled, given).choose();
  if (!arguments) {
    throw Failure({.problem = Problem::BadInput,
                   .message = fmt::format(
                       "found no sizes for which the declared facts of '{}' hold", original.name),
                   .help = "give some that do, with --size NAME=NUMBER"});
  }
  Sizes sizes;
  for (std::size_t p = 0; p < arguments->size(); ++p) {
    if (is_number(original.parameters[p]))
      sizes[original.parameters[p]->name] =
          static_cast<std::int64_t>(std::min((*arguments)[p], 0x1p62));
  }
  return sizes;
}

std::vector<std::int64_t> host_caches() {
  std::vector<std::int64_t> caches;
  for (int index = 0;; ++index) {
    const std::string folder = fmt::format("/sys/devices/system/cpu/cpu0/cache/index{}/", index);
    std::string type;
    std::int64_t kibibytes = 0;
    std::ifstream(folder + "type") >> type;
    std::ifstream(folder + "size") >> kibibytes;
    if (kibibytes <= 0) return caches;
    if (type != "Instruction") caches.push_back(kibibytes << 10);
  }
}

}  // namespace lw::cli
