// Patterns that must become few instructions, each beside a near miss.
// RUN: weft compile %s --emit module -o %t.weftmod
// DEFINE: %{kernel} = weft compile %t.weftmod --emit sass --block 128 --kernel

#include <cuda_fp16.h>

// RUN: %{kernel} wide --no-alias | FileCheck %s --check-prefix=WIDE
// WIDE: LDG.E.128.CONSTANT
// WIDE: STG.E.128
// RUN: %{kernel} wide | FileCheck %s --check-prefix=MAY-CHANGE
// MAY-CHANGE: LDG.E.128 R
__global__ void wide(const float4 *in, float4 *out) { out[threadIdx.x] = in[threadIdx.x]; }

// RUN: %{kernel} neighbours --align 16 | FileCheck %s --check-prefix=ALIGNED
// ALIGNED: LDG.E.64
// RUN: %{kernel} neighbours | FileCheck %s --check-prefix=UNALIGNED --implicit-check-not=LDG.E.64
// UNALIGNED: LDG.E R{{[0-9]+}}, [R{{[0-9]+}}.64+0x4]
__global__ void neighbours(float *x) { x[threadIdx.x] = x[2 * threadIdx.x] + x[2 * threadIdx.x + 1]; }

// RUN: %{kernel} fused | FileCheck %s --check-prefix=FUSED
// FUSED: FFMA R{{[0-9]+}}, {{.*}}|R{{[0-9]+}}|
__global__ void fused(float *x) { x[0] = x[1] - fabsf(x[2]) * x[3]; }
// RUN: %{kernel} separate | FileCheck %s --check-prefix=SEPARATE --implicit-check-not=FFMA
// SEPARATE: FMUL
// SEPARATE: FADD
__global__ void separate(float *x) { x[0] = __fadd_rn(x[1], __fmul_rn(x[2], x[3])); }

// RUN: %{kernel} byConstant | FileCheck %s --check-prefix=CONSTANT --implicit-check-not=MUFU
// CONSTANT: IMAD.WIDE
__global__ void byConstant(int *x) { *x /= 7; }
// RUN: %{kernel} byVariable | FileCheck %s --check-prefix=VARIABLE
// VARIABLE: MUFU.RCP
// VARIABLE-NOT: MUFU.RCP
__global__ void byVariable(int *x, int n) { *x = *x / n + *x % n; }

// RUN: %{kernel} atomics | FileCheck %s --check-prefix=ATOMICS
// ATOMICS-DAG: REDG.E.ADD.F32.FTZ.RN.STRONG.GPU
// ATOMICS-DAG: ATOMG.E.MAX.S32.STRONG.GPU
// ATOMICS-DAG: ATOMS.ADD
// ATOMICS-DAG: ATOMS.CAS
__global__ void atomics(float *sum, int *highest) {
  __shared__ int count;
  __shared__ float total;
  atomicAdd(sum, 1);
  atomicAdd(&total, atomicAdd(&count, atomicMax(highest, 3)));
}

// RUN: %{kernel} butterfly | FileCheck %s --check-prefix=BUTTERFLY
// BUTTERFLY: SHFL.BFLY PT, R{{[0-9]+}}, R{{[0-9]+}}, 0x4, 0x1f
__global__ void butterfly(int *x) { x[threadIdx.x] = __shfl_xor_sync(~0u, x[threadIdx.x], 4); }

// Each architecture's table has its own way to a minimum, a half and a parameter.
// RUN: %{kernel} differs | FileCheck %s --check-prefix=SM90
// SM90-DAG: VIMNMX {{.*}}UR
// SM90-DAG: F2FP.F16.F32.PACK_AB
// RUN: %{kernel} differs --target cuda:75 | FileCheck %s --check-prefix=SM75
// SM75-DAG: IMNMX {{.*}}c[0x0][0x170]
// SM75-DAG: F2F.F16.F32
// RUN: %{kernel} differs --target cuda:70 | FileCheck %s --check-prefix=SM70 --implicit-check-not=MNMX
// SM70: ISETP.LT
__global__ void differs(int *x, __half *h, int n) { *h = float(min(*x, n)); }

// RUN: %{kernel} drawsTicket | FileCheck %s --check-prefix=ONE-FOR-ALL
// ONE-FOR-ALL: POPC
// ONE-FOR-ALL: @P{{[0-6]}} ATOMG.E.ADD
// ONE-FOR-ALL: SHFL.IDX
__global__ void drawsTicket(int *next, int *out) { out[atomicAdd(next, 1)] = threadIdx.x; }

// RUN: %{kernel} drawsOwnTicket | FileCheck %s --check-prefix=EACH --implicit-check-not=VOTE
// EACH: ATOMG.E.ADD
__global__ void drawsOwnTicket(int *next, int *out) { out[atomicAdd(&next[threadIdx.x], 1)] = 1; }
