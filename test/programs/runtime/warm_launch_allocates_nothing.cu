// Once its variant exists, a launch does not touch the heap.
#include "../../../conformance/check.h"

static thread_local int allocationCount = 0;

void *operator new(size_t bytes) {
  ++allocationCount;
  return malloc(bytes);
}
void operator delete(void *pointer) noexcept { free(pointer); }
void operator delete(void *pointer, size_t) noexcept { free(pointer); }

__global__ void add(int *values, int amount) {
  values[blockIdx.x * blockDim.x + threadIdx.x] += amount;
}

int main() {
  DeviceArray<int> values(256);
  allocationCount = 0;
  add<<<4, 64>>>(values.get(), 3);
  EXPECT(allocationCount > 0);

  allocationCount = 0;
  for (int launch = 0; launch < 99; ++launch)
    add<<<4, 64>>>(values.get(), 3);
  EXPECT(allocationCount == 0);
  expectEqual("values", values.read(), std::vector<int>(256, 300));
  return pass();
}
