// The vector operations honour positive and negative steps.
#include "../../../conformance/check.h"
#include <algorithm>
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
  BLAS(cublasDotEx(handle, n, deviceX.get(), CUDA_R_32F, 2, deviceY.get(), CUDA_R_32F, -1, &dot,
                   CUDA_R_32F, CUDA_R_32F));
  expectClose("DotEx", std::vector<float>{dot}, std::vector<double>{wantDot}, 1e-6);

  // Places count from one, and the first of equals wins.
  auto bySize = [](float a, float b) { return std::abs(a) < std::abs(b); };
  int largest = 0, smallest = 0;
  BLAS(cublasIsamax(handle, n, deviceY.get(), 1, &largest));
  BLAS(cublasIsamin(handle, n, deviceY.get(), 1, &smallest));
  EXPECT(largest - 1 == std::max_element(y.begin(), y.end(), bySize) - y.begin());
  EXPECT(smallest - 1 == std::min_element(y.begin(), y.end(), bySize) - y.begin());

  BLAS(cublasSswap(handle, 100, deviceX.get(), -3, deviceY.get(), 2));
  for (int i = 0; i < 100; ++i)
    std::swap(x[3 * (99 - i)], y[2 * i]);
  expectEqual("swap", deviceX.read(), x);

  // The squares of these are out of range.
  for (double scale : {1e-200, 1e200}) {
    DeviceArray<double> sides(std::vector<double>{3 * scale, -4 * scale});
    double length = 0;
    BLAS(cublasDnrm2(handle, 2, sides.get(), 1, &length));
    EXPECT(std::abs(length / scale - 5) < 1e-14);
  }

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

  BLAS(cublasSger(handle, rows, columns, &alpha, deviceX.get(), -2, deviceX.get(), 3, deviceY.get(),
                  leading));
  BLAS(cublasSgeam(handle, CUBLAS_OP_T, CUBLAS_OP_N, rows, columns, &alpha, deviceX.get(), 51,
                   &beta, deviceY.get(), leading, deviceY.get(), leading));
  for (int i = 0; i < rows; ++i)
    for (int j = 0; j < columns; ++j) {
      float &element = y[j * leading + i];
      element += alpha * x[2 * (rows - 1 - i)] * x[3 * j];
      element = alpha * x[i * 51 + j] + beta * element;
    }
  expectEqual("ger and geam", deviceY.read(), y);

  // As programs transpose: what is scaled by zero is not read.
  const float one = 1, zero = 0;
  BLAS(cublasSgeam(handle, CUBLAS_OP_T, CUBLAS_OP_N, rows, columns, &one, deviceX.get(), columns,
                   &zero, nullptr, rows, deviceY.get(), rows));
  for (int i = 0; i < rows * columns; ++i)
    y[i] = x[i % rows * columns + i / rows];
  expectEqual("transpose", deviceY.read(), y);
  BLAS(cublasDestroy(handle));
  return pass();
}
