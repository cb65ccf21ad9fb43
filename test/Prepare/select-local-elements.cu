// RUN: weft compile %s --emit llvm | FileCheck %s

template <int size>
__device__ void countKeys(const int *keys, int *out, int n) {
  int counts[size] = {};
  for (int i = 0; i < n; ++i)
    ++counts[keys[i]];
  *out = counts[threadIdx.x];
}

// CHECK-LABEL: define {{.*}} @sixteen_elements_become_selects(
// CHECK-NOT: alloca
// CHECK-COUNT-16: select
extern "C" __global__ void sixteen_elements_become_selects(const int *keys, int *out, int n) {
  countKeys<16>(keys, out, n);
}

// CHECK-LABEL: define {{.*}} @seventeen_stay_in_memory(
// CHECK: alloca [17 x i32]
extern "C" __global__ void seventeen_stay_in_memory(const int *keys, int *out, int n) {
  countKeys<17>(keys, out, n);
}

// CHECK-LABEL: define {{.*}} @unset_array_is_not_filled(
// CHECK: alloca [100 x i32]
// CHECK-NOT: store i32 0
// CHECK: ret void
extern "C" __global__ void unset_array_is_not_filled(int *values) {
  int scratch[100];
  scratch[values[0]] = 1;
  values[2] = scratch[values[1]];
}

// CHECK-LABEL: define {{.*}} @constant_table_is_not_copied(
// CHECK-NOT: alloca
// CHECK: getelementptr {{.*}} @__const
extern "C" __global__ void constant_table_is_not_copied(int *values) {
  int primes[] = {2, 3, 5, 7, 11, 13};
  *values = primes[*values];
}
