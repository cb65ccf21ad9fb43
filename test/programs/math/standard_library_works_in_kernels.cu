// <cmath>'s overloads keep their types, and <complex>, <algorithm> and placement new work in
// device code, beside a `using namespace std`.
#include "../../../conformance/check.h"
#include <algorithm>
#include <complex>
#include <cuComplex.h>
#include <math_constants.h>
#include <type_traits>

using namespace std;
constexpr int samples = 50, resultCount = 10;

__host__ __device__ void compute(float x, int n, double *result) {
  static_assert(is_same_v<decltype(std::exp(x)), float> && is_same_v<decltype(tanh(x)), float>);
  static_assert(is_same_v<decltype(sqrt(n)), double> && is_same_v<decltype(pow(x, n)), double>);
  static_assert(is_same_v<decltype(min(n, 1u)), unsigned> &&
                is_same_v<decltype(max(x, 1.0)), double>);
  complex<float> z =
      exp(complex<float>(x, CUDART_PIO4_F)) * complex<float>(1, x) / complex<float>(n, 2);
  cuDoubleComplex quotient =
      cuCdiv(make_cuDoubleComplex(25e300 * x, 0), make_cuDoubleComplex(3e300, 4e300));
  *result++ = std::erf(x) + std::atan2(x, n) + std::log1p(n);
  *result++ = std::abs(x) + abs(-n) + std::abs(-3L * n);
  *result++ = pow(x, n % 4) + std::fmod(n, 2.5f);
  *result++ = std::min(x, 0.25f) + std::max(n, 7) + min(n, 9);
  *result++ = std::isnan(x * CUDART_NAN_F) + 2 * std::isinf(x * CUDART_INF_F);
  *result++ = rsqrtf(n + 1);
  *result++ = z.real();
  *result++ = z.imag();
  *result++ = cuCreal(quotient) - 3 * x + cuCabs(quotient);
  new (result) double(std::ldexp(n, 3));
}

__global__ void evaluate(const float *xs, double *out) {
  dim3 index = threadIdx;
  compute(xs[index.x], index.x, out + index.x * resultCount);
}

int main() {
  vector<float> xs = randomFloats(samples);
  vector<double> want(samples * resultCount);
  for (int i = 0; i < samples; ++i) {
    compute(xs[i], i, &want[i * resultCount]);
    EXPECT(fabs(want[i * resultCount + 8] - 5 * fabs(xs[i])) < 1e-6);
  }
  DeviceArray<float> in(xs);
  DeviceArray<double> out(want.size());
  evaluate<<<1, samples>>>(in.get(), out.get());
  expectClose("out", out.read(), want, 1e-6, 1e-6);
  return pass();
}
