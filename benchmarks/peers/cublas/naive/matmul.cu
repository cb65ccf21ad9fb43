// naive/matmul through cuBLAS, at the benchmark's `gpu` size and tolerance.
#include "../product.h"

int main(int argc, char **argv) {
  Benchmark bench("naive/matmul", argc, argv);
  return reportProduct<float>(bench, CUDA_R_32F, 3072, 3072, 3072, 0);
}
