// Moving a local's elements to new places.
#pragma once

#include <string_view>

#include "rewrites/storage.h"

namespace lw::rewrites {

/// Refuses if instructions depend on where the elements are.
void require_free_layout(const Rewrite& rw, const Scoped& scoped, bool moves_elements);

/// Lays the buffer, declared at the end of `path`, out by a map such as "k, j -> j / 16, k, j %
/// 16", proved to keep apart the values that are needed at one time. An empty `shape` is inferred.
Scoped remapped(Rewrite& rw, const ir::Path& path, const Scoped& scoped, std::string_view text,
                std::string_view shape);

}  // namespace lw::rewrites
