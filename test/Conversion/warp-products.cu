// A warp's product is one batched `tt.dot` for each 8 columns, unless sums must keep their order.
// RUN: weft compile %s --emit module -o %t.weftmod
// RUN: weft compile %t.weftmod --block 128 --emit ttir \
// RUN:   | FileCheck %s --implicit-check-not=tt.dot --implicit-check-not=tt.gather
// RUN: weft compile %t.weftmod --block 128 --fp-order=strict --emit ttir \
// RUN:   | FileCheck %s --check-prefix=STRICT --implicit-check-not=tt.dot

#include <mma.h>
using namespace nvcuda::wmma;

// CHECK-COUNT-2: tt.dot {{.*}} tensor<4x16x16xf16> * tensor<4x16x8xf16> -> tensor<4x16x8xf32>
// STRICT: math.fma
__global__ void multiply(const __half *a, const __half *b, float *product) {
  int start = threadIdx.x / 32 * 256;
  fragment<matrix_a, 16, 16, 16, __half, row_major> left;
  fragment<matrix_b, 16, 16, 16, __half, col_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0);
  load_matrix_sync(left, a + start, 16);
  load_matrix_sync(right, b + start, 16);
  mma_sync(sum, left, right, sum);
  store_matrix_sync(product + start, sum, 16, mem_row_major);
}
