// A tree or a ladder that becomes one reduction gives the bits that its steps would.
#include "../../../conformance/check.h"
#include "spellings.cuh"

#include <cstring>

constexpr int blocks = 3;

template <class T>
__global__ void sequential(const T *in, T *out) {
  __shared__ T s[256];
  out[blockIdx.x * blockSize() + rank()] =
      sequentialTree(s, in[blockIdx.x * blockSize() + rank()], Add());
}

__global__ void interleaved(const float *in, float *out) {
  extern __shared__ float s[];
  out[blockIdx.x * blockSize() + rank()] =
      interleavedTree(s, in[blockIdx.x * blockSize() + rank()], Add());
}

template <class T>
__global__ void levels(const T *in, T *out) {
  __shared__ T s[32];
  T total = twoLevels(s, in[blockIdx.x * blockSize() + rank()], Add(), T(0));
  if (rank() == 0)
    out[blockIdx.x] = total;
}

__global__ void eights(const float *in, float *out) {
  int i = blockIdx.x * blockSize() + rank();
  out[i] = butterfly(in[i], Add(), 8);
}

// Each column of the block has its own tree, whose leaves are summed in shared memory.
__global__ void columns(const float *in, float *out, int repeats) {
  __shared__ float s[8][16];
  int x = threadIdx.x, y = threadIdx.y, i = blockIdx.x * blockSize() + rank();
  s[y][x] = 0;
  for (int k = 0; k < repeats; ++k)
    if (in[i] != 0)
      s[y][x] += in[i];
  __syncthreads();
  for (int stride = 4; stride > 0; stride /= 2) {
    if (y < stride)
      s[y][x] += s[y + stride][x];
    __syncthreads();
  }
  out[i] = s[0][x];
}

// Adds each element to the one `stride` after it in its block, if there is one, for each stride.
template <class T>
std::vector<T> addInPairs(std::vector<T> values, int threads, const std::vector<int> &strides) {
  for (int stride : strides) {
    std::vector<T> before = values;
    for (size_t i = 0; i < values.size(); ++i)
      if (int other = i % threads ^ stride; other < threads)
        values[i] += before[i - i % threads + other];
  }
  return values;
}

template <class T>
std::vector<T> mixedMagnitudes(int count) {
  Random random(count);
  std::vector<T> values(count);
  for (T &value : values)
    value = std::ldexp(T(random.uniform(-1, 1)) / 3, random.below(30));
  return values;
}

// Compares every `step`th of the sums, or with `step` 0 each block's first in all its threads.
template <class T, class Launch>
void expectBits(std::vector<T> in, int threads, const std::vector<int> &strides, int step,
                Launch launch) {
  DeviceArray<T> input(in), output(in.size());
  launch(input.get(), output.get());
  std::vector<T> got = output.read(), want = addInPairs(in, threads, strides);
  for (size_t i = 0; i < in.size() / std::max(step, 1); ++i)
    EXPECT(std::memcmp(&got[i], &want[step ? i * step : i - i % threads], sizeof(T)) == 0);
}

template <class T>
void checkType() {
  expectBits(mixedMagnitudes<T>(blocks * 256), 256, {128, 64, 32, 16, 8, 4, 2, 1}, 0,
             [](T *in, T *out) { sequential<<<blocks, 256>>>(in, out); });
  expectBits(mixedMagnitudes<T>(blocks * 128), 128, {16, 8, 4, 2, 1, 64, 32}, 128,
             [](T *in, T *out) { levels<<<blocks, dim3(16, 8)>>>(in, out); });
}

int main() {
  checkType<float>();
  checkType<double>();
  for (int threads : {128, 96})
    expectBits(
        mixedMagnitudes<float>(blocks * threads), threads, {1, 2, 4, 8, 16, 32, 64}, 0,
        [&](float *in, float *out) { interleaved<<<blocks, threads, 4 * threads>>>(in, out); });
  expectBits(mixedMagnitudes<float>(blocks * 64), 64, {1, 2, 4}, 1,
             [](float *in, float *out) { eights<<<blocks, 64>>>(in, out); });
  expectBits(mixedMagnitudes<float>(blocks * 128), 128, {64, 32, 16}, 1,
             [](float *in, float *out) { columns<<<blocks, dim3(16, 8)>>>(in, out, 1); });

  // Negative zeros add up to one, until a positive zero joins them.
  std::vector<float> zeros(256, -0.0f);
  expectBits(zeros, 256, {}, 0, [](float *in, float *out) { sequential<<<1, 256>>>(in, out); });
  DeviceArray<float> in(zeros), out(zeros);
  levels<<<1, dim3(16, 8)>>>(in.get(), out.get());
  EXPECT(!std::signbit(out.read()[0]));
  return pass();
}
