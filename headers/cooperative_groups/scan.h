//===- scan.h - Prefix sums over a group ----------------------------------===//
#pragma once

#include "../cooperative_groups.h"

#ifdef __CUDA__
#include "../weft/groups/operators.h"

namespace __weft {

/// The inclusive scan of a group of at most `width` lanes.
template <unsigned width, class Group, class Value, class Combine>
__WEFT_DEVICE Value scanLanes(const Group &group, Value value, Combine &combine) {
  for (unsigned delta = 1; delta < width; delta *= 2) {
    Value earlier = group.shfl_up(value, delta);
    if (group.thread_rank() >= delta)
      value = combine(earlier, value);
  }
  return value;
}

template <class Value>
struct Scan {
  Value inclusive;
  Value exclusive; ///< Unspecified at rank 0.
};

template <class Value, class Combine>
__WEFT_DEVICE Scan<Value> scan(const cooperative_groups::coalesced_group &group, Value value,
                               Combine &combine) {
  value = scanLanes<32>(group, value, combine);
  return {value, group.shfl_up(value, 1)};
}

template <unsigned tileThreads, class Value, class Combine>
__WEFT_DEVICE Scan<Value> scan(const cooperative_groups::thread_block_tile<tileThreads> &tile,
                               Value value, Combine &combine) {
  constexpr unsigned width = tileThreads < 32 ? tileThreads : 32;
  auto lanes = cooperative_groups::tiled_partition<width>(tile);
  value = scanLanes<width>(lanes, value, combine);
  Scan<Value> result = {value, lanes.shfl_up(value, 1)};
  if constexpr (tileThreads > 32) {
    const Value *totals = shareAcrossWarps(tileThreads, __weft_lane_id() == 31, value);
    if (lanes.meta_group_rank() != 0) {
      Value earlier = totals[0];
      for (unsigned warp = 1; warp < lanes.meta_group_rank(); ++warp)
        earlier = combine(earlier, totals[warp]);
      result.inclusive = combine(earlier, value);
      result.exclusive =
          __weft_lane_id() == 0 ? earlier : Value(combine(earlier, result.exclusive));
    }
  }
  return result;
}

} // namespace __weft

namespace cooperative_groups {

template <class Group, class Value, class Combine = plus<Value>>
__WEFT_DEVICE Value inclusive_scan(const Group &group, Value value, Combine &&combine = {}) {
  return __weft::scan(group, value, combine).inclusive;
}

template <class Group, class Value, class Combine = plus<Value>>
__WEFT_DEVICE Value exclusive_scan(const Group &group, Value value, Combine &&combine = {}) {
  Value earlier = __weft::scan(group, value, combine).exclusive;
  return group.thread_rank() == 0 ? Value{} : earlier;
}

} // namespace cooperative_groups
#endif
