// Every function of the math library, in float and double, stays within CUDA's documented bound.
// An argument multiplies the number of samples.
#include "../../../conformance/check.h"
#include "library_table.h"

template <class Real>
__global__ void evaluate(const Real *xs, const Real *ys, Real *out, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count)
    return;
  Real x = xs[i], y = ys[i];
  int row = 0;
#define STORE(function, operands, ...) out[row++ * count + i] = function operands;
  LIBRARY(STORE)
}

template <class Real>
bool meetsBounds(int countPerScale) {
  std::vector<Real> xs, ys;
  appendArguments(xs, ys, countPerScale);
#define COUNT(...) +1
  int count = int(xs.size()), rows = LIBRARY(COUNT);
  DeviceArray<Real> deviceXs(xs), deviceYs(ys), out(size_t(rows) * count);
  evaluate<<<blocksFor(count, 64), 64>>>(deviceXs.get(), deviceYs.get(), out.get(), count);
  std::vector<Real> results = out.read();

  bool good = true;
  const Real *got = results.data();
#define CHECK(function, operands, want, floatUlps, doubleUlps, bounded)                            \
  for (int i = 0; i < count; ++i) {                                                                \
    long double x = xs[i], y = ys[i];                                                              \
    if ((bounded) && ulpsFrom(want, got[i]) > (sizeof(Real) == 4 ? floatUlps : doubleUlps)) {      \
      std::printf(#function " in %zu bytes at x = %La, y = %La is %a, expected %La\n",             \
                  sizeof(Real), x, y, got[i], want);                                               \
      good = false;                                                                                \
      break;                                                                                       \
    }                                                                                              \
  }                                                                                                \
  got += count;
  LIBRARY(CHECK)
  return good;
}

int main(int argc, char **argv) {
  int countPerScale = 200 * (argc > 1 ? std::atoi(argv[1]) : 1);
  bool inFloat = meetsBounds<float>(countPerScale), inDouble = meetsBounds<double>(countPerScale);
  EXPECT(inFloat && inDouble);
  return pass();
}
