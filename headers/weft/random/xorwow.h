//===- xorwow.h - cuRAND's default generator ------------------------------===//
//
// Marsaglia's xorshift on five words, plus a Weyl sequence. The xorshift is linear over GF(2), so
// n steps equal the polynomial x^n, modulo its characteristic polynomial, applied to one step.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "../qualifiers.h"

namespace __weft {

/// A state, or a polynomial of degree below 160 with its constant term in the lowest bit.
struct Bits160 {
  unsigned words[5];
};

__WEFT_HOST_DEVICE Bits160 xorshift(Bits160 state) {
  const unsigned *v = state.words;
  unsigned mixed = v[0] ^ v[0] >> 2;
  return {{v[1], v[2], v[3], v[4], v[4] ^ v[4] << 4 ^ mixed ^ mixed << 1}};
}

__WEFT_HOST_DEVICE Bits160 addIf(bool condition, Bits160 sum, Bits160 term) {
  for (int word = 0; word < 5; ++word)
    sum.words[word] ^= condition ? term.words[word] : 0;
  return sum;
}

__WEFT_HOST_DEVICE Bits160 shiftUp(Bits160 bits) {
  for (int word = 4; word > 0; --word)
    bits.words[word] = bits.words[word] << 1 | bits.words[word - 1] >> 31;
  bits.words[0] <<= 1;
  return bits;
}

__WEFT_HOST_DEVICE Bits160 timesX(Bits160 polynomial) {
  // The characteristic polynomial without its x^160.
  return addIf(polynomial.words[4] >> 31, shiftUp(polynomial),
               {{0x00060001, 0x08610030, 0x00062121, 0x0F3C0035, 0x00000F0E}});
}

/// Horner's rule, with `step` for x.
template <class Step>
__WEFT_HOST_DEVICE Bits160 applyPolynomial(Bits160 polynomial, Bits160 operand, Step step) {
  Bits160 sum = {};
  for (int term = 0; term < 160; ++term, polynomial = shiftUp(polynomial))
    sum = addIf(polynomial.words[4] >> 31, step(sum), operand);
  return sum;
}

/// Advances `state` by `count` times the steps that the polynomial `jump` stands for.
__WEFT_HOST_DEVICE Bits160 jumpAhead(Bits160 state, Bits160 jump, unsigned long long count) {
  for (; count != 0; count /= 2) {
    if (count % 2)
      state = applyPolynomial(jump, state, [](Bits160 bits) { return xorshift(bits); });
    jump = applyPolynomial(jump, jump, [](Bits160 bits) { return timesX(bits); });
  }
  return state;
}

} // namespace __weft

typedef struct curandStateXORWOW {
  unsigned d;
  __weft::Bits160 v;
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
} curandStateXORWOW_t, curandState_t, curandState;

__WEFT_HOST_DEVICE unsigned curand(curandStateXORWOW *state) {
  state->v = __weft::xorshift(state->v);
  state->d += 362437;
  return state->v.words[4] + state->d;
}

__WEFT_HOST_DEVICE void skipahead(unsigned long long count, curandStateXORWOW *state) {
  state->v = __weft::jumpAhead(state->v, {{2, 0, 0, 0, 0}}, count);
  state->d += 362437 * unsigned(count);
}

/// Sequences are 2^67 steps apart, a multiple of the Weyl sequence's period.
__WEFT_HOST_DEVICE void skipahead_sequence(unsigned long long count, curandStateXORWOW *state) {
  state->v = __weft::jumpAhead(
      state->v, {{0x26294934, 0x77BBC248, 0x1A87DAD0, 0x930052D4, 0x947E6DD2}}, count);
}

__WEFT_HOST_DEVICE void curand_init(unsigned long long seed, unsigned long long sequence,
                                    unsigned long long offset, curandStateXORWOW *state) {
  unsigned low = 1099087573u * (unsigned(seed) ^ 0xAAD26B49);
  unsigned high = 2591861531u * (unsigned(seed >> 32) ^ 0xF7DCEFDD);
  *state = {};
  state->d = 6615241 + high + low;
  state->v = {{123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low}};
  skipahead_sequence(sequence, state);
  skipahead(offset, state);
}
