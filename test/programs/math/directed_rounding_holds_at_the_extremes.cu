// The intrinsics that name a rounding mode match the host's hardware in that mode, through
// overflow, underflow, cancellation, infinities and signed zeros.
#include "../../../conformance/check.h"
#include "library_table.h"
#include <cfenv>

constexpr int perMode = 9;

#define IN_FLOAT(mode)                                                                             \
  __fadd_##mode(x, y), __fsub_##mode(x, y), __fmul_##mode(x, y), __fdiv_##mode(x, y),              \
      __frcp_##mode(x), __fsqrt_##mode(x), __fmaf_##mode(x, y, z), __ll2float_##mode(whole),       \
      __ull2float_##mode(whole)
#define IN_DOUBLE(mode)                                                                            \
  __dadd_##mode(x, y), __dsub_##mode(x, y), __dmul_##mode(x, y), __ddiv_##mode(x, y),              \
      __drcp_##mode(x), __dsqrt_##mode(x), __fma_##mode(x, y, z), __ll2double_##mode(whole),       \
      __ull2double_##mode(whole)

template <class Real>
struct Operands {
  Real x, y, z;
  long long whole;
};

template <class Real>
struct Results {
  Real values[3 * perMode];
};

__device__ Results<float> inEachMode(float x, float y, float z, long long whole) {
  return {{IN_FLOAT(rz), IN_FLOAT(ru), IN_FLOAT(rd)}};
}
__device__ Results<double> inEachMode(double x, double y, double z, long long whole) {
  return {{IN_DOUBLE(rz), IN_DOUBLE(ru), IN_DOUBLE(rd)}};
}

template <class Real>
__global__ void evaluate(const Operands<Real> *in, Results<Real> *out, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    out[i] = inEachMode(in[i].x, in[i].y, in[i].z, in[i].whole);
}

// The volatile operands and results keep the arithmetic between the two changes of mode.
template <class Real>
void checkMode(int mode, const Operands<Real> &in, const Real *got) {
  volatile Real x = in.x, y = in.y, z = in.z;
  volatile long long whole = in.whole;
  EXPECT(std::fesetround(mode) == 0);
  // Clang converts by subtracting, which gives -0 when rounding down.
  volatile Real fromUnsigned = Real((long double)(unsigned long long)whole);
  volatile Real want[perMode] = {x + y,
                                 x - y,
                                 x * y,
                                 x / y,
                                 1 / x,
                                 std::sqrt(x),
                                 std::fma(x, y, z),
                                 Real(whole),
                                 std::fabs(fromUnsigned)};
  EXPECT(std::fesetround(FE_TONEAREST) == 0);
  for (int k = 0; k < perMode; ++k) {
    bool same = ulpsFrom(want[k], got[k]) == 0;
    if (!same)
      std::printf("result %d in mode %d at %a, %a, %a, %lld is %a, expected %a\n", k, mode, x, y, z,
                  whole, got[k], want[k]);
    EXPECT(same);
  }
}

template <class Real>
void check() {
  std::vector<Real> xs, ys;
  appendArguments(xs, ys, 300);
  int count = int(xs.size());
  std::mt19937_64 random;
  std::vector<Operands<Real>> operands;
  for (int i = 0; i < count; ++i) {
    Real z = i % 3 == 0 ? -xs[i] * ys[i] : ys[random() % count];
    long long whole = i == 0 ? INT64_MAX : (long long)random() >> i % 64;
    operands.push_back({xs[i], ys[i], z, whole});
  }
  DeviceArray<Operands<Real>> in(operands);
  DeviceArray<Results<Real>> out(count);
  evaluate<<<blocksFor(count, 64), 64>>>(in.get(), out.get(), count);
  std::vector<Results<Real>> got = out.read();
  const int modes[] = {FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
  for (int i = 0; i < count; ++i)
    for (int mode = 0; mode < 3; ++mode)
      checkMode(modes[mode], operands[i], got[i].values + mode * perMode);
}

int main() {
  check<float>();
  check<double>();
  return pass();
}
