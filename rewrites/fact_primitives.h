#pragma once

#include <array>
#include <string_view>

namespace lw::rewrites {

/// The primitives that declare a fact, which nothing proves.
constexpr std::array<std::string_view, 4> kFactPrimitives = {"assume", "disjoint", "range",
                                                             "shape"};

}  // namespace lw::rewrites
