// NVIDIA's runtime can be in the same process, so Weft neither needs nor offers any of its symbols.

// RUN: weftcc -c %s -o %t.o
// RUN: llvm-nm --extern-only %t.o | FileCheck %s --implicit-check-not=" cuda" --implicit-check-not=" __cuda"
// RUN: llvm-nm --dynamic --defined-only %{build}/lib/libweftrt.so | not grep -v " weft_"

// CHECK: U weft___cudaAddModule
// CHECK: U weft_cudaLaunchKernel
// CHECK: U weft_cudaMemcpyToSymbol

__device__ int variable;
__global__ void kernel() { ++variable; }

void launch(int value) {
  cudaMemcpyToSymbol(variable, &value, sizeof value);
  kernel<<<1, 1>>>();
}
