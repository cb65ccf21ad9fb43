// nvcc's `__nv_atomic_*` builtins, with a scope and without.
#include "../../../conformance/check.h"

__global__ void update(int *cells) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x, unset = 0;
  __nv_atomic_add(&cells[0], 2, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
  __nv_atomic_fetch_max(&cells[1], thread, __NV_ATOMIC_ACQ_REL);
  if (__nv_atomic_compare_exchange_n(&cells[2], &unset, 7, false, __NV_ATOMIC_SEQ_CST,
                                     __NV_ATOMIC_RELAXED))
    __nv_atomic_add(&cells[3], __nv_atomic_load_n(&cells[2], __NV_ATOMIC_ACQUIRE),
                    __NV_ATOMIC_RELAXED);
}

int main() {
  DeviceArray<int> cells(4);
  update<<<3, 50>>>(cells.get());
  expectEqual("cells", cells.read(), {300, 149, 7, 7});
  return pass();
}
