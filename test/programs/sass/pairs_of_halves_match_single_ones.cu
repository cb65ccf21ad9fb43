// Arithmetic on `half2` and `bfloat162` gives what the same steps give on each half, on the host.
#include "../../../conformance/check.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

constexpr int count = 200;

template <class One>
__host__ __device__ One steps(One a, One b, One c, int trips) {
  One sum = c, other = a;
  for (int trip = 0; trip < trips; ++trip) {
    sum = __hfma(__hneg(b), other, sum);
    other = __hmin(__hmax(__hsub(other, sum), c), __habs(a));
  }
  return __hadd(__hmul(sum, b), One(float(a) * 0.3f));
}

template <class Pair>
__global__ void onPairs(const Pair *in, Pair *out) {
  using One = decltype(Pair::x);
  int i = threadIdx.x;
  Pair a = in[i], b = in[i + count], c = in[i + 2 * count], sum = c, other = a;
  for (int trip = 0; trip < i % 4; ++trip) {
    sum = __hfma2(__hneg2(b), other, sum);
    other = __hmin2(__hmax2(__hsub2(other, sum), c), __habs2(a));
  }
  out[i] = __hadd2_rn(__hmul2_rn(sum, b), Pair(One(float(a.x) * 0.3f), One(float(a.y) * 0.3f)));
  // Each half depends on the other, or on the opposite half of an operand.
  One first = __hadd(a.x, b.y);
  out[i + count] = Pair(first, __hadd(first, b.x));
}

template <class Pair>
void check(const char *what) {
  using One = decltype(Pair::x);
  std::vector<Pair> in;
  std::vector<int> numbers = randomInts(6 * count, 2000);
  for (int i = 0; i < 3 * count; ++i)
    in.emplace_back(One(numbers[2 * i] / 700.f - 1.41f), One(numbers[2 * i + 1] / 700.f - 1.41f));
  DeviceArray<Pair> deviceIn(in), out(2 * count);
  onPairs<<<1, count>>>(deviceIn.get(), out.get());

  std::vector<Pair> results = out.read();
  std::vector<float> got, want;
  for (int i = 0; i < count; ++i) {
    Pair a = in[i], b = in[i + count], c = in[i + 2 * count];
    One first = __hadd(a.x, b.y);
    got.insert(got.end(), {float(results[i].x), float(results[i].y), float(results[i + count].x),
                           float(results[i + count].y)});
    want.insert(want.end(), {float(steps(a.x, b.x, c.x, i % 4)), float(steps(a.y, b.y, c.y, i % 4)),
                             float(first), float(__hadd(first, b.x))});
  }
  expectEqual(what, got, want);
}

int main() {
  check<__half2>("half");
  check<__nv_bfloat162>("bfloat16");
  return pass();
}
