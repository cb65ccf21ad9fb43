// An update in inline assembly runs in every hardware thread that holds its operands, so those must
// not come from an exchange between lanes.
// RUN: weft compile %s --block 64 --kernel summed | FileCheck %s --check-prefix=SUMMED
// RUN: weft compile %s --block 64 --kernel counted | FileCheck %s --check-prefix=COUNTED

__shared__ int total;

// SUMMED-NOT: red.shared
// SUMMED: tt.atomic_rmw add
__global__ void summed(int *values) {
  atomicAdd(&total, __shfl_sync(~0u, values[threadIdx.x], 0));
  __syncthreads();
  values[threadIdx.x] = total;
}

// COUNTED: red.shared.add
__global__ void counted(int *values) {
  atomicAdd(&total, values[threadIdx.x]);
  __syncthreads();
  values[threadIdx.x] = __shfl_sync(~0u, total + threadIdx.x, 0);
}
