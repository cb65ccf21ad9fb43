// After an update that acquires or waits, memory that the kernel never writes may have changed.
// DEFINE: %{listing} = weft compile %s --emit sass --no-alias --block 32 -o - --kernel
// RUN: %{listing} acquires | FileCheck %s --implicit-check-not=CONSTANT
// RUN: %{listing} waits | FileCheck %s --implicit-check-not=CONSTANT
// RUN: %{listing} counts | FileCheck %s --check-prefix=READ-ONLY
// CHECK: LDG
// READ-ONLY: LDG{{.*}}CONSTANT

__global__ void acquires(int *flag, const int *data, int *out) {
  if (__atomic_exchange_n(flag, 0, __ATOMIC_ACQUIRE))
    *out = *data;
}

__global__ void waits(int *flag, const int *data, int *out) {
  while (atomicExch(flag, 0) == 0) {
  }
  *out = *data;
}

__global__ void counts(int *count, const int *data, int *out) { out[atomicAdd(count, 1)] = *data; }
