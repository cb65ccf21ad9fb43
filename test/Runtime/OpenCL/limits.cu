// RUN: weftcc %s -o %t
// RUN: env DISGUISE_NAME=small DISGUISE_GROUP=256 DISGUISE_LOCAL=32768 DISGUISE_UNITS=2 \
// RUN:   DISGUISE_ALLOCATION=1048576 DISGUISE_MEMORY=2000000 DISGUISE_WITHOUT=cl_khr_fp64 \
// RUN:   %t 2>&1 | FileCheck %s

__global__ void single(float *values) { values[threadIdx.x] *= 2; }

__global__ void precise(double *values) { values[threadIdx.x] *= 3; }

#include <cooperative_groups.h>

__global__ void isCooperative(float *flag) { *flag = cooperative_groups::this_grid().is_valid(); }

void show(cudaError_t status) {
  printf("%s\n", cudaGetErrorName(status));
  fflush(stdout);
  cudaGetLastError();
}

int main() {
  // CHECK: cannot allocate 2000000 bytes: the limit for one allocation on 'small' is 1048063
  // CHECK-SAME: CL_DEVICE_MAX_MEM_ALLOC_SIZE
  // CHECK-NEXT: cudaErrorMemoryAllocation
  // CHECK-NEXT: cudaSuccess
  // CHECK-NEXT: cannot allocate 1000000 bytes: 'small' has 2000000 (CL_DEVICE_GLOBAL_MEM_SIZE)
  // CHECK-NEXT: cudaErrorMemoryAllocation
  float *values, *more;
  show(cudaMalloc(&values, 2000000));
  show(cudaMalloc(&values, 1000000));
  show(cudaMalloc(&more, 1000000));

  // CHECK-NEXT: cannot launch kernel 'single(float*)' with a block of 16,17,1 threads
  // CHECK-NEXT: on 'small' are 256 threads (CL_DEVICE_MAX_WORK_GROUP_SIZE)
  // CHECK-NEXT: cudaErrorInvalidConfiguration
  single<<<1, dim3(16, 17)>>>(values);
  show(cudaGetLastError());

  // CHECK-NEXT: and 32769 bytes of shared memory
  // CHECK-NEXT: 32768 bytes of shared memory (CL_DEVICE_LOCAL_MEM_SIZE)
  // CHECK-NEXT: cudaErrorInvalidValue
  single<<<1, 256, 32769>>>(values);
  show(cudaGetLastError());

  // CHECK-NEXT: needs forward progress between work-groups, which OpenCL does not guarantee
  // CHECK-NEXT: cudaErrorNotSupported
  // CHECK-NEXT: cudaSuccess
  void *arguments[] = {&values};
  show(cudaLaunchCooperativeKernel(single, 2, 256, arguments));
  show(cudaLaunchCooperativeKernel(single, 1, 256, arguments));

  // CHECK-NEXT: pass the one that cudaHostGetDevicePointer gives
  // CHECK-NEXT: cudaErrorInvalidDevicePointer
  alignas(16) static float registered[256];
  cudaHostRegister(registered, sizeof registered, cudaHostRegisterMapped);
  single<<<1, 256>>>(registered);
  show(cudaGetLastError());

  // CHECK: cudaErrorInvalidDevicePointer
  // CHECK-NEXT: cooperative: 0
  float *flag = registered;
  arguments[0] = &flag;
  show(cudaLaunchCooperativeKernel(isCooperative, 1, 1, arguments));
  isCooperative<<<1, 1>>>(values);
  cudaMemcpy(registered, values, sizeof(float), cudaMemcpyDeviceToHost);
  printf("cooperative: %g\n", registered[0]);

  // None of those has harmed the device, and a file may have kernels that the device cannot run.
  // CHECK-NEXT: cudaSuccess
  single<<<1, 256>>>(values);
  show(cudaDeviceSynchronize());

  // CHECK-NEXT: limits.cu:8:{{[0-9]+}}: error: {{.*}}cl_khr_fp64
  // CHECK: cannot compile kernel 'precise(double*)'
  // CHECK: cudaErrorNoKernelImageForDevice
  precise<<<1, 256>>>(reinterpret_cast<double *>(values));
  show(cudaDeviceSynchronize());
}
