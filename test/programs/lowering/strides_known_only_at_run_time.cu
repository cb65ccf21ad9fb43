// Lanes a run-time stride apart, where the stride may be one, zero or negative, and where a narrow
// index wraps between two lanes.
#include "../../../conformance/check.h"

constexpr int threads = 128, active = 123, size = 1 << 16;

template <typename Index>
__global__ void readEvery(const int *from, int *to, int first, int stride) {
  int thread = threadIdx.x;
  if (thread < active)
    to[thread] = from[Index(first + thread * stride)];
}

__global__ void writeEvery(short *to, int first, int stride) {
  int thread = threadIdx.x;
  if (thread < active)
    to[first + thread * stride] = short(thread + 1);
}

template <typename Index>
void checkReads(int first, int stride) {
  std::vector<int> values = randomInts(size, 1 << 30);
  DeviceArray<int> from(values), to(threads);
  readEvery<Index><<<1, threads>>>(from.get(), to.get(), first, stride);
  std::vector<int> got = to.read();
  for (int thread = 0; thread < threads; ++thread)
    EXPECT(got[thread] == (thread < active ? values[Index(first + thread * stride)] : 0));
}

int main() {
  for (int stride : {1, 0, 3, -1, -7, 100}) {
    checkReads<int>(1000, stride);
    checkReads<unsigned short>(stride < 0 ? 37 : size - 37, stride);
    checkReads<unsigned char>(250, stride);
    if (stride == 0)
      continue;
    DeviceArray<short> to(size);
    writeEvery<<<1, threads>>>(to.get(), 1000, stride);
    std::vector<short> wanted(size);
    for (int thread = 0; thread < active; ++thread)
      wanted[1000 + thread * stride] = short(thread + 1);
    EXPECT(to.read() == wanted);
  }
  std::puts("ok");
}
