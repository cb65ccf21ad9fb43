// The functions that CUDA adds to the C library agree between the host and the device.
#include "../../../conformance/check.h"

constexpr int functions = 6;

__host__ __device__ void evaluate(double x, double *to) {
  const double values[functions] = {erfinv(x),          erfcinv(x),   normcdfinv(x),
                                    erfcx(200 * x * x), sinpi(7 * x), cospi(7 * x)};
  for (int i = 0; i < functions; ++i)
    to[i] = values[i];
}

__global__ void evaluateAll(const double *x, double *to) {
  evaluate(x[threadIdx.x], to + functions * threadIdx.x);
}

int main() {
  const std::vector<double> x = {0, 1e-30, 0.01, 0.3, 0.5, 0.75, 0.999999, 1, -0.4, -1, 2, 3};
  std::vector<double> want(functions * x.size());
  for (size_t i = 0; i < x.size(); ++i)
    evaluate(x[i], &want[functions * i]);
  DeviceArray<double> inputs(x), got(want.size());
  evaluateAll<<<1, x.size()>>>(inputs.get(), got.get());
  expectClose("values", got.read(), want, 1e-12);
  return pass();
}
