// Where Triton's Python would choose another type or operation than CUDA does.
// RUN: weft compile %s --emit triton-py --block 64 -o %t
// RUN: cat %t/*.py | FileCheck %s
// RUN: echo '{"slots": [{}, {"divisibility": 4}]}' > %t.json
// RUN: weft compile %s --emit triton-py --kernel e_swap --assume %t.json | FileCheck %s --check-prefix=MULTIPLE

// Triton sees a multiple in a product, but not in `n & -4`.
// MULTIPLE: n = (n >> 2) * 4
#include <cuda_fp16.h>

// CHECK-LABEL: def a_unsigned_kernel(
// CHECK:       (x_tile.to(tl.uint32) // 7).to(tl.int32)
__global__ void a_unsigned(unsigned *x) { x[threadIdx.x] /= 7; }

// CHECK-LABEL: def b_neverNegative_kernel(
// CHECK:       tl.store(x + lanes, (lanes + tl.program_id(1)) // 7)
__global__ void b_neverNegative(unsigned *x) { x[threadIdx.x] = (threadIdx.x + blockIdx.y) / 7; }

// A bare 0.1 would be rounded to `float` first.
// CHECK-LABEL: def c_double_kernel(x, scale: tl.float64):
// CHECK:       x_tile < tl.full([], 0.1, tl.float64)
__global__ void c_double(double *x, double scale) {
  if (x[threadIdx.x] < 0.1)
    x[threadIdx.x] = scale;
}

// CHECK-LABEL: def d_negate_kernel(
// CHECK:       x_tile * -1.0
__global__ void d_negate(float *x) { x[threadIdx.x] = -x[threadIdx.x]; }

// CHECK-LABEL: def e_swap_kernel(
// CHECK:       for {{[a-z]+}} in range(
// CHECK:       next_[[FIRST:[a-z_0-9]+]] =
// CHECK:       [[FIRST]] = next_[[FIRST]]
__global__ void e_swap(float *x, int n) {
  float a = x[threadIdx.x], b = 1;
  for (int i = 0; i < n; ++i) {
    float larger = fmaxf(a, b);
    a = a - b;
    b = larger;
  }
  x[threadIdx.x] = a + b;
}

// With no C++ type to go by, the launcher asks for what the kernel accesses.
// CHECK-LABEL: def f_unmangled(
// CHECK:       _tensor("x", x, device, [torch.float32, torch.uint8])
extern "C" __global__ void f_unmangled(float *x) { x[threadIdx.x] += 1; }

// CHECK-LABEL: def g_half(
// CHECK:       map_ = torch.tensor(_real("map_", map_), dtype=torch.float16).view(torch.int16).item()
__global__ void g_half(__half *x, __half map) { x[threadIdx.x] = map; }
