// Kernels and variables are ready before the file's own static constructors, and still there for
// their destructors.
#include "../../../conformance/check.h"

__device__ int total = 5;
__global__ void add(int amount) { total += amount; }

int addAndRead(int amount) {
  add<<<1, 1>>>(amount);
  CUDA(cudaGetLastError());
  int value = 0;
  CUDA(cudaMemcpyFromSymbol(&value, total, sizeof value));
  return value;
}

struct Bracket {
  Bracket() { EXPECT(addAndRead(2) == 7); }
  ~Bracket() {
    EXPECT(addAndRead(2) == 11);
    pass();
  }
} bracket;

int main() { EXPECT(addAndRead(2) == 9); }
