// Matrix products in many spellings, and loops that only resemble one. The factors are small whole
// numbers, so every sum is exact.
#include "thread_by_thread.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

BOTH inline bool isInside(Thread t) { return t.x() < t.width() - 3 && t.y() < t.height() - 5; }

PROGRAM(RowsAlongX) {
  if (!isInside(t) || t.z() > 0)
    return;
  double sum = in[t.x()];
  const int *a = in + t.x() * n, *b = in + t.y();
  for (int left = n; left > 0; --left, b += 40)
    sum -= 2.0 * *a++ * *b;
  out[t.x() * t.height() + t.y()] += int(sum);
}

PROGRAM(BatchedInMemory) {
  float *c = reinterpret_cast<float *>(out) + t.rank();
  *c = 1;
  for (size_t k = 1; k <= size_t(n); k += 2)
    *c += float(in[t.z() * 99 + t.y() * n + k]) * float(in[k * 50 + t.x() + t.z()]);
}

PROGRAM(SeveralSums) {
  float real = 0, imaginary = 0, other = 0, norm = 0;
  for (unsigned k = 0; k < unsigned(n); ++k) {
    float a = in[t.y() * n + k], b = k % 3 ? in[k * 50 + t.x()] : 1;
    real += a * b;
    imaginary += in[t.y() + k] * b;
  }
  for (int k = n - 1; k >= 30; --k)
    other = fmaf(in[t.y() + k], in[t.x() + 2 * k], other);
  for (int k = 0; k < n; ++k)
    norm += float(in[t.x() + k]) * in[t.x() + k];
  out[t.rank()] = mix(mix(mix(real, imaginary), other), norm);
}

PROGRAM(Triangular) {
  float lower = 0, upper = 0, sparse = 0, full = 0;
  for (int k = 0; k <= t.y(); ++k)
    lower += float(in[t.y() * n + k]) * in[k * 50 + t.x()];
  if (t.x() >= t.y())
    for (int k = 0; k < n; ++k)
      upper += float(in[t.y() * n + k]) * in[k * 50 + t.x()];
  for (int k = 0; k < n; ++k)
    if (in[t.y() + k] > 3)
      sparse += float(in[t.y() + k]) * in[k * 50 + t.x()];
  if (in[t.y()] > 4)
    for (int repeat = 0; repeat < in[t.x()] % 3; ++repeat)
      for (int k = 0; k < n; ++k)
        full += float(in[t.y() * 3 + k + repeat]) * in[k * 50 + t.x()];
  out[t.rank()] = mix(mix(mix(lower, upper), sparse), full);
}

PROGRAM(StridedOverTiles) {
  for (int row = t.y(); row < t.height() * 2 - 3; row += t.height())
    for (int column = t.x(); column < t.width() * 2 - 1; column += t.width()) {
      float sum = 0;
      for (int k = 0; k < n; ++k)
        sum += float(in[row * n + k]) * in[k * 50 + column];
      fetchAdd(out + (t.z() * t.height() * 2 + row) * t.width() * 2 + column, int(sum));
    }
}

PROGRAM(NarrowFactors) {
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += __bfloat162float(__float2bfloat16(in[t.y() * n + k])) *
           __bfloat162float(__float2bfloat16(in[k * 50 + t.x()]));
  out[t.rank()] = sum;
}

/// These sums are not exact: they must round at every step.
template <class Narrow>
BOTH int sumNarrowly(Thread t, const int *in, int n) {
  Narrow sum(0.0f);
  for (int k = 0; k < n; ++k) {
    sum = __hfma(Narrow(float(in[t.y() * n + k])), Narrow(in[k * 50 + t.x()] * 3.0f), sum);
  }
  return int(float(sum));
}
PROGRAM(HalfSum) { out[t.rank()] = sumNarrowly<__half>(t, in, n); }
PROGRAM(BfloatSum) { out[t.rank()] = sumNarrowly<__nv_bfloat16>(t, in, n); }

enum Twist { None, Transposed, Rotated, Patched, KeptFromFirstTrip, LoadedByAFew };

template <Twist twist>
BOTH void multiplyTiles(Thread t, const int *in, int *out, int n) {
  SHARED float a[16][17], b[16 * 16];
  int x = t.thread.x, y = t.thread.y;
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    float fromA = start + x < n && t.y() < t.height() - 5 ? in[t.y() * n + start + x] : 0;
    (twist == Transposed ? a[x][y] : a[y][x]) = fromA;
    if ((twist != KeptFromFirstTrip || start == 0) && (twist != LoadedByAFew || start + y < n))
      b[y * 16 + x] = in[(start + y) * 50 + t.x()] + (twist == Transposed ? y : 0);
    syncBlock();
    if (twist == Patched) {
      if (x == y)
        a[y][x] = 1;
      syncBlock();
    }
    for (int k = 0; k < 16; ++k)
      sum +=
          (twist == Transposed ? a[k][y] : a[y][k]) * b[k * 16 + (twist == Rotated ? 15 - x : x)];
    syncBlock();
  }
  if (isInside(t))
    out[t.rank()] += int(sum);
}

template <Twist twist>
struct Staged {
  static constexpr const char *name = "Staged";
  static constexpr bool waits = true;
  BOTH static void run(Thread t, const int *in, int *out, const int *, int n) {
    multiplyTiles<twist>(t, in, out, n);
  }
};

int main() {
  auto checkDirect = expectAllSameAsHost<RowsAlongX, BatchedInMemory, SeveralSums, Triangular,
                                         StridedOverTiles, NarrowFactors, HalfSum, BfloatSum>;
  checkDirect(dim3(3, 5, 2), dim3(12, 7), 77);
  auto checkStaged =
      expectAllSameAsHost<Staged<None>, Staged<Transposed>, Staged<Rotated>, Staged<Patched>,
                          Staged<KeptFromFirstTrip>, Staged<LoadedByAFew>>;
  checkStaged(dim3(3, 2), dim3(16, 16), 41);
  return pass();
}
