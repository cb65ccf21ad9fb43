// Counted loops in many spellings, with bounds that differ between threads or allow no trip.
#include "thread_by_thread.h"

PROGRAM(Unsigned) {
  int *own = out + t.rank() * slots;
  unsigned bound = in[t.rank()], i;
  int h = 0;
  for (i = t.thread.x; i < unsigned(n); i += 7)
    h = mix(h, in[i]);
  own[0] = mix(h, i);
  for (i = 0x7ffffffaU; i <= 0x7ffffffaU + bound; ++i)
    h = mix(h, i);
  own[1] = mix(h, i);
  for (i = bound - 1; i < bound; --i)
    h = mix(h, in[i]);
  own[2] = mix(h, i);
  for (i = 0xfffffff0U + bound; i != 3; ++i)
    h = mix(h, i);
  own[3] = h;
  for (i = bound; i > 0; --i)
    h = mix(h, in[i]);
  for (i = bound - 5; i < 9; i += 2)
    h = mix(h, i);
  own[4] = mix(h, i);
  for (unsigned char c = 250; c != bound; ++c)
    h = mix(h, c);
  own[5] = h;
}

PROGRAM(Wide) {
  int *own = out + t.rank() * slots;
  size_t bound = in[t.rank()], i;
  int h = 0;
  for (i = t.x(); i < size_t(n); i += size_t(t.blockSize.x) * t.gridSize.x)
    h = mix(h, in[i]);
  own[0] = mix(h, i);
  for (i = bound; i-- > 0;)
    h = mix(h, in[i]);
  for (i = 2; i <= bound; ++i)
    h = mix(h, in[i]);
  own[1] = mix(h, i);
  for (int k = 0; k < bound; ++k)
    h = mix(h, in[k]);
  own[2] = h;
  for (int k = -1; k + 1 < bound; ++k)
    h = mix(h, k);
  own[3] = h;
  for (long long k = -(1LL << 33); k < (long long)bound << 31; k += 1LL << 32)
    h = mix(h, k >> 20);
  own[4] = h;
  for (int k = -2; unsigned(k + 2) < unsigned(bound); ++k)
    h = mix(h, k);
  own[5] = h;
}

PROGRAM(Signed) {
  int *own = out + t.rank() * slots;
  int bound = in[t.rank()] - 4, step = in[t.rank() + 1] + 1, i, h = 0;
  for (i = n - 1; i >= 0; --i)
    h = mix(h, in[i]);
  own[0] = mix(h, i);
  for (i = bound; i > -3; i -= 2)
    h = mix(h, i / 2 + i % 3);
  own[1] = mix(h, i);
  for (i = -bound; i <= bound; ++i)
    h = mix(h, in[i + 20]);
  own[2] = mix(h, i);
  for (i = bound; i < n; i += step)
    h = mix(h, in[i + 4]);
  own[3] = mix(h, i);
  for (i = n - 1 - int(t.thread.x); i >= 0; i -= int(t.blockSize.x))
    h = mix(h, in[i]);
  own[4] = mix(h, i);
  for (i = t.thread.x * 4; i + 3 < n; i += 16)
    h = mix(h, in[i] + in[i + 1] * in[i + 2] - in[i + 3]);
  for (; i < n; ++i)
    h = mix(h, in[i]);
  own[5] = mix(h, i);
  int j = 40;
  for (i = bound; i < j; i += 3, --j)
    h = mix(h, i * j);
  own[6] = mix(h, i + j);
  i = bound;
  do
    h = mix(h, i);
  while (++i < 3);
  for (i = n; i > 0; i >>= 1)
    h = mix(h, i);
  own[7] = h;
}

PROGRAM(Pointers) {
  int *own = out + t.rank() * slots;
  const int *begin = in + t.rank(), *end = begin + *begin, *p;
  int h = 0;
  for (p = begin; p != end; ++p)
    h = mix(h, *p);
  own[0] = mix(h, p - in);
  for (p = end - 1; p >= begin && p > in; --p)
    h = mix(h, *p);
  own[1] = mix(h, p - in);
  for (p = end; p != begin;)
    h = mix(h, *--p);
  const int *q = in + t.thread.x;
  for (int k = 3; k < n; k += 2, q += n & 7)
    h = mix(h, *q + *p++);
  own[2] = mix(h, (q - in) * 100 + (p - in));
  int left = *begin;
  for (p = begin; left--;)
    h = mix(h, *p++);
  own[3] = mix(h, left);
  for (int *w = own + 4; w <= own + 4 + *begin % 4; ++w)
    *w += h + w[-1];
}

BOTH inline int findPair(const int *in, int rows, int wanted) {
  for (int i = 0; i < rows; ++i)
    for (int j = i; j < in[i]; ++j) {
      if (in[j] == 0)
        break;
      if (in[j] == 1)
        continue;
      if (in[i] + in[j] == wanted)
        return i * 100 + j;
    }
  return -1;
}

PROGRAM(Nested) {
  int *own = out + t.rank() * slots;
  int h = 0, trips = 0;
  own[0] = findPair(in + t.x(), in[t.y()], in[t.rank()] + 5);
  for (int i = 0; i < in[t.y()]; ++i) {
    int v = in[t.x() + i] + 1;
    while (v != 1) {
      v = v % 2 ? 3 * v + 1 : v / 2;
      for (int k = t.thread.y; k < v % 5; ++k)
        h = mix(h, in[k + trips]);
      if (++trips > 40)
        goto done;
    }
    own[1] += h;
  }
  own[2] = trips;
done:
  own[3] = mix(h, trips);
  for (int round = 0;; ++round) {
    int k = 0;
    while (in[k + round] != in[t.x()] && k < 9)
      ++k;
    if (k == 3)
      return;
    own[4] += k;
    if (round >= in[t.y() + 7])
      break;
    switch (k) {
    case 1:
      continue;
    case 2:
      ++round;
    default:
      own[5] ^= round;
    }
  }
  own[6] = 1;
}

/// No thread reaches a load from `absent`, though its address is the same for many of them.
PROGRAM(NoLaneLoads) {
  int *own = out + t.rank() * slots;
  int v = in[t.rank()], h = 0;
  if (t.x() < n - 1000)
    h += absent[0];
  if (t.y() < n - 1000 && t.x() < n)
    h += absent[t.x()];
  if (t.x() >= n + 1000)
    h += absent[t.y()];
  if (t.x() < 3 && t.x() > n + 5)
    h += absent[1];
  if (v > 20)
    for (int k = 0; k < absent[2]; ++k)
      h += absent[k];
  for (int k = 13; k < v; ++k)
    h += absent[k];
  for (int k = t.thread.x + n; k < n; k += 32)
    h += absent[3];
  for (int k = 0; k < 3; ++k)
    if (v == 15 + k)
      h += absent[k];
  while (v > 14)
    v -= absent[4];
  if (unsigned(t.x() - n - 1000) < 5U)
    h += absent[5];
  if (t.x() + t.y() < -n)
    out[n] = absent[6];
  // The last trip of any lane is the last at which the address is valid.
  for (int k = 0; k * k < v; ++k)
    h += in[k < 4 ? k : 1LL << 40];
  own[0] = h + (v > 13 ? n / (v - v * (n < 9999)) : v);
}

PROGRAM(NearTheSignBit) {
  int *own = out + t.rank() * slots;
  int h = 0;
  for (unsigned i = t.x(); i < 0x7ffffff0U; i += 1U << 29)
    h = mix(h, i);
  own[0] = h;
  for (int i = INT32_MAX - 40 + t.thread.x % 32; i < INT32_MAX - 2 - n % 2; i += 2)
    h = mix(h, i);
  own[1] = h;
  for (int i = INT32_MIN + in [t.rank()]; i > INT32_MIN; --i)
    h = mix(h, i);
  own[2] = h;
}

int main() {
  expectAllSameAsHost<Unsigned, Wide, Signed, Pointers, NearTheSignBit>(3, 64, 301);
  expectAllSameAsHost<Nested, NoLaneLoads>(dim3(2, 2), dim3(16, 4), 17);
  expectSameAsHost<Signed>(2, 32, 0);
  return pass();
}
