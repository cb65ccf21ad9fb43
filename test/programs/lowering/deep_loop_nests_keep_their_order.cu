// A thread sees its own stores in a nest of loops too deep to analyse trip by trip.
#include "../../../conformance/check.h"

constexpr int threads = 64, depth = 24;

template <int level>
__host__ __device__ void nest(unsigned *own, int trips, unsigned path) {
  if constexpr (level == depth) {
    own[path % 3] = own[(path + 1) % 3] * 5 + path;
  } else {
    // Only every fourth level makes a second trip.
    for (int trip = 0; trip < trips - (level % 4 != 3); ++trip)
      nest<level + 1>(own, trips, path * 7 + trip);
  }
}

__global__ void churn(unsigned *data, int trips) {
  nest<0>(data + 3 * threadIdx.x, trips, threadIdx.x);
}

int main() {
  std::vector<unsigned> want(3 * threads, 1);
  DeviceArray<unsigned> data(want);
  churn<<<1, threads>>>(data.get(), 2);
  for (int thread = 0; thread < threads; ++thread)
    nest<0>(&want[3 * thread], 2, thread);
  expectEqual("data", data.read(), want);
  return pass();
}
