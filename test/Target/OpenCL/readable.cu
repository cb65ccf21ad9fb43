// RUN: weft compile %s --emit opencl --block 64 -o %t
// RUN: clang -cl-std=CL1.2 -fsyntax-only -Werror %t/*.cl
// RUN: cat %t/rowSums.cl %t/search.cl %t/swapped.cl %t/wraps.cl %t/reverse.cl %t/pun.cl \
// RUN:   %t/dot.cl | FileCheck %s

// CHECK:      // rowSums(float const*, float*, int, int, int)
// CHECK:      local size = blockDim, and global size = gridDim * blockDim
// CHECK:      argument 2 (rows) = CUDA parameter 3
// CHECK:      blockDim is (64, 1, 1)
// CHECK-NOT:  static
// CHECK:      __kernel void rowSums(__global const float *in, __global float *out, int rows, int cols)
// CHECK-NEXT:   int row = {{.*}}get_group_id(0){{.*}}get_local_id(0);
// CHECK-NEXT:   if (row < rows) {
// CHECK:          float sum = 0.0f;
// CHECK-NEXT:     for (int col = 0; col < cols; ++col) {
// CHECK-NEXT:       float value = in[{{.*}} + col];
// CHECK-NEXT:       sum = fma(value, value, sum);
// CHECK-NEXT:     }
// CHECK-NEXT:     out[row] = sum;
__global__ void rowSums(const float *in, float *out, int unused, int rows, int cols) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < rows) {
    float sum = 0;
    for (int col = 0; col < cols; ++col) {
      float value = in[row * cols + col];
      sum += value * value;
    }
    out[row] = sum;
  }
}

// CHECK-LABEL: __kernel void search
// CHECK:       while (low < high) {
__global__ void search(const int *table, int high, int key, int *out) {
  int low = 0;
  while (low < high) {
    int middle = (low + high) / 2;
    if (table[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  *out = low;
}

// Variables that exchange their values need a copy.
// CHECK-LABEL: __kernel void swapped
// CHECK:       int [[COPY:next_[a-z0-9]+]] =
// CHECK:       = [[COPY]];
__global__ void swapped(int *out, int a, int b) {
  while (a < out[b]) {
    int old = a;
    a = b;
    b = old;
  }
  *out = a;
}

// Signed overflow is undefined in OpenCL C too.
// CHECK-LABEL: __kernel void wraps
// CHECK:       seed * 31u + 7u
__global__ void wraps(unsigned *out, unsigned seed) { *out = seed * 31 + 7; }

// CHECK-LABEL: __kernel void reverse
// CHECK:       __local float staged[256]
// CHECK:       float4 [[QUAD:[a-z0-9]+]] = *(__global const float4 *)&in[
// CHECK:       (float4)([[QUAD]].x, [[QUAD]].y, [[QUAD]].z, [[QUAD]].w)
__global__ void reverse(const float4 *__restrict__ in, float4 *__restrict__ out) {
  __shared__ float4 staged[64];
  staged[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = staged[63 - threadIdx.x];
}

// CHECK:       typedef float __attribute__((may_alias)) any_float;
// CHECK-LABEL: __kernel void pun(__global any_float *real, __global any_int *whole)
__global__ void pun(float *real, int *whole) {
  *whole = 1;
  *real += 2;
}

// CHECK-LABEL: __kernel void dot_(
// CHECK:       *global_
// CHECK-NEXT:  *kernel_
// CHECK-NEXT:  int half_
// CHECK-NEXT:  int uint_
// CHECK-NEXT:  int CLK_LOCAL_MEM_FENCE_
// CHECK-NEXT:  int weft_lane_
// CHECK-NEXT:  int gr____e
// CHECK:       __local int local_[64]
// CHECK:       for (int constant_ = 0;
__global__ void dot(int *global, const int *kernel, int half, int uint, int CLK_LOCAL_MEM_FENCE,
                    int weft_lane, int größe) {
  __shared__ int local[64];
  local[threadIdx.x] = __shfl_sync(~0u, kernel[threadIdx.x], weft_lane);
  __syncthreads();
  for (int constant = 0; constant < half; ++constant)
    global[constant] = min(local[uint + constant], CLK_LOCAL_MEM_FENCE * größe);
}
