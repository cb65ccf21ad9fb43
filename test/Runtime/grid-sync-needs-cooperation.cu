// RUN: weftcc %s -o %t && env WEFT_NUM_THREADS=2 %t 2>&1 | FileCheck %s

#include <cooperative_groups.h>

__global__ void meet(bool onlyIfAllowed) {
  auto grid = cooperative_groups::this_grid();
  if (!onlyIfAllowed || grid.is_valid())
    grid.sync();
}

void show(const char *what) {
  fprintf(stderr, "%s: %s\n", what, cudaGetErrorName(cudaDeviceSynchronize()));
}

int main() {
  // CHECK: cooperative: cudaSuccess
  bool onlyIfAllowed = false;
  void *arguments[] = {&onlyIfAllowed};
  cudaLaunchCooperativeKernel(meet, 2, 64, arguments);
  show("cooperative");

  // CHECK-NEXT: guarded: cudaSuccess
  meet<<<10000, 64>>>(true);
  show("guarded");

  // CHECK-NEXT: called grid.sync(), but was not launched with cudaLaunchCooperativeKernel
  // CHECK-NEXT: plain: cudaErrorLaunchFailure
  meet<<<10000, 64>>>(false);
  show("plain");
}
