#include "runner/trials.h"

#include <algorithm>

#include "ir/target.h"
#include "ir/traverse.h"

namespace lw::runner {
namespace {

constexpr double kSmallWork = 1 << 12;
constexpr double kMediumWork = 1 << 17;
constexpr int kOverlapsPerSize = 3;

/// Ordered pairs. An array with a range is left out: the other's values would break it.
std::vector<std::pair<std::size_t, std::size_t>> pairs_that_may_overlap(const KernelPair& kernel) {
  const std::vector<ir::Sym>& parameters = kernel.after.parameters;
  const std::vector<ir::Sym> written = ir::written_buffers(kernel.before.body);
  const auto is_free = [&](const ir::Sym& symbol) {
    return symbol->role == ir::Role::Array && symbol->type != ir::Type::Bool &&
           std::ranges::count(kernel.after.ranges, symbol, &ir::ValueRange::array) == 0;
  };
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (std::size_t a = 0; a < parameters.size(); ++a) {
    for (std::size_t b = 0; b < parameters.size(); ++b) {
      const ir::Sym& first = parameters[a];
      const ir::Sym& second = parameters[b];
      if (a != b && is_free(first) && is_free(second) && kernel.after.may_overlap(first, second) &&
          std::ranges::count(written, first) + std::ranges::count(written, second) != 0) {
        pairs.emplace_back(a, b);
      }
    }
  }
  return pairs;
}

/// A GPU's matrix unit that rounds in its own way and takes nothing but floats cuts them to tf32.
float factor_unit(const ir::Kernel& kernel) {
  float unit = 0;
  ir::walk(kernel.body, [&](const ir::Stmt& stmt) {
    const auto* call = ir::as<ir::Call>(stmt);
    if (call == nullptr || !call->instruction->own_rounding ||
        call->instruction->team == ir::Team::None)
      return;
    if (std::ranges::none_of(call->instruction->parameters, ir::is_half, &ir::Symbol::type))
      unit = 0x1p-10F;
  });
  return unit;
}

}  // namespace

TrialMaker::TrialMaker(const KernelPair& kernel, std::size_t number, std::vector<bool> steers)
    : kernel_(kernel),
      number_(number),
      steers_(std::move(steers)),
      code_(to_bytecode(kernel.before)),
      factor_unit_(factor_unit(kernel.after)),
      may_overlap_(pairs_that_may_overlap(kernel)) {}

/// The most telling comes first: where rounding may change, that is the one compared exactly.
std::vector<Flavor> TrialMaker::flavors_for(const Sizes& sizes) const {
  using enum Flavor;
  const std::vector<ir::OptIn>& allowed = kernel_.after.allowed;
  std::vector<Flavor> flavors = {Whole, Rough, Zeros};
  if (allowed.empty()) flavors = {Rough, Extreme, Zeros, Whole};
  // Fusing moves no infinity or NaN, as regrouping may.
  if (allowed == std::vector{ir::OptIn::Contract}) flavors.push_back(NonFinite);
  if (sizes.work > kSmallWork) flavors.resize(sizes.work > kMediumWork ? 1 : 2);
  return flavors;
}

std::optional<Overlap> TrialMaker::choose_overlap(const std::vector<Extent>& extents) {
  const auto [first, second] = random_.pick(may_overlap_);
  const std::int64_t width = ir::bytes(kernel_.after.parameters[first]->type);
  const std::int64_t step =
      std::max<std::int64_t>(width, ir::bytes(kernel_.after.parameters[second]->type));
  const std::int64_t bytes = extents[first].size() * width;
  if (bytes == 0 || extents[second].size() == 0) return std::nullopt;
  // In place, within a vector's reach, and sharing only the last element.
  const std::int64_t last = (bytes - 1) / step;
  const auto steps = random_.pick<std::int64_t>({0, 1, 1, 3, last, last});
  return Overlap{first, second, std::min(steps, last) * step};
}

std::optional<Trial> TrialMaker::make(const Sizes& sizes, const Recipe& recipe, bool overlapping) {
  Trial trial{&sizes, sizes.arguments, recipe.flavor};
  const std::vector<Contents> contents = contents_of(kernel_.after, sizes.arguments, recipe);
  for (std::size_t p = 0; p < steers_.size(); ++p) {
    if (!steers_[p] && ir::is_float(kernel_.after.parameters[p]->type)) {
      trial.arguments[p] = contents[p].at(0).real;
    }
  }
  std::optional<Reference> reference =
      run_reference(kernel_.before, code_, trial.arguments, contents,
                    !kernel_.after.allowed.empty(), factor_unit_);
  if (!reference) {
    ++dropped_;
    return std::nullopt;
  }
  trial.reference = std::move(*reference);
  if (overlapping) {
    trial.overlap = choose_overlap(trial.reference.extents);
    if (!trial.overlap) return std::nullopt;
  }
  trial.request =
      lay_out(kernel_.before, trial.arguments, contents, trial.reference.extents, trial.overlap);
  trial.request.kernel = number_;
  return trial;
}

std::vector<Trial> TrialMaker::make(const Sizes& sizes) {
  std::vector<Trial> trials;
  const auto add = [&](Flavor flavor, bool positive, bool overlapping) {
    std::optional<Trial> trial = make(sizes, {flavor, random_.next(), positive}, overlapping);
    if (trial) trials.push_back(std::move(*trial));
  };
  for (const Flavor flavor : flavors_for(sizes)) add(flavor, random_.one_in(3), false);
  if (trials.empty()) add(Flavor::Whole, true, false);
  if (!trials.empty() && !may_overlap_.empty() && sizes.work <= kSmallWork) {
    for (int k = 0; k < kOverlapsPerSize; ++k) add(Flavor::Rough, random_.one_in(3), true);
  }
  return trials;
}

}  // namespace lw::runner
