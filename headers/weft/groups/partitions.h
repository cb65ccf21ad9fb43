//===- partitions.h - Tiles and coalesced groups --------------------------===//
//
// Groups within a warp exchange values by shuffles. A tile of several warps goes through shared
// memory, with one slot for each warp.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "groups.h"

namespace __weft {

/// Uninitialised shared memory with a `Value` for each warp of the block.
template <class Value>
__WEFT_DEVICE Value *warpSlots() {
  struct alignas(Value) Slots {
    char bytes[32 * sizeof(Value)];
  };
  __shared__ Slots slots;
  return reinterpret_cast<Value *>(&slots);
}

/// Has the lanes for which `publishes` holds, one in a warp at most, share `value`. Returns the
/// slots of the warps in this thread's tile.
template <class Value>
__WEFT_DEVICE const Value *shareAcrossWarps(unsigned tileSize, bool publishes, Value value) {
  // The slots may still be read from the last exchange.
  __weft_tile_barrier(tileSize);
  if (publishes)
    warpSlots<Value>()[rankInBlock() / 32] = value;
  __weft_tile_barrier(tileSize);
  return warpSlots<Value>() + (rankInBlock() & -tileSize) / 32;
}

/// What every group that is a part of another has.
template <class Group>
class Partition : public cooperative_groups::thread_group {
public:
  __WEFT_DEVICE Partition(thread_group threads, unsigned index, unsigned count)
      : thread_group(threads), index(index), count(count) {}

  __WEFT_DEVICE unsigned thread_rank() const { return thread_group::thread_rank(); }
  __WEFT_DEVICE unsigned meta_group_rank() const { return index; }
  __WEFT_DEVICE unsigned meta_group_size() const { return count; }

  template <class Value>
  __WEFT_DEVICE unsigned match_any(Value value) const {
    return static_cast<const Group *>(this)->toRanks(__match_any_sync(members, value));
  }
  template <class Value>
  __WEFT_DEVICE unsigned match_all(Value value, int &allEqual) const {
    return static_cast<const Group *>(this)->toRanks(__match_all_sync(members, value, &allEqual));
  }
  __WEFT_DEVICE unsigned ballot(int predicate) const {
    return static_cast<const Group *>(this)->toRanks(__ballot_sync(members, predicate));
  }

  __WEFT_DEVICE int any(int predicate) const {
    int inWarp = __any_sync(members, predicate);
    if (tileSize <= 32)
      return inWarp;
    const int *votes = shareAcrossWarps(tileSize, __weft_lane_id() == 0, inWarp);
    return __any_sync(members, votes[__weft_lane_id() & (tileSize / 32 - 1)]);
  }
  __WEFT_DEVICE int all(int predicate) const { return !any(!predicate); }

private:
  unsigned index, count;
};

} // namespace __weft

namespace cooperative_groups {

class coalesced_group : public __weft::Partition<coalesced_group> {
public:
  __WEFT_DEVICE explicit coalesced_group(unsigned lanes, unsigned index = 0, unsigned count = 1)
      : Partition(thread_group(Kind::Lanes, 0, lanes), index, count) {}

  __WEFT_DEVICE unsigned num_threads() const { return __popc(members); }
  __WEFT_DEVICE unsigned size() const { return num_threads(); }

  template <class Value>
  __WEFT_DEVICE Value shfl(Value value, unsigned rank) const {
    return readRank(value, rank % 32);
  }
  template <class Value>
  __WEFT_DEVICE Value shfl_up(Value value, unsigned delta) const {
    return readRank(value, thread_rank() - delta);
  }
  template <class Value>
  __WEFT_DEVICE Value shfl_down(Value value, unsigned delta) const {
    return readRank(value, thread_rank() + delta);
  }

  /// Renumbers a set of lanes by their ranks in this group.
  __WEFT_DEVICE unsigned toRanks(unsigned lanes) const {
    unsigned ranks = 0;
    for (unsigned lane = 0; lane < 32; ++lane)
      ranks |= (lanes >> lane & 1) << __popc(members & ((1u << lane) - 1));
    return ranks;
  }

private:
  /// A thread that names no member reads its own value.
  template <class Value>
  __WEFT_DEVICE Value readRank(Value value, unsigned rank) const {
    return __weft::shuffle(this->members, value,
                           rank < size() ? __fns(members, 0, rank + 1) : __weft_lane_id());
  }
};

/// The parent's type changes nothing in Weft, so every tile is also one with no parent.
template <unsigned tileThreads, class Parent = void>
class thread_block_tile : public thread_block_tile<tileThreads, void> {
public:
  using thread_block_tile<tileThreads, void>::thread_block_tile;
};

template <unsigned tileThreads>
class thread_block_tile<tileThreads, void>
    : public __weft::Partition<thread_block_tile<tileThreads, void>> {
  static_assert(tileThreads != 0 && tileThreads <= 1024 && (tileThreads & (tileThreads - 1)) == 0,
                "a tile's size is a power of two, up to 1024");

public:
  __WEFT_DEVICE thread_block_tile(unsigned index, unsigned count)
      : __weft::Partition<thread_block_tile>(
            thread_group(thread_group::Kind::Tile, tileThreads, __weft::tileLanes(tileThreads)),
            index, count) {}

  static __WEFT_HOST_DEVICE constexpr unsigned num_threads() { return tileThreads; }
  static __WEFT_HOST_DEVICE constexpr unsigned size() { return tileThreads; }

  /// In a tile of several warps, all threads name the same rank.
  template <class Value>
  __WEFT_DEVICE Value shfl(Value value, unsigned rank) const {
    rank %= tileThreads;
    if constexpr (tileThreads <= 32)
      return __weft::shuffle(this->members, value, __weft::indexedLane(rank, tileThreads));
    else
      return __weft::shareAcrossWarps(tileThreads, this->thread_rank() == rank, value)[rank / 32];
  }
  template <class Value>
  __WEFT_DEVICE Value shfl_up(Value value, unsigned delta) const {
    return __weft::shuffle(this->members, value, __weft::laneBelow(delta, width()));
  }
  template <class Value>
  __WEFT_DEVICE Value shfl_down(Value value, unsigned delta) const {
    return __weft::shuffle(this->members, value, __weft::laneAbove(delta, width()));
  }
  template <class Value>
  __WEFT_DEVICE Value shfl_xor(Value value, unsigned flip) const {
    return __weft::shuffle(this->members, value, __weft::butterflyLane(flip, width()));
  }

  /// Renumbers a set of lanes by their ranks in this tile.
  __WEFT_DEVICE unsigned toRanks(unsigned lanes) const {
    return lanes >> (__weft_lane_id() & -width());
  }

private:
  static __WEFT_DEVICE unsigned width() {
    static_assert(tileThreads <= 32, "this operation needs a tile of at most one warp");
    return tileThreads;
  }
};

__WEFT_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
__WEFT_DEVICE thread_block_tile<1> this_thread() { return {0, 1}; }

template <unsigned tileThreads, class Parent>
__WEFT_DEVICE thread_block_tile<tileThreads, Parent> tiled_partition(const Parent &parent) {
  return {unsigned(parent.thread_rank() / tileThreads),
          unsigned((parent.size() + tileThreads - 1) / tileThreads)};
}

__WEFT_DEVICE coalesced_group tiled_partition(const coalesced_group &parent, unsigned tileThreads) {
  unsigned index = parent.thread_rank() / tileThreads;
  return coalesced_group(__match_any_sync(parent.members, index), index,
                         (parent.size() + tileThreads - 1) / tileThreads);
}

__WEFT_DEVICE thread_group tiled_partition(const thread_group &parent, unsigned tileThreads) {
  if (parent.kind == thread_group::Kind::Lanes)
    return tiled_partition(coalesced_group(parent.members), tileThreads);
  return thread_group(thread_group::Kind::Tile, tileThreads, __weft::tileLanes(tileThreads));
}

template <class Group, class Label>
__WEFT_DEVICE coalesced_group labeled_partition(const __weft::Partition<Group> &parent,
                                                Label label) {
  unsigned lanes = __match_any_sync(parent.members, (unsigned long long)label);
  unsigned leaders = __ballot_sync(parent.members, (lanes & __weft::lanesBelow()) == 0);
  return coalesced_group(lanes, __popc(leaders & ((lanes & -lanes) - 1)), __popc(leaders));
}

template <class Group>
__WEFT_DEVICE coalesced_group binary_partition(const __weft::Partition<Group> &parent,
                                               bool predicate) {
  unsigned chosen = __ballot_sync(parent.members, predicate);
  unsigned others = __ballot_sync(parent.members, !predicate);
  return coalesced_group(predicate ? chosen : others, chosen && others && predicate,
                         chosen && others ? 2 : 1);
}

} // namespace cooperative_groups
