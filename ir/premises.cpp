#include "ir/premises.h"

#include "ir/kernel_source.h"

namespace lw::ir {

const Premises& premises_of(const Kernel& kernel) {
  static const Premises none;
  return kernel.source && kernel.source->premises ? *kernel.source->premises : none;
}

}  // namespace lw::ir
