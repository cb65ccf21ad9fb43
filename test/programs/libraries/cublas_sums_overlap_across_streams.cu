// One handle may have a sum in flight on each of several streams.
#include "../../../conformance/check.h"

#include <cublas_v2.h>

int main() {
  constexpr int n = 1 << 18, sums = 16;
  std::vector<float> values(n + sums, 1), want;
  DeviceArray<float> x(values), results(sums);
  cudaStream_t streams[2];
  for (cudaStream_t &stream : streams)
    CUDA(cudaStreamCreate(&stream));
  cublasHandle_t handle;
  EXPECT(!cublasCreate(&handle) && !cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
  for (int sum = 0; sum < sums; ++sum) {
    EXPECT(!cublasSetStream(handle, streams[sum % 2]));
    EXPECT(!cublasSdot(handle, n + sum, x.get(), 1, x.get(), 1, results.get() + sum));
    want.push_back(n + sum);
  }
  expectEqual("sums", results.read(), want);
  EXPECT(!cublasDestroy(handle));
  return pass();
}
