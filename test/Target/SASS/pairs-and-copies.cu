// RUN: weft compile %s --emit module -o %t.weftmod
// DEFINE: %{kernel} = weft compile %t.weftmod --emit sass --block 128 --align 16 --no-alias --kernel
#include <cuda_bf16.h>
#include <cuda_fp16.h>

// RUN: %{kernel} dot | FileCheck %s --check-prefix=DOT --implicit-check-not=PRMT --implicit-check-not=HFMA2
// DOT: HFMA2
// DOT: BRA
__global__ void dot(const __half2 *x, __half2 *out, int n) {
  __half2 sum = out[threadIdx.x];
#pragma unroll 1
  for (int i = 0; i < n; ++i)
    sum = __hfma2(x[i], x[i + n], sum);
  out[threadIdx.x] = sum;
}

// RUN: %{kernel} scale | FileCheck %s --check-prefix=SCALE --implicit-check-not=PRMT
// SCALE: F2FP.BF16.F32.PACK_AB R{{[0-9]+}}, R{{[0-9]+}}, R
// SCALE: HFMA2.BF16_V2
// RUN: %{kernel} scale --target cuda:75 | FileCheck %s --check-prefix=SCALE75
// SCALE75-COUNT-2: FMUL
__global__ void scale(__nv_bfloat162 *x, const float2 *by) {
  x[threadIdx.x] = __hmul2(x[threadIdx.x], __float22bfloat162_rn(by[threadIdx.x]));
}

// RUN: %{kernel} stage | FileCheck %s --check-prefix=STAGE --implicit-check-not=SHFL
// STAGE: LDGSTS.E.BYPASS.128
// STAGE: W0:{{.*}} LDGDEPBAR
// STAGE: DEPBAR.LE SB0, 0x0
// STAGE: LDSM.16.MT88.2
// RUN: %{kernel} stage --target cuda:70 | FileCheck %s --check-prefix=STAGE70 --implicit-check-not=CALL
// STAGE70-DAG: STS.128
// STAGE70-DAG: SHFL
__global__ void stage(const int4 *from, unsigned *out) {
  __shared__ int4 rows[128];
  unsigned row = __cvta_generic_to_shared(&rows[threadIdx.x]), first, second;
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16; cp.async.wait_all;" ::"r"(row), "l"(from + threadIdx.x));
  __syncthreads();
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];" : "=r"(first), "=r"(second) : "r"(row));
  out[threadIdx.x] = first ^ second;
}

// The rare paths of divisions do not keep accesses apart.
// RUN: %{kernel} divide | FileCheck %s --check-prefix=DIVIDE
// DIVIDE: LDG.E.128
// DIVIDE-COUNT-4: FCHK
// DIVIDE: STG.E.128
__global__ void divide(float *x, float by) {
  for (int i = 0; i < 4; ++i)
    x[4 * threadIdx.x + i] /= by;
}

// RUN: not %{kernel} divide --candidate 5 2>&1 | FileCheck %s --check-prefix=CANDIDATE
// CANDIDATE: has no candidate 5; its last is 4
