// Quotients, remainders and roots are exact or correctly rounded over the whole range of each type,
// subnormal results and ties included. An argument multiplies the number of samples.
#include "../../../conformance/check.h"

#include <cstdlib>
#include <cstring>

template <class To, class From>
__host__ __device__ To bitsAs(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

__host__ __device__ uint64_t canonical(double x) { return x != x ? 1 : bitsAs<uint64_t>(x); }

template <class Integer>
__host__ __device__ void divideIntegers(uint64_t *&out, Integer x, Integer y) {
  if (y == 0 || y == Integer(-1))
    y = 5;
  *out++ = x / y;
  *out++ = x % y;
  *out++ = x / 7 ^ x % 1000 ^ x / Integer(-3) ^ x / 16 ^ x % 641 ^ x / Integer(-8);
}

constexpr int resultCount = 19;

__host__ __device__ void divide(uint64_t *out, uint64_t x, uint64_t y) {
  divideIntegers<uint64_t>(out, x, y);
  divideIntegers<int64_t>(out, x, y);
  divideIntegers<uint32_t>(out, x, y);
  divideIntegers<int32_t>(out, x, y);
  divideIntegers<int8_t>(out, x, y);
  float a = bitsAs<float>(uint32_t(x >> 32)), b = bitsAs<float>(uint32_t(y >> 32));
  *out++ = canonical(a / b);
  *out++ = canonical(sqrtf(a));
  *out++ = canonical(bitsAs<double>(x) / bitsAs<double>(y));
  *out++ = canonical(sqrt(bitsAs<double>(x)));
}

__global__ void divideEach(const uint64_t *xs, const uint64_t *ys, uint64_t *out, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    divide(out + size_t(i) * resultCount, xs[i], ys[i]);
}

// Long runs of zeros and ones are where a reciprocal's last bit matters.
uint64_t sample(Random &random) {
  uint64_t high = random.next(), bits = high << 32 | random.next();
  uint64_t run = ~0ULL >> random.below(64);
  switch (random.below(6)) {
  case 0:
    return bits & run;
  case 1:
    return bits | run;
  case 2:
    return bits & ~run;
  case 3:
    return bitsAs<uint64_t>(std::ldexp(double(1 + random.below(9)), random.below(8) - 2));
  default:
    return bits;
  }
}

int main(int argc, char **argv) {
  std::vector<uint64_t> xs, ys;
  const double special[] = {0.0, -0.0, 1, -3, 5e-324, 1e-310, 1.7e308, INFINITY, -INFINITY, NAN};
  for (double x : special)
    for (double y : special) {
      xs.insert(xs.end(), {bitsAs<uint64_t>(x), uint64_t(bitsAs<uint32_t>(float(x))) << 32});
      ys.insert(ys.end(), {bitsAs<uint64_t>(y), uint64_t(bitsAs<uint32_t>(float(y))) << 32});
    }
  Random random;
  for (int i = 4000 * (argc > 1 ? std::atoi(argv[1]) : 1); i > 0; --i) {
    xs.push_back(sample(random));
    ys.push_back(sample(random));
  }

  int count = int(xs.size());
  DeviceArray<uint64_t> deviceXs(xs), deviceYs(ys), out(size_t(count) * resultCount);
  divideEach<<<blocksFor(count, 64), 64>>>(deviceXs.get(), deviceYs.get(), out.get(), count);
  std::vector<uint64_t> got = out.read();
  int wrong = 0;
  for (int i = 0; i < count; ++i) {
    uint64_t want[resultCount];
    divide(want, xs[i], ys[i]);
    for (int k = 0; k < resultCount; ++k)
      if (uint64_t found = got[size_t(i) * resultCount + k]; found != want[k] && ++wrong < 10)
        std::printf("result %d of %lx and %lx is %lx, not %lx\n", k, xs[i], ys[i], found, want[k]);
  }
  EXPECT(wrong == 0);
  return pass();
}
