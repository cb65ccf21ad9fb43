// Kernels whose threads can be numbered afresh, and ones that only seem so.
#include "thread_by_thread.h"

BOTH inline int product(const int *in, int row, int column, int n) {
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += float(in[row * n + k]) * float(in[k * 60 + column + 9]);
  return int(sum);
}

// The launch ends in the middle of a row.
PROGRAM(FlatProduct) { out[t.x()] += product(in, t.x() / n, t.x() % n, n); }

PROGRAM(FlatBatchedProduct) {
  int batch = t.x() / (n * 20), rest = t.x() - batch * (n * 20);
  if (batch < 3)
    out[t.x()] += product(in + batch * 100, rest / n, rest % n, n);
}

PROGRAM(StridedFlatProduct) {
  for (int i = t.x(); i < n * 150 - 7; i += t.width())
    out[i] += product(in, i / n, i % n, n);
}

// A thread's later trips overwrite its earlier ones, so they must stay in order.
PROGRAM(StridedTripsCollide) {
  for (int i = t.x(); i < 3 * t.width(); i += t.width())
    out[t.x()] = product(in, i / n, i % n, n);
}

PROGRAM(DigitsOfOneId) {
  int row = t.block.x * 8 + t.thread.x / 16, column = t.block.y * 16 + t.thread.x % 16;
  if (row < 45 && column < 41)
    out[row * 41 + column] += product(in, row, column, n) + t.thread.x;
}

PROGRAM(BlockForEachRow) {
  for (int column = t.thread.x; column < 3 * n; column += t.blockSize.x)
    out[t.block.x * 3 * n + column] += product(in, t.block.x, column, n);
}

PROGRAM(ThreadForEachRow) {
  if (t.x() < 90)
    for (int column = 0; column < n; ++column)
      out[t.x() * n + column] += product(in, t.x(), column, n);
}

PROGRAM(UpperTriangle) {
  float sum = 0;
  for (int k = t.y(); k < n; ++k)
    sum += float(in[t.y() * n + k]) * float(in[k * 60 + t.x()]);
  out[t.rank()] = int(sum);
}

PROGRAM(FlatTranspose) {
  if (t.x() < n * 61)
    out[t.x() % n * 61 + t.x() / n] = in[t.x()];
}

PROGRAM(RowsAlongX) {
  if (t.x() < 50 && t.y() < n)
    out[t.x() * n + t.y()] += in[t.x() * n + t.y()];
}

PROGRAM(FlatStencil) {
  int row = t.x() / n, column = t.x() % n, sum = 0;
  for (int dy = -2; dy <= 2; ++dy)
    for (int dx = -2; dx <= 2; ++dx)
      if (row + dy >= 0 && row + dy < 700 && column + dx >= 0 && column + dx < n)
        sum = mix(sum, in[(row + dy) * n + column + dx]);
  out[t.x()] = sum;
}

PROGRAM(StencilAddsToOneWord) {
  int at = t.y() * 512 + t.x();
  if (t.x() > 0 && t.x() < 500 && t.y() > 0 && t.y() < 520) {
    fetchAdd(out, in[at - 512] + in[at - 1] + in[at] + in[at + 1] + in[at + 512]);
    fetchAdd(out + 1, 1);
  }
}

PROGRAM(DistancesOfAllPairs) {
  int sum = 0;
  if (t.x() < 509)
    for (int k = 0; k < n; ++k)
      sum = mix(sum, in[t.y() * n + k] - in[t.x() * n + k]);
  out[t.rank()] = sum;
}

int main() {
  expectAllSameAsHost<FlatProduct, FlatBatchedProduct, StridedFlatProduct, StridedTripsCollide,
                      ThreadForEachRow, FlatTranspose>(29, 128, 45);
  expectAllSameAsHost<FlatProduct, FlatTranspose>(29, 128, 32);
  expectSameAsHost<DigitsOfOneId>({6, 3}, 128, 45);
  expectSameAsHost<BlockForEachRow>(70, 32, 45);
  expectAllSameAsHost<UpperTriangle, RowsAlongX>({4, 9}, {16, 8}, 77);
  expectSameAsHost<FlatStencil>(1100, 256, 400);
  expectAllSameAsHost<StencilAddsToOneWord, DistancesOfAllPairs>({32, 33}, {16, 16}, 12);
  return pass();
}
