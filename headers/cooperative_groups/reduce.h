//===- reduce.h - Reductions over a group ---------------------------------===//
#pragma once

#include "../cooperative_groups.h"

#ifdef __CUDA__
#include "../weft/groups/operators.h"

namespace cooperative_groups {

template <class Value, class Combine>
__WEFT_DEVICE Value reduce(const coalesced_group &group, Value value, Combine &&combine) {
  return __weft::reduceMembers(group.members, value, combine);
}

template <unsigned tileThreads, class Value, class Combine>
__WEFT_DEVICE Value reduce(const thread_block_tile<tileThreads> &, Value value, Combine &&combine) {
  for (unsigned flip = (tileThreads < 32 ? tileThreads : 32) / 2; flip != 0; flip /= 2)
    value = combine(
        value, __weft::shuffle(__weft::tileLanes(tileThreads), value, __weft_lane_id() ^ flip));
  if constexpr (tileThreads > 32) {
    const Value *totals = __weft::shareAcrossWarps(tileThreads, __weft_lane_id() == 0, value);
    value = totals[0];
    for (unsigned warp = 1; warp < tileThreads / 32; ++warp)
      value = combine(value, totals[warp]);
  }
  return value;
}

} // namespace cooperative_groups
#endif
