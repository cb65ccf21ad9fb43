// RUN: weft compile %s -I %{source}/test/programs/reduction --block 64 --no-alias | FileCheck %s
#include "spellings.cuh"

extern "C" {

// CHECK-LABEL:   @ordered
// CHECK-COUNT-3: "tt.reduce"
// CHECK:         (tensor<8x2xf32>) -> tensor<8xf32>
// CHECK:         tt.broadcast {{.+}} tensor<8x1xf32> -> tensor<8x8xf32>
__global__ void ordered(const float *in, float *out) {
  out[rank()] = butterfly(in[rank()], Add(), 8);
}

// CHECK-LABEL: @any_order
// CHECK:       "tt.reduce"
// CHECK-NEXT:  ^bb0
// CHECK-NEXT:  arith.maxnumf
// CHECK:       (tensor<64xf32>) -> f32
// CHECK-NOT:   "tt.reduce"
__global__ void any_order(const float *in, float *out) {
  __shared__ float s[64];
  out[rank()] = sequentialTree(s, in[rank()], Max());
}

// CHECK-LABEL: @prefix
// CHECK:       "tt.scan"({{.+}}) <{axis = 1
// CHECK:       (tensor<2x32xi32>) -> tensor<2x32xi32>
__global__ void prefix(const int *in, int *out) { out[rank()] = warpScan(in[rank()]); }
}
