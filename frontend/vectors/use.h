#pragma once

#include "frontend/reading.h"
#include "ir/vector_use.h"

namespace lw::frontend {

/// For a kernel that has been read; null if it uses no vector and no intrinsic.
std::shared_ptr<const ir::VectorUse> find_vector_use(const Reading& reading);

}  // namespace lw::frontend
