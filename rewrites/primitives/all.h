// The descriptor of each primitive. To add one, write its file, and list it here and in the
// registry.
#pragma once

#include "rewrites/registry.h"

namespace lw::rewrites {

Primitive allow_primitive();
Primitive assume_primitive();
Primitive disjoint_primitive();
Primitive range_primitive();
Primitive shape_primitive();
Primitive split_primitive();
Primitive reorder_primitive();
Primitive fission_primitive();
Primitive fuse_primitive();
Primitive fuse_online_primitive();
Primitive reindex_primitive();
Primitive cut_primitive();
Primitive join_primitive();
Primitive collapse_primitive();
Primitive unswitch_primitive();
Primitive add_loop_primitive();
Primitive recompute_primitive();
Primitive unroll_primitive();
Primitive pad_primitive();
Primitive specialize_primitive();
Primitive hoist_primitive();
Primitive bind_primitive();
Primitive swap_primitive();
Primitive remove_primitive();
Primitive substitute_primitive();
Primitive reuse_primitive();
Primitive unroll_buffer_primitive();
Primitive set_precision_primitive();
Primitive prefetch_primitive();
Primitive inline_primitive();
Primitive outline_primitive();
Primitive stage_primitive();
Primitive layout_primitive();
Primitive expand_primitive();
Primitive move_primitive();
Primitive set_memory_primitive();
Primitive replace_primitive();
Primitive insert_primitive();
Primitive parallelize_primitive();
Primitive distribute_primitive();
Primitive widen_primitive();
Primitive screen_primitive();
Primitive partial_primitive();
Primitive if_to_select_primitive();
Primitive reduce_lanes_primitive();
Primitive rewrite_primitive();
Primitive reroll_primitive();
Primitive absorb_primitive();
Primitive stack_primitive();
Primitive combine_primitive();

}  // namespace lw::rewrites
