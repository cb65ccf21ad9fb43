// What spares Triton work on layouts, when each lane has a hardware thread.
// RUN: weft compile %s --emit module -o %t.weftmod
// DEFINE: %{compile} = weft compile %t.weftmod --block 32,4 --align 16 --no-alias --emit ttir
// RUN: %{compile} --kernel narrow | FileCheck %s --check-prefix=NARROW
// RUN: %{compile} --kernel wide | FileCheck %s --check-prefix=WIDE

// NARROW: module attributes {weft.coalesced}
__global__ void narrow(const float *in, float *out) {
  int t = threadIdx.y * 32 + threadIdx.x;
  out[t] = __shfl_sync(~0u, in[t], 3);
}

// A wide access needs Triton to choose its layout. One that rows share is still made by all lanes.
// WIDE-NOT: weft.coalesced
// WIDE-COUNT-2: tt.load {{.*}} : tensor<128x4x!tt.ptr<f32>>
__global__ void wide(const float4 *in, const float4 *weights, float *out) {
  int t = threadIdx.y * 32 + threadIdx.x;
  float4 a = in[t], b = weights[threadIdx.x];
  out[t] = __shfl_sync(~0u, a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w, 3);
}
