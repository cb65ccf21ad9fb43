// Forks or exits at the awkward moment that its argument names.

#include <cooperative_groups.h>

#include <atomic>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

__global__ void greet() { printf("hello\n"); }

__global__ void count(int *total) {
  atomicAdd(total, 1);
  cooperative_groups::this_grid().sync();
}

__global__ void spin(float *values, int trips) {
  for (int trip = 0; trip < trips; ++trip)
    values[threadIdx.x] = sinf(values[threadIdx.x]);
}

// On a CPU its blocks wait for each other, so it needs all of the pool's threads.
void countBlocks(const char *who) {
  int *total = nullptr, result = 0, blocks = 0;
  cudaDeviceGetAttribute(&blocks, cudaDevAttrMultiProcessorCount, 0);
  cudaMalloc(&total, sizeof result);
  cudaMemset(total, 0, sizeof result);
  void *arguments[] = {&total};
  cudaLaunchCooperativeKernel((void *)count, blocks, 1, arguments);
  cudaError_t status = cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost);
  printf("%s: %s %d\n", who, cudaGetErrorName(status), result);
  fflush(stdout);
}

void inChild() {
  if (fork() == 0) {
    countBlocks("child");
    exit(0);
  }
  int status = -1;
  wait(&status);
  printf("status %d\n", status);
}

int main(int, char **argv) {
  std::string moment = argv[1];
  if (moment == "fork-first") {
    inChild();
    countBlocks("parent");
  } else if (moment == "fork-later") {
    countBlocks("parent");
    greet<<<1, 1>>>();
    inChild();
    cudaDeviceSynchronize();
  } else if (moment == "fork-in-call") {
    static std::atomic<int> step = 0;
    std::thread other([] {
      auto pause = [](void *) {
        for (step = 1; step == 1;)
          usleep(1000);
      };
      cudaLaunchHostFunc(0, pause, nullptr);
    });
    while (step == 0)
      usleep(1000);
    inChild();
    step = 2;
    other.join();
    countBlocks("parent");
  } else {
    static float *values = nullptr;
    cudaMalloc(&values, 1024 * sizeof(float));
    spin<<<64, 32>>>(values, 1000);
    if (moment == "exit-busy")
      std::thread([] {
        for (int threads = 33;; threads = 33 + threads % 8)
          spin<<<64, threads>>>(values, 1000);
      }).detach();
    usleep(20000);
    printf("leaving\n");
  }
}
