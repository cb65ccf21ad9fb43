// What one launch of an already compiled kernel costs. The kernel does next to nothing, so the time
// of a long batch, up to the end of its last kernel, is the runtime's and the driver's.
#include "../bench.h"

#include <chrono>

__global__ void accumulate(int *total, const int *step, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    total[i] += step[i];
}

int main(int argc, char **argv) {
  Benchmark bench("overhead/warm_launch", argc, argv);
  const int launches = bench.pick(10, 2000, 2000), batches = 11, count = 32;
  Input<int> step(count, 1, 1, 100);
  Buffer<int> total(count);

  std::vector<double> times;
  for (int batch = 0; batch < batches; ++batch) {
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < launches; ++i)
      accumulate<<<1, count>>>(total.get(), step.get(), count);
    CUDA(cudaDeviceSynchronize());
    std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
    times.push_back(elapsed.count() / launches);
  }
  bench.check("total", total, [&](size_t i) { return step[i] * launches * batches; });

  // The median leaves out the first batch, which compiles the kernel.
  std::sort(times.begin(), times.end());
  std::printf("{\"name\":\"overhead/warm_launch\",\"ms\":%.6g}\n", times[batches / 2]);
}
