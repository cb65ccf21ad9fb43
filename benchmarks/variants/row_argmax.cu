// The first largest element of each row and its position, with one thread per row.
#include "../bench.h"

__global__ void argmax(const float *logits, float *best, int *label, int rows, int classes) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows)
    return;
  const float *p = logits + (size_t)row * classes;
  float top = p[0];
  int where = 0;
  for (int c = 1; c < classes; ++c) {
    if (p[c] > top) {
      top = p[c];
      where = c;
    }
  }
  best[row] = top;
  label[row] = where;
}

int main(int argc, char **argv) {
  Benchmark bench("variants/row_argmax", argc, argv);
  const int rows = bench.pick(141, 24000, 131072);
  const int classes = bench.pick(43, 1000, 1000);
  Input<float> logits(rows * classes, 1);
  Buffer<float> best(rows);
  Buffer<int> label(rows);

  auto launch = [&] {
    argmax<<<blocksFor(rows, 64), 64>>>(logits.get(), best.get(), label.get(), rows, classes);
  };
  auto position = [&](size_t row) {
    int where = 0;
    for (int c = 1; c < classes; ++c)
      if (logits[row * classes + c] > logits[row * classes + where])
        where = c;
    return where;
  };

  launch();
  bench.check("label", label, position);
  bench.check("best", best, [&](size_t row) { return logits[row * classes + position(row)]; });
  return bench.reportBandwidth(sizeof(float) * logits.size, launch);
}
