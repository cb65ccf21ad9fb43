// GEMM honours transposition, leading dimensions, batches and both pointer modes, and does not read
// C when beta is zero.
#include "../../../conformance/check.h"
#include <cublas_v2.h>

#define BLAS(call) EXPECT((call) == CUBLAS_STATUS_SUCCESS)

constexpr int m = 37, n = 21, k = 45, leading = 48, stride = leading * leading, batches = 2;

// Small integers, so that every sum is exact in every type.
template <class T>
std::vector<T> randomMatrices(int seed) {
  std::vector<T> values;
  for (int value : randomInts(batches * stride, 9, seed))
    values.push_back(T(float(value - 4)));
  return values;
}

std::vector<float> reference(cublasOperation_t opA, cublasOperation_t opB, float alpha, float beta,
                             std::vector<float> c, int batchCount) {
  std::vector<float> a = randomMatrices<float>(1), b = randomMatrices<float>(2);
  for (int batch = 0; batch < batchCount; ++batch)
    for (int row = 0; row < m; ++row)
      for (int column = 0; column < n; ++column) {
        float sum = 0, &result = c[batch * stride + column * leading + row];
        for (int i = 0; i < k; ++i)
          sum += a[batch * stride + (opA ? row * leading + i : i * leading + row)] *
                 b[batch * stride + (opB ? i * leading + column : column * leading + i)];
        result = alpha * sum + (beta == 0 ? 0 : beta * result);
      }
  return c;
}

int main() {
  cublasHandle_t handle;
  BLAS(cublasCreate(&handle));
  const float alpha = 2, beta = -3, zero = 0;
  DeviceArray<float> a(randomMatrices<float>(1)), b(randomMatrices<float>(2));
  std::vector<float> initial = randomMatrices<float>(3), unset(initial.size(), NAN);
  for (cublasOperation_t opA : {CUBLAS_OP_N, CUBLAS_OP_T})
    for (cublasOperation_t opB : {CUBLAS_OP_N, CUBLAS_OP_T}) {
      DeviceArray<float> c(initial);
      BLAS(cublasSgemmStridedBatched(handle, opA, opB, m, n, k, &alpha, a.get(), leading, stride,
                                     b.get(), leading, stride, &beta, c.get(), leading, stride,
                                     batches));
      expectEqual("batched", c.read(), reference(opA, opB, alpha, beta, initial, batches));
    }
  DeviceArray<float> listed(initial);
  DeviceArray<float *> lists(std::vector<float *>{a.get() + stride, a.get(), b.get() + stride,
                                                  b.get(), listed.get() + stride, listed.get()});
  BLAS(cublasSgemmBatched(handle, CUBLAS_OP_N, CUBLAS_OP_N, m, n, k, &alpha, lists.get(), leading,
                          lists.get() + 2, leading, &beta, lists.get() + 4, leading, batches));
  expectEqual("listed", listed.read(),
              reference(CUBLAS_OP_N, CUBLAS_OP_N, alpha, beta, initial, batches));
  EXPECT(cublasSgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, m, n, k, &alpha, a.get(), k - 1, b.get(),
                     leading, &beta, a.get(), leading) == CUBLAS_STATUS_INVALID_VALUE);

  DeviceArray<__nv_bfloat16> narrowA(randomMatrices<__nv_bfloat16>(1)),
      narrowB(randomMatrices<__nv_bfloat16>(2));
  DeviceArray<float> c(unset), scalars(std::vector<float>{alpha, zero});
  BLAS(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
  BLAS(cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, m, n, k, scalars.get(), narrowA.get(),
                    CUDA_R_16BF, leading, narrowB.get(), CUDA_R_16BF, leading, scalars.get() + 1,
                    c.get(), CUDA_R_32F, leading, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  expectClose("mixed", c.read(), reference(CUBLAS_OP_T, CUBLAS_OP_N, alpha, zero, unset, 1), 0);
  BLAS(cublasDestroy(handle));
  return pass();
}
