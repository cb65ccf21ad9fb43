// naive/vector_multiply as a hand-vectorised OpenMP loop over aligned arrays, with ordinary stores.
// It has the benchmark's `cpu` size, and also reports the median of 21 runs.
#include <algorithm>
#include <cstdio>
#include <memory>
#include <omp.h>
#include <vector>

constexpr int lanes = 16;
constexpr int vectorCount = 32'000'000 / lanes;
constexpr int repeats = 21;
using Vector = float __attribute__((vector_size(lanes * sizeof(float))));

struct alignas(sizeof(Vector)) Element {
  Vector values;
};

static void multiply(const Element *a, const Element *b, Element *c) {
#pragma omp parallel for schedule(static)
  for (int i = 0; i < vectorCount; ++i)
    c[i].values = a[i].values * b[i].values;
}

int main() {
  std::unique_ptr<Element[]> a(new Element[vectorCount]), b(new Element[vectorCount]),
      c(new Element[vectorCount]);
  // Each thread first touches the pages that it will use.
#pragma omp parallel for schedule(static)
  for (int i = 0; i < vectorCount; ++i)
    for (int lane = 0; lane < lanes; ++lane) {
      a[i].values[lane] = float(i % 1009);
      b[i].values[lane] = float(lane + 1);
    }

  multiply(a.get(), b.get(), c.get());
  for (int i = 0; i < vectorCount; ++i)
    for (int lane = 0; lane < lanes; ++lane)
      if (c[i].values[lane] != float(i % 1009 * (lane + 1))) {
        std::printf("c[%d] is wrong\n", i * lanes + lane);
        return 1;
      }

  std::vector<double> times;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    double start = omp_get_wtime();
    multiply(a.get(), b.get(), c.get());
    times.push_back((omp_get_wtime() - start) * 1e3);
  }
  std::sort(times.begin(), times.end());
  double ms = times[repeats / 2];
  std::printf(
      "{\"name\":\"naive/vector_multiply\",\"size\":\"cpu\",\"ms\":%.6g,\"gb_per_s\":%.6g}\n", ms,
      3.0 * sizeof(Vector) * vectorCount / ms / 1e6);
}
