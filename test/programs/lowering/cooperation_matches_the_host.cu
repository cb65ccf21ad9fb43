// Threads that meet at barriers and shuffles, inside and after divergent code.
#include "thread_by_thread.h"

BOTH inline int rankInBlock(Thread t) { return t.thread.y * t.blockSize.x + t.thread.x; }
BOTH inline int blockThreads(Thread t) { return t.blockSize.x * t.blockSize.y; }

COOPERATIVE_PROGRAM(SwappedBuffers) {
  SHARED int first[256], second[256];
  int me = rankInBlock(t), *from = first, *to = second;
  from[me] = in[t.rank()];
  syncBlock();
  for (int distance = 1; distance < blockThreads(t); distance *= 2) {
    to[me] = from[me] + (me >= distance ? from[me - distance] : 0);
    int *held = from;
    from = to;
    to = held;
    syncBlock();
  }
  out[t.rank()] = from[me] + from[blockThreads(t) - 1];
}

COOPERATIVE_PROGRAM(OneThreadLeads) {
  SHARED int values[256], total, rounds;
  int me = rankInBlock(t);
  values[me] = in[t.rank()];
  if (me == 0)
    rounds = 0;
  while (true) {
    syncBlock();
    if (me == blockThreads(t) - 1) {
      total = 0;
      for (int i = 0; i < blockThreads(t); ++i)
        total += values[i];
      ++rounds;
    }
    syncBlock();
    if (total < n)
      break;
    values[me] /= 2;
  }
  out[t.rank()] += total * 100 + rounds;
}

COOPERATIVE_PROGRAM(Queue) {
  SHARED int items[256 * 3], count, bins[13];
  int me = rankInBlock(t);
  if (me == 0)
    count = 0;
  for (int i = me; i < 13; i += blockThreads(t))
    bins[i] = 0;
  syncBlock();
  for (int k = 0; k < in[t.rank()] % 4; ++k)
    items[fetchAdd(&count, 1)] = in[t.rank() + k];
  syncBlock();
  for (int i = me; i < count; i += blockThreads(t))
    fetchAdd(&bins[items[i]], 1);
  syncBlock();
  out[t.rank()] = bins[me % 13] + count;
}

COOPERATIVE_PROGRAM(WarpsDiverge) {
  SHARED int cells[256];
  int me = rankInBlock(t), lane = me % 32, warp = me / 32, v = in[t.rank()];
  for (int round = 0; round < in[warp + t.block.x] % 4; ++round) {
    for (int k = 0; k < v % 3; ++k)
      v += in[k];
    v += shuffle(v, lane ^ (1 << round));
    if (shuffle(v, round) % 5 == 0)
      break;
    cells[me] = v;
    syncWarp();
    v -= cells[warp * 32 + (lane + 1) % 32] / 2;
    syncWarp();
  }
  if (warp == 1)
    return;
  while (shuffle(v, 31) > 3)
    v /= 2;
  for (int i = warp; i < n; i += blockThreads(t) / 32)
    v += shuffle(lane < i ? in[i + lane] : 0, in[i]) + shuffle(i, lane + 1);
  out[t.rank()] = v;
}

COOPERATIVE_PROGRAM(SidesMeet) {
  SHARED int cells[256];
  int me = rankInBlock(t), v = in[t.rank()];
  if (me % 2) {
    cells[me] = v * 3;
    syncWarp();
    v = shuffle(cells[me - 1], me - 1);
  } else {
    cells[me] = in[v];
    syncWarp();
    v = shuffle(v + cells[me + 1], me + 3) * 5;
  }
  out[t.rank()] = v;
}

COOPERATIVE_PROGRAM(VolatileTail) {
  SHARED int sums[256];
  int me = rankInBlock(t);
  sums[me] = in[t.rank()];
  for (int i = me + blockThreads(t); i < 256; i += blockThreads(t))
    sums[i] = i;
  syncBlock();
  for (unsigned half = 128; half > 32; half >>= 1) {
    for (unsigned i = me; i < half; i += blockThreads(t))
      sums[i] += sums[i + half];
    syncBlock();
  }
  if (me >= 32)
    return;
  volatile int *tail = sums;
  for (int half = 32; half > 0; half /= 2) {
    int sum = tail[me] + tail[me + half];
    syncWarp();
    tail[me] = sum;
    syncWarp();
  }
  if (me == 0)
    out[t.rank()] = sums[0];
}

COOPERATIVE_PROGRAM(ThroughGlobalMemory) {
  int count = blockThreads(t), me = rankInBlock(t);
  int *row = out + (t.block.y * t.gridSize.x + t.block.x) * count * slots;
  for (int pivot = 0; pivot < n; ++pivot) {
    if (me == pivot)
      row[me] = row[me] % 7 + 1;
    syncBlock();
    for (int i = pivot + 1 + me; i < count * 3; i += count)
      row[i] -= row[pivot] * in[i];
    syncBlock();
  }
}

COOPERATIVE_PROGRAM(SharedOrGlobal) {
  alignas(16) SHARED int cache[256 * 4];
  SHARED short halves[256 + 2];
  int me = rankInBlock(t);
  reinterpret_cast<int4 *>(cache)[me] = reinterpret_cast<const int4 *>(in)[t.rank()];
  halves[me + 1] = in[me];
  if (me < 2)
    halves[me * (blockThreads(t) + 1)] = -1;
  syncBlock();
  const int *source = in[t.rank()] > 5 ? cache : in;
  int h = halves[me] + halves[me + 2];
  for (int k = 0; k < 4; ++k)
    h = mix(h, source[(blockThreads(t) - 1 - me) * 4 + k]);
  out[t.rank()] = h;
}

int main() {
  auto check = expectAllSameAsHost<SwappedBuffers, OneThreadLeads, Queue, WarpsDiverge, SidesMeet,
                                   VolatileTail, ThroughGlobalMemory, SharedOrGlobal>;
  check(dim3(2, 2), dim3(24, 4), 19);
  return pass();
}
