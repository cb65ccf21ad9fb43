// naive/half_matmul through cuBLAS, at the benchmark's `gpu` size and tolerance.
#include "../product.h"

#include <cuda_fp16.h>

int main(int argc, char **argv) {
  Benchmark bench("naive/half_matmul", argc, argv);
  return reportProduct<__half>(bench, CUDA_R_16F, 4096, 4096, 2048, 1e-5);
}
