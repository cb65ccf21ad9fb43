// Loops whose counter steps past the end of its type, and so goes round again.
#include "../../../conformance/check.h"

template <class Counter, class Step>
__host__ __device__ unsigned walk(Counter first, Counter limit, Step step) {
  unsigned hash = 0;
  for (Counter i = first; i < limit; i += step)
    hash = hash * 31 + unsigned(i >> (sizeof i * 8 - 20)) + 1;
  return hash;
}

__host__ __device__ void walkAll(unsigned *out, unsigned t, unsigned long long limit) {
  out[0] = walk<unsigned>(t, limit >> 32, 0x278dde6fu);
  out[1] = walk<int>(t, limit >> 33, 0x278dde6fu);
  out[2] = walk<unsigned long long>(t, limit, 0x278dde6e5fd29f05ull);
  // This one crosses the sign bit.
  out[3] =
      walk<unsigned long long>((1ull << 63) - 9 + (t >> 24) % 8, (1ull << 63) + (limit >> 59), 3);
  // So does this, whose ends are too far apart as signed numbers to be subtracted.
  for (unsigned long long i = (1ull << 63) - 3; i != (1ull << 63) + 40; ++i)
    out[i % 4] += t + 1;
}

__global__ void kernel(unsigned *out, unsigned long long limit) {
  walkAll(out + 4 * threadIdx.x, threadIdx.x << 24, limit);
}

int main() {
  constexpr unsigned threads = 40;
  for (unsigned long long limit : {0xfc00000000000000ull, 0x3900000000000000ull}) {
    DeviceArray<unsigned> out(4 * threads);
    std::vector<unsigned> want(4 * threads);
    for (unsigned t = 0; t < threads; ++t)
      walkAll(&want[4 * t], t << 24, limit);
    kernel<<<1, threads>>>(out.get(), limit);
    expectEqual("hashes", out.read(), want);
  }
  return pass();
}
