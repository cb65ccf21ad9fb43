// Trees, ladders and scans. Each takes the calling thread's value and returns what that thread
// ends with; only some threads' results are whole.
#pragma once

constexpr unsigned allLanes = 0xffffffff;

__device__ inline int rank() { return threadIdx.y * blockDim.x + threadIdx.x; }
__device__ inline int blockSize() { return blockDim.x * blockDim.y; }

struct Add {
  template <class T>
  __host__ __device__ T operator()(T a, T b) const {
    return a + b;
  }
};
struct Max {
  template <class T>
  __host__ __device__ T operator()(T a, T b) const {
    return a > b ? a : b;
  }
  __host__ __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

template <class T, class Op>
__device__ T sequentialTree(T *s, T value, Op op) {
  int t = rank();
  s[t] = value;
  __syncthreads();
  for (int stride = blockSize() / 2; stride > 0; stride >>= 1) {
    if (t < stride)
      s[t] = op(s[t], s[t + stride]);
    __syncthreads();
  }
  return s[0];
}

// Finds the least of up to 128.
template <class T>
__device__ T conditionalTree(T *s, T value) {
  int t = rank();
  s[t] = value;
  __syncthreads();
  for (int stride = 64; stride > 0; stride >>= 1) {
    if (t < stride && t + stride < blockSize() && s[t] > s[t + stride])
      s[t] = s[t + stride];
    __syncthreads();
  }
  return s[0];
}

// Takes any number of threads.
template <class T, class Op>
__device__ T interleavedTree(T *s, T value, Op op) {
  int t = rank();
  s[t] = value;
  __syncthreads();
  for (int stride = 1; stride < blockSize(); stride *= 2) {
    int index = 2 * stride * t;
    if (index + stride < blockSize())
      s[index] = op(s[index], s[index + stride]);
    __syncthreads();
  }
  return s[0];
}

template <class T, class Op>
__device__ T downLadder(T value, Op op) {
  for (int offset = 16; offset > 0; offset /= 2)
    value = op(value, __shfl_down_sync(allLanes, value, offset));
  return value;
}

template <class T, class Op>
__device__ T butterfly(T value, Op op, int width = 32) {
  for (int mask = 1; mask < width; mask *= 2)
    value = op(value, __shfl_xor_sync(allLanes, value, mask));
  return value;
}

// Thread 0 gets the result.
template <class T, class Op>
__device__ T twoLevels(T *s, T value, Op op, T filler) {
  int lane = rank() % 32, warp = rank() / 32;
  value = downLadder(value, op);
  if (lane == 0)
    s[warp] = value;
  __syncthreads();
  value = rank() < blockSize() / 32 ? s[lane] : filler;
  return warp == 0 ? downLadder(value, op) : value;
}

template <class T>
__device__ T warpScan(T value) {
  for (int offset = 1; offset < 32; offset *= 2) {
    T below = __shfl_up_sync(allLanes, value, offset);
    if (rank() % 32 >= offset)
      value += below;
  }
  return value;
}

// Alternates between the two halves of `s`.
template <class T>
__device__ T hillisSteele(T *s, T value) {
  int t = rank(), n = blockSize(), from = 0;
  s[t] = value;
  __syncthreads();
  for (int offset = 1; offset < n; offset *= 2) {
    s[n - from + t] = t >= offset ? s[from + t] + s[from + t - offset] : s[from + t];
    from = n - from;
    __syncthreads();
  }
  return s[from + t];
}
