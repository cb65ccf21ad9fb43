// Threads that walk rows and columns in loops of their own, and nests whose trips share loads. The
// floats round at every step, so a sum in another order gives other bits.
#include "thread_by_thread.h"

#include <cstring>

constexpr int rows = 70;

BOTH inline float real(int value) { return 1.0f / float(value + 3) - 0.15f; }
BOTH inline int bits(float value) {
  int word = 0;
  memcpy(&word, &value, sizeof word);
  return value != value ? -1 : word;
}

PROGRAM(RowSumsKeepTheirOrder) {
  if (t.x() >= rows)
    return;
  const int *row = in + t.x() * n;
  float dot = 0.5f, squares = 0, negative = -0.0f;
  for (int i = 0; i < n; ++i)
    dot = fmaf(real(row[i]), real(in[i + 1]), dot);
  for (int i = 0; i < n; ++i)
    squares = fmaf(real(row[i]), real(row[i]), squares);
  for (int i = 3; i < n; ++i)
    if (row[i] > 4)
      negative -= real(row[i]);
  out[t.x()] = mix(mix(bits(dot), bits(squares)), bits(negative));
}

PROGRAM(DoubleSumsKeepTheirOrder) {
  if (t.x() >= rows)
    return;
  auto at = [&](unsigned i) { return 1 / (in[t.x() * unsigned(n) + i] + 3.0); };
  double dot = 0.5, squares = 0;
  for (int i = 0; i < n; ++i) {
    dot = fma(at(i), 1 / (in[i] + 7.0), dot);
    squares = fma(at(i), at(i), squares);
  }
  out[t.x()] = mix(mix(0, (long long)(dot * 0x1p56)), (long long)(squares * 0x1p56));
}

PROGRAM(WindowStartsAnywhere) {
  if (t.x() >= rows)
    return;
  const int *row = in + t.x() * 200;
  int first = in[0], total = 0;
  for (int k = first; k < first + 64; ++k)
    total += row[k];
  for (int k = first; k < first + 64; ++k)
    out[t.x() * 200 + k] = total - row[k];
}

PROGRAM(LastRunIsShort) {
  for (int run = t.x(); run < rows; run += t.width()) {
    int begin = run * n, end = begin + n < 50 * n - 9 ? begin + n : 50 * n - 9;
    float sum = 0;
    for (int i = begin; i < end; ++i)
      sum += real(in[i]);
    out[run] = bits(sum);
  }
}

PROGRAM(RowIsRewrittenInPlace) {
  if (t.x() >= rows)
    return;
  int *row = out + t.x() * n;
  int highest = row[0], total = 0;
  for (int i = 1; i < n; ++i)
    highest = row[i] > highest ? row[i] : highest;
  for (int i = 0; i < n; ++i)
    total += row[i] = highest - row[i];
  for (int i = 0; i < n - 1; ++i)
    row[i] ^= total;
}

PROGRAM(SecondPassReadsNeighbours) {
  if (t.x() >= rows)
    return;
  int *row = out + t.x() * (n + 1);
  for (int i = 0; i < n; ++i)
    row[i] = in[t.x() * n + i] * 3;
  int total = 0;
  for (int i = 0; i < n; ++i)
    total += row[i + 1] * i;
  row[0] = total;
}

PROGRAM(FirstLargestWinsAndNaNsDoNot) {
  if (t.x() >= rows)
    return;
  auto at = [&](int i) { return in[t.x() * n + i] == 2 ? NAN : float(in[t.x() * n + i] % 11); };
  float best = at(0);
  int where = -7;
  for (int i = 1; i < n; ++i)
    if (float value = at(i); value > best)
      best = value, where = i;
  out[t.x()] = mix(bits(best), where);
}

PROGRAM(ChoiceThatTakesNaNs) {
  if (t.x() >= rows)
    return;
  float best = 0;
  for (int i = 0; i < n; ++i) {
    float value = in[t.x() * n + i] == 2 ? NAN : float(in[t.x() * n + i]);
    best = best > value ? best : value;
  }
  out[t.x()] = bits(best);
}

PROGRAM(RunningSums) {
  int running = t.x();
  if (t.x() < rows)
    for (int i = 0; i < n; ++i)
      out[t.x() * n + i] = running += in[t.x() * n + i] - 5;
}

PROGRAM(EachTripReadsTheLast) {
  if (t.x() < rows)
    for (int i = 1; i < n; ++i)
      out[t.x() * n + i] += out[t.x() * n + i - 1] & 15;
}

PROGRAM(CompensatedSum) {
  if (t.x() >= rows)
    return;
  float sum = 0, lost = 0;
  for (int i = 0; i < n; ++i) {
    float term = real(in[t.x() * n + i]) - lost, next = sum + term;
    lost = (next - sum) - term;
    sum = next;
  }
  out[t.x()] = bits(sum);
}

PROGRAM(ColumnsUnrolledByHand) {
  if (t.x() >= rows)
    return;
  float sum = 0;
  for (int i = 0; i + 1 < n; i += 2) {
    sum += real(in[i * rows + t.x()]);
    sum += real(in[(i + 1) * rows + t.x()]);
  }
  out[t.x()] = bits(sum);
}

PROGRAM(LeftLookingSolve) {
  if (t.x() >= rows)
    return;
  for (int i = 0; i < n; ++i) {
    unsigned sum = in[i * rows + t.x()];
    for (int j = 0; j < i; ++j)
      sum -= unsigned(in[i * 3 + j]) * out[j * rows + t.x()];
    out[i * rows + t.x()] = sum ^ (sum >> 7);
  }
}

PROGRAM(RightLookingSolve) {
  if (t.x() >= rows)
    return;
  unsigned *x = reinterpret_cast<unsigned *>(out) + t.x();
  for (int j = 0; j < n; ++j) {
    x[j * rows] ^= x[j * rows] >> 7;
    for (int i = j + 1; i < n; ++i)
      x[i * rows] -= in[i * 3 + j] * x[j * rows];
  }
}

PROGRAM(SweepReadsWhatItWrote) {
  if (t.x() >= rows)
    return;
  for (int i = 0; i < n; ++i) {
    unsigned sum = 1;
    for (int j = 0; j < n; ++j)
      sum += unsigned(in[i + j]) * out[j * rows + t.x()];
    out[i * rows + t.x()] = sum ^ (sum >> 7);
  }
}

PROGRAM(NearestOfMany) {
  if (t.x() >= rows)
    return;
  int best = 1 << 30, where = 0;
  for (int centre = 0; centre < n; ++centre) {
    int distance = 0;
    for (int d = 0; d < 20; ++d)
      distance += (in[d * rows + t.x()] - in[centre * 20 + d]) * (d + 1) % 17;
    if (distance < best)
      best = distance, where = centre;
  }
  out[t.x()] = mix(best, where);
}

PROGRAM(AllAddToOneWord) {
  if (in[t.x()] > 3)
    fetchAdd(out + 1, in[t.x() + 1]);
  if (n < 0)
    fetchAdd(const_cast<int *>(absent), 1);
}

int main() {
  for (int n : {37, 300})
    expectAllSameAsHost<RowSumsKeepTheirOrder, RowIsRewrittenInPlace, SecondPassReadsNeighbours,
                        FirstLargestWinsAndNaNsDoNot, RunningSums, ColumnsUnrolledByHand>(32, 128,
                                                                                          n);
  expectAllSameAsHost<ChoiceThatTakesNaNs, EachTripReadsTheLast, CompensatedSum, LeftLookingSolve,
                      RightLookingSolve, SweepReadsWhatItWrote, NearestOfMany, AllAddToOneWord,
                      DoubleSumsKeepTheirOrder, WindowStartsAnywhere, LastRunIsShort>(32, 128, 53);
  return pass();
}
