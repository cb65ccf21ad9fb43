// A thread sees its own stores, however its accesses are tiled, merged, moved or kept in registers.
#include "thread_by_thread.h"

PROGRAM(Accumulators) {
  int *own = out + t.rank() * slots;
  int v = in[t.rank()];
  for (int k = 0; k < v; ++k)
    own[0] += in[k];
  for (int k = 0; k < n % 8; ++k)
    own[1] += own[k];
  for (int k = 2; k < 8; ++k)
    own[v % 8] += own[k];
  for (int i = 0; i < n % 5; ++i)
    for (int k = i; k < v; ++k) {
      own[2] += in[k];
      own[3] ^= own[2];
    }
  for (int k = 0; k < n; ++k) {
    own[4] += k;
    reinterpret_cast<unsigned char *>(own)[17] += 1;
  }
  for (int k = 0; k < n; ++k) {
    own[5] += 2;
    own[5 + (v & 1)] ^= k;
  }
}

PROGRAM(Neighbours) {
  int *own = out + t.rank() * slots;
  int v = in[t.rank()];
  int a = own[0];
  own[v % 4] = a + 1;
  int b = own[1];
  own[4] = b;
  own[2] = own[3] + own[v % 8];
  own[5] = own[2];
  a += own[v / 2];
  own[6] = a;
  own[7] = own[4] + 1;
  for (int k = 1; k < 8; ++k)
    own[k] += own[k - 1];
  for (int k = 0; k + 1 < n % 9; ++k)
    own[k] = own[k + 1] - k;
  for (int k = n % 8; k > 0; --k)
    own[k] ^= own[k - 1];
}

PROGRAM(Columns) {
  int count = t.width() * t.height() * t.gridSize.z * t.blockSize.z, i = t.rank();
  for (int k = 1; k < slots; ++k)
    out[k * count + i] += out[(k - 1) * count + i] + in[k];
  for (int pass = 0; pass < n % 4; ++pass)
    for (int k = 0; k + 1 < slots; ++k)
      if (out[k * count + i] % 7 > out[(k + 1) * count + i] % 7) {
        int held = out[k * count + i];
        out[k * count + i] = out[(k + 1) * count + i];
        out[(k + 1) * count + i] = held;
      }
}

PROGRAM(LocalArrays) {
  int *own = out + t.rank() * slots;
  int sorted[13], count = in[t.rank()];
  unsigned char seen[13] = {};
  for (int i = 0; i < count; ++i) {
    int v = in[t.x() + i], j = i;
    for (; j > 0 && sorted[j - 1] > v; --j)
      sorted[j] = sorted[j - 1];
    sorted[j] = v;
    ++seen[v];
  }
  int h = seen[n % 13];
  for (int i = 0; i < count; ++i)
    h = mix(h, sorted[i] + seen[i]);
  own[0] = h;
}

PROGRAM(GenericPointers) {
  int *own = out + t.rank() * slots;
  int v = in[t.rank()], a[4] = {1, 2, 3, 4}, b[4] = {5, 6, 7, 8};
  int *table[3] = {a, own, b};
  int *from = table[v % 3], *to = v & 4 ? own + 4 : b;
  for (int round = 0; round < n % 5 + v % 2; ++round) {
    for (int k = 0; k < 4; ++k)
      to[k] += from[3 - k];
    int *held = from;
    from = to;
    to = held;
  }
  const int *maybe = v > 5 ? in + v : absent;
  own[7] += a[v % 4] + b[v / 4] + (maybe ? *maybe : -1);
}

PROGRAM(Widths) {
  int i = t.rank();
  auto *bytes = reinterpret_cast<unsigned char *>(out + i * slots);
  auto *source = reinterpret_cast<const unsigned char *>(in) + i * 3;
  for (int k = 0; k < 7; ++k)
    bytes[k + 1] = source[k] + bytes[k];
  int4 wide = reinterpret_cast<const int4 *>(in)[i];
  if (wide.x & 1)
    reinterpret_cast<int4 *>(out)[2 * i + 1] = make_int4(wide.w, wide.z, out[i * slots], wide.x);
  out[i * slots + 2] = out[i * slots + 5] + in[4 * i + 1] + in[4 * i + 2];
}

/// Each of these runs once for each thread, whichever way the grid is cut.
PROGRAM(ByPosition) { out[t.rank()] += in[t.x()] + t.y() * 3 + t.z() * 5; }
PROGRAM(ByBlock) { out[t.rank()] += t.thread.x + t.block.y * 3 + t.thread.z * 5; }
PROGRAM(Transposed) {
  fetchAdd(out + (t.z() * t.width() + t.x()) * t.height() + t.y(), in[t.rank()]);
}
PROGRAM(InsideEdges) {
  if (t.x() >= t.width() - n || t.y() >= t.height() - 1)
    return;
  if (t.x() == 0)
    out[t.rank()] += in[t.y()];
  else
    out[t.rank()] += in[t.rank() - 1] + in[t.x()];
}

int main() {
  auto checkAccesses =
      expectAllSameAsHost<Accumulators, Neighbours, Columns, LocalArrays, GenericPointers, Widths>;
  checkAccesses(3, 96, 23);
  expectAllSameAsHost<ByPosition, ByBlock>(dim3(3, 5, 2), dim3(7, 3, 2), 3);
  expectAllSameAsHost<Transposed, InsideEdges>(dim3(23, 47), dim3(24, 12), 3);
  expectSameAsHost<Transposed>(dim3(18, 18, 14), dim3(32, 5, 3), 0);
  return pass();
}
