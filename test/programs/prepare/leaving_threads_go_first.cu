// A barrier waits for the threads that end instead of reaching it, so what they do on their way out
// comes before all that follows the barrier.
#include "../../../conformance/check.h"

constexpr int threads = 64;

enum Way {
  IfOdd,
  IfEven,
  Else,
  FromLoop,
  FromInnerLoop,
  EitherTest,
  TwoPlaces,
  WithOwnLoop,
  TestedTwice,
  UnderUniformTest,
  FromLoopWithBarrier,
  AfterWarp
};

// `odd` holds each thread's parity. The threads that stay read what a neighbour
// left, and then overwrite it.
template <Way way>
__global__ void leave(const int *odd, int trips, int *out) {
  __shared__ int cells[threads];
  int t = threadIdx.x;
  cells[t] = 1;
  __syncthreads();
#define LEAVE()                                                                                    \
  {                                                                                                \
    out[t] = cells[t];                                                                             \
    cells[t] = 100 + t;                                                                            \
    return;                                                                                        \
  }
  if (way == IfOdd && odd[t] != 0)
    LEAVE();
  if (way == IfEven && odd[t ^ 1] == 0)
    LEAVE();
  if (way == Else) {
    if (t % 2 == 0)
      out[t] = 0;
    else
      LEAVE();
  }
  for (int i = 0; way == FromLoop && i < trips; ++i)
    if (odd[t] * i == 1 + t % 3)
      LEAVE();
  for (int i = 0; way == FromInnerLoop && i < trips; ++i)
    for (int j = 0; j < trips; ++j)
      if (odd[t] * i * j == 1 + t % 3)
        LEAVE();
  if (way == EitherTest && (t % 4 == 1 || odd[t]))
    LEAVE();
  if (way == TwoPlaces) {
    if (t % 4 == 1)
      LEAVE();
    out[t] = 0;
    if (odd[t])
      LEAVE();
  }
  if (way == WithOwnLoop && t % 2 >= 1) {
    for (int i = 0; i < odd[t] + t; ++i)
      out[t] += odd[i % threads];
    LEAVE();
  }
  if (way == TestedTwice) {
    bool stays = t % 2 == 0;
    if (stays) {
      cells[t] = 2;
    } else {
      out[t] = cells[t];
      cells[t] = 100 + t;
    }
    if (!stays)
      return;
  }
  if (way == UnderUniformTest) {
    if (trips > 3) {
      out[t] = 0;
      if (odd[t])
        LEAVE();
    }
    cells[t] = odd[t];
  }
  if (way == FromLoopWithBarrier) {
    for (int i = 0; i < trips; ++i) {
      if (odd[t] * i == 1 + t % 3)
        LEAVE();
      __syncthreads();
    }
    out[t] = cells[t + 1];
    return;
  }
  if (way == AfterWarp && odd[t] != 0) {
    __syncwarp(0xaaaaaaaa);
    LEAVE();
  }
#ifdef MEET_IN_WARP
  __syncwarp();
#else
  __syncthreads();
#endif
  int left = cells[t + 1];
  cells[t + 1] = -1;
  out[t] = left;
}

// Both paths end with a store to one address.
__global__ void leaveWithSameTail(int *cells) {
  int t = threadIdx.x;
  if (t % 2) {
    cells[t] = 100 + t;
    return;
  }
  __syncthreads();
  cells[t] = cells[t + 1];
}

__global__ void sumPartOfBlock(const int *in, int n, int *sum) {
  __shared__ int parts[threads];
  int t = threadIdx.x;
  parts[t] = 1000;
  if (t >= n) {
    parts[t] = 0;
    return;
  }
  __syncthreads();
  parts[t] = in[t];
  for (int half = threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (t < half)
      parts[t] += parts[t + half];
  }
  if (t == 0)
    *sum = parts[0];
}

// Each cell already has a value, which the optimiser must not take for the one that is summed.
__global__ void sumOverwrittenCells(const int *in, int n, int *sum) {
  __shared__ int parts[threads];
  int t = threadIdx.x;
  parts[t] = in[t];
  if (t >= n) {
    parts[t] = 0;
    return;
  }
  __syncthreads();
  if (t == 0) {
    int total = 0;
    for (int k = 0; k < threads; ++k)
      total += parts[k];
    *sum = total;
  }
}

template <Way way>
void check(const char *name) {
  std::vector<int> parities(threads), want(threads);
  for (int t = 0; t < threads; ++t) {
    parities[t] = t % 2;
    want[t] = t % 2 ? 1 : 101 + t;
  }
  DeviceArray<int> odd(parities), out(threads);
  leave<way><<<1, threads>>>(odd.get(), 5, out.get());
  expectEqual(name, out.read(), want);
}

int main() {
  check<IfOdd>("if odd");
  check<IfEven>("if even");
  check<Else>("else");
  check<FromLoop>("from a loop");
  check<FromInnerLoop>("from an inner loop");
  check<EitherTest>("either test");
  check<TwoPlaces>("two places");
  check<WithOwnLoop>("with a loop of their own");
  check<TestedTwice>("tested twice");
  check<UnderUniformTest>("under a uniform test");
  check<FromLoopWithBarrier>("from a loop with a barrier");
#ifndef MEET_IN_WARP
  check<AfterWarp>("after a warp's barrier");
#endif

  std::vector<int> want(threads);
  for (int t = 0; t < threads; ++t)
    want[t] = 100 + (t | 1);
  DeviceArray<int> cells(std::vector<int>(threads, 1)), sum(1);
  sumPartOfBlock<<<1, threads>>>(cells.get(), 41, sum.get());
  expectEqual("sum", sum.read(), {41});
  sumOverwrittenCells<<<1, threads>>>(cells.get(), 23, sum.get());
  expectEqual("overwritten cells", sum.read(), {23});
  leaveWithSameTail<<<1, threads>>>(cells.get());
  expectEqual("same tail", cells.read(), want);
  return pass();
}
