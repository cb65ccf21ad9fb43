//===- warp.h - Shuffles, votes, matches and reductions in a warp ---------===//
//
// A member mask says which lanes an operation waits for, and whose values count.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "builtins.h"
#include "float_format.h"

namespace __weft {

/// Stands for the lanes that happen to run a call together, as on GPUs before Volta.
struct NoMask {};

__WEFT_DEVICE unsigned shuffleWord(unsigned members, unsigned word, unsigned source) {
  return __weft_shuffle_among(word, source, members);
}
__WEFT_DEVICE unsigned shuffleWord(NoMask, unsigned word, unsigned source) {
  return __weft_shuffle(word, source);
}

/// The value that lane `source` holds, for any trivially copyable type.
template <class Members, class Value>
__WEFT_DEVICE Value shuffle(Members members, Value value, unsigned source) {
  unsigned words[(sizeof(Value) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof value);
#pragma unroll
  for (unsigned &word : words)
    word = shuffleWord(members, word, source);
  __builtin_memcpy(static_cast<void *>(&value), words, sizeof value);
  return value;
}
// The common types move with no loop to unroll.
template <class Members>
__WEFT_DEVICE int shuffle(Members members, int value, unsigned source) {
  return shuffleWord(members, value, source);
}
template <class Members>
__WEFT_DEVICE unsigned shuffle(Members members, unsigned value, unsigned source) {
  return shuffleWord(members, value, source);
}
template <class Members>
__WEFT_DEVICE float shuffle(Members members, float value, unsigned source) {
  return bitCast<float>(shuffleWord(members, bitCast<unsigned>(value), source));
}

// The lane that each kind of shuffle reads. A warp is cut into segments of `width` lanes, and a
// lane whose source would lie past the edge of its segment reads itself.

__WEFT_DEVICE unsigned indexedLane(unsigned index, unsigned width) {
  return (__weft_lane_id() & (32 - width)) | (index & (width - 1));
}
__WEFT_DEVICE unsigned laneBelow(unsigned delta, unsigned width) {
  unsigned lane = __weft_lane_id();
  return (lane & (width - 1)) >= delta % 32 ? lane - delta % 32 : lane;
}
__WEFT_DEVICE unsigned laneAbove(unsigned delta, unsigned width) {
  unsigned lane = __weft_lane_id();
  return (lane & (width - 1)) + delta % 32 < width ? lane + delta % 32 : lane;
}
/// Earlier segments can be read, but not later ones.
__WEFT_DEVICE unsigned butterflyLane(unsigned flip, unsigned width) {
  unsigned lane = __weft_lane_id(), source = lane ^ (flip % 32);
  return flip % 32 < width || source < lane ? source : lane;
}

/// The lanes of `members` that hold the same bits as this one.
template <class Bits>
__WEFT_DEVICE unsigned matchBits(unsigned members, Bits bits) {
  unsigned equal = 0;
  for (unsigned source = 0; source < 32; ++source)
    equal |= unsigned(shuffle(members, bits, source) == bits) << source;
  return equal & members & __weft_ballot_among(true, members);
}

/// Combines the values of any set of lanes, in lane order, and gives each member the result.
/// Before each step a lane holds the total of its aligned group of `size` lanes, so any member of
/// the neighbouring group can supply that group's total.
template <class Value, class Combine>
__WEFT_DEVICE Value reduceMembers(unsigned members, Value value, Combine &&combine) {
  unsigned lane = __weft_lane_id();
  unsigned present = members & __weft_ballot_among(true, members);
#pragma unroll
  for (unsigned size = 1; size < 32; size *= 2) {
    unsigned neighbours = present & (((1u << size) - 1) << ((lane ^ size) & -size));
    Value other = shuffle(members, value, neighbours ? __builtin_ctz(neighbours) : lane);
    if (neighbours)
      value = lane & size ? combine(other, value) : combine(value, other);
  }
  return value;
}

} // namespace __weft

__WEFT_DEVICE void __syncwarp(unsigned members = ~0u) { __weft_warp_barrier_among(members); }
__WEFT_DEVICE unsigned __activemask() { return __weft_ballot_among(true, 0); }

__WEFT_DEVICE unsigned __ballot_sync(unsigned members, int predicate) {
  return __weft_ballot_among(predicate, members) & members;
}
__WEFT_DEVICE int __any_sync(unsigned members, int predicate) {
  return __ballot_sync(members, predicate) != 0;
}
__WEFT_DEVICE int __all_sync(unsigned members, int predicate) {
  return __ballot_sync(members, !predicate) == 0;
}
__WEFT_DEVICE int __uni_sync(unsigned members, int predicate) {
  return __all_sync(members, predicate) | __all_sync(members, !predicate);
}

// The forms without a mask, which code for GPUs before Volta uses.
__WEFT_DEVICE unsigned __ballot(int predicate) { return __weft_ballot(predicate); }
__WEFT_DEVICE int __any(int predicate) { return __ballot(predicate) != 0; }
__WEFT_DEVICE int __all(int predicate) { return __ballot(!predicate) == 0; }

#define __WEFT_SHUFFLE(Value, name, Operand, sourceLane)                                           \
  __WEFT_DEVICE Value name##_sync(unsigned members, Value value, Operand operand,                  \
                                  int width = 32) {                                                \
    return __weft::shuffle(members, value, __weft::sourceLane(operand, width));                    \
  }                                                                                                \
  /* A template, so that a program's own overload wins. */                                         \
  template <class = void>                                                                          \
  __WEFT_DEVICE Value name(Value value, Operand operand, int width = 32) {                         \
    return __weft::shuffle(__weft::NoMask(), value, __weft::sourceLane(operand, width));           \
  }

/// Defines the four shuffles for one type.
#define __WEFT_SHUFFLES(Value)                                                                     \
  __WEFT_SHUFFLE(Value, __shfl, int, indexedLane)                                                  \
  __WEFT_SHUFFLE(Value, __shfl_up, unsigned, laneBelow)                                            \
  __WEFT_SHUFFLE(Value, __shfl_down, unsigned, laneAbove)                                          \
  __WEFT_SHUFFLE(Value, __shfl_xor, int, butterflyLane)

#define __WEFT_EXCHANGES(Value, Bits)                                                              \
  __WEFT_SHUFFLES(Value)                                                                           \
  __WEFT_DEVICE unsigned __match_any_sync(unsigned members, Value value) {                         \
    return __weft::matchBits(members, __weft::bitCast<Bits>(value));                               \
  }                                                                                                \
  __WEFT_DEVICE unsigned __match_all_sync(unsigned members, Value value, int *allEqual) {          \
    Bits bits = __weft::bitCast<Bits>(value);                                                      \
    unsigned first = __builtin_ctz(__ballot_sync(members, true) | 1u << 31);                       \
    *allEqual = __all_sync(members, __weft::shuffle(members, bits, first) == bits);                \
    return *allEqual ? members : 0;                                                                \
  }
__WEFT_EXCHANGES(int, unsigned)
__WEFT_EXCHANGES(unsigned, unsigned)
__WEFT_EXCHANGES(float, unsigned)
__WEFT_EXCHANGES(long, unsigned long)
__WEFT_EXCHANGES(unsigned long, unsigned long)
__WEFT_EXCHANGES(long long, unsigned long)
__WEFT_EXCHANGES(unsigned long long, unsigned long)
__WEFT_EXCHANGES(double, unsigned long)
#undef __WEFT_EXCHANGES

#define __WEFT_REDUCTION(Value, name, combined)                                                    \
  __WEFT_DEVICE Value __reduce_##name##_sync(unsigned members, Value value) {                      \
    return __weft::reduceMembers(members, value,                                                   \
                                 [](Value a, Value b) -> Value { return combined; });              \
  }
__WEFT_REDUCTION(int, add, unsigned(a) + b)
__WEFT_REDUCTION(int, min, a < b ? a : b)
__WEFT_REDUCTION(int, max, a < b ? b : a)
__WEFT_REDUCTION(unsigned, add, a + b)
__WEFT_REDUCTION(unsigned, min, a < b ? a : b)
__WEFT_REDUCTION(unsigned, max, a < b ? b : a)
__WEFT_REDUCTION(unsigned, and, (a & b))
__WEFT_REDUCTION(unsigned, or, a | b)
__WEFT_REDUCTION(unsigned, xor, a ^ b)
#undef __WEFT_REDUCTION
