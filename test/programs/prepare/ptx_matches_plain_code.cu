// Each PTX instruction is computed beside plain CUDA that means the same. A mismatch records its
// line.
#include "../../../conformance/check.h"

#include <cuda_fp16.h>

#define SAME(got, want) ((got) == (want) ? 0 : atomicMax(failedLine, __LINE__))

__global__ void integers(const uint32_t *in, int *failedLine) {
  uint32_t a = in[threadIdx.x], b = in[63 - threadIdx.x], n = threadIdx.x, r, s;
  uint64_t both = uint64_t(b) << 32 | a, wide;
  asm("add.cc.u32 %0, %2, %3; addc.u32 %1, %3, %2;" : "=r"(r), "=r"(s) : "r"(a), "r"(b));
  SAME(uint64_t(s) << 32 | r, both + (uint64_t(a) << 32 | b));
  asm("sub.cc.u32 %0, %2, %3; subc.u32 %1, %3, %2;" : "=r"(r), "=r"(s) : "r"(a), "r"(b));
  SAME(uint64_t(s) << 32 | r, both - (uint64_t(a) << 32 | b));
  asm("mad.wide.s32 %0, %1, %2, %3;" : "=l"(wide) : "r"(a), "r"(b), "l"(both));
  SAME(wide, int64_t(int(a)) * int(b) + both);
  asm("mul.hi.u64 %0, %1, %1;" : "=l"(wide) : "l"(both));
  SAME(wide, __umul64hi(both, both));
  asm("mov.b64 {%0, %1}, %2;" : "=r"(r), "=r"(s) : "l"(both));
  SAME(r == a && s == b, true);
  asm("shr.s32 %0, %1, %2;" : "=r"(r) : "r"(a), "r"(n));
  SAME(int(r), int(a) >> min(n, 31U));
  asm("shf.l.clamp.b32 %0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(n));
  SAME(r, uint32_t(both << min(n, 32U) >> 32));
  asm("bfi.b32 %0, %1, %2, %3, 7;" : "=r"(r) : "r"(a), "r"(b), "r"(n));
  SAME(r, uint32_t((b & ~(0x7fULL << n)) | (a & 0x7fULL) << n));
  asm("bfind.u32 %0, %1;" : "=r"(r) : "r"(uint32_t(uint64_t(a) >> n)));
  SAME(int(r), 31 - __clz(uint32_t(uint64_t(a) >> n)));
  asm("dp4a.s32.s32 %0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(n));
  SAME(int(r), __dp4a(int(a), int(b), int(n)));
  asm("cvt.sat.s8.s32 %0, %1;" : "=r"(r) : "r"(int(a) >> 23));
  SAME(int(r), max(-128, min(127, int(a) >> 23)));
  asm("{ .reg .pred p; .reg .u32 t<2>;\n"
      "mov.u32 t0, 0; mov.u32 t1, 0;\n"
      "again: add.u32 t0, t0, t1; add.u32 t1, t1, 1; // Sums 0 to n.\n"
      "setp.gt.u32 p, t1, %1; @!p bra again;\n"
      "mov.u32 %0, t0; }"
      : "=r"(r)
      : "r"(n));
  SAME(r, n * (n + 1) / 2);
}

__global__ void floats(const float *in, int *failedLine) {
  float x = in[threadIdx.x], y = in[63 - threadIdx.x], f;
  uint32_t r;
  asm("fma.rn.sat.f32 %0, %1, %2, 0f3F000000;" : "=f"(f) : "f"(x), "f"(y));
  SAME(f, __saturatef(fmaf(x, y, 0.5f)));
  asm("mul.ftz.f32 %0, %1, 1e-30;" : "=f"(f) : "f"(x * 1e-10f));
  SAME(f, 0);
  asm("cvt.rmi.s32.f32 %0, %1;" : "=r"(r) : "f"(x * 100));
  SAME(int(r), int(floorf(x * 100)));
  asm("{ .reg .b32 t; cvt.rn.f16x2.f32 t, %1, %2; add.f16x2 %0, t, t; }"
      : "=r"(r)
      : "f"(x), "f"(y));
  SAME(__half2float(__ushort_as_half(r >> 16)), 2 * __half2float(__float2half(x)));
  SAME(__half2float(__ushort_as_half(r)), 2 * __half2float(__float2half(y)));
}

__global__ void warps(const uint32_t *in, int *failedLine) {
  __shared__ uint4 cells[64];
  uint32_t a = in[threadIdx.x], lane = threadIdx.x % 32, r, s;
  asm volatile("{ .reg .pred p; shfl.sync.up.b32 %0|p, %2, 3, 0x1800, -1; selp.u32 %1, 1, 0, p; }"
               : "=r"(r), "=r"(s)
               : "r"(a));
  SAME(r, in[lane % 8 >= 3 ? threadIdx.x - 3 : threadIdx.x]);
  SAME(s, lane % 8 >= 3);
  asm volatile("{ .reg .pred p; .reg .b32 t; setp.lt.s32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1;"
               "mov.u32 t, %%lanemask_le; and.b32 %0, %0, t; }"
               : "=r"(r)
               : "r"(a));
  SAME(r, __ballot_sync(~0U, int(a) < 0) & ~0U >> (31 - lane));
  asm volatile("redux.sync.min.s32 %0, %2, -1; redux.sync.add.u32 %1, %2, -1;"
               : "=r"(r), "=r"(s)
               : "r"(a));
  SAME(int(r), __reduce_min_sync(~0U, int(a)));
  SAME(s, __reduce_add_sync(~0U, a));

  uint32_t own = __cvta_generic_to_shared(&cells[threadIdx.x]);
  uint32_t other = __cvta_generic_to_shared(&cells[63 - threadIdx.x]);
  asm volatile("st.shared.v4.u32 [%1], {%3, 1, 2, 3}; bar.sync 0;"
               "atom.shared.add.u32 %0, [%2+4], %3; bar.sync 0;"
               : "=r"(r)
               : "r"(own), "r"(other), "r"(a)
               : "memory");
  SAME(r, 1);
  SAME(cells[threadIdx.x].x == a && cells[threadIdx.x].y == in[63 - threadIdx.x] + 1, true);
}

int main() {
  Random random;
  std::vector<uint32_t> words(64);
  for (uint32_t &word : words)
    word = random.next();
  DeviceArray<uint32_t> deviceWords(words);
  DeviceArray<float> reals(randomFloats(64));
  DeviceArray<int> failedLines(3);
  integers<<<1, 64>>>(deviceWords.get(), failedLines.get());
  floats<<<1, 64>>>(reals.get(), failedLines.get() + 1);
  warps<<<1, 64>>>(deviceWords.get(), failedLines.get() + 2);
  expectEqual<int>("failed lines", failedLines.read(), {0, 0, 0});
  return pass();
}
