// PoCL is still compiling the kernel when `main` returns.
// RUN: rm -rf %t.pocl && weftcc %s -o %t
// RUN: env WEFT_BACKEND=opencl OCL_ICD_VENDORS=pocl.icd POCL_CACHE_DIR=%t.pocl %t | FileCheck %s
// Nor does the compiler need the program's own streams.
// RUN: rm -rf %t.cache && env WEFT_CACHE_DIR=%t.cache bash -c '%t <&- 2>&-' | FileCheck %s
// CHECK: hello

__global__ void greet() { printf("hello\n"); }

int main() { greet<<<1, 1>>>(); }
