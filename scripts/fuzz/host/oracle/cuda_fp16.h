//===- cuda_fp16.h - The oracle's half precision --------------------------===//
#pragma once

using __half = _Float16;

inline float __half2float(__half value) { return value; }
inline __half __float2half(float value) { return value; }

// A `double` is wide enough for the second rounding to change nothing.
inline __half __hadd(__half a, __half b) { return double(a) + double(b); }
inline __half __hsub(__half a, __half b) { return double(a) - double(b); }
inline __half __hmul_rn(__half a, __half b) { return double(a) * double(b); }
inline __half __hfma(__half a, __half b, __half c) { return double(a) * double(b) + double(c); }
