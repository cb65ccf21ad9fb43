// Each thread copies a row of its own, so a store's data is a load that is also turned around.
#include "../../../conformance/check.h"

__global__ void copyRows(const float *in, float *out, int columns) {
  for (int i = 0; i < columns; ++i)
    out[threadIdx.x * columns + i] = in[threadIdx.x * columns + i];
}

int main() {
  constexpr int rows = 32, columns = 70;
  std::vector<float> values = randomFloats(rows * columns);
  DeviceArray<float> in(values), out(values.size());
  copyRows<<<1, rows>>>(in.get(), out.get(), columns);
  expectEqual("rows", out.read(), values);
  return pass();
}
