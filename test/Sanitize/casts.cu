// A cast's type says how an access must be aligned, however the array was declared.
// RUN: weftcc --sanitize %s -o %t
// RUN: %t 0 0 2>&1 | FileCheck %s --check-prefix=FINE --implicit-check-not=error:
// RUN: not %t 1 0 2>&1 | FileCheck %s --check-prefix=POINTER
// RUN: not %t 0 2 2>&1 | FileCheck %s --check-prefix=REFERENCE
// FINE: done 4

template <class Wide>
__device__ Wide &widen(float &first) { return reinterpret_cast<Wide &>(first); }

__device__ float table[8] = {0, 0, 0, 4};

__global__ void copy(float *out, int written, int read) {
  __shared__ float tile[8];
  // REFERENCE: casts.cu:[[@LINE+1]]:{{.*}} error: misaligned read of 16 bytes
  float4 four = reinterpret_cast<float4 &>(table[read]);
  // POINTER: casts.cu:[[@LINE+1]]:{{.*}} error: misaligned write of 16 bytes
  *(float4 *)&tile[written] = four;
  *out = widen<float2>(tile[2]).y;
}

int main(int, char **argv) {
  float *out;
  cudaMallocManaged(&out, sizeof(float));
  copy<<<1, 1>>>(out, atoi(argv[1]), atoi(argv[2]));
  cudaDeviceSynchronize();
  printf("done %g\n", *out);
}
