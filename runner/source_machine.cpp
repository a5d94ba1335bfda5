#include "runner/source_machine.h"

#include "ir/premises.h"
#include "ir/target.h"
#include "ir/vector_use.h"
#include "support/processor.h"

namespace lw::runner {
namespace {

/// Of all the kernels' libraries, the one with the most features, and the flags of all.
std::optional<ir::Target> source_target(const Subject& subject) {
  std::optional<ir::Target> target;
  Words flags;
  for (const KernelPair& kernel : subject.kernels) {
    const ir::VectorUse* use = ir::premises_of(kernel.before).vectors.get();
    if (use == nullptr) continue;
    if (!target) target = ir::Target{.name = use->architecture, .architecture = use->architecture};
    for (const auto& library : use->libraries) {
      flags = joined({flags, library->flags});
      if (library->features.size() >= target->features.size()) target = *library;
    }
  }
  if (target) target->flags = joined({flags, target->flags});
  return target;
}

std::string architecture_of(const ir::Target* target) {
  return target != nullptr && !target->architecture.empty() ? target->architecture
                                                            : this_processor().architecture;
}

}  // namespace

std::optional<Subject> on_source_machine(const Subject& subject) {
  std::optional<ir::Target> target = source_target(subject);
  if (!target) return {};
  Subject source = subject;
  if (crosses_architectures(subject)) source.tools = {};
  // There is one version of the original, and no GPU runs it.
  for (KernelPair& kernel : source.kernels) kernel.after = kernel.before;
  source.output_flags = target->flags;
  source.target = std::make_shared<const ir::Target>(std::move(*target));
  return source;
}

bool crosses_architectures(const Subject& subject) {
  const std::optional<ir::Target> source = source_target(subject);
  return source && architecture_of(&*source) != architecture_of(subject.target.get());
}

}  // namespace lw::runner
