// NaN converts to zero, but to the top bit alone if it is a double or the result has 64 bits.
#include "../../../conformance/check.h"

constexpr long long top32 = 1LL << 31, top64 = 1ULL << 63;

__global__ void convert(const double *reals, long long *out) {
  double wide = reals[threadIdx.x];
  float narrow = float(wide);
  out += 12 * threadIdx.x;
  *out++ = int(narrow);
  *out++ = unsigned(narrow);
  *out++ = int(wide);
  *out++ = unsigned(wide);
  *out++ = (long long)narrow;
  *out++ = (unsigned long long)narrow;
  *out++ = (long long)wide;
  *out++ = __double2int_rn(wide);
  *out++ = __float2ll_rd(narrow);
  *out++ = llrintf(narrow);
  int word;
  unsigned short halfWord;
  asm("cvt.rzi.s32.f64 %0, %1;" : "=r"(word) : "d"(wide));
  asm("cvt.rzi.u16.f64 %0, %1;" : "=h"(halfWord) : "d"(wide));
  *out++ = word;
  *out++ = halfWord;
}

int main() {
  std::vector<long long> want = {0,     0,      -top32, top32, top64,  top64,
                                 top64, -top32, top64,  top64, -top32, 1 << 15};
  want.resize(2 * want.size(), 7);
  DeviceArray<double> reals(std::vector<double>{NAN, 7.25});
  DeviceArray<long long> out(want.size());
  convert<<<1, 2>>>(reals.get(), out.get());
  expectEqual("conversions", out.read(), want);
  return pass();
}
