// What a CPU makes of addresses that are nearly regular, of rare branches and of a large block's
// loops, and the near misses of each.
#include "thread_by_thread.h"

// A register holds two runs, or with `n / 8` more.
PROGRAM(RowsOfAFlatIndex) {
  int i = t.thread.x + 7 * t.block.x;
  out[t.rank()] = mix(in[i / n * 100 + i % n], in[i / (n / 8) * 50 + i % (n / 8)]);
}

PROGRAM(StridedRows) {
  int i = t.thread.x + 3 * t.block.x;
  if (in[i] > 3)
    out[t.rank()] = mix(in[i / 37 * 200 + i % 37 * 2], in[9000 - i % 21 + i / 21 * 64] + in[i / n]);
}

PROGRAM(StoredRows) {
  int i = t.thread.x;
  if (in[i] != 5)
    out[t.block.x * t.blockSize.x * slots + i / 36 * 90 + i % 36 * 2] = in[t.rank()];
}

// Neighbours are near at first, and soon too far apart for one window.
PROGRAM(Resampled) {
  int near = int(float(t.x()) * 0.75F), far = int(float(t.x() % 256 * (t.x() % 256)) * 0.125F);
  if (t.x() % 97 > 40)
    out[t.rank()] = mix(mix(in[near], in[far]), in[t.x() ^ n]);
}

PROGRAM(RareBranches) {
  float x = float(in[t.rank()]), y = 1;
  if (t.rank() % 211 == n) {
    x = x / 4 + 64 / float(1 << in[t.rank() + 1] % 4) + y / 8;
    if (x > 30)
      y = x / 2 + 16 / float(1 << in[t.rank() + 2] % 3) + float(in[int(x)]) / 4;
  } else if (t.rank() < 100 || in[t.rank() / 64] == 3) {
    out[t.rank() * slots + 1] = int(x / 2 + 8 / float(1 << int(x) % 4) + 32 / (y + 1));
  }
  out[t.rank() * slots] = mix(int(x * 8), int(y * 16));
}

// Thirty-six sums are too many for one loop. The last two depend on each other.
COOPERATIVE_PROGRAM(ManySums) {
  SHARED int staged[1024];
  int rank = t.thread.y * t.blockSize.x + t.thread.x, count = t.blockSize.x * t.blockSize.y;
  int sums[6][6] = {}, first = 1, second = 2;
  for (int round = 0; round < 2; ++round) {
    for (int i = rank; i < 1024; i += count)
      staged[i] = in[i + round + t.block.x];
    syncBlock();
    for (int k = 0; k < n - 40 * round; ++k) {
#pragma unroll
      for (int i = 0; i < 6; ++i)
#pragma unroll
        for (int j = 0; j < 6; ++j)
          sums[i][j] += staged[t.thread.y * 6 + i + k] * staged[t.thread.x % 16 * 6 + j + k];
      int next = mix(first, second + staged[k]);
      second = first;
      first = next;
    }
    syncBlock();
  }
#pragma unroll
  for (int i = 0; i < 36; ++i)
    first = mix(first, sums[i / 6][i % 6]);
  out[t.rank()] = mix(first, second);
}

// The loop must have read all of a row before the first of its threads overwrites it.
COOPERATIVE_PROGRAM(SumsOverwriteTheirSource) {
  SHARED int staged[32][33];
  staged[t.thread.y][t.thread.x] = in[t.rank()];
  syncBlock();
  int sum = 0;
  for (int k = 0; k < t.thread.x % 3 + 9; ++k)
    sum = mix(sum, staged[t.thread.y][k] + staged[k % t.blockSize.y][t.thread.x]);
  syncBlock();
  staged[t.thread.y][t.thread.x] = sum;
  syncBlock();
  out[t.rank()] = staged[t.thread.y][t.thread.x ^ 1];
}

int main() {
  expectAllSameAsHost<RowsOfAFlatIndex, StridedRows, StoredRows, Resampled, RareBranches>(9, 256,
                                                                                          37);
  expectAllSameAsHost<ManySums, SumsOverwriteTheirSource>(3, dim3(16, 16), 37);
  expectAllSameAsHost<ManySums>(2, dim3(128, 2), 45);
  return pass();
}
