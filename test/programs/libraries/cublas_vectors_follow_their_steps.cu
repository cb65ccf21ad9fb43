// The vector operations honour positive and negative steps.
#include "../../../conformance/check.h"
#include <cublas_v2.h>

#define BLAS(call) EXPECT((call) == CUBLAS_STATUS_SUCCESS)

int main() {
  constexpr int n = 20011;
  std::vector<int> integers = randomInts(2 * n, 5);
  std::vector<float> x(integers.begin(), integers.end()), y(integers.begin() + n, integers.end());
  DeviceArray<float> deviceX(2 * n), deviceY(y);
  cublasHandle_t handle;
  BLAS(cublasCreate(&handle));
  BLAS(cublasSetVector(2 * n, sizeof(float), x.data(), 1, deviceX.get(), 1));

  const float alpha = -3, beta = 2;
  BLAS(cublasSaxpy(handle, n, &alpha, deviceX.get(), 2, deviceY.get(), -1));
  double wantDot = 0, wantSquares = 0;
  for (int i = 0; i < n; ++i) {
    float value = y[n - 1 - i] += alpha * x[2 * i];
    wantDot += x[2 * i] * value;
    wantSquares += value * value;
  }
  expectEqual("axpy", deviceY.read(), y);
  float dot = 0, norm = 0;
  BLAS(cublasSdot(handle, n, deviceX.get(), 2, deviceY.get(), -1, &dot));
  BLAS(cublasSnrm2(handle, n, deviceY.get(), 1, &norm));
  expectClose("sums", std::vector<float>{dot, norm},
              std::vector<double>{wantDot, std::sqrt(wantSquares)}, 1e-6);

  constexpr int rows = 30, columns = 50, leading = 33;
  for (cublasOperation_t operation : {CUBLAS_OP_N, CUBLAS_OP_T}) {
    BLAS(cublasSgemv(handle, operation, rows, columns, &alpha, deviceX.get(), leading,
                     deviceX.get(), 3, &beta, deviceY.get(), 2));
    for (int i = 0; i < (operation ? columns : rows); ++i) {
      y[2 * i] *= beta;
      for (int j = 0; j < (operation ? rows : columns); ++j)
        y[2 * i] += alpha * x[operation ? i * leading + j : j * leading + i] * x[3 * j];
    }
    expectEqual("gemv", deviceY.read(), y);
  }
  BLAS(cublasDestroy(handle));
  return pass();
}
