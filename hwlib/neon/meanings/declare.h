// What declares an instruction. The library defines `LW_FEATURES`.
#pragma once

#include <loopwright/hardware.h>

/// Its arguments as a string, once their macros are expanded.
#define LW_TEXT(...) LW_QUOTED(__VA_ARGS__)
#define LW_QUOTED(...) #__VA_ARGS__

/// A form and a helper may follow the cost. A meaning with a comma needs parentheses.
#define LW_INSTRUCTION(name, meaning, ...) \
  constexpr lw::instruction name{meaning, {LW_FEATURES, __VA_ARGS__}};

/// Declares `meaning_V`, such as `keep_first_f32x4`, for what no one intrinsic does.
#define LW_ON(meaning, V, ...) LW_INSTRUCTION(meaning##_##V, meaning<V>, __VA_ARGS__)
#define LW_ON2(meaning, V, W, ...) LW_INSTRUCTION(meaning##_##V##_##W, (meaning<V, W>), __VA_ARGS__)
