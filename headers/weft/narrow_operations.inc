//===- narrow_operations.inc - Arithmetic on 16-bit floats ----------------===//
//
// Follows narrow_types.inc, takes its macros and removes them. `__WEFT_ONE_OPERATORS` and
// `__WEFT_TWO_OPERATORS` are 1 unless the program turns those operators off.
//
// Float has more than twice the precision of either format, so an operation done in float and then
// narrowed is correctly rounded. LLVM knows that too, and narrows the operation itself.
//
//===----------------------------------------------------------------------===//

#define __WEFT_UNARY(name, pairName, result)                                                       \
  __WEFT_HOST_DEVICE __WEFT_ONE name(__WEFT_ONE a) { return result; }                              \
  __WEFT_HOST_DEVICE __WEFT_TWO pairName(__WEFT_TWO a) { return {name(a.x), name(a.y)}; }
#define __WEFT_BINARY(name, pairName, result)                                                      \
  __WEFT_HOST_DEVICE __WEFT_ONE name(__WEFT_ONE a, __WEFT_ONE b) {                                 \
    __WEFT_AS_WRITTEN;                                                                             \
    return result;                                                                                 \
  }                                                                                                \
  __WEFT_HOST_DEVICE __WEFT_TWO pairName(__WEFT_TWO a, __WEFT_TWO b) {                             \
    return {name(a.x, b.x), name(a.y, b.y)};                                                       \
  }
#define __WEFT_TERNARY(name, pairName, result)                                                     \
  __WEFT_HOST_DEVICE __WEFT_ONE name(__WEFT_ONE a, __WEFT_ONE b, __WEFT_ONE c) { return result; }  \
  __WEFT_HOST_DEVICE __WEFT_TWO pairName(__WEFT_TWO a, __WEFT_TWO b, __WEFT_TWO c) {               \
    return {name(a.x, b.x, c.x), name(a.y, b.y, c.y)};                                             \
  }

__WEFT_HOST_DEVICE bool __hisnan(__WEFT_ONE a) { return __builtin_isnan(__WEFT_WIDEN(a)); }
__WEFT_HOST_DEVICE int __hisinf(__WEFT_ONE a) { return __builtin_isinf_sign(__WEFT_WIDEN(a)); }
__WEFT_HOST_DEVICE __WEFT_TWO __hisnan2(__WEFT_TWO a) {
  return {__WEFT_NARROW(__hisnan(a.x)), __WEFT_NARROW(__hisnan(a.y))};
}

// Each comparison has an ordered form, and an unordered one that is true for NaN.
#define __WEFT_COMPARISON(name, result)                                                            \
  __WEFT_HOST_DEVICE bool __h##name(__WEFT_ONE left, __WEFT_ONE right) {                           \
    float a = __WEFT_WIDEN(left), b = __WEFT_WIDEN(right);                                         \
    return result;                                                                                 \
  }                                                                                                \
  __WEFT_HOST_DEVICE __WEFT_TWO __h##name##2(__WEFT_TWO a, __WEFT_TWO b) {                         \
    return {__WEFT_NARROW(__h##name(a.x, b.x)), __WEFT_NARROW(__h##name(a.y, b.y))};               \
  }                                                                                                \
  __WEFT_HOST_DEVICE unsigned __h##name##2_mask(__WEFT_TWO a, __WEFT_TWO b) {                      \
    return (__h##name(a.x, b.x) ? 0xFFFFu : 0) | (__h##name(a.y, b.y) ? 0xFFFF0000 : 0);           \
  }                                                                                                \
  __WEFT_HOST_DEVICE bool __hb##name##2(__WEFT_TWO a, __WEFT_TWO b) {                              \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);                                             \
  }
__WEFT_COMPARISON(eq, a == b)
__WEFT_COMPARISON(ne, a<b || a> b)
__WEFT_COMPARISON(lt, a < b)
__WEFT_COMPARISON(le, a <= b)
__WEFT_COMPARISON(gt, a > b)
__WEFT_COMPARISON(ge, a >= b)
__WEFT_COMPARISON(equ, !(a < b || a > b))
__WEFT_COMPARISON(neu, a != b)
__WEFT_COMPARISON(ltu, !(a >= b))
__WEFT_COMPARISON(leu, !(a > b))
__WEFT_COMPARISON(gtu, !(a <= b))
__WEFT_COMPARISON(geu, !(a < b))
#undef __WEFT_COMPARISON

namespace __weft {
/// Clamps to [0, 1], and takes NaN to zero.
__WEFT_HOST_DEVICE __WEFT_ONE saturate(__WEFT_ONE a) {
  return __WEFT_WIDEN(a) > 1 ? __WEFT_NARROW(1) : __WEFT_WIDEN(a) > 0 ? a : __WEFT_NARROW(0);
}
} // namespace __weft

#define __WEFT_ARITHMETIC(name, op)                                                                \
  __WEFT_BINARY(name, name##2, __WEFT_NARROW(__WEFT_WIDEN(a) op __WEFT_WIDEN(b)))                  \
  __WEFT_BINARY(name##_rn, name##2_rn, name(a, b))                                                 \
  __WEFT_BINARY(name##_sat, name##2_sat, __weft::saturate(name(a, b)))
__WEFT_ARITHMETIC(__hadd, +)
__WEFT_ARITHMETIC(__hsub, -)
__WEFT_ARITHMETIC(__hmul, *)
#undef __WEFT_ARITHMETIC
__WEFT_BINARY(__hdiv, __h2div, __WEFT_NARROW(__WEFT_WIDEN(a) / __WEFT_WIDEN(b)))
__WEFT_UNARY(__hneg, __hneg2, __WEFT_NARROW(-__WEFT_WIDEN(a)))
__WEFT_UNARY(__habs, __habs2, __WEFT_NARROW(__builtin_fabsf(__WEFT_WIDEN(a))))

__WEFT_BINARY(__hmin, __hmin2, __WEFT_NARROW(__builtin_fminf(__WEFT_WIDEN(a), __WEFT_WIDEN(b))))
__WEFT_BINARY(__hmax, __hmax2, __WEFT_NARROW(__builtin_fmaxf(__WEFT_WIDEN(a), __WEFT_WIDEN(b))))
__WEFT_BINARY(__hmin_nan, __hmin2_nan,
              __hisnan(a) || __hisnan(b) ? __WEFT_FROM_BITS(0x7FFF) : __hmin(a, b))
__WEFT_BINARY(__hmax_nan, __hmax2_nan,
              __hisnan(a) || __hisnan(b) ? __WEFT_FROM_BITS(0x7FFF) : __hmax(a, b))

__WEFT_TERNARY(__hfma, __hfma2,
               __WEFT_FROM_BITS(__WEFT_FORMAT::multiplyAdd(__WEFT_BITS(a), __WEFT_BITS(b),
                                                           __WEFT_BITS(c))))
__WEFT_TERNARY(__hfma_sat, __hfma2_sat, __weft::saturate(__hfma(a, b, c)))
__WEFT_TERNARY(__hfma_relu, __hfma2_relu, __hmax_nan(__hfma(a, b, c), __WEFT_NARROW(0)))

/// `a * b + c`, taking each pair as a complex number.
__WEFT_HOST_DEVICE __WEFT_TWO __hcmadd(__WEFT_TWO a, __WEFT_TWO b, __WEFT_TWO c) {
  return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}

#define __WEFT_OPERATOR(Type, op, function)                                                        \
  __WEFT_HOST_DEVICE Type operator op(const Type &a, const Type &b) { return function(a, b); }     \
  __WEFT_HOST_DEVICE Type &operator op## = (Type & a, const Type &b) { return a = function(a, b); }
#define __WEFT_RELATION(Type, op, function)                                                        \
  __WEFT_HOST_DEVICE bool operator op(const Type &a, const Type &b) { return function(a, b); }
#define __WEFT_STEP(Type, op, function, one)                                                       \
  __WEFT_HOST_DEVICE Type &operator op(Type &a) { return a = function(a, one); }                   \
  __WEFT_HOST_DEVICE Type operator op(Type &a, int) {                                              \
    Type old = a;                                                                                  \
    op a;                                                                                          \
    return old;                                                                                    \
  }
#define __WEFT_OPERATORS(Type, count, both, divide, one)                                           \
  __WEFT_OPERATOR(Type, +, __hadd##count)                                                          \
  __WEFT_OPERATOR(Type, -, __hsub##count)                                                          \
  __WEFT_OPERATOR(Type, *, __hmul##count)                                                          \
  __WEFT_OPERATOR(Type, /, divide)                                                                 \
  __WEFT_STEP(Type, ++, __hadd##count, one)                                                        \
  __WEFT_STEP(Type, --, __hsub##count, one)                                                        \
  __WEFT_RELATION(Type, ==, __h##both##eq##count)                                                  \
  __WEFT_RELATION(Type, !=, __h##both##neu##count)                                                 \
  __WEFT_RELATION(Type, <, __h##both##lt##count)                                                   \
  __WEFT_RELATION(Type, <=, __h##both##le##count)                                                  \
  __WEFT_RELATION(Type, >, __h##both##gt##count)                                                   \
  __WEFT_RELATION(Type, >=, __h##both##ge##count)                                                  \
  __WEFT_HOST_DEVICE Type operator+(const Type &a) { return a; }                                   \
  __WEFT_HOST_DEVICE Type operator-(const Type &a) { return __hneg##count(a); }
#if __WEFT_ONE_OPERATORS
__WEFT_OPERATORS(__WEFT_ONE, , , __hdiv, __WEFT_NARROW(1))
#endif
#if __WEFT_TWO_OPERATORS
__WEFT_OPERATORS(__WEFT_TWO, 2, b, __h2div, __WEFT_NAME(__float2, 2_rn)(1))
#endif
#undef __WEFT_OPERATORS
#undef __WEFT_STEP
#undef __WEFT_RELATION
#undef __WEFT_OPERATOR

#ifdef __CUDA__

#define __WEFT_LIBRARY(name, function)                                                             \
  __WEFT_DEVICE __WEFT_ONE h##name(__WEFT_ONE a) {                                                 \
    return __WEFT_NARROW(function(__WEFT_WIDEN(a)));                                               \
  }                                                                                                \
  __WEFT_DEVICE __WEFT_TWO h2##name(__WEFT_TWO a) { return {h##name(a.x), h##name(a.y)}; }
__WEFT_LIBRARY(ceil, ceilf)
__WEFT_LIBRARY(floor, floorf)
__WEFT_LIBRARY(trunc, truncf)
__WEFT_LIBRARY(rint, rintf)
__WEFT_LIBRARY(sqrt, sqrtf)
__WEFT_LIBRARY(rsqrt, rsqrtf)
__WEFT_LIBRARY(rcp, __frcp_rn)
__WEFT_LIBRARY(exp, expf)
__WEFT_LIBRARY(exp2, exp2f)
__WEFT_LIBRARY(exp10, exp10f)
__WEFT_LIBRARY(log, logf)
__WEFT_LIBRARY(log2, log2f)
__WEFT_LIBRARY(log10, log10f)
__WEFT_LIBRARY(sin, sinf)
__WEFT_LIBRARY(cos, cosf)
__WEFT_LIBRARY(tanh, tanhf)
__WEFT_LIBRARY(tanh_approx, __tanhf)
#undef __WEFT_LIBRARY

__WEFT_SHUFFLES(__WEFT_ONE)
__WEFT_SHUFFLES(__WEFT_TWO)

// Templates, so that a program's own definitions for older GPUs win. A pair is atomic half by half.
template <class = void>
__WEFT_DEVICE __WEFT_SCOPE(device)
__WEFT_ONE atomicAdd(__WEFT_ONE *address, __WEFT_ONE operand) {
  return __weft::bitCast<__WEFT_ONE>(__atomic_fetch_add(reinterpret_cast<__WEFT_NATIVE *>(address),
                                                        __weft::bitCast<__WEFT_NATIVE>(operand),
                                                        __ATOMIC_RELAXED));
}
template <class = void>
__WEFT_DEVICE __WEFT_TWO atomicAdd(__WEFT_TWO *address, __WEFT_TWO operand) {
  return {atomicAdd<>(&address->x, operand.x), atomicAdd<>(&address->y, operand.y)};
}

#endif

#undef __WEFT_TERNARY
#undef __WEFT_BINARY
#undef __WEFT_UNARY
#undef __WEFT_NARROW
#undef __WEFT_WIDEN
#undef __WEFT_FROM_BITS
#undef __WEFT_BITS
#undef __WEFT_TWO_OPERATORS
#undef __WEFT_ONE_OPERATORS
#undef __WEFT_IMPLICIT
#undef __WEFT_NAME
#undef __WEFT_NATIVE
#undef __WEFT_FORMAT
#undef __WEFT_TWO_RAW
#undef __WEFT_ONE_RAW
#undef __WEFT_TWO
#undef __WEFT_ONE
