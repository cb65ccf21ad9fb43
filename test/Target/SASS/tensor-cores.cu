// RUN:  weft compile %s --emit module -o %t.weftmod
// RUN: weft compile %t.weftmod --emit sass | FileCheck %s --check-prefix=SM90 --implicit-check-not=HMMA
// RUN: weft compile %t.weftmod --emit sass --target cuda:75 | FileCheck %s --check-prefix=SM75
// RUN: weft compile %t.weftmod --emit sass --target cuda:70 | FileCheck %s --check-prefix=SM70 --implicit-check-not=HMMA

#include <mma.h>

using namespace nvcuda::wmma;

__global__ void multiply(const __half *a, const __half *b, float *c) {
  fragment<matrix_a, 16, 16, 16, __half, row_major> left;
  fragment<matrix_b, 16, 16, 16, __half, col_major> right;
  fragment<accumulator, 16, 16, 16, float> sums;
  load_matrix_sync(left, a, 16);
  load_matrix_sync(right, b, 16);
  fill_fragment(sums, 0);
  // SM90-COUNT-2: HMMA.16816.F32 R{{[0-9]+}}, R{{[0-9]+}}, R{{[0-9]+}}, RZ
  // SM75-COUNT-4: HMMA.1688.F32
  // SM70: SHFL
  mma_sync(sums, left, right, sums);
  store_matrix_sync(c, sums, 16, mem_row_major);
}
