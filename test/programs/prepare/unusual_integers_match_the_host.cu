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
  expectSameAsHost<BitFields>("bit-fields");
  expectSameAsHost<Overflows>("overflows");
#ifdef __clang__
  expectSameAsHost<Vectors>("vectors");
#endif
  expectSameAsHost<FloatClasses>("float classes");
  return pass();
}
