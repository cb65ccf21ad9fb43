// Nests that are deep enough to be cut into pieces, with each way of leaving a piece.
#include "same_as_host.h"

#define TIMES_4(step, k) step(4 * (k)) step(4 * (k) + 1) step(4 * (k) + 2) step(4 * (k) + 3)
#define TIMES_16(step, k)                                                                          \
  TIMES_4(step, 4 * (k))                                                                           \
  TIMES_4(step, 4 * (k) + 1) TIMES_4(step, 4 * (k) + 2) TIMES_4(step, 4 * (k) + 3)
#define TIMES_64(step) TIMES_16(step, 0) TIMES_16(step, 1) TIMES_16(step, 2) TIMES_16(step, 3)

// Each test changes what the later ones see. A division keeps an arm from becoming a select.
struct Returns {
  BOTH uint64_t operator()(uint64_t a, uint64_t b) const {
    uint32_t state = a, divisor = b | 1;
#define RETURN(k)                                                                                  \
  if ((state = state * 5 + k) >> 26 == 7)                                                          \
    return state / divisor + k;
    TIMES_64(RETURN)
    return state;
  }
};

struct ChainInALoop {
  BOTH uint64_t operator()(uint64_t a, uint64_t b) const {
    uint32_t state = a, divisor = b % 9 + 1;
    for (unsigned trip = 0; trip < b % 7; ++trip) {
      uint32_t key = (state + trip) % 67;
#define ARM(k)                                                                                     \
  if (key <= k) {                                                                                  \
    state = state / divisor + 977 * (k);                                                           \
    if ((k) % 13 == 5)                                                                             \
      break;                                                                                       \
    if ((k) % 11 == 3)                                                                             \
      continue;                                                                                    \
  } else
      TIMES_64(ARM) state = ~state;
      state = state * 3 + 1;
    }
    return state;
  }
};

struct NestWithTails {
  BOTH uint64_t operator()(uint64_t a, uint64_t b) const {
    uint32_t state = a, divisor = b % 5 + 1;
#define OPEN(k) if (uint32_t own = state = state / divisor * 7 + k; own % 61 != 0) {
#define CLOSE(k)                                                                                   \
  state = state * 3 + own;                                                                         \
  }
    TIMES_64(OPEN) TIMES_64(CLOSE) return state;
  }
};

struct CasesFallThrough {
  BOTH uint64_t operator()(uint64_t a, uint64_t b) const {
    uint32_t state = a, divisor = b % 5 + 1;
    switch (b % 70) {
#define CASE(k)                                                                                    \
  case k:                                                                                          \
    state = state / divisor * 7 + k;                                                               \
    if ((k) % 9 == 0)                                                                              \
      break;
      TIMES_64(CASE)
    }
    return state;
  }
};

int main() {
  expectSameAsHost<Returns>("returns");
  expectSameAsHost<ChainInALoop>("a chain in a loop");
  expectSameAsHost<NestWithTails>("a nest with tails");
  expectSameAsHost<CasesFallThrough>("cases that fall through");
  return pass();
}
