// `mma.sync` on 8-bit integers and tf32, and with half sums, each fed in its documented layout.
#include "../../../conformance/check.h"

#include <cuda_fp16.h>

// Row-major A (16 x depth) and B (depth x 8) hold small integers, so every type is exact.
template <class Element>
__device__ uint32_t packWord(const int *first, int stride) {
  Element elements[4 / sizeof(Element)];
  for (int i = 0; i < 4 / sizeof(Element); ++i)
    elements[i] = Element(first[i * stride]);
  uint32_t word;
  memcpy(&word, elements, sizeof word);
  return word;
}

template <class Element>
__global__ void multiply(const int *matrixA, const int *matrixB, int *matrixD) {
  constexpr int perWord = 4 / sizeof(Element), depth = 8 * perWord;
  int group = threadIdx.x / 4, member = threadIdx.x % 4, d[4] = {1, 1, 1, 1};
  uint32_t a[4], b[2];
  for (int i = 0; i < 4; ++i)
    a[i] = packWord<Element>(matrixA + (group + i % 2 * 8) * depth + (i / 2 * 4 + member) * perWord,
                             1);
  for (int i = 0; i < 2; ++i)
    b[i] = packWord<Element>(matrixB + (i * 4 + member) * perWord * 8 + group, 8);
#define FACTORS "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1])

  if constexpr (perWord == 4) {
    asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7},"
                 "{%8,%9}, {%0,%1,%2,%3};"
                 : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
                 : FACTORS);
  } else if constexpr (perWord == 2) {
    uint32_t pairs[2];
    asm volatile(
        "mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3,%4,%5}, {%6,%7},"
        "{%8,%8};"
        : "=r"(pairs[0]), "=r"(pairs[1])
        : FACTORS, "r"(packWord<__half>(d, 1)));
    for (int i = 0; i < 4; ++i)
      d[i] = __half2float(__ushort_as_half(pairs[i / 2] >> i % 2 * 16));
  } else {
    float sums[4];
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7},"
                 "{%8,%9}, {%10,%10,%10,%10};"
                 : "=f"(sums[0]), "=f"(sums[1]), "=f"(sums[2]), "=f"(sums[3])
                 : FACTORS, "f"(1.0f));
    for (int i = 0; i < 4; ++i)
      d[i] = sums[i];
  }
  for (int i = 0; i < 4; ++i)
    matrixD[(group + i / 2 * 8) * 8 + 2 * member + i % 2] = d[i];
}

template <class Element>
void check(const char *what) {
  constexpr int depth = 32 / sizeof(Element);
  std::vector<int> a = randomInts(16 * depth, 11, 1), b = randomInts(depth * 8, 7, 2), want(128, 1);
  for (int &value : a)
    value -= 5;
  for (int i = 0; i < 128; ++i)
    for (int k = 0; k < depth; ++k)
      want[i] += a[i / 8 * depth + k] * b[k * 8 + i % 8];
  DeviceArray<int> deviceA(a), deviceB(b), d(128);
  multiply<Element><<<1, 32>>>(deviceA.get(), deviceB.get(), d.get());
  expectEqual(what, d.read(), want);
}

int main() {
  check<signed char>("s8");
  check<__half>("f16");
  check<float>("tf32");
  return pass();
}
