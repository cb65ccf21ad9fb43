// The epilogues that a transformer's layers use: bias with GELU, GELU's gradient, and the bias's.
#include "../../../conformance/check.h"
#include <cublasLt.h>

#define BLAS(call) EXPECT((call) == CUBLAS_STATUS_SUCCESS)

constexpr int m = 40, n = 24, k = 32;

double gelu(double x) {
  return 0.5 * x * (1 + std::tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)));
}

// Returns A times the transpose of B, after the epilogue.
std::vector<float> multiply(cublasLtEpilogue_t epilogue, const float *a, const float *b,
                            float *bias, float *auxiliary) {
  cublasLtHandle_t handle;
  cublasLtMatmulDesc_t description;
  cublasLtMatrixLayout_t layoutA, layoutB, layoutD;
  cublasLtMatmulPreference_t preference;
  BLAS(cublasLtCreate(&handle));
  BLAS(cublasLtMatmulDescCreate(&description, CUBLAS_COMPUTE_32F, CUDA_R_32F));
  auto set = [&](cublasLtMatmulDescAttributes_t attribute, auto value) {
    BLAS(cublasLtMatmulDescSetAttribute(description, attribute, &value, sizeof value));
  };
  set(CUBLASLT_MATMUL_DESC_TRANSB, CUBLAS_OP_T);
  set(CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue);
  set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias);
  set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, auxiliary);
  set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, int64_t{m});
  BLAS(cublasLtMatrixLayoutCreate(&layoutA, CUDA_R_32F, m, k, m));
  BLAS(cublasLtMatrixLayoutCreate(&layoutB, CUDA_R_32F, n, k, n));
  BLAS(cublasLtMatrixLayoutCreate(&layoutD, CUDA_R_32F, m, n, m));
  BLAS(cublasLtMatmulPreferenceCreate(&preference));
  cublasLtMatmulHeuristicResult_t heuristic;
  int found = 0;
  EXPECT(cublasLtMatmulAlgoGetHeuristic(handle, description, layoutB, layoutA, layoutD, layoutD,
                                        preference, 1, &heuristic,
                                        &found) != CUBLAS_STATUS_SUCCESS);
  BLAS(cublasLtMatmulAlgoGetHeuristic(handle, description, layoutA, layoutB, layoutD, layoutD,
                                      preference, 1, &heuristic, &found));
  EXPECT(found == 1);

  const float one = 1, zero = 0;
  DeviceArray<float> d(m * n);
  BLAS(cublasLtMatmul(handle, description, &one, a, layoutA, b, layoutB, &zero, d.get(), layoutD,
                      d.get(), layoutD, &heuristic.algo, nullptr, 0, nullptr));
  for (cublasLtMatrixLayout_t layout : {layoutA, layoutB, layoutD})
    BLAS(cublasLtMatrixLayoutDestroy(layout));
  BLAS(cublasLtMatmulPreferenceDestroy(preference));
  BLAS(cublasLtMatmulDescDestroy(description));
  BLAS(cublasLtDestroy(handle));
  return d.read();
}

int main() {
  std::vector<float> a = randomFloats(m * k, 1), b = randomFloats(n * k, 2),
                     bias = randomFloats(m, 3);
  std::vector<double> product(m * n), biased, activated, gradient, sums(n);
  for (int column = 0; column < n; ++column) {
    for (int row = 0; row < m; ++row) {
      double &sum = product[column * m + row];
      for (int i = 0; i < k; ++i)
        sum += double(a[i * m + row]) * b[i * n + column];
      double x = sum + bias[row];
      biased.push_back(x);
      activated.push_back(gelu(x));
      gradient.push_back(sum * (gelu(x + 1e-6) - gelu(x - 1e-6)) / 2e-6);
    }
    for (int i = 0; i < k; ++i)
      sums[column] += b[i * n + column];
  }

  DeviceArray<float> deviceA(a), deviceB(b), deviceBias(bias), auxiliary(m * n), biasGradient(n);
  auto run = [&](cublasLtEpilogue_t epilogue, float *biasPointer) {
    return multiply(epilogue, deviceA.get(), deviceB.get(), biasPointer, auxiliary.get());
  };
  constexpr double tolerance = 1e-4;
  expectClose("gelu", run(CUBLASLT_EPILOGUE_GELU_AUX_BIAS, deviceBias.get()), activated, 0,
              tolerance);
  expectClose("gelu's input", auxiliary.read(), biased, 0, tolerance);
  expectClose("gelu's gradient", run(CUBLASLT_EPILOGUE_DGELU, nullptr), gradient, 0, tolerance);
  expectClose("product", run(CUBLASLT_EPILOGUE_BGRADB, biasGradient.get()), product, 0, tolerance);
  expectClose("bias's gradient", biasGradient.read(), sums, 0, tolerance);
  return pass();
}
