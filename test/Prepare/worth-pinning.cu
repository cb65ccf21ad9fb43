// RUN: weft compile %s --emit module -o %t.weftmod
// RUN: tr -cd '[:print:]' < %t.weftmod | grep -o 'worth_pinning":[a-z]*' | FileCheck %s

// CHECK: false
// CHECK-NEXT: false
// CHECK-NEXT: true
// CHECK-NEXT: true
// CHECK-NEXT: false
// CHECK-NOT: worth
__global__ void blur(float *values, int count, int width, int radius, int bias) {
  for (int i = threadIdx.x; i < count; i += blockDim.x)
    for (int j = i - radius; j <= i + radius; ++j)
      values[i] += values[j % width] + bias;
}
