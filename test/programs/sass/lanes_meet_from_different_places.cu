// Exchanges whose members come by different paths, with masks that differ by lane, and in a warp
// that is not full.
#include "../../../conformance/check.h"

constexpr int threads = 56;

// Each group of four meets across the sides, which have the same shuffles in the same order.
__global__ void groupsAcrossSides(const int *in, int *out) {
  int t = threadIdx.x, v = in[t];
  unsigned group = 0xfu << (t & 28);
  if (t % 4 == t / 4 % 4) {
    v = __shfl_xor_sync(group, v * 2, 1);
    v += __shfl_xor_sync(group, v, 2);
  } else {
    v = __shfl_xor_sync(group, v + in[0], 1);
    v -= __shfl_xor_sync(group, v, 2);
  }
  out[t] = v;
}

// Groups make different numbers of trips, and in each a different lane takes the other side.
__global__ void groupsInLoops(const int *in, int *out) {
  __shared__ int cells[threads];
  int t = threadIdx.x, v = in[t];
  unsigned group = 0xffu << (t & 24);
  for (int trip = 0; trip <= t / 8; ++trip) {
    if (t % 8 == trip) {
      cells[t] = v;
      __syncwarp(group);
      v += __popc(__ballot_sync(group, true));
    } else {
      __syncwarp(group);
      v += cells[(t & ~7) + trip] + __popc(__ballot_sync(group, t % 2));
    }
  }
  out[t] = v;
}

__global__ void barrierOnBothSides(const int *in, int *out) {
  __shared__ int cells[threads];
  int t = threadIdx.x;
  if (t % 2) {
    cells[t] = in[t];
    __syncthreads();
    out[t] = cells[threads - 1 - t];
  } else {
    cells[t] = -in[in[t] % threads];
    __syncthreads();
    out[t] = 2 * cells[threads - 1 - t];
  }
}

int main() {
  std::vector<int> in = randomInts(threads, 100), want(threads), first(threads);
  DeviceArray<int> deviceIn(in), out(threads);

  groupsAcrossSides<<<1, threads>>>(deviceIn.get(), out.get());
  auto isLone = [](int t) { return t % 4 == t / 4 % 4; };
  for (int t = 0; t < threads; ++t)
    first[t ^ 1] = isLone(t) ? in[t] * 2 : in[t] + in[0];
  for (int t = 0; t < threads; ++t)
    want[t] = first[t] + (isLone(t) ? first[t ^ 2] : -first[t ^ 2]);
  expectEqual("groups across sides", out.read(), want);

  groupsInLoops<<<1, threads>>>(deviceIn.get(), out.get());
  want = in;
  for (int base = 0; base < threads; base += 8)
    for (int trip = 0; trip <= base / 8; ++trip) {
      int published = want[base + trip], votes = trip % 2 ? 4 : 5;
      for (int member = 0; member < 8; ++member)
        want[base + member] += votes + (member == trip ? 0 : published);
    }
  expectEqual("groups in loops", out.read(), want);

  barrierOnBothSides<<<1, threads>>>(deviceIn.get(), out.get());
  for (int t = 0; t < threads; ++t)
    want[t] = t % 2 ? -in[in[threads - 1 - t] % threads] : 2 * in[threads - 1 - t];
  expectEqual("barrier on both sides", out.read(), want);
  return pass();
}
