// Conversions to half, bfloat16 and the 8-bit floats, and their fused multiply-add, round once,
// even where a detour through float would round twice.
#include "../../../conformance/check.h"
#include <algorithm>
#include <cuda_fp8.h>

constexpr int count = 4096, resultCount = 12;

struct Format {
  int fractionBits, lowestExponent;
  double largest;

  double round(double value, double (*toWhole)(double) = std::rint) const {
    double spacing = std::ldexp(1.0, std::max(std::ilogb(value), lowestExponent) - fractionBits);
    return toWhole(value / spacing) * spacing;
  }
  double saturate(double value) const { return std::clamp(round(value), -largest, largest); }
};
constexpr Format binary16{10, -14, 65504}, brain{7, -126, 0x1.FEp127}, e4m3{3, -6, 448},
    e5m2{2, -14, 57344};

__host__ __device__ void convert(double x, int whole, float *result) {
  *result++ = __double2half(x);
  *result++ = __double2bfloat16(x);
  *result++ = __float2half_ru(float(x));
  *result++ = __float2bfloat16_rd(float(x));
  *result++ = __int2bfloat16_rn(whole);
  *result++ = __half2short_rz(__double2half(x));
  *result++ = float(__nv_fp8_e4m3(x));
  *result++ = float(__nv_fp8_e5m2(x * 4));
}

// Each product lies exactly halfway between two results, and the tiny addend decides.
__global__ void evaluate(const double *xs, const int *wholes, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float *result = out + i * resultCount, sign = i % 2 ? -1 : 1;
  convert(xs[i], wholes[i], result);
  result[8] = __hfma(__half(683.0f + 2 * (i % 300)), __half(3.0f), __half(sign * 0x1p-24f));
  result[9] = __hfma(__nv_bfloat16(87.0f + 2 * (i % 40)), __nv_bfloat16(3.0f),
                     __nv_bfloat16(sign * 0x1p-100f));
  volatile __half magnitude;
  magnitude = __habs(__double2half(xs[i]));
  result[10] = hsqrt(__half_raw(magnitude));
  result[11] = __shfl_xor_sync(~0u, __floats2half2_rn(0, i % 64), 1).y;
}

__global__ void accumulate(__half2 *halves, __nv_bfloat16 *brains) {
  atomicAdd(halves, __floats2half2_rn(1, -2));
  atomicAdd(&brains[threadIdx.x % 3], __float2bfloat16(1));
}

__host__ __device__ bool takesNanAsCudaDoes(float nan) {
  constexpr unsigned long long top = 1ULL << 63;
  return __half2int_rz(nan) == 0 && __half2ll_rz(nan) == (long long)top &&
         __bfloat162ull_rz(nan) == top && (unsigned long long)__nv_fp8_e4m3(nan) == top;
}

__global__ void convertNan(float nan, int *isRight) { *isRight = takesNanAsCudaDoes(nan); }

int main() {
  Random random;
  std::vector<double> xs, want;
  std::vector<int> wholes;
  for (int i = 0; i < count; ++i) {
    // On a tie of one of the formats, or a hair to either side.
    int bits = 3 + random.below(9), sign = i % 2 ? -1 : 1;
    double fraction =
        std::ldexp((1 << bits) + random.below(1 << bits), -bits) + (i % 3 - 1) * 0x1p-40;
    double x = std::ldexp(random.below(2) ? fraction : -fraction, random.below(42) - 27);
    int whole = ((256 + random.below(256)) << 21) + i % 3 - 1;
    xs.push_back(x);
    wholes.push_back(whole);
    std::vector<double> converted = {binary16.round(x),
                                     brain.round(x),
                                     binary16.round(float(x), std::ceil),
                                     brain.round(float(x), std::floor),
                                     brain.round(whole),
                                     std::clamp(std::trunc(binary16.round(x)), -32768.0, 32767.0),
                                     e4m3.saturate(x),
                                     e5m2.saturate(x * 4)};
    std::vector<float> onHost(converted.size());
    convert(x, whole, onHost.data());
    expectClose("host", onHost, converted, 0);
    want.insert(want.end(), converted.begin(), converted.end());
    want.insert(want.end(),
                {binary16.round((683 + 2 * (i % 300)) * 3 + sign * 0.25),
                 brain.round((87 + 2 * (i % 40)) * 3 + sign * 0.25),
                 binary16.round(std::sqrt(std::fabs(binary16.round(x)))), double((i ^ 1) % 64)});
  }
  DeviceArray<double> deviceXs(xs);
  DeviceArray<int> deviceWholes(wholes);
  DeviceArray<float> out(want.size());
  evaluate<<<count / 64, 64>>>(deviceXs.get(), deviceWholes.get(), out.get());
  expectClose("out", out.read(), want, 0);

  DeviceArray<__half2> halves(1);
  DeviceArray<__nv_bfloat16> brains(3);
  accumulate<<<2, 96>>>(halves.get(), brains.get());
  EXPECT(halves.read()[0] == __floats2half2_rn(192, -384));
  for (__nv_bfloat16 sum : brains.read())
    EXPECT(float(sum) == 64);

  DeviceArray<int> isRight(1);
  convertNan<<<1, 1>>>(NAN, isRight.get());
  EXPECT(isRight.read()[0] && takesNanAsCudaDoes(NAN));
  return pass();
}
