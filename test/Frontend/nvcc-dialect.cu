// What nvcc accepts and Clang by itself would not.
// RUN: weftcc -c %s -o %t.o 2>&1 | count 0

// clang-format off
#include <vector>

template <int Count> __global__ void kernel(int *) {}
template <int Count> constexpr int same = Count;

template <typename T> struct Box;
template <typename T> int operator<<(int, Box<T>);
template <typename T> struct Box { friend int operator<< <T>(int, Box<T>); };

// Text keeps its spaces.
static_assert("<< <"[2] == ' ' && R"(">> >)"[3] == ' ');

void launchWithSpaces(int *p) {
  kernel<1> << <1, 32 >> > (p);
  kernel<2> < < < 1, 32 > > > (p);
  kernel<3><<<1, 32>> >(p);
  kernel<4><<<1, same<32> >>>(p);
  std::vector<std::vector<std::vector<int>> > nested;
}

void narrow(int n) {
  register int half = n / 2;
  dim3 grid = {n, half, 1};
}

__global__ void lonePercent(unsigned *p) {
  asm("mov.u32 %0, %laneid;" : "=r"(p[0]));
  asm("mov.u32 %0, %%laneid;" : "=r"(p[1]));
}

// Only a file that needs CUDA 11's `texture<>` loses the name.
struct texture {};

__global__ void overlooked(int *p) {
  __device__ __shared__ int cell;
#pragma unroll 4 // No loop follows.
  *p = cell;
}
