// Launches that are large enough to be regrouped give the host's results, at sizes that leave
// partial tiles and with grids that stop short of the data. PoCL poses as a GPU.
//
// RUN: weftcc -O2 %s -o %t
// RUN: env DISGUISE_TYPE=4 WEFT_LOG=1 %t 2>&1 | FileCheck %s
// CHECK: compiled void product<float>{{.*}} matrix product
// CHECK: compiled void product<__half>{{.*}} matrix product
// CHECK: compiled blur{{.*}} 4x2 threads each
// CHECK: compiled transpose{{.*}} 4x4 threads each
// CHECK: compiled gather{{.*}} 4x1 threads each
// CHECK: compiled scanRuns{{.*}} rows staged
// CHECK: ok
#include "../../../conformance/check.h"

#include <algorithm>
#include <cuda_fp16.h>

#define X int(blockIdx.x * blockDim.x + threadIdx.x)
#define Y int(blockIdx.y * blockDim.y + threadIdx.y)

template <class T>
__global__ void product(const T *a, const T *b, float *c, int m, int n, int k) {
  if (Y >= m || X >= n)
    return;
  c[Y * n + X] *= 2;
  for (int i = 0; i < k; ++i)
    c[Y * n + X] += float(a[Y * k + i]) * float(b[i * n + X]);
}

__host__ __device__ float blurAt(const float *in, int x, int y, int width, int height) {
  float sum = in[y * width + (x > 0 ? x - 1 : 0)] + (x % 2 ? 1 : 2) * in[y * width + x];
  return y + 2 < height ? sum + in[(y + 2) * width + x] : sum;
}

__global__ void blur(const float *in, float *out, int width, int height) {
  if (X < width && Y < height)
    out[Y * width + X] = blurAt(in, X, Y, width, height);
}

__global__ void transpose(const float *in, float *out, int width, int height) {
  if (X < width && Y < height)
    out[X * height + Y] = in[Y * width + X];
}

__global__ void gather(const float *in, float *out) { out[X] = in[int(in[X % 1000]) * 100]; }

__global__ void scanRuns(float *data, int n, int length) {
  int begin = X * length, end = min(begin + length, n);
  float sum = 0;
  for (int i = begin; i < end; ++i)
    data[i] = sum += data[i];
}

// Small whole numbers, whose sums are exact in any order.
template <class T = float>
std::vector<T> numbers(int count, int seed) {
  std::vector<int> whole = randomInts(count, 8, seed);
  return {whole.begin(), whole.end()};
}

template <class T>
void checkProduct(int m, int n, int k) {
  std::vector<T> a = numbers<T>(m * k, 1), b = numbers<T>(k * n, 2);
  std::vector<float> c = numbers(m * n, 3);
  DeviceArray<T> deviceA(a), deviceB(b);
  DeviceArray<float> deviceC(c);
  dim3 grid(blocksFor(n, 32), m / 8);
  product<<<grid, dim3(32, 8)>>>(deviceA.get(), deviceB.get(), deviceC.get(), m, n, k);
  std::vector<float> wideA(a.begin(), a.end()), wideB(b.begin(), b.end());
  for (int y = 0; y < m / 8 * 8; ++y)
    for (int x = 0; x < n; ++x) {
      c[y * n + x] *= 2;
      for (int i = 0; i < k; ++i)
        c[y * n + x] += wideA[y * k + i] * wideB[i * n + x];
    }
  expectEqual("product", deviceC.read(), c);
}

void checkImages(int width, int height) {
  std::vector<float> in = numbers(width * height, 4), blurred(in.size()), turned(in.size());
  DeviceArray<float> deviceIn(in), deviceBlurred(in.size()), deviceTurned(in.size());
  dim3 grid(width / 16, blocksFor(height, 16)), block(16, 16);
  blur<<<grid, block>>>(deviceIn.get(), deviceBlurred.get(), width, height);
  transpose<<<grid, block>>>(deviceIn.get(), deviceTurned.get(), width, height);
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width / 16 * 16; ++x) {
      blurred[y * width + x] = blurAt(in.data(), x, y, width, height);
      turned[x * height + y] = in[y * width + x];
    }
  expectEqual("blurred", deviceBlurred.read(), blurred);
  expectEqual("turned", deviceTurned.read(), turned);
}

void checkGather(int blocks) {
  std::vector<float> in = numbers(1000, 5), want;
  // An image starts where its allocation does, so this one has no guard zone.
  float *table = nullptr;
  CUDA(cudaMalloc(&table, in.size() * sizeof(float)));
  CUDA(cudaMemcpy(table, in.data(), in.size() * sizeof(float), cudaMemcpyHostToDevice));
  DeviceArray<float> out(blocks * 96);
  gather<<<blocks, 96>>>(table, out.get());
  for (int i = 0; i < blocks * 96; ++i)
    want.push_back(in[int(in[i % 1000]) * 100]);
  expectEqual("gathered", out.read(), want);
}

void checkRuns(int n, int length) {
  std::vector<float> data = numbers(n, 6);
  DeviceArray<float> deviceData(data);
  scanRuns<<<blocksFor(blocksFor(n, length), 96), 96>>>(deviceData.get(), n, length);
  for (int i = 0; i < n; ++i)
    data[i] += i % length ? data[i - 1] : 0;
  expectEqual("runs", deviceData.read(), data);
}

int main() {
  checkProduct<float>(77, 101, 37);
  checkProduct<half>(531, 517, 72);
  checkImages(628, 468);
  checkGather(2803);
  checkRuns(300007, 76);
  return pass();
}
