// Accesses that are a strided box in some tiles and not in others, as the portable target sees
// them. Every kernel here is within that target, and within Triton's Python.
#include "../../../conformance/check.h"

constexpr int count = 2500, untouched = -7;

// Where thread `i` of `copySome` stores, or -1. Each bit of `conditions` adds a test.
int place(int i, int conditions, int n, int step, unsigned shift, int key) {
  bool active = i < n;
  active &= !(conditions & 1) || i >= 1030;
  active &= !(conditions & 2) || key % 3 != 0;
  active &= !(conditions & 4) || 3 * i + 5 <= n;
  active &= !(conditions & 8) || i + shift < 1500U;
  active &= !(conditions & 16) || n - i > 700;
  active &= !(conditions & 32) || size_t(i) * 2 < size_t(n);
  return !active ? -1 : step > 0 ? i * step : (n - 1 - i) * -step;
}

template <int Conditions>
__global__ void copySome(short *out, const int *keys, int n, int step, unsigned shift) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n || ((Conditions & 1) && i < 1030) || ((Conditions & 2) && keys[i] % 3 == 0) ||
      ((Conditions & 4) && 3 * i + 5 > n) || ((Conditions & 8) && i + shift >= 1500U) ||
      ((Conditions & 16) && n - i <= 700) || ((Conditions & 32) && size_t(i) * 2 >= size_t(n)))
    return;
  out[(step > 0 ? 0 : (n - 1) * -step) + i * step] = short(keys[i]);
}

// An unsigned index that wraps within a tile.
__global__ void wrapAround(int *out, const int *in, unsigned start, unsigned n) {
  unsigned i = start + blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = in[n - 1 - i] + in[i];
}

// One lane, which differs between blocks, stores a value of its own to the block's address.
__global__ void storeOne(float *out, const int *keys) {
  if (threadIdx.x == 7 * blockIdx.x)
    out[blockIdx.x] = keys[blockIdx.x * blockDim.x + threadIdx.x] / float(keys[0] + 1);
}

__global__ void elementary(float *out, const float *in, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  out[i] = rintf(in[i]);
  out[n + i] = roundf(in[i]);
  out[2 * n + i] = truncf(in[i]);
  out[3 * n + i] = tanhf(in[i]);
}

template <int Conditions>
void checkCopy(const std::vector<int> &keys, const int *deviceKeys, int step) {
  std::vector<short> want(3 * count, untouched);
  DeviceArray<short> out(want);
  copySome<Conditions><<<blocksFor(count, 96), 96>>>(out.get(), deviceKeys, count, step, -600U);
  for (int i = 0; i < count; ++i)
    if (int at = place(i, Conditions, count, step, -600U, keys[i]); at >= 0)
      want[at] = short(keys[i]);
  expectEqual("copies", out.read(), want);
}

void checkElementary() {
  std::vector<float> values = {0.0f,   -0.0f,  0.5f,        -0.5f,      1.5f,
                               2.5f,   -3.5f,  0.49999997f, 8388607.5f, 8388609.0f,
                               1e-20f, -1e30f, INFINITY,    -INFINITY};
  for (float value : randomFloats(500, 3, -2, 2))
    values.push_back(value);
  int n = values.size();
  DeviceArray<float> in(values), out(4 * n);
  elementary<<<blocksFor(n, 128), 128>>>(out.get(), in.get(), n);
  std::vector<float> got = out.read();
  auto isSame = [](float a, float b) { return a == b && std::signbit(a) == std::signbit(b); };
  for (int i = 0; i < n; ++i) {
    EXPECT(isSame(got[i], std::rint(values[i])));
    EXPECT(isSame(got[n + i], std::round(values[i])));
    EXPECT(isSame(got[2 * n + i], std::trunc(values[i])));
    double want = std::tanh(double(values[i]));
    EXPECT(std::fabs(got[3 * n + i] - want) <= 3e-7 * std::fabs(want));
  }
}

int main() {
  std::vector<int> keys = randomInts(count, 30000);
  DeviceArray<int> deviceKeys(keys);
  checkCopy<1>(keys, deviceKeys.get(), 3);
  checkCopy<2 | 4>(keys, deviceKeys.get(), -2);
  checkCopy<8>(keys, deviceKeys.get(), 1);
  checkCopy<16 | 32>(keys, deviceKeys.get(), 2);

  DeviceArray<int> sums(count);
  wrapAround<<<blocksFor(count + 100, 256), 256>>>(sums.get(), deviceKeys.get(), -100U, count);
  std::vector<int> wantSums(count);
  for (int i = 0; i < count; ++i)
    wantSums[i] = keys[count - 1 - i] + keys[i];
  expectEqual("sums", sums.read(), wantSums);

  std::vector<float> wantOnes(12, untouched);
  DeviceArray<float> ones(wantOnes);
  storeOne<<<12, 64>>>(ones.get(), deviceKeys.get());
  for (int block = 0; 7 * block < 64; ++block)
    wantOnes[block] = keys[block * 64 + 7 * block] / float(keys[0] + 1);
  expectEqual("ones", ones.read(), wantOnes);

  checkElementary();
  return pass();
}
