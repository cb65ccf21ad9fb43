// Where Triton's Python would choose another type or operation than CUDA does.
// RUN: weft compile %s --emit triton-py --block 64 -o %t
// RUN: cat %t/*.py | FileCheck %s
// RUN: echo '{"slots": [{}, {"divisibility": 4}]}' > %t.json
// RUN: weft compile %s --emit triton-py --kernel e_swap --assume %t.json | FileCheck %s --check-prefix=MULTIPLE
// RUN: weft compile %s --emit module -o %t.weftmod
// RUN: weft compile %t.weftmod --emit triton-py --kernel f_unmangled | FileCheck %s --check-prefix=STORED

// Triton sees a multiple in a product, but not in `n & -4`.
// MULTIPLE: n = (n >> 2) * 4
#include <cuda_fp16.h>

// CHECK-LABEL: def a_unsigned_kernel(
// CHECK:       (x_tile.to(tl.uint32) // 7).to(tl.int32)
__global__ void a_unsigned(unsigned *x) { x[threadIdx.x] /= 7; }

// CHECK-LABEL: def b_neverNegative_kernel(
// CHECK:       = (lanes + 5) // 7
__global__ void b_neverNegative(unsigned *x) { x[threadIdx.x] = (threadIdx.x + 5) / 7; }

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

// The name has no types, and the accesses would suggest others.
// CHECK-LABEL: def f_unmangled(
// CHECK:       _tensor("x", x, device, [torch.float32, torch.uint8])
// CHECK:       _tensor("set", set, device, [torch.bool, torch.uint8])
// CHECK:       _integer("bits", bits, 32, signed=False)
// STORED:      _tensor("x", x, device, [torch.int32, torch.uint8])
extern "C" __global__ void f_unmangled(float *x, bool *set, unsigned bits) {
  reinterpret_cast<unsigned *>(x)[threadIdx.x] = bits;
  set[threadIdx.x] = true;
}

// CHECK-LABEL: def g_half(
// CHECK:       map_ = _half("map_", map_, torch.float16)
__global__ void g_half(__half *x, __half map) { x[threadIdx.x] = map; }

struct Span {
  float2 *points;
  short count;
};

// CHECK-LABEL: def h_fields(
// CHECK:       _tensor("span_points", span_points, device, [torch.float32, torch.uint8])
// CHECK:       _integer("span_count", span_count, 16, signed=True)
__global__ void h_fields(Span span) { span.points[threadIdx.x] = span.points[span.count]; }

// Weft knows that this is never negative, but Triton's LLVM could not tell.
// CHECK-LABEL: def i_assumed_kernel(
// CHECK:       .to(tl.uint32) // 7
__global__ void i_assumed(unsigned *x) { x[threadIdx.x] = (threadIdx.x + 64 * blockIdx.x) / 7; }
