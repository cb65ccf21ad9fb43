// Libraries of long integers wrap each PTX instruction in a function, and the carry flag joins
// them.
#include "same_as_host.h"

#define INSTRUCTION(name, text)                                                                    \
  __device__ __forceinline__ uint32_t name(uint32_t a, uint32_t b) {                               \
    uint32_t result;                                                                               \
    asm volatile(text " %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b));                             \
    return result;                                                                                 \
  }
INSTRUCTION(addFirst, "add.cc.u32")
INSTRUCTION(addNext, "addc.cc.u32")
INSTRUCTION(subtractFirst, "sub.cc.u32")
INSTRUCTION(subtractNext, "subc.cc.u32")

template <bool subtracts>
struct Limbs {
  BOTH uint64_t operator()(uint64_t a, uint64_t b) const {
    const uint32_t x[] = {uint32_t(a), uint32_t(a >> 32), uint32_t(~b), 0};
    const uint32_t y[] = {uint32_t(b), uint32_t(b >> 32), uint32_t(b), 0};
    uint64_t hash = 0;
#ifdef __CUDA_ARCH__
    uint32_t limbs[4] = {subtracts ? subtractFirst(x[0], y[0]) : addFirst(x[0], y[0])};
#pragma unroll
    for (int i = 1; i < 4; ++i)
      limbs[i] = subtracts ? subtractNext(x[i], y[i]) : addNext(x[i], y[i]);
#else
    uint32_t limbs[4];
    for (int64_t i = 0, carry = 0; i < 4; ++i, carry >>= 32)
      limbs[i] = carry += subtracts ? int64_t(x[i]) - y[i] : int64_t(x[i]) + y[i];
#endif
    for (uint32_t limb : limbs)
      hash = mix(hash, limb);
    return hash;
  }
};

// A GPU's flag is the opposite of a borrow.
struct Mixed {
  BOTH uint64_t operator()(uint64_t a, uint64_t b) const {
    uint32_t x = a, y = b;
#ifdef __CUDA_ARCH__
    subtractFirst(x, y);
    uint32_t afterDifference = addNext(0, 0);
    addFirst(x, y);
    return mix(afterDifference, subtractNext(10, 0));
#else
    return mix(x >= y, x + y < x ? 10 : 9);
#endif
  }
};

int main() {
  expectSameAsHost<Mixed>("mixed");
  expectSameAsHost<Limbs<false>>("sums");
  expectSameAsHost<Limbs<true>>("differences");
  return pass();
}
