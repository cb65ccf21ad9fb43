// gdb finds the source though the program is built from a relative path, and run elsewhere.
// RUN: cd %S && weftcc -g debugger.cu -o %t && weftcc -g --sanitize debugger.cu -o %t.sanitized
// DEFINE: %{gdb} = gdb -nx -batch -iex 'set debuginfod enabled off' -ex 'tcatch load kernel' -ex run
// RUN: cd / && %{gdb} -ex 'break debugger.cu:9' -ex continue -ex backtrace %t 2>&1 | FileCheck %s
// RUN: %{gdb} -ex 'break debugger.cu:9' -ex continue -ex backtrace %t.sanitized 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,CALLER

__device__ void scale(float *value) {
  *value = *value * 3 + 1;
}

__global__ void scaleAll(float *values) {
  scale(&values[threadIdx.x]);
}

// CHECK: Breakpoint 2{{[,.].*}} scale{{.*}}debugger.cu:9
// CHECK-NEXT: 9 *value = *value * 3 + 1;
// CALLER: #1 {{.*}}scaleAll{{.*}}debugger.cu:13
// CHECK: main () at debugger.cu:[[@LINE+4]]
int main() {
  float *values = nullptr;
  cudaMalloc(&values, 32 * sizeof(float));
  scaleAll<<<1, 32>>>(values);
}
