// RUN: split-file %s %t
// DEFINE: %{name} = none
// DEFINE: %{refuse} = not weft compile %t/%{name}.cu --emit llvm 2>&1 | FileCheck %t/%{name}.cu

//--- function.cu
// REDEFINE: %{name} = function
// RUN: %{refuse}
__device__ int elsewhere(int);
// CHECK: function.cu:[[@LINE+1]]:{{.*}} error: undefined device function 'elsewhere(int)'
__device__ int helper(int x) { return elsewhere(x); }
// CHECK: function.cu:[[@LINE+1]]:{{.*}} note: called from 'kernel' here
__global__ void kernel(int *out) { *out = helper(1); }

//--- variable.cu
// REDEFINE: %{name} = variable
// RUN: %{refuse}
extern __device__ int elsewhere;
// CHECK: variable.cu:[[@LINE+1]]:{{.*}} error: undefined device variable 'elsewhere'
__global__ void kernel(int *out) { *out = elsewhere; }

//--- initializer.cu
// REDEFINE: %{name} = initializer
// RUN: %{refuse}
extern __device__ int elsewhere;
// CHECK: error: device variable 'pointer' is initialized with the address of something that has no
__device__ int *pointer = &elsewhere;
__global__ void kernel() { *pointer = 1; }

//--- alloca.cu
// REDEFINE: %{name} = alloca
// RUN: %{refuse}
__global__ void kernel(int *values) {
  // CHECK: alloca.cu:[[@LINE+1]]:{{.*}} error: an array whose size is not a constant is not
  int *scratch = (int *)__builtin_alloca(values[0]);
  scratch[values[1]] = 1;
  values[3] = scratch[values[2]];
}

//--- wide.cu
// REDEFINE: %{name} = wide
// RUN: %{refuse}
// CHECK: wide.cu:[[@LINE+1]]:{{.*}} error: this operation on a 128-bit integer is not supported
__global__ void kernel(__int128 *p) { p[3] = __builtin_mul_overflow(p[0], p[1], p + 2); }

//--- builtin.cu
// REDEFINE: %{name} = builtin
// RUN: %{refuse}
// CHECK: builtin.cu:[[@LINE+1]]:{{.*}} error: the builtin 'llvm.nvvm.read.ptx.sreg.pm0' is not
__global__ void kernel(int *out) { *out = __nvvm_read_ptx_sreg_pm0(); }

//--- shared.cu
// REDEFINE: %{name} = shared
// RUN: %{refuse}
// CHECK: shared.cu:[[@LINE+1]]: error: kernel uses 49156 bytes of static shared memory
__global__ void kernel(int *out) {
  __shared__ int tile[12289];
  *out = tile[threadIdx.x];
}

//--- size.cu
// REDEFINE: %{name} = size
// RUN: %{refuse}
template <int depth>
__device__ void branch(volatile int *out) {
  if constexpr (depth > 0) {
    branch<depth - 1>(out);
    branch<depth - 1>(out);
  }
  *out = depth;
}
// CHECK: size.cu:[[@LINE+1]]: error: kernel has more than 500000 instructions
__global__ void kernel(int *out) { branch<40>(out); }

//--- recursion.cu
// REDEFINE: %{name} = recursion
// RUN: %{refuse}
__device__ int walk(int depth) {
  // CHECK: recursion.cu:[[@LINE+1]]:{{.*}} error: a barrier or warp operation in a recursive
  __syncthreads();
  return depth ? walk(depth - 1) * walk(depth - 2) : 2;
}
__global__ void kernel(int *out) { *out = walk(*out); }

//--- ptx-opcode.cu
// REDEFINE: %{name} = ptx-opcode
// RUN: %{refuse}
// CHECK: ptx-opcode.cu:[[@LINE+1]]:{{.*}} error: PTX instruction 'wgmma.fence.sync.aligned' is not
__global__ void kernel() { asm volatile("wgmma.fence.sync.aligned;"); }

//--- ptx-modifier.cu
// REDEFINE: %{name} = ptx-modifier
// RUN: %{refuse}
// CHECK: error: PTX instruction 'add.rz.f32' is not supported: '.rz' is not implemented
__global__ void kernel(float *x) { asm("add.rz.f32 %0, %0, %0;" : "+f"(*x)); }

//--- ptx-register.cu
// REDEFINE: %{name} = ptx-register
// RUN: %{refuse}
// CHECK: error: PTX instruction 'mov.u32' is not supported: '%pm0' is not a register that Weft
__global__ void kernel(int *x) { asm("mov.u32 %0, %%pm0;" : "=r"(*x)); }

//--- ptx-syntax.cu
// REDEFINE: %{name} = ptx-syntax
// RUN: %{refuse}
// CHECK: ptx-syntax.cu:[[@LINE+1]]:{{.*}} error: cannot parse the PTX statement 'ld.u32
__global__ void kernel(int *x) { asm("ld.u32 %0, [%1;" : "=r"(*x) : "l"(x)); }
