// DEFINE: %{fail} = not weft compile %s --emit opencl
// RUN: %{fail} --kernel wide --target opencl:no-double 2>&1 | FileCheck %s --check-prefix=DOUBLE
// RUN: %{fail} --kernel special --target opencl:no-double 2>&1 | FileCheck %s --check-prefix=SPECIAL
// RUN: %{fail} --kernel count --target opencl:no-atomics64 2>&1 | FileCheck %s --check-prefix=ATOMIC
// RUN: %{fail} --kernel timed 2>&1 | FileCheck %s --check-prefix=CLOCK
// RUN: %{fail} --kernel large --target opencl:local=4096 2>&1 | FileCheck %s --check-prefix=LOCAL
// RUN: %{fail} --kernel large --block 512 --target opencl:group=256 2>&1 \
// RUN:   | FileCheck %s --check-prefix=GROUP
// RUN: %{fail} --target opencl:windows=many 2>&1 | FileCheck %s --check-prefix=WORD
// RUN: %{fail} --target cuda:90 2>&1 | FileCheck %s --check-prefix=PAIR
// RUN: not weft compile %s --target opencl 2>&1 | FileCheck %s --check-prefix=PAIR
// RUN: weft compile %s --emit opencl --kernel large --target opencl:no-double,no-atomics64,local=8192

// GROUP: error: a block has 512 threads, but the OpenCL device's CL_DEVICE_MAX_WORK_GROUP_SIZE is 256
// WORD: error: unknown value 'opencl:windows=many' for '--target'
// PAIR: error: '--emit opencl' and an opencl target go together

// DOUBLE: errors.cu:[[@LINE+1]]:{{.*}} error: this needs 'double', but the OpenCL device lacks cl_khr_fp64
__global__ void wide(float *out) { *out *= 0.1; }

// SPECIAL: errors.cu:[[@LINE+1]]:{{.*}} error: 'erfinv' is computed in 'double'
__global__ void special(float *out) { *out = erfinvf(*out); }

// ATOMIC: errors.cu:[[@LINE+1]]:{{.*}} lacks cl_khr_int64_base_atomics
__global__ void count(unsigned long long *total) { atomicAdd(total, 1); }

// CLOCK: errors.cu:[[@LINE+1]]:{{.*}} error: this reads a clock, which OpenCL C does not have
__global__ void timed(long long *out) { *out = clock64(); }

// LOCAL: errors.cu:[[@LINE+1]]:{{.*}} uses 8192 bytes of shared memory, {{.*}} CL_DEVICE_LOCAL_MEM_SIZE is 4096
__global__ void large(int *out) {
  __shared__ int cells[2048];
  cells[threadIdx.x] = 1;
  out[0] = cells[out[1]];
}
