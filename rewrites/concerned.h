// Which regions of a function take a step that names no statement.
#pragma once

#include <vector>

#include "ir/kernel.h"
#include "rewrites/registry.h"

namespace lw::rewrites {

struct Delivery {
  std::size_t region = 0;
  List arguments;
};

/// An opt-in goes to every region, and a fact to each in which all its names mean what the script
/// takes them to. It is bad input if there is none.
std::vector<Delivery> concerned_regions(const std::vector<const ir::Kernel*>& regions,
                                        const Primitive& primitive, const List& arguments);

}  // namespace lw::rewrites
