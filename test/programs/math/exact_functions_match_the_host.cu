// The functions that take a number apart give the C library's bits, from subnormals to infinities,
// and the norms and Bessel functions built from them are close to it.
#include "../../../conformance/check.h"
#include "library_table.h"

constexpr int exactCount = 15, closeCount = 5;

template <class Real>
__host__ __device__ void exactResults(Real x, Real y, int shift, Real *result) {
  int exponent, quotient;
  Real whole;
  bool small = fabs(x) < 1e15, divisible = isfinite(x) && fabs(y) > 0;
  *result++ = frexp(x, &exponent);
  *result++ = isfinite(x) ? exponent : 0;
  *result++ = ldexp(x, shift);
  *result++ = scalbln(x, shift * 100000000L);
  *result++ = nextafter(x, y);
#ifdef __CUDA_ARCH__
  *result++ = ilogb(x);
#else
  // For these, the C library agrees with CUDA only on x86-64.
  *result++ = x == 0 || isnan(x) ? std::numeric_limits<int>::min() : ilogb(x);
#endif
  *result++ = logb(x);
  *result++ = modf(x, &whole);
  *result++ = whole;
  *result++ = fdim(x, y);
  *result++ = remquo(x, y, &quotient);
  *result++ = divisible ? quotient % 8 : 0;
  *result++ = small ? llrint(x) : 0;
  *result++ = small ? lround(x) : 0;
  *result++ = bool(signbit(x)) + 2 * bool(isinf(x)) + 4 * bool(isnan(x));
}

template <class Real>
__global__ void takeApart(const Real *xs, const Real *ys, const int *shifts, Real *out, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    exactResults(xs[i], ys[i], shifts[i], out + i * exactCount);
}

template <class Real>
void checkExact() {
  std::vector<Real> xs, ys;
  appendArguments(xs, ys, 100);
  int count = int(xs.size()), range = 2 * std::numeric_limits<Real>::max_exponent;
  std::vector<int> shifts = randomInts(count, 2 * range);
  for (int &shift : shifts)
    shift -= range;
  DeviceArray<Real> deviceXs(xs), deviceYs(ys), out(count * exactCount);
  DeviceArray<int> deviceShifts(shifts);
  takeApart<<<blocksFor(count, 64), 64>>>(deviceXs.get(), deviceYs.get(), deviceShifts.get(),
                                          out.get(), count);
  std::vector<Real> got = out.read();
  for (int i = 0; i < count; ++i) {
    Real want[exactCount];
    exactResults(xs[i], ys[i], shifts[i], want);
    for (int k = 0; k < exactCount; ++k) {
      bool same = ulpsFrom(want[k], got[i * exactCount + k]) == 0;
      if (!same)
        std::printf("result %d at %a, %a is %a, expected %a\n", k, xs[i], ys[i],
                    got[i * exactCount + k], want[k]);
      EXPECT(same);
    }
  }
}

__global__ void combine(double *out) {
  int order = threadIdx.x % 12;
  double x = 0.37 * (threadIdx.x + 1), *result = out + threadIdx.x * closeCount;
  *result++ = jn(order, x);
  *result++ = yn(order, x);
  *result++ = norm3d(3e300 * x, 4e300 * x, 12e300 * x) / 1e300;
  *result++ = rnorm4d(1e-300, 1e-300, 1e-300, 1e-300 * x) / 1e300;
  *result++ = pow(-x, 3) + pow(x, 2) + pow(x, -1);
}

int main() {
  checkExact<float>();
  checkExact<double>();

  std::vector<double> want;
  for (int i = 0; i < 64; ++i) {
    double x = 0.37 * (i + 1);
    want.insert(want.end(), {jn(i % 12, x), yn(i % 12, x), 13 * x, 1 / sqrt(3 + x * x),
                             -x * x * x + x * x + 1 / x});
  }
  DeviceArray<double> out(want.size());
  combine<<<1, 64>>>(out.get());
  expectClose("out", out.read(), want, 1e-10, 5e-12);
  return pass();
}
