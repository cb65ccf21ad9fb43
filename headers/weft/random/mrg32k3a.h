//===- mrg32k3a.h - L'Ecuyer's combined multiple recursive generator ------===//
//
// The difference of two linear recurrences of order three, each modulo a prime. As in xorwow.h, n
// steps equal the polynomial x^n, modulo the characteristic polynomial, applied to one step.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "../qualifiers.h"

namespace __weft {

/// A recurrence's state, oldest first, or a polynomial with its constant term first.
struct Residues {
  unsigned words[3];
};

/// The next term is the state's words times these coefficients.
template <unsigned modulus, unsigned oldest, unsigned middle, unsigned newest>
struct Recurrence {
  static __WEFT_HOST_DEVICE unsigned multiplyAdd(unsigned a, unsigned b, unsigned c) {
    return ((unsigned long long)a * b + c) % modulus;
  }
  static __WEFT_HOST_DEVICE Residues step(Residues state) {
    const unsigned *x = state.words;
    unsigned next = multiplyAdd(oldest, x[0], 0);
    next = middle ? multiplyAdd(middle, x[1], next) : next;
    return {{x[1], x[2], newest ? multiplyAdd(newest, x[2], next) : next}};
  }
  static __WEFT_HOST_DEVICE Residues timesX(Residues polynomial) {
    const unsigned *p = polynomial.words;
    return {{multiplyAdd(oldest, p[2], 0), multiplyAdd(middle, p[2], p[0]),
             multiplyAdd(newest, p[2], p[1])}};
  }
  /// Horner's rule, with `shift` for x.
  template <Residues (*shift)(Residues)>
  static __WEFT_HOST_DEVICE Residues apply(Residues polynomial, Residues operand) {
    Residues sum = {};
    for (int term = 2; term >= 0; --term) {
      sum = shift(sum);
      for (int word = 0; word < 3; ++word)
        sum.words[word] = multiplyAdd(polynomial.words[term], operand.words[word], sum.words[word]);
    }
    return sum;
  }
  /// Advances `state` by `count` times the steps that the polynomial `jump` stands for.
  static __WEFT_HOST_DEVICE Residues jumpAhead(Residues state, Residues jump,
                                               unsigned long long count) {
    for (; count != 0; count /= 2) {
      if (count % 2)
        state = apply<step>(jump, state);
      jump = apply<timesX>(jump, jump);
    }
    return state;
  }
  static __WEFT_HOST_DEVICE Residues seed(unsigned outer, unsigned inner) {
    return {
        {multiplyAdd(12345, outer, 0), multiplyAdd(12345, inner, 0), multiplyAdd(12345, outer, 0)}};
  }
};

constexpr unsigned firstModulus = 4294967087, secondModulus = 4294944443;
using FirstRecurrence = Recurrence<firstModulus, firstModulus - 810728, 1403580, 0>;
using SecondRecurrence = Recurrence<secondModulus, secondModulus - 1370589, 0, 527612>;

} // namespace __weft

typedef struct curandStateMRG32k3a {
  __weft::Residues s1, s2;
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
} curandStateMRG32k3a_t;

namespace __weft {

/// From 1 to `firstModulus`.
__WEFT_HOST_DEVICE unsigned drawResidue(curandStateMRG32k3a *state) {
  state->s1 = FirstRecurrence::step(state->s1);
  state->s2 = SecondRecurrence::step(state->s2);
  unsigned first = state->s1.words[2], second = state->s2.words[2];
  return first - second + (first > second ? 0 : firstModulus);
}

__WEFT_HOST_DEVICE void jumpBoth(curandStateMRG32k3a *state, unsigned long long count,
                                 Residues first, Residues second) {
  state->s1 = FirstRecurrence::jumpAhead(state->s1, first, count);
  state->s2 = SecondRecurrence::jumpAhead(state->s2, second, count);
}

} // namespace __weft

/// cuRAND stretches a residue over the whole word.
__WEFT_HOST_DEVICE unsigned curand(curandStateMRG32k3a *state) {
  return unsigned(__weft::drawResidue(state) * 1.000000048662);
}

__WEFT_HOST_DEVICE void skipahead(unsigned long long count, curandStateMRG32k3a *state) {
  __weft::jumpBoth(state, count, {{0, 1, 0}}, {{0, 1, 0}});
}

/// Subsequences are 2^76 steps apart, and sequences 2^127.
__WEFT_HOST_DEVICE void skipahead_subsequence(unsigned long long count,
                                              curandStateMRG32k3a *state) {
  __weft::jumpBoth(state, count, {{0x04EECC0B, 0x6F8B2973, 0xF60353F6}},
                   {{0x5A1503F0, 0xE010FD0E, 0x6002CAC0}});
}
__WEFT_HOST_DEVICE void skipahead_sequence(unsigned long long count, curandStateMRG32k3a *state) {
  __weft::jumpBoth(state, count, {{0x90B6E882, 0xD564D738, 0x389C5A20}},
                   {{0x57492411, 0x108D543F, 0x6001B11D}});
}

__WEFT_HOST_DEVICE void curand_init(unsigned long long seed, unsigned long long subsequence,
                                    unsigned long long offset, curandStateMRG32k3a *state) {
  unsigned low = seed ? unsigned(seed) ^ 0x55555555 : 1;
  unsigned high = seed ? unsigned(seed >> 32) ^ 0xAAAAAAAA : 1;
  *state = {};
  state->s1 = __weft::FirstRecurrence::seed(low, high);
  state->s2 = __weft::SecondRecurrence::seed(high, low);
  skipahead_subsequence(subsequence, state);
  skipahead(offset, state);
}
