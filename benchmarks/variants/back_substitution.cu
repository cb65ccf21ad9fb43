// Solves U * x = b from the last row up, with one thread for each right-hand side, stored as a row.
#include "../bench.h"

__global__ void solveUpper(const float *u, const float *rhs, float *solutions, int n, int count) {
  int id = blockIdx.x * blockDim.x + threadIdx.x;
  if (id >= count)
    return;
  const float *b = rhs + id * n;
  float *x = solutions + id * n;
  for (int i = n - 1; i >= 0; i--) {
    float known = 0.0f;
    for (int j = i + 1; j < n; j++)
      known += u[i * n + j] * x[j];
    x[i] = (b[i] - known) / u[i * n + i];
  }
}

int main(int argc, char **argv) {
  Benchmark bench("variants/back_substitution", argc, argv);
  const int n = bench.pick(23, 128, 256);
  const int count = bench.pick(141, 4000, 32768);
  // A dominant diagonal keeps the system well conditioned.
  std::vector<float> hostU = randomFloats(n * n, 1, -1.0f / n, 1.0f / n);
  for (int i = 0; i < n; ++i)
    hostU[i * n + i] += 1.5f;
  Input<float> b(count * n, 2);
  Buffer<float> u(hostU), x(b.size);

  auto launch = [&] {
    solveUpper<<<blocksFor(count, 128), 128>>>(u.get(), b.get(), x.get(), n, count);
  };
  auto expected = [&](size_t index) {
    int row = index % n;
    std::vector<double> solution(n);
    for (int i = n - 1; i >= row; --i) {
      double known = 0;
      for (int j = i + 1; j < n; ++j)
        known += hostU[i * n + j] * solution[j];
      solution[i] = (b[index - row + i] - known) / hostU[i * n + i];
    }
    return solution[row];
  };

  launch();
  bench.check("x", x, expected, 0, 1e-5);
  return bench.reportFlops(1.0 * n * n * count, launch);
}
