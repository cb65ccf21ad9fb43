// `__expf` and the other approximations are close to the precise functions on ordinary arguments.
#include "../../../conformance/check.h"

constexpr int count = 200, resultCount = 11;

__global__ void evaluate(const float *xs, float *out) {
  float x = xs[threadIdx.x], *result = out + threadIdx.x * resultCount;
  *result++ = __expf(-x);
  *result++ = __exp10f(x);
  *result++ = __logf(x);
  *result++ = __log2f(x);
  *result++ = __log10f(x);
  *result++ = __powf(x, 1.7f);
  *result++ = __tanf(x / 3);
  *result++ = __fdividef(2, x);
  *result++ = __saturatef(x - 1);
  __sincosf(x, result, result + 1);
}

int main() {
  std::vector<float> xs = randomFloats(count, 1, 0.01f, 3.1f);
  std::vector<double> want;
  for (double x : xs)
    want.insert(want.end(), {exp(-x), exp10(x), log(x), log2(x), log10(x), pow(x, 1.7f), tan(x / 3),
                             2 / x, fmin(fmax(x - 1, 0), 1), sin(x), cos(x)});
  DeviceArray<float> in(xs), out(want.size());
  evaluate<<<1, count>>>(in.get(), out.get());
  expectClose("out", out.read(), want, 3e-6, 1e-6);
  return pass();
}
