// Hashes of a thread's index overflow an `int`, and under nvcc they wrap.
#include "../../../conformance/check.h"

constexpr int count = 512, hashes = 4;

// The host computes without sign, and reads the results as the kernel does.
template <class Int>
__host__ __device__ void hash(Int i, int buckets, int *out) {
  int state = i * 1103515245 + 12345;
  out[0] = state & 0x7fffffff;
  out[1] = state >> 16;
  int cell = int(i % 32 * 73856093 ^ i / 32 * 83492791 * 3) % buckets;
  out[2] = cell < 0 ? cell + buckets : cell;
  Int digits = i;
  for (int k = 0; k < 6; ++k)
    digits = digits * 31 + k;
  out[3] = int(digits) < 0;
}

__global__ void hashEach(int *out, int buckets) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  hash(i, buckets, out + hashes * i);
}

int main() {
  std::vector<int> want(hashes * count);
  for (unsigned i = 0; i < count; ++i)
    hash(i, 1000, &want[hashes * i]);
  DeviceArray<int> out(want.size());
  hashEach<<<count / 128, 128>>>(out.get(), 1000);
  expectEqual("hashes", out.read(), want);
  return pass();
}
