//===- Functions.h - The math functions, as IR ----------------------------===//
//
// Each takes float or double lanes unless its name ends in F32 or F64. A float function that is
// hard to get right in its own precision works in double, and rounds once at the end.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "weft/Math/Lanes.h"

namespace weft::math {

// Exponential.cpp
Lanes exp(Lanes x);
Lanes exp2(Lanes x);
Lanes exp10F32(Lanes x);
Lanes expm1F32(Lanes x);
Lanes sinhF32(Lanes x);
Lanes coshF32(Lanes x);
Lanes tanh(Lanes x);
/// For |x| up to 0.6.
Lanes tanhNearZero(Lanes x);
/// e to the power `x + correction`, where the correction is a rounding error of `x`.
Lanes expCorrected(Lanes x, Lanes correction);
/// 2 to the power `x`, a double that may be more precise than a float, as a float.
Lanes exp2ToSingle(Lanes x);

// Logarithm.cpp
Lanes log(Lanes x);
Lanes log2(Lanes x);
Lanes log10(Lanes x);
Lanes log1p(Lanes x);
Lanes asinhF32(Lanes x);
Lanes acoshF32(Lanes x);
Lanes atanhF32(Lanes x);
Lanes pow(Lanes x, Lanes y);
Lanes cbrtF32(Lanes x);
Lanes rcbrtF32(Lanes x);

// Trigonometric.cpp
Lanes sin(Lanes x);
Lanes cos(Lanes x);
Lanes tanF32(Lanes x);
Lanes tanF64(Lanes x);
/// For the scalars that those leave to the C library.
Lanes sinOfHuge(Lanes x);
Lanes cosOfHuge(Lanes x);
Lanes tanOfHuge(Lanes x);
Lanes sinpi(Lanes x);
Lanes cospi(Lanes x);
Lanes asinF32(Lanes x);
Lanes acosF32(Lanes x);
Lanes atanF32(Lanes x);
Lanes atan2F32(Lanes y, Lanes x);

// DoublePrecision.cpp
Lanes exp10F64(Lanes x);
Lanes expm1F64(Lanes x);
Lanes sinhF64(Lanes x);
Lanes coshF64(Lanes x);
Lanes asinhF64(Lanes x);
Lanes acoshF64(Lanes x);
Lanes atanhF64(Lanes x);
Lanes cbrtF64(Lanes x);
Lanes rcbrtF64(Lanes x);
Lanes atanF64(Lanes x);
Lanes asinF64(Lanes x);
Lanes acosF64(Lanes x);

Lanes hypotF64(Lanes x, Lanes y);
Lanes rhypotF64(Lanes x, Lanes y);
Lanes atan2F64(Lanes y, Lanes x);
/// For scalars of either type.
Lanes fmodByLoop(Lanes x, Lanes y);
Lanes remainderByLoop(Lanes x, Lanes y);

// Special.cpp
Lanes erfF32(Lanes x);
Lanes erfcF32(Lanes x);
Lanes erfcxF32(Lanes x);
Lanes normcdfF32(Lanes x);
/// Roughly the t >= 0 at which erf is `p` and erfc is `q`.
Lanes guessInverseErf(Lanes p, Lanes q);

// DoubleSpecial.cpp, for scalars.
Lanes erfF64(Lanes x);
Lanes erfcF64(Lanes x);
Lanes erfcxF64(Lanes x);
Lanes erfinvF64(Lanes x);
Lanes erfcinvF64(Lanes x);
Lanes normcdfF64(Lanes x);
Lanes normcdfinvF64(Lanes x);
Lanes tgammaF64(Lanes x);
Lanes lgammaF64(Lanes x);
Lanes j0F64(Lanes x);
Lanes j1F64(Lanes x);
Lanes y0F64(Lanes x);
Lanes y1F64(Lanes x);
Lanes besselI0F64(Lanes x);
Lanes besselI1F64(Lanes x);

/// Functions that the C library lacks, on one scalar of a type wider than the result's.
namespace wide {
Lanes erfcx(Lanes x);
Lanes erfinv(Lanes x);
Lanes erfcinv(Lanes x);
Lanes normcdf(Lanes x);
Lanes normcdfinv(Lanes x);
Lanes besselI0(Lanes x);
Lanes besselI1(Lanes x);
} // namespace wide

} // namespace weft::math
