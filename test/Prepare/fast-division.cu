// RUN: weft compile %s --kernel divide --use_fast_math --emit llvm | FileCheck %s

// CHECK: fdiv arcp contract float
// CHECK: fdiv float
// CHECK: fdiv contract double {{.*}}, 3.0
__global__ void divide(float *narrow, double *wide) {
  narrow[0] /= narrow[1];
  narrow[2] = __fdiv_rn(narrow[3], narrow[4]);
  *wide /= 3;
}
