// RUN: weft compile %s --emit llvm --block 256 | FileCheck %s --implicit-check-not=alloca

// CHECK-LABEL: define {{.*}} @local_matrix_lives_in_registers(
// CHECK-COUNT-64: phi float
// CHECK-COUNT-64: fmul contract
// CHECK-COUNT-64: store float
extern "C" __global__ void local_matrix_lives_in_registers(const float *a, float *c, int n) {
  float acc[8][8] = {};
  for (int k = 0; k < n; ++k)
    for (int i = 0; i < 8; ++i)
      for (int j = 0; j < 8; ++j)
        acc[i][j] += a[k + i] * a[n + k + j];
  for (int i = 0; i < 64; ++i)
    c[i] = acc[i / 8][i % 8];
}

// CHECK-LABEL: define {{.*}} @halving_tree_is_unrolled(
// CHECK-COUNT-8: call void @llvm.nvvm.barrier
// CHECK-NOT: !llvm.loop
extern "C" __global__ void halving_tree_is_unrolled(float *sums) {
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (threadIdx.x < step)
      sums[threadIdx.x] += sums[threadIdx.x + step];
    __syncthreads();
  }
}

// CHECK-LABEL: define {{.*}} @eight_trips_are_unrolled(
// CHECK-NOT: phi
// CHECK-COUNT-8: store float
extern "C" __global__ void eight_trips_are_unrolled(float *out) {
  for (int i = 0; i < 8; ++i)
    out[i] = i;
}

// CHECK-LABEL: define {{.*}} @nine_trips_stay_despite_the_pragma(
// CHECK: phi i32
// CHECK-NEXT: icmp
// CHECK: store float
// CHECK-NOT: store
// CHECK: !llvm.loop
extern "C" __global__ void nine_trips_stay_despite_the_pragma(float *out) {
#pragma unroll
  for (int i = 0; i < 9; ++i)
    out[i] = i;
}
