// 128-bit integers, bit-fields, overflow checks and vectors all become plain scalars.
#include "same_as_host.h"

#include <cstring>

struct Wide {
  BOTH uint64_t operator()(uint64_t a, uint64_t b) const {
    unsigned __int128 x = (unsigned __int128)a * b + ((unsigned __int128)b << 64);
    __int128 y = (__int128)(int64_t)a * (int64_t)(b >> 1) - (int64_t)b;
    uint64_t hash = (x < (unsigned __int128)y) + 2 * (y < (__int128)x) + 4 * (x == 0);
    const unsigned __int128 results[] = {x,
                                         x * y,
                                         x << a % 128,
                                         x >> b % 128,
                                         (unsigned __int128)(y >> a % 128),
                                         x % (b | 1),
                                         (unsigned __int128)(y / ((int64_t)a >> 8 | 1))};
    for (unsigned __int128 result : results)
      hash = mix(mix(hash, uint64_t(result)), uint64_t(result >> 64));
    return hash;
  }
};

// LLVM turns these spellings into intrinsics.
struct WideBits {
  BOTH uint64_t operator()(uint64_t a, uint64_t b) const {
    unsigned __int128 x = (unsigned __int128)a << 64 | b, y = x * a, single = x & -x;
    unsigned n = b % 128;
    const unsigned __int128 results[] = {x << 1 | y >> 127, x << 77 | y >> 51,
                                         y << n | y >> (-n & 127), y >> n | y << (-n & 127)};
    y = a & 4 ? y : single;
    uint64_t hash = (y & (y - 1)) == 0;
    for (unsigned __int128 result : results)
      hash = mix(mix(hash, uint64_t(result)), uint64_t(result >> 64));
    return hash;
  }
};

template <class Real>
BOTH uint64_t mixBits(uint64_t hash, Real x) {
  uint64_t bits = 0;
  memcpy(&bits, &x, sizeof x);
  return mix(hash, bits);
}

struct WideConversions {
  BOTH uint64_t operator()(uint64_t a, uint64_t b) const {
    // With few bits set, whether a tie rounds up depends on the last.
    unsigned __int128 x = (unsigned __int128)(a & 1 ? a : 1ULL << 53 | 1) << b % 65 | (b & 3);
    __int128 y = a & 2 ? -(__int128)(x / 4) : (__int128)(x / 4);
    uint64_t hash = mixBits(mixBits(mixBits(mixBits(0, double(x)), float(x)), double(y)), float(y));
    const unsigned __int128 results[] = {(unsigned __int128)(double(x) * 0.75),
                                         (unsigned __int128)(__int128)(float(y) * 0.75f)};
    for (unsigned __int128 result : results)
      hash = mix(mix(hash, uint64_t(result)), uint64_t(result >> 64));
    return hash;
  }
};

#ifdef __clang__
struct Scalings {
  BOTH uint64_t operator()(uint64_t a, uint64_t b) const {
    uint64_t hash = mixBits(0, __builtin_exp2f(int(b % 320) - 160));
    hash = mixBits(hash, __builtin_ldexpf(float(a), int(b % 400) - 260));
    hash = mixBits(hash, __builtin_ldexp(double(a), int(b % 100) - 1150));
    return mixBits(hash, __builtin_ldexp(double(a) * 0x1p-1000, int(b)));
  }
};
#endif

struct BitFields {
  struct __attribute__((packed)) Record {
    int low : 5;
    unsigned middle : 9;
    int high : 10;
    long long wide : 40;
  };
  BOTH uint64_t operator()(uint64_t a, uint64_t b) const {
    Record record;
    memcpy(&record, &a, sizeof record);
    for (unsigned i = 0; i < b % 5; ++i) {
      record.high = record.high / 2 - record.low;
      record.middle += 77;
      record.wide /= 3;
    }
    return mix(mix(mix(record.low, record.middle), record.high), record.wide);
  }
};

struct Overflows {
  template <class T>
  BOTH static uint64_t check(uint64_t hash, T a, T b) {
    T sum, difference, product;
    int flags = __builtin_add_overflow(a, b, &sum) + 2 * __builtin_sub_overflow(a, b, &difference) +
                4 * __builtin_mul_overflow(a, b, &product);
    return mix(mix(mix(mix(hash, flags), sum), difference), product);
  }
  BOTH uint64_t operator()(uint64_t a, uint64_t b) const {
    uint64_t hash = check<int64_t>(check<uint64_t>(0, a, b), a, b);
    hash = check<int8_t>(check<int>(check<unsigned>(hash, a, b), a, b), a, b);
    int sum = int16_t(a) + int16_t(b);
    hash = mix(hash, sum > 32767 ? 32767 : sum < -32768 ? -32768 : sum);
    hash = mix(hash, a > b ? a - b : 0);
    return mix(hash, a < b ? -1 : a > b);
  }
};

#ifdef __clang__ // nvcc has no vectors in device code.
struct Vectors {
  typedef unsigned char Bytes __attribute__((vector_size(8)));
  typedef short Shorts __attribute__((vector_size(8)));
  BOTH uint64_t operator()(uint64_t a, uint64_t b) const {
    Bytes bytes = (Bytes)a + (Bytes)b;
    bytes[b % 8] = bytes[a % 8] ^ 0x55;
    return (uint64_t)((Shorts)bytes >> 3);
  }
};
#endif

struct FloatClasses {
  BOTH uint64_t operator()(uint64_t a, uint64_t b) const {
    const uint32_t exponents[] = {0, 0x7f800000, uint32_t(a) & 0x7f800000};
    uint32_t bits = (a & (b & 8 ? 0x807fffff : 0x80000000)) | exponents[b % 3];
    float x;
    memcpy(&x, &bits, sizeof x);
    return __builtin_fpclassify(0, 1, 2, 3, 4, x) + 8 * __builtin_isnormal(x) +
           16 * (__builtin_isinf(x) || x == 0);
  }
};

int main() {
  expectSameAsHost<Wide>("wide");
  expectSameAsHost<WideBits>("wide bits");
  expectSameAsHost<WideConversions>("wide conversions");
  expectSameAsHost<BitFields>("bit-fields");
  expectSameAsHost<Overflows>("overflows");
#ifdef __clang__
  expectSameAsHost<Vectors>("vectors");
  expectSameAsHost<Scalings>("scalings");
#endif
  expectSameAsHost<FloatClasses>("float classes");
  return pass();
}
