// Two pointers into one array keep the order of their accesses, beside others that are apart.
#include "../../../conformance/check.h"

__global__ void relay(const int *__restrict__ in, int *written, const int *read,
                      int *__restrict__ out) {
  size_t x = blockIdx.x * blockDim.x + threadIdx.x;
  if (in[x])
    written[x * 3 + 1] = in[x];
  out[x * 2] = read[x * 3];
  out[x * 2 + 1] = read[x * 3 + 1];
}

int main() {
  constexpr int n = 256;
  std::vector<int> input = randomInts(n, 3), want;
  for (int value : input)
    want.insert(want.end(), {7, value ? value : 7});
  DeviceArray<int> in(input), cells(std::vector<int>(3 * n, 7)), out(2 * n);
  relay<<<n / 32, 32>>>(in.get(), cells.get(), cells.get(), out.get());
  expectEqual("relayed", out.read(), want);
  return pass();
}
