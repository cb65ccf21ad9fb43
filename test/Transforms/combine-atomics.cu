// DEFINE: %{lower} = weft compile %s --block 256 --small-grid --emit ttir -o %t.ttir
// RUN: %{lower} --kernel sum && FileCheck %s --check-prefix=ONE < %t.ttir
// RUN: %{lower} --kernel sum --fp-order=strict && FileCheck %s --check-prefix=EACH < %t.ttir
// RUN: %{lower} --kernel takeTickets && FileCheck %s --check-prefix=EACH < %t.ttir
// RUN: %{lower} --kernel countByKey && FileCheck %s --check-prefix=EACH < %t.ttir

// ONE: tt.reduce
// ONE: tt.atomic_rmw
// EACH-NOT: tt.reduce
// EACH: tt.atomic_rmw

__global__ void sum(const float *x, float *total) { atomicAdd(total, x[threadIdx.x]); }

__global__ void takeTickets(int *next, int *tickets) { tickets[threadIdx.x] = atomicAdd(next, 1); }

__global__ void countByKey(const int *keys, int *counts) { atomicAdd(counts + keys[threadIdx.x], 1); }
