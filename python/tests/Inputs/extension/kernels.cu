#include "include/checks.h"

#include <ATen/Dispatch.h>
#include <ATen/cuda/CUDAContext.h>
#include <ATen/ops/empty.h>
#include <c10/cuda/CUDAGuard.h>

#include <ATen/cuda/Atomic.cuh>

template <typename scalar_t>
__global__ void sumRows(at::PackedTensorAccessor32<scalar_t, 2, at::RestrictPtrTraits> matrix,
                        scalar_t *sums) {
  for (int column = threadIdx.x; column < matrix.size(1); column += blockDim.x)
    gpuAtomicAdd(sums + blockIdx.x, matrix[blockIdx.x][column]);
}

at::Tensor rowSums(const at::Tensor &matrix) {
  const at::cuda::OptionalCUDAGuard guard(at::device_of(matrix));
  cudaStream_t stream = at::cuda::getCurrentCUDAStream();
  at::Tensor sums = at::empty({matrix.size(0)}, at::dtype(matrix.dtype()).device(at::kCUDA));
  AT_CUDA_CHECK(cudaMemsetAsync(sums.data_ptr(), 0, sums.nbytes(), stream));
  int threads = at::cuda::getCurrentDeviceProperties()->warpSize;
  AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, matrix.scalar_type(), "sumRows", [&] {
    sumRows<<<matrix.size(0), threads, 0, stream>>>(
        matrix.packed_accessor32<scalar_t, 2, at::RestrictPtrTraits>(), sums.data_ptr<scalar_t>());
    C10_CUDA_KERNEL_LAUNCH_CHECK();
  });
  return sums;
}

__global__ void invert(float *x) {
  CUDA_KERNEL_ASSERT(x[blockIdx.x] != 0);
  x[blockIdx.x] = 1 / x[blockIdx.x];
}

at::Tensor reciprocal(const at::Tensor &x) {
  at::cuda::CUDAGuard guard(x.get_device());
  at::Tensor result = x.clone();
  invert<<<x.numel(), 1, 0, at::cuda::getCurrentCUDAStream()>>>(result.data_ptr<float>());
  return result;
}

at::Tensor product(const at::Tensor &a, const at::Tensor &b) {
  int m = a.size(0), k = a.size(1), n = b.size(1);
  float one = 1, zero = 0;
  at::Tensor c = a.new_empty({m, n});
  TORCH_CUDABLAS_CHECK(cublasSgemm(at::cuda::getCurrentCUDABlasHandle(), CUBLAS_OP_N, CUBLAS_OP_N,
                                   n, m, k, &one, b.data_ptr<float>(), n, a.data_ptr<float>(), k,
                                   &zero, c.data_ptr<float>(), n));
  return c;
}
