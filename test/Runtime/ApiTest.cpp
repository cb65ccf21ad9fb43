//===- ApiTest.cpp - The calls that need no kernel ------------------------===//
#include "Core/Context.h"
#include "cuda_runtime.h"

#include <gtest/gtest.h>

#include <numeric>

namespace weft::runtime {
namespace {

class Api : public testing::Test {
protected:
  Api() { cudaGetLastError(); }
  ~Api() override { EXPECT_EQ(cudaDeviceReset(), cudaSuccess); }

  static char *allocate(size_t bytes) {
    char *pointer = nullptr;
    EXPECT_EQ(cudaMalloc(&pointer, bytes), cudaSuccess);
    return pointer;
  }
};

TEST_F(Api, LastErrorBelongsToItsThread) {
  EXPECT_EQ(cudaSetDevice(-1), cudaErrorInvalidDevice);
  std::thread([] { EXPECT_EQ(cudaGetLastError(), cudaSuccess); }).join();
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidDevice);
}

TEST_F(Api, StickyErrorLastsUntilReset) {
  Context::current().poison(cudaErrorAssert);
  void *pointer = nullptr;
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorAssert);
  cudaGetLastError();
  EXPECT_EQ(cudaMalloc(&pointer, 1), cudaErrorAssert);
  EXPECT_EQ(cudaDeviceReset(), cudaSuccess);
  EXPECT_EQ(cudaMalloc(&pointer, 1), cudaSuccess);
}

TEST_F(Api, NullResultPointersAreRefused) {
  EXPECT_EQ(cudaMalloc(nullptr, 1), cudaErrorInvalidValue);
  EXPECT_EQ(cudaGetDeviceCount(nullptr), cudaErrorInvalidValue);
  EXPECT_EQ(cudaEventCreate(nullptr), cudaErrorInvalidValue);
}

TEST_F(Api, OnlyLiveAllocationsOfTheRightKindAreFreed) {
  char *pointer = allocate(100);
  EXPECT_EQ(cudaFree(pointer + 1), cudaErrorInvalidValue);
  EXPECT_EQ(cudaFreeHost(pointer), cudaErrorInvalidValue);
  EXPECT_EQ(cudaFree(pointer), cudaSuccess);
  EXPECT_EQ(cudaFree(pointer), cudaErrorInvalidValue);
  EXPECT_EQ(allocate(0), nullptr);
}

TEST_F(Api, SizesThatOverflowAreOutOfMemory) {
  void *pointer = nullptr;
  size_t pitch = 0;
  EXPECT_EQ(cudaMalloc(&pointer, SIZE_MAX), cudaErrorMemoryAllocation);
  EXPECT_EQ(cudaMallocPitch(&pointer, &pitch, size_t{1} << 32, size_t{1} << 32),
            cudaErrorMemoryAllocation);
  EXPECT_EQ(cudaMallocPitch(&pointer, &pitch, SIZE_MAX, 1), cudaErrorMemoryAllocation);
}

TEST_F(Api, TransfersStayInsideTheirAllocation) {
  char host[200] = {}, *device = allocate(100);
  EXPECT_EQ(cudaMemcpy(device + 1, host, 100, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpy(host, device, 101, cudaMemcpyDefault), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpy(nullptr, device, 1, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemset(device, 0, 101), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemset2D(device, 45, 0, 11, 3), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemset2D(device, 45, 0, 10, 3), cudaSuccess);
  EXPECT_EQ(cudaMemcpy2D(device, 4, host, 8, 8, 2, cudaMemcpyHostToDevice),
            cudaErrorInvalidPitchValue);
  EXPECT_EQ(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice), cudaSuccess);
}

TEST_F(Api, CopyGoesByItsPointersButNeedsDeviceMemory) {
  char host[] = "abc", *device = allocate(4);
  EXPECT_EQ(cudaMemcpy(device, host, 4, cudaMemcpyDeviceToHost), cudaSuccess);
  EXPECT_STREQ(device, "abc");
  cudaFree(device);
  EXPECT_EQ(cudaMemcpy(device, host, 4, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemset(host, 0, 4), cudaErrorInvalidValue);
}

TEST_F(Api, EitherFreeTakesEitherAllocation) {
  size_t before = 0, after = 0;
  cudaMemGetInfo(&before, nullptr);
  char *first = nullptr, *second = nullptr;
  ASSERT_EQ(cudaMallocAsync(&first, 10, nullptr), cudaSuccess);
  ASSERT_EQ(cudaMallocAsync(&second, 10, nullptr), cudaSuccess);
  EXPECT_EQ(cudaFreeAsync(first, nullptr), cudaSuccess);
  EXPECT_EQ(cudaFreeAsync(first, nullptr), cudaErrorInvalidValue);
  EXPECT_EQ(cudaFree(second), cudaSuccess);
  EXPECT_EQ(cudaFreeAsync(allocate(10), nullptr), cudaSuccess);
  cudaMemGetInfo(&after, nullptr);
  EXPECT_EQ(after, before);
}

TEST_F(Api, LargeTransfersCoverEveryByte) {
  std::vector<uint32_t> source(700001), result(source.size());
  std::iota(source.begin(), source.end(), 0);
  size_t bytes = source.size() * sizeof(uint32_t);
  char *device = allocate(bytes);
  ASSERT_EQ(cudaMemcpy(device, source.data(), bytes, cudaMemcpyHostToDevice), cudaSuccess);
  ASSERT_EQ(cudaMemset(device + 4, 0x1ff, bytes / 8 * 4), cudaSuccess);
  ASSERT_EQ(cudaMemcpy(result.data(), device, bytes, cudaMemcpyDeviceToHost), cudaSuccess);
  std::fill_n(source.begin() + 1, bytes / 8, UINT32_MAX);
  EXPECT_TRUE(result == source);
}

TEST_F(Api, PointersKnowTheirKind) {
  char *pinned = nullptr, *managed = nullptr, *mapped = nullptr;
  std::vector<char> own(8192);
  ASSERT_EQ(cudaMallocHost(&pinned, 8), cudaSuccess);
  ASSERT_EQ(cudaMallocManaged(&managed, 8), cudaSuccess);
  auto typeOf = [](const void *pointer) {
    cudaPointerAttributes attributes{};
    EXPECT_EQ(cudaPointerGetAttributes(&attributes, pointer), cudaSuccess);
    return attributes.type;
  };
  EXPECT_EQ(typeOf(allocate(8) + 7), cudaMemoryTypeDevice);
  EXPECT_EQ(typeOf(pinned), cudaMemoryTypeHost);
  EXPECT_EQ(typeOf(managed), cudaMemoryTypeManaged);
  EXPECT_EQ(typeOf(own.data()), cudaMemoryTypeUnregistered);
  EXPECT_EQ(cudaMemPrefetchAsync(managed, 8, cudaCpuDeviceId), cudaSuccess);
  EXPECT_EQ(cudaMemPrefetchAsync(&managed, 8, 0), cudaSuccess);
  EXPECT_EQ(cudaMemPrefetchAsync(pinned, 8, 0), cudaErrorInvalidValue);

  EXPECT_EQ(cudaHostGetDevicePointer(&mapped, own.data(), 0), cudaErrorInvalidValue);
  ASSERT_EQ(cudaHostRegister(own.data(), own.size(), 0), cudaSuccess);
  EXPECT_EQ(cudaHostRegister(&own[1], 1, 0), cudaErrorHostMemoryAlreadyRegistered);
  EXPECT_EQ(cudaHostGetDevicePointer(&mapped, own.data(), 0), cudaSuccess);
  EXPECT_EQ(cudaHostUnregister(own.data()), cudaSuccess);
  EXPECT_EQ(cudaHostUnregister(own.data()), cudaErrorHostMemoryNotRegistered);
}

TEST_F(Api, DestroyedAndUnrecordedHandlesAreRefused) {
  cudaStream_t stream = nullptr;
  cudaEvent_t timed = nullptr, untimed = nullptr;
  float milliseconds = 0;
  cudaStreamCreate(&stream);
  cudaEventCreate(&timed);
  cudaEventCreate(&untimed, cudaEventDisableTiming);
  EXPECT_EQ(cudaEventElapsedTime(&milliseconds, timed, timed), cudaErrorInvalidResourceHandle);
  cudaEventRecord(timed, stream);
  cudaEventRecord(untimed, cudaStreamPerThread);
  EXPECT_EQ(cudaEventElapsedTime(&milliseconds, timed, timed), cudaSuccess);
  EXPECT_EQ(cudaEventElapsedTime(&milliseconds, timed, untimed), cudaErrorInvalidResourceHandle);
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
  EXPECT_EQ(cudaStreamSynchronize(stream), cudaErrorInvalidResourceHandle);
}

TEST_F(Api, CompilingDoesNotCountOnItsOwnStream) {
  cudaStream_t stream = nullptr, other = nullptr;
  cudaStreamCreate(&stream);
  cudaStreamCreate(&other);
  auto mark = [](cudaStream_t where) {
    cudaEvent_t event = nullptr;
    cudaEventCreate(&event);
    cudaEventRecord(event, where);
    return event;
  };
  auto between = [](cudaEvent_t start, cudaEvent_t end) {
    float milliseconds = -1;
    EXPECT_EQ(cudaEventElapsedTime(&milliseconds, start, end), cudaSuccess);
    return milliseconds;
  };
  cudaEvent_t otherStart = mark(other), start = mark(stream);
  Context::current().timeline.pause(
      stream, [] { std::this_thread::sleep_for(std::chrono::milliseconds(5)); });
  cudaEvent_t end = mark(stream), otherEnd = mark(other);
  EXPECT_GE(between(start, end), 0);
  EXPECT_GE(between(otherStart, otherEnd) - between(start, end), 4.9);
}

TEST_F(Api, UnregisteredKernelsAndSymbolsAreRefused) {
  int unknown = 0;
  EXPECT_EQ(cudaLaunchKernel(&unknown, 1, 1, nullptr), cudaErrorInvalidDeviceFunction);
  EXPECT_EQ(cudaMemcpyToSymbol(unknown, &unknown, sizeof unknown), cudaErrorInvalidSymbol);
}

TEST_F(Api, LinearCopiesRunOnFromRowToRowOfAnArray) {
  cudaArray_t array = nullptr;
  cudaChannelFormatDesc format = cudaCreateChannelDesc<uchar2>();
  ASSERT_EQ(cudaMallocArray(&array, &format, 2, 4), cudaSuccess);
  EXPECT_EQ(cudaMemcpyToArray(array, 0, 0, "................", 16, cudaMemcpyHostToDevice),
            cudaSuccess);
  EXPECT_EQ(cudaMemcpyToArray(array, 2, 0, "abcdefghijkl", 12, cudaMemcpyHostToDevice),
            cudaSuccess);
  std::string text(16, ' ');
  EXPECT_EQ(cudaMemcpy2DFromArray(text.data(), 4, array, 0, 0, 4, 4, cudaMemcpyDeviceToHost),
            cudaSuccess);
  EXPECT_EQ(text, "..abcdefghijkl..");
  EXPECT_EQ(cudaMemcpyFromArray(text.data(), array, 0, 1, 16, cudaMemcpyDeviceToHost),
            cudaErrorInvalidValue);
  EXPECT_EQ(cudaFreeArray(array), cudaSuccess);
  format = cudaCreateChannelDesc(8, 8, 8, 0, cudaChannelFormatKindSigned);
  EXPECT_EQ(cudaMallocArray(&array, &format, 2), cudaErrorInvalidChannelDescriptor);
}

} // namespace
} // namespace weft::runtime
