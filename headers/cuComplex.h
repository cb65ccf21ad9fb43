/*===- cuComplex.h - Complex numbers for C, C++ and CUDA -------------------===*/
#ifndef CU_COMPLEX_H_
#define CU_COMPLEX_H_

#include "vector_functions.h"

#include <math.h>

typedef float2 cuFloatComplex;
typedef double2 cuDoubleComplex;
typedef cuFloatComplex cuComplex;

/* `f` is the suffix of a function's name for the type `Real`. */
#define __WEFT_COMPLEX(Complex, Real, f)                                                           \
  __WEFT_HOST_DEVICE Complex make_##Complex(Real real, Real imaginary) {                           \
    return make_##Real##2(real, imaginary);                                                        \
  }                                                                                                \
  __WEFT_HOST_DEVICE Real cuCreal##f(Complex a) { return a.x; }                                    \
  __WEFT_HOST_DEVICE Real cuCimag##f(Complex a) { return a.y; }                                    \
  __WEFT_HOST_DEVICE Real cuCabs##f(Complex a) { return hypot##f(a.x, a.y); }                      \
  __WEFT_HOST_DEVICE Complex cuConj##f(Complex a) { return make_##Complex(a.x, -a.y); }            \
  __WEFT_HOST_DEVICE Complex cuCadd##f(Complex a, Complex b) {                                     \
    return make_##Complex(a.x + b.x, a.y + b.y);                                                   \
  }                                                                                                \
  __WEFT_HOST_DEVICE Complex cuCsub##f(Complex a, Complex b) {                                     \
    return make_##Complex(a.x - b.x, a.y - b.y);                                                   \
  }                                                                                                \
  __WEFT_HOST_DEVICE Complex cuCmul##f(Complex a, Complex b) {                                     \
    return make_##Complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                           \
  }                                                                                                \
  __WEFT_HOST_DEVICE Complex cuCfma##f(Complex a, Complex b, Complex c) {                          \
    return make_##Complex(a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x);               \
  }                                                                                                \
  /* Both operands are scaled first, so that the divisor's square stays in range. */               \
  __WEFT_HOST_DEVICE Complex cuCdiv##f(Complex a, Complex b) {                                     \
    Real scale = 1 / (fabs##f(b.x) + fabs##f(b.y));                                                \
    Complex unit = make_##Complex(b.x * scale, -b.y * scale);                                      \
    Complex product = cuCmul##f(make_##Complex(a.x * scale, a.y * scale), unit);                   \
    Real square = unit.x * unit.x + unit.y * unit.y;                                               \
    return make_##Complex(product.x / square, product.y / square);                                 \
  }
__WEFT_COMPLEX(cuFloatComplex, float, f)
__WEFT_COMPLEX(cuDoubleComplex, double, )
#undef __WEFT_COMPLEX

__WEFT_HOST_DEVICE cuComplex make_cuComplex(float real, float imaginary) {
  return make_float2(real, imaginary);
}
__WEFT_HOST_DEVICE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) {
  return make_double2(a.x, a.y);
}
__WEFT_HOST_DEVICE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) {
  return make_float2((float)a.x, (float)a.y);
}

#endif
