// The operands are too large or too small for a half, but the results are not.
#include "../../../conformance/check.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

__global__ void combine(const nv_bfloat16 *b, const half *h, half *out) {
  out[0] = __float2half(__bfloat162float(b[0]) * __half2float(h[0]));
  out[1] = __float2half(__bfloat162float(b[1]) * 1024.0f);
  out[2] = __float2half(__bfloat162float(b[2]) / __bfloat162float(b[0]));
  out[3] = __float2half(__bfloat162float(b[0]) - __bfloat162float(b[2]));
}

int main() {
  DeviceArray<nv_bfloat16> b(std::vector<nv_bfloat16>{0x1p17f, 0x1p-30f, 0x1.8p16f});
  DeviceArray<half> h(std::vector<half>{0x1p-10f}), out(4);
  combine<<<1, 1>>>(b.get(), h.get(), out.get());
  std::vector<half> got = out.read();
  expectEqual<float>("results", {got.begin(), got.end()}, {128, 0x1p-20f, 0.75f, 32768});
  return pass();
}
