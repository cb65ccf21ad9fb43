// The SIMD intrinsics saturate, round and compare part by part, and the 64-bit and bit-finding
// intrinsics are right at their edges.
#include "../../../conformance/check.h"

// ROW(device expression, expected value). The operands are loaded, so nothing folds.
#define CASES(ROW)                                                                                 \
  ROW(__vadd4(a, b), 0x01800081)                                                                   \
  ROW(__vaddss4(a, b), 0x017F8081)                                                                 \
  ROW(__vaddus4(a, b), 0xFF80FF81)                                                                 \
  ROW(__vsubss2(a, b), 0xFD7EFF81)                                                                 \
  ROW(__vsubus4(b, a), 0x0000007F)                                                                 \
  ROW(__vavgs4(a, b), 0x014080C0)                                                                  \
  ROW(__vhaddu4(a, b), 0x80408040)                                                                 \
  ROW(__vmins4(a, b), 0xFF018080)                                                                  \
  ROW(__vcmpgts4(a, b), 0x00FF00FF)                                                                \
  ROW(__vsetltu4(a, b), 0x00000001)                                                                \
  ROW(__vabsss4(a), 0x017F7F01)                                                                    \
  ROW(__vneg2(a), 0x00817FFF)                                                                      \
  ROW(__vsadu4(a, b), 253 + 126 + 0 + 127)                                                         \
  ROW(__dp2a_hi(int(a), int(b), 5), -32767 * 1 + -129 * 2 + 5)                                     \
  ROW(__hadd(int(a), int(a)), int(0xFF7F8001))                                                     \
  ROW(__urhadd(a, 0xFFFFFFFE), 0xFFBFC000)                                                         \
  ROW(__fns(b, 0, 2), 15)                                                                          \
  ROW(__fns(b, 24, -3), 7)                                                                         \
  ROW(__fns(b, 8, 4), 0xFFFFFFFF)                                                                  \
  ROW(__umul64hi(wide, wide), (unsigned __int128)wideValue *wideValue >> 64)                       \
  ROW(__mul64hi(wide, 3 * b), (__int128)(long long)wideValue * (3 * 0x02018080) >> 64)             \
  ROW(__clzll(wide >> 40), 40)                                                                     \
  ROW(__ffsll(wide << 40), 41)                                                                     \
  ROW(__viaddmax_s16x2(a, b, 0xFFFF0000), 0x01800081)                                              \
  ROW(__vimin3_u16x2(a, b, ~0u), 0x02018001)                                                       \
  ROW(__vimax_s16x2_relu(a, b), 0x02010000)                                                        \
  ROW(sumOfDifferences(a, b, 1), 1 + 253 + 126 + 0 + 127)                                          \
  ROW(subtractHalves(a, b), 0xFD7EFF81)                                                            \
  ROW(__brevll(wide), 0xF7B3D591E6A2C487)                                                          \
  ROW(__double2hiint(__hiloint2double(b, a)), 0x02018080)                                          \
  ROW(__ldcg(reinterpret_cast<const uint4 *>(in)).w, 0xE1234567)

constexpr unsigned long long wideValue = 0xE123456789ABCDEF;

__device__ unsigned sumOfDifferences(unsigned a, unsigned b, unsigned sum) {
  asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
}

__device__ unsigned subtractHalves(unsigned a, unsigned b) {
  asm("vsub2.s32.s32.s32 %0, %0, %1, %1;" : "+r"(a) : "r"(b));
  return a;
}

__global__ void evaluate(const unsigned long long *in, unsigned long long *out) {
  unsigned a = __ldg(in), b = __ldcs(in) >> 32;
  unsigned long long wide = __ldcv(in + 1);
#define STORE(expression, expected) __stcg(out++, (unsigned long long)(expression));
  CASES(STORE)
}

int main() {
#define EXPECTED(expression, expected) (unsigned long long)(expected),
  std::vector<unsigned long long> want = {CASES(EXPECTED)},
                                  operands = {0x02018080FF7F8001, wideValue};
  DeviceArray<unsigned long long> in(operands), out(want.size());
  evaluate<<<1, 1>>>(in.get(), out.get());
  expectEqual("out", out.read(), want);
  return pass();
}
