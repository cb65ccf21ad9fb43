// RUN: weft compile %s --kernel powers --emit llvm | FileCheck %s

// CHECK-LABEL: define
// CHECK-NOT:   @__weft_pow
// CHECK:       fmul double %[[X:.+]], %[[X]]
// CHECK-NOT:   @__weft_pow
// CHECK:       call {{.*}} @__weft_pow_f32(float {{.*}}, float 2.500000e+00)
__global__ void powers(double *wide, float *narrow) {
  *wide = pow(*wide, 2);
  *narrow = powf(*narrow, 2.5f);
}
