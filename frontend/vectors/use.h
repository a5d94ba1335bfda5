#pragma once

#include "frontend/reading.h"
#include "ir/vector_use.h"

namespace lw::frontend {

/// Whether some expression in it is a vector.
bool mentions_vectors(const clang::Stmt* root);

/// For a kernel that has been read under these conditions for `#if`; null if it uses no vector and
/// no intrinsic.
std::shared_ptr<const ir::VectorUse> find_vector_use(const Reading& reading,
                                                     const std::vector<std::string>& branches);

}  // namespace lw::frontend
