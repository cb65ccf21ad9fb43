#include <cuda_bf16.h>
#include <cuda_fp16.h>

__global__ void saxpy(float a, const float *x, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    y[i] += a * x[i];
}

__global__ void shape(int *extents) {
  int all[] = {gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, blockDim.z};
  for (int i = 0; i < 6; ++i)
    extents[i] = all[i];
}

enum Mode { first, second };

__global__ void scalars(double *out, bool flag, unsigned char byte, long long wide,
                        unsigned long long largest, double real, __half half, __nv_bfloat16 brain,
                        Mode mode) {
  double all[] = {flag, byte, wide, largest % 1000, real, float(half), float(brain), mode};
  for (int i = 0; i < 8; ++i)
    out[i] = all[i];
}

struct Span {
  const float *data;
  short count;
};

struct Request {
  char tag;
  Span span;
  float2 weights[2];
};

__global__ void weigh(Request request, float *out) {
  *out = request.tag + request.span.data[request.span.count - 1] * request.weights[1].y;
}

struct Particle {
  double mass;
  int charge;
};

__global__ void describe(Particle particle, Particle *out) { *out = particle; }

__global__ void swizzle(float4 *v) { *v = {v->w, v->z, v->y, v->x}; }

__global__ void conjugate(float2 *z) { z[threadIdx.x].y *= -1; }

__global__ void widen(const __half *half, const __nv_bfloat16 *brain, float *out) {
  out[threadIdx.x] = float(half[threadIdx.x]) + float(brain[threadIdx.x]);
}

__global__ void isNull(const void *pointer, bool *out) { *out = pointer == nullptr; }

// Wrong if the compiler is told that overlapping arrays are apart.
__global__ void runningSum(const int *in, int *out, int n) {
  for (int i = 0; i < n; ++i)
    out[0] += in[i];
}

__global__ void reverse(int *values, int n) {
  extern __shared__ int staged[];
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    staged[i] = values[i];
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    values[i] = staged[n - 1 - i];
}

// An array that is indexed at run time needs scratch memory on a GPU.
__global__ void shuffle(int *values) {
  int own[64];
  for (int i = 0; i < 64; ++i)
    own[(i * values[threadIdx.x]) % 64] = i;
  values[threadIdx.x] = own[values[threadIdx.x] % 64];
}

__global__ void __launch_bounds__(64) narrow() {}

template <typename T, int Factor = 2>
__global__ void scale(T *values) {
  values[threadIdx.x] *= Factor;
}

namespace outer {
__global__ void fill(int *out) { *out = 1; }
__global__ void fill(float *out) { *out = 2; }
static __global__ void hidden(int *out) { *out = 3; }
} // namespace outer

extern "C" __global__ void plain(int *out) { *out = 4; }
