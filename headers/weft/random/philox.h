//===- philox.h - cuRAND's Philox4x32-10 generator ------------------------===//
//
// Each 128-bit counter gives a block of four words. Its upper half is the sequence.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "../../vector_types.h"

typedef struct curandStatePhilox4_32_10 {
  uint4 ctr, output;
  uint2 key;
  unsigned STATE; ///< The next word of `output` to return.
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
} curandStatePhilox4_32_10_t;

__WEFT_HOST_DEVICE uint4 curand_Philox4x32_10(uint4 block, uint2 key) {
  for (unsigned round = 0; round < 10; ++round) {
    unsigned long long first = 0xD2511F53ULL * block.x, second = 0xCD9E8D57ULL * block.z;
    block = {unsigned(second >> 32) ^ block.y ^ key.x, unsigned(second),
             unsigned(first >> 32) ^ block.w ^ key.y, unsigned(first)};
    key = {key.x + 0x9E3779B9, key.y + 0xBB67AE85};
  }
  return block;
}

namespace __weft {

__WEFT_HOST_DEVICE void advanceCounter(curandStatePhilox4_32_10 *state, unsigned long long blocks,
                                       unsigned long long sequences) {
  uint4 counter = state->ctr;
  unsigned long long low = ((unsigned long long)counter.y << 32 | counter.x) + blocks;
  unsigned long long high =
      ((unsigned long long)counter.w << 32 | counter.z) + sequences + (low < blocks);
  state->ctr = {unsigned(low), unsigned(low >> 32), unsigned(high), unsigned(high >> 32)};
  state->output = curand_Philox4x32_10(state->ctr, state->key);
}

__WEFT_HOST_DEVICE unsigned wordOf(uint4 block, unsigned index) {
  return index < 2 ? (index == 0 ? block.x : block.y) : (index == 2 ? block.z : block.w);
}

} // namespace __weft

__WEFT_HOST_DEVICE unsigned curand(curandStatePhilox4_32_10 *state) {
  unsigned word = __weft::wordOf(state->output, state->STATE);
  state->STATE = (state->STATE + 1) % 4;
  if (state->STATE == 0)
    __weft::advanceCounter(state, 1, 0);
  return word;
}

__WEFT_HOST_DEVICE uint4 curand4(curandStatePhilox4_32_10 *state) {
  uint4 old = state->output;
  __weft::advanceCounter(state, 1, 0);
  auto word = [&](unsigned ahead) {
    unsigned index = state->STATE + ahead;
    return index < 4 ? __weft::wordOf(old, index) : __weft::wordOf(state->output, index - 4);
  };
  return {word(0), word(1), word(2), word(3)};
}

__WEFT_HOST_DEVICE void skipahead(unsigned long long count, curandStatePhilox4_32_10 *state) {
  unsigned position = state->STATE + count % 4;
  state->STATE = position % 4;
  __weft::advanceCounter(state, count / 4 + position / 4, 0);
}

__WEFT_HOST_DEVICE void skipahead_sequence(unsigned long long count,
                                           curandStatePhilox4_32_10 *state) {
  __weft::advanceCounter(state, 0, count);
}

__WEFT_HOST_DEVICE void curand_init(unsigned long long seed, unsigned long long sequence,
                                    unsigned long long offset, curandStatePhilox4_32_10 *state) {
  *state = {};
  state->key = {unsigned(seed), unsigned(seed >> 32)};
  state->STATE = offset % 4;
  __weft::advanceCounter(state, offset / 4, sequence);
}
