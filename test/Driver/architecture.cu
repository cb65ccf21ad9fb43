// CUB's host code picks its tuning by `ptxVersion`, and its kernels by `__CUDA_ARCH__`.
// RUN: weftcc %s -o %t && %t | FileCheck %s -DARCH=80
// RUN: weftcc -arch=sm_90 %s -o %t && %t | FileCheck %s -DARCH=90
// RUN: weftcc -arch=sm_70 -rdc=true %s -o %t && %t | FileCheck %s -DARCH=70
// CHECK: host [[ARCH]]
// CHECK: device [[ARCH]]0
#include <cstdio>

__global__ void report() {
#ifdef __CUDA_ARCH__
  printf("device %d\n", __CUDA_ARCH__);
#endif
}

int main() {
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, report);
  printf("host %d\n", attributes.ptxVersion);
  report<<<1, 1>>>();
  return cudaDeviceSynchronize();
}
