// Launches large enough for interior tiles to drop their bounds tests, and for neighbouring threads
// to share their loads. Each spells its boundary in another way.
#include "thread_by_thread.h"

#include <algorithm>

PROGRAM(Clamped) {
  if (t.x() >= n || t.y() >= t.height() - 1)
    return;
  int sum = 0;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -2; dx <= 2; ++dx)
      sum += in[std::max(t.y() + dy, 0) * t.width() + std::min(std::max(t.x() + dx, 0), n - 1)] *
             in[dy * 5 + dx + 7];
  out[t.rank()] += sum;
}

PROGRAM(UnsignedTests) {
  unsigned x = t.x(), y = t.y();
  const int *here = in + t.rank();
  int sum = x - 1 < unsigned(n) ? here[-1] : 100;
  sum += x + 1 != unsigned(n) ? here[1] : 200;
  sum += y == 0 ? 300 : here[-t.width()];
  sum += size_t(x) * 2 > size_t(n) ? here[2] : 400;
  sum += n - t.x() <= 600 ? 500 : *here;
  sum += unsigned(t.x() - 700) > 40U ? 600 : 700;
  sum += t.x() + t.y() < n ? 1 : 2;
  out[t.rank()] = sum;
}

PROGRAM(Interleaved) {
  const auto *pixel = reinterpret_cast<const unsigned char *>(in) + t.rank() * 3;
  auto *target = reinterpret_cast<unsigned char *>(out) + t.rank() * 3;
  if (t.x() < n) {
    target[0] += pixel[2];
    target[1] = pixel[0] + target[0];
    if (pixel[1] % 2 == 0)
      target[2] = pixel[3];
  }
}

PROGRAM(Windows) {
  int sum = 0, x = t.x();
  for (int k = std::max(x - 3, 0); k < std::min(x + 4, n); ++k)
    sum = mix(sum, in[k]);
  for (int k = x; k <= x + 2; ++k)
    sum = mix(sum, in[k + 1]);
  for (int k = 0; k < in[x + 1] % 3; ++k)
    sum = mix(sum, in[k]);
  fetchAdd(out + t.rank() / 2, sum & 0xFF);
}

int main() {
  auto check = expectAllSameAsHost<Clamped, UnsignedTests, Interleaved, Windows>;
  check(dim3(64, 17), dim3(32, 8), 2001);
  return pass();
}
