#include "runner/judge.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "runner/gpu/reports.h"
#include "runner/programs.h"
#include "support/checked.h"
#include "support/diagnostic.h"

namespace lw::runner {
namespace {

using Lines = std::vector<std::string>;

[[noreturn]] void mismatch(const KernelPair& kernel, const Trial& trial, const std::string& what,
                           const Lines& evidence, const char* rule = "mismatch") {
  const std::vector<ir::Sym>& parameters = kernel.before.parameters;
  const std::string sizes = describe(kernel.before, trial.arguments);
  Lines details = {
      fmt::format("{}on {}", sizes.empty() ? "" : "with " + sizes + ", ", name(trial.flavor))};
  if (trial.overlap) {
    const Overlap& overlap = *trial.overlap;
    const std::int64_t bytes = trial.request.arguments[overlap.second].value -
                               trial.request.arguments[overlap.first].value;
    details.push_back(fmt::format("with '{}' overlapping '{}', {} bytes after it",
                                  parameters[overlap.second]->name, parameters[overlap.first]->name,
                                  bytes));
  }
  details.insert(details.end(), evidence.begin(), evidence.end());
  throw Failure({.problem = Problem::Unsafe,
                 .message = fmt::format("the scheduled '{}' {}", kernel.before.name, what),
                 .where = kernel.before.where,
                 .rule = rule,
                 .details = details});
}

/// "C[37]", followed by its row and column where the array has them.
std::string element_name(const KernelPair& kernel, const Trial& trial, std::size_t position,
                         std::int64_t offset) {
  const ir::Symbol& array = *kernel.before.parameters[position];
  std::string flat = fmt::format("{}[{}]", array.name, offset);
  if (array.rank() < 2 || offset < 0) return flat;
  const Scope scope(kernel.before, trial.arguments);
  std::string subscripts;
  ir::Wide rest = offset;
  for (std::size_t d = array.rank() - 1; d > 0; --d) {
    const ir::Wide length = scope.integer(array.shape[d]).value_or(0);
    if (length <= 0) return flat;
    subscripts.insert(0, fmt::format("[{}]", rest % length));
    rest /= length;
  }
  subscripts.insert(0, fmt::format("[{}]", rest));
  return array.written_rank > 1 ? array.name + subscripts
                                : fmt::format("{} (element {})", flat, subscripts);
}

std::string describe_access(const KernelPair& kernel, const Trial& trial, const Place& place) {
  const std::vector<Argument>& arguments = trial.request.arguments;
  const std::size_t position =
      std::ranges::find(arguments, place.region, &Argument::region) - arguments.begin();
  const ir::Symbol& array = *kernel.before.parameters[position];
  const std::int64_t offset =
      floor_div(place.offset - arguments[position].value, ir::bytes(array.type));
  const Extent& extent = trial.reference.extents[position];
  const std::string element = element_name(kernel, trial, position, offset);
  if (extent.size() == 0) return fmt::format("at {}; the original needs no element", element);
  if (extent.holds(offset) && !trial.request.regions[place.region].writable) {
    return fmt::format("at {}; the original only reads '{}'", element, array.name);
  }
  return fmt::format("at {0}; the original stays within {1}[{2}] to {1}[{3}]", element, array.name,
                     extent.first, extent.end - 1);
}

class Judge {
 public:
  Judge(const KernelPair& kernel, const Trial& trial, Tally& tally)
      : kernel_(kernel),
        trial_(trial),
        tally_(tally),
        zero_has_a_sign_(!kernel.after.allows(ir::OptIn::Finite) &&
                         !kernel.after.allows(ir::OptIn::Reassociate)) {}

  /// `subject` gives the value's name, and is called only for a mismatch.
  template <class Name>
  void check(ir::Type type, std::int64_t original_bits, std::int64_t scheduled_bits,
             const Tolerance& tolerance, const Name& subject) {
    const Scalar original = from_bits(original_bits, type);
    const Scalar scheduled = from_bits(scheduled_bits, type);
    const bool same = original_bits == scheduled_bits ||
                      (ir::is_float(type) && is_equivalent(original.real, scheduled.real));
    if (tolerance.bound == 0 ? same
                             : is_tolerable(original.real, scheduled.real, same, tolerance)) {
      if (tolerance.bound == 0) ++tally_.exact;
      return;
    }
    Lines evidence = {fmt::format("{} is {}, and {} in the original", subject(),
                                  to_string(scheduled, type), to_string(original, type))};
    if (tolerance.bound != 0) {
      evidence.push_back(
          fmt::format("a higher-precision run gives {}, and rounding explains {:.3g}",
                      static_cast<double>(tolerance.precise), tolerance.bound));
    }
    mismatch(kernel_, trial_, "computes a different result", evidence);
  }

 private:
  bool is_equivalent(double a, double b) const {
    return (std::isnan(a) && std::isnan(b)) || (!zero_has_a_sign_ && a == b);
  }

  bool is_tolerable(double original, double scheduled, bool same, const Tolerance& tolerance) {
    if (!std::isfinite(tolerance.bound)) {
      if (!same) ++tally_.unjudged;
      return true;
    }
    const auto error = static_cast<double>(std::abs(scheduled - tolerance.precise));
    // The second test does not rely on the IR having captured the original.
    const bool within =
        error <= tolerance.bound && std::abs(scheduled - original) <= 2 * tolerance.bound;
    if (within) tally_.worst_share = std::max(tally_.worst_share, error / tolerance.bound);
    ++tally_.bounded;
    return within || same;
  }

  const KernelPair& kernel_;
  const Trial& trial_;
  Tally& tally_;
  bool zero_has_a_sign_;
};

std::int64_t bits_at(const KernelPair& kernel, const Trial& trial, const Reply& reply,
                     std::size_t parameter, std::int64_t offset) {
  const Argument& pointer = trial.request.arguments[parameter];
  const std::int64_t width = ir::bytes(kernel.before.parameters[parameter]->type);
  std::int64_t bits = 0;
  std::memcpy(&bits, &reply.regions[pointer.region][pointer.value + offset * width], width);
  return bits;
}

/// Machines make different NaNs, and an overlapping array of another type shows their bits.
bool shows_a_payload(const KernelPair& kernel, const Trial& trial, const Reply& reply) {
  const auto type_of = [&](std::size_t p) { return kernel.before.parameters[p]->type; };
  if (!trial.overlap || type_of(trial.overlap->first) == type_of(trial.overlap->second))
    return false;
  for (const std::size_t p : {trial.overlap->first, trial.overlap->second}) {
    const Extent& extent = trial.reference.extents[p];
    for (std::int64_t at = extent.first; ir::is_float(type_of(p)) && at < extent.end; ++at) {
      if (trial.request.regions[trial.request.arguments[p].region].writable &&
          std::isnan(from_bits(bits_at(kernel, trial, reply, p, at), type_of(p)).real))
        return true;
    }
  }
  return false;
}

}  // namespace

void compare_replies(const KernelPair& kernel, const Trial& trial, const Reply& original,
                     const Reply& scheduled, Tally& tally) {
  if (scheduled.stray_store) {
    mismatch(kernel, trial, "writes outside an array",
             {describe_access(kernel, trial, *scheduled.stray_store)});
  }
  // Tolerances do not apply to overlapping arrays. The fallback needs none.
  if (trial.overlap && scheduled.took_fast_path && !kernel.after.allowed.empty()) return;
  if (shows_a_payload(kernel, trial, original)) return;
  const bool has_tolerances = !trial.overlap;

  Judge judge(kernel, trial, tally);
  for (std::size_t p = 0; p < trial.arguments.size(); ++p) {
    const Argument& pointer = trial.request.arguments[p];
    if (pointer.region < 0 || !trial.request.regions[pointer.region].writable) continue;
    const ir::Type type = kernel.before.parameters[p]->type;
    const Extent& extent = trial.reference.extents[p];
    const std::vector<Tolerance>& tolerances = trial.reference.tolerances[p];
    for (std::int64_t offset = extent.first; offset < extent.end; ++offset) {
      const auto bits_in = [&](const Reply& reply) {
        return bits_at(kernel, trial, reply, p, offset);
      };
      judge.check(
          type, bits_in(original), bits_in(scheduled),
          has_tolerances && !tolerances.empty() ? tolerances[offset - extent.first] : Tolerance{},
          [&] { return element_name(kernel, trial, p, offset); });
    }
  }
  if (kernel.before.result) {
    judge.check(*kernel.before.result, original.result, scheduled.result,
                has_tolerances ? trial.reference.result : Tolerance{},
                [] { return "the returned value"; });
  }
}

void report_crash(const Subject& subject, const KernelPair& kernel, const Trial& trial,
                  const Crash& crash) {
  if (const auto report =
          gpu::find_report(crash.exit.log, subject.scheduled_path, subject.scheduled)) {
    if (report->is_race()) mismatch(kernel, trial, "has " + report->what, report->details, "race");
    mismatch(kernel, trial, "fails: " + report->what, report->details);
  }
  if (crash.exit.timed_out) mismatch(kernel, trial, "does not finish", {});
  Lines evidence = gist(crash.exit.log);
  if (crash.exit.signal != 0) evidence.emplace_back(::strsignal(crash.exit.signal));
  if (!crash.access) mismatch(kernel, trial, "fails where the original does not", evidence);
  evidence.insert(evidence.begin(), describe_access(kernel, trial, *crash.access));
  mismatch(kernel, trial, "touches memory that it must not", evidence);
}

}  // namespace lw::runner
