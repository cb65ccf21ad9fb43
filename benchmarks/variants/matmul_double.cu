// C = A * B for square, column-major matrices of doubles, through a template and a struct.
#include "../bench.h"

template <class T>
struct Matrix {
  T *data;
  int size;
  __device__ T &operator()(int row, int col) const { return data[col * size + row]; }
};

template <class T>
__global__ void multiply(Matrix<T> a, Matrix<T> b, Matrix<T> c) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  int col = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= c.size || col >= c.size)
    return;
  T sum = T(0);
  for (int i = 0; i < a.size; ++i)
    sum += a(row, i) * b(i, col);
  c(row, col) = sum;
}

int main(int argc, char **argv) {
  Benchmark bench("variants/matmul_double", argc, argv);
  const int n = bench.pick(45, 512, 2048);
  Input<double> a(n * n, 1), b(n * n, 2);
  Buffer<double> c(n * n);

  auto launch = [&] {
    dim3 block(16, 16), grid(blocksFor(n, 16), blocksFor(n, 16));
    multiply<double><<<grid, block>>>({a.get(), n}, {b.get(), n}, {c.get(), n});
  };
  auto expected = [&](size_t index) {
    size_t col = index / n, row = index % n;
    double sum = 0;
    for (int i = 0; i < n; ++i)
      sum += a[i * n + row] * b[col * n + i];
    return sum;
  };

  launch();
  bench.check("c", c, expected, 0, 1e-11);
  return bench.reportFlops(2.0 * n * n * n, launch);
}
