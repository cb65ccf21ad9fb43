// A kernel that is compiled from source can be launched from its manifest alone.
// RUN: weft compile %s --kernel read --block 1 -o %t.ttir
// RUN: tr -d ' \n' < %t.json | FileCheck %s
// CHECK:      "kind":"globals"
// CHECK-SAME: "globals_hex":"{{[0-9a-f]*}}2a000000{{[0-9a-f]*}}"
// CHECK-SAME: "globals_relocations":[{{[0-9]+}}]

__device__ int answer = 42;
__device__ int *pointer = &answer;

__global__ void read(int *result) { *result = *pointer; }
