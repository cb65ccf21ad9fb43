//===- packed_integer.h - Intrinsics on the bytes and halves of a word ----===//
//
// The SIMD intrinsics (`__vadd4`), the packed dot products and the dynamic-programming intrinsics
// (`__vimax3_s32`).
//
//===----------------------------------------------------------------------===//
#pragma once

#include "float_format.h"
#include "integer.h"

namespace __weft {

template <class Part>
__WEFT_HOST_DEVICE int part(unsigned word, unsigned index) {
  return Part(word >> 8 * sizeof(Part) * index);
}

/// Applies `operation` to corresponding parts, and packs the low bits of its results.
template <class Part, class Operation>
__WEFT_HOST_DEVICE unsigned mapParts(unsigned a, unsigned b, Operation operation) {
  constexpr unsigned bits = 8 * sizeof(Part);
  unsigned packed = 0;
#pragma unroll
  for (unsigned index = 0; index < 32 / bits; ++index) {
    unsigned result = operation(part<Part>(a, index), part<Part>(b, index));
    packed |= (result & ((1u << bits) - 1)) << bits * index;
  }
  return packed;
}

/// Adds the results of `operation` on corresponding parts. `b` may have narrower parts than `a`.
template <class PartOfA, class PartOfB, class Operation>
__WEFT_DEVICE unsigned sumParts(unsigned a, unsigned b, Operation operation) {
  unsigned sum = 0;
#pragma unroll
  for (unsigned index = 0; index < 4 / sizeof(PartOfA); ++index)
    sum += operation(part<PartOfA>(a, index), part<PartOfB>(b, index));
  return sum;
}

template <class Part>
__WEFT_DEVICE int saturatePart(int value) {
  return min(max(value, int(IntegerRange<Part>::lowest)), int(IntegerRange<Part>::highest));
}

} // namespace __weft

// These are templates only so that a file that does not use them pays little for parsing them.
#define __WEFT_PACKED(name, Type, result)                                                          \
  template <class Part = Type>                                                                     \
  __WEFT_DEVICE unsigned name(unsigned left, unsigned right) {                                     \
    return __weft::mapParts<Part>(left, right, [](int a, int b) { return result; });               \
  }
#define __WEFT_PACKED_WIDTHS(name, sign, result)                                                   \
  __WEFT_PACKED(name##2, sign short, result) __WEFT_PACKED(name##4, sign char, result)
#define __WEFT_PACKED_SIGNS(name, result)                                                          \
  __WEFT_PACKED_WIDTHS(name##s, signed, result) __WEFT_PACKED_WIDTHS(name##u, unsigned, result)

__WEFT_PACKED_WIDTHS(__vadd, unsigned, a + b)
__WEFT_PACKED_WIDTHS(__vsub, unsigned, a - b)
__WEFT_PACKED_WIDTHS(__vaddss, signed, __weft::saturatePart<Part>(a + b))
__WEFT_PACKED_WIDTHS(__vaddus, unsigned, __weft::saturatePart<Part>(a + b))
__WEFT_PACKED_WIDTHS(__vsubss, signed, __weft::saturatePart<Part>(a - b))
__WEFT_PACKED_WIDTHS(__vsubus, unsigned, __weft::saturatePart<Part>(a - b))
__WEFT_PACKED_WIDTHS(__vhaddu, unsigned, (a + b) >> 1)
__WEFT_PACKED_SIGNS(__vavg, (a + b + (a + b >= 0)) >> 1)
__WEFT_PACKED_SIGNS(__vabsdiff, a < b ? b - a : a - b)
__WEFT_PACKED_SIGNS(__vmin, a < b ? a : b)
__WEFT_PACKED_SIGNS(__vmax, a < b ? b : a)
__WEFT_PACKED_WIDTHS(__vcmpeq, unsigned, -int(a == b))
__WEFT_PACKED_WIDTHS(__vcmpne, unsigned, -int(a != b))
__WEFT_PACKED_SIGNS(__vcmplt, -int(a < b))
__WEFT_PACKED_SIGNS(__vcmple, -int(a <= b))
__WEFT_PACKED_SIGNS(__vcmpgt, -int(a > b))
__WEFT_PACKED_SIGNS(__vcmpge, -int(a >= b))
__WEFT_PACKED_WIDTHS(__vseteq, unsigned, a == b)
__WEFT_PACKED_WIDTHS(__vsetne, unsigned, a != b)
__WEFT_PACKED_SIGNS(__vsetlt, a < b)
__WEFT_PACKED_SIGNS(__vsetle, a <= b)
__WEFT_PACKED_SIGNS(__vsetgt, a > b)
__WEFT_PACKED_SIGNS(__vsetge, a >= b)
#undef __WEFT_PACKED_SIGNS
#undef __WEFT_PACKED_WIDTHS
#undef __WEFT_PACKED

#define __WEFT_PACKED_UNARY(name, result)                                                          \
  template <class Word = unsigned>                                                                 \
  __WEFT_DEVICE unsigned name(unsigned operand) {                                                  \
    Word a = operand;                                                                              \
    return result;                                                                                 \
  }
#define __WEFT_PACKED_NEGATIONS(count)                                                             \
  __WEFT_PACKED_UNARY(__vneg##count, __vsub##count(0, a))                                          \
  __WEFT_PACKED_UNARY(__vnegss##count, __vsubss##count(0, a))                                      \
  __WEFT_PACKED_UNARY(__vabs##count, __vabsdiffs##count(0, a))                                     \
  __WEFT_PACKED_UNARY(__vabsss##count, __vmaxs##count(a, __vnegss##count(a)))
__WEFT_PACKED_NEGATIONS(2)
__WEFT_PACKED_NEGATIONS(4)
#undef __WEFT_PACKED_NEGATIONS
#undef __WEFT_PACKED_UNARY

#define __WEFT_PACKED_DISTANCE(name, Type)                                                         \
  template <class Part = Type>                                                                     \
  __WEFT_DEVICE unsigned name(unsigned left, unsigned right) {                                     \
    return __weft::sumParts<Part, Part>(left, right, [](int a, int b) { return abs(a - b); });     \
  }
__WEFT_PACKED_DISTANCE(__vsads2, short)
__WEFT_PACKED_DISTANCE(__vsadu2, unsigned short)
__WEFT_PACKED_DISTANCE(__vsads4, signed char)
__WEFT_PACKED_DISTANCE(__vsadu4, unsigned char)
#undef __WEFT_PACKED_DISTANCE

#define __WEFT_DOT_PRODUCT(name, sign, Type, Vector, Bytes, shift)                                 \
  template <class Part = sign Type>                                                                \
  __WEFT_DEVICE sign name(sign left, sign right, sign sum) {                                       \
    return sum + __weft::sumParts<Part, sign char>(left, unsigned(right) >> shift,                 \
                                                   [](int a, int b) { return a * b; });            \
  }                                                                                                \
  template <class Word = sign>                                                                     \
  __WEFT_DEVICE sign name(Vector left, Bytes right, sign sum) {                                    \
    return name(__weft::bitCast<Word>(left), __weft::bitCast<Word>(right), sum);                   \
  }
__WEFT_DOT_PRODUCT(__dp4a, signed, char, char4, char4, 0)
__WEFT_DOT_PRODUCT(__dp4a, unsigned, char, uchar4, uchar4, 0)
__WEFT_DOT_PRODUCT(__dp2a_lo, signed, short, short2, char4, 0)
__WEFT_DOT_PRODUCT(__dp2a_lo, unsigned, short, ushort2, uchar4, 0)
__WEFT_DOT_PRODUCT(__dp2a_hi, signed, short, short2, char4, 16)
__WEFT_DOT_PRODUCT(__dp2a_hi, unsigned, short, ushort2, uchar4, 16)
#undef __WEFT_DOT_PRODUCT

// `_relu` clamps the result at zero, and `__vib` also says which operand was chosen.
#define __WEFT_EXTREME(extreme, wins, type, Word)                                                  \
  __WEFT_HOST_DEVICE Word __vi##extreme##3_##type(Word a, Word b, Word c) {                        \
    return extreme(extreme(a, b), c);                                                              \
  }                                                                                                \
  __WEFT_HOST_DEVICE Word __viadd##extreme##_##type(Word a, Word b, Word c) {                      \
    return extreme(Word(unsigned(a) + b), c);                                                      \
  }                                                                                                \
  __WEFT_HOST_DEVICE Word __vib##extreme##_##type(Word a, Word b, bool *first) {                   \
    *first = a wins b;                                                                             \
    return extreme(a, b);                                                                          \
  }
#define __WEFT_PAIRED_EXTREME(extreme, wins, sign, Half)                                           \
  __WEFT_HOST_DEVICE unsigned __weft_##extreme##_##sign##16x2(unsigned a, unsigned b) {            \
    return __weft::mapParts<Half>(a, b, [](int a, int b) { return extreme(a, b); });               \
  }                                                                                                \
  __WEFT_HOST_DEVICE unsigned __vi##extreme##3_##sign##16x2(unsigned a, unsigned b, unsigned c) {  \
    return __weft_##extreme##_##sign##16x2(__weft_##extreme##_##sign##16x2(a, b), c);              \
  }                                                                                                \
  __WEFT_HOST_DEVICE unsigned __viadd##extreme##_##sign##16x2(unsigned a, unsigned b,              \
                                                              unsigned c) {                        \
    return __weft_##extreme##_##sign##16x2(                                                        \
        __weft::mapParts<Half>(a, b, [](int a, int b) { return a + b; }), c);                      \
  }                                                                                                \
  __WEFT_HOST_DEVICE unsigned __vib##extreme##_##sign##16x2(unsigned a, unsigned b,                \
                                                            bool *firstHigh, bool *firstLow) {     \
    *firstHigh = (Half)(a >> 16) wins(Half)(b >> 16);                                              \
    *firstLow = (Half)(a)wins(Half)(b);                                                            \
    return __weft_##extreme##_##sign##16x2(a, b);                                                  \
  }
#define __WEFT_EXTREMES(extreme, wins)                                                             \
  __WEFT_PAIRED_EXTREME(extreme, wins, s, short)                                                   \
  __WEFT_PAIRED_EXTREME(extreme, wins, u, unsigned short)                                          \
  __WEFT_HOST_DEVICE unsigned __vi##extreme##_s16x2_relu(unsigned a, unsigned b) {                 \
    return __weft_max_s16x2(__weft_##extreme##_s16x2(a, b), 0);                                    \
  }                                                                                                \
  __WEFT_HOST_DEVICE unsigned __vi##extreme##3_s16x2_relu(unsigned a, unsigned b, unsigned c) {    \
    return __weft_max_s16x2(__vi##extreme##3_s16x2(a, b, c), 0);                                   \
  }                                                                                                \
  __WEFT_HOST_DEVICE unsigned __viadd##extreme##_s16x2_relu(unsigned a, unsigned b, unsigned c) {  \
    return __weft_max_s16x2(__viadd##extreme##_s16x2(a, b, c), 0);                                 \
  }                                                                                                \
  __WEFT_EXTREME(extreme, wins, s32, int)                                                          \
  __WEFT_EXTREME(extreme, wins, u32, unsigned)                                                     \
  __WEFT_HOST_DEVICE int __vi##extreme##_s32_relu(int a, int b) { return max(extreme(a, b), 0); }  \
  __WEFT_HOST_DEVICE int __vi##extreme##3_s32_relu(int a, int b, int c) {                          \
    return max(__vi##extreme##3_s32(a, b, c), 0);                                                  \
  }                                                                                                \
  __WEFT_HOST_DEVICE int __viadd##extreme##_s32_relu(int a, int b, int c) {                        \
    return max(__viadd##extreme##_s32(a, b, c), 0);                                                \
  }
__WEFT_EXTREMES(max, >=)
__WEFT_EXTREMES(min, <=)
#undef __WEFT_PAIRED_EXTREME
#undef __WEFT_EXTREMES
#undef __WEFT_EXTREME
