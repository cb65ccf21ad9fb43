// Streams are asynchronous, and wait for each other only as CUDA's do. A host function holds one
// up.
//
// RUN: weftcc %s -o %t && %t

#include "../../../conformance/check.h"

#include <atomic>
#include <thread>

std::atomic<bool> isOpen;

void hold(cudaStream_t stream) {
  isOpen = false;
  auto wait = [](void *) {
    while (!isOpen)
      std::this_thread::yield();
  };
  CUDA(cudaLaunchHostFunc(stream, wait, nullptr));
}

int main() {
  DeviceArray<char> value(1), copy(1);
  cudaStream_t blocking, other, independent;
  CUDA(cudaStreamCreate(&blocking));
  CUDA(cudaStreamCreate(&other));
  CUDA(cudaStreamCreateWithFlags(&independent, cudaStreamNonBlocking));
  cudaEvent_t start, stop;
  CUDA(cudaEventCreate(&start));
  CUDA(cudaEventCreate(&stop));
  CUDA(cudaStreamQuery(independent));
  CUDA(cudaEventQuery(start));

  // Work passes from a blocking stream through the default one to another blocking one.
  CUDA(cudaEventRecord(start, blocking));
  CUDA(cudaEventSynchronize(start));
  hold(blocking);
  CUDA(cudaMemsetAsync(value.get(), 1, 1, blocking));
  CUDA(cudaMemsetAsync(value.get(), 2, 1, nullptr));
  CUDA(cudaMemcpyAsync(copy.get(), value.get(), 1, cudaMemcpyDeviceToDevice, other));
  CUDA(cudaEventRecord(stop, other));
  CUDA(cudaStreamDestroy(blocking));
  EXPECT(cudaStreamQuery(blocking) == cudaErrorInvalidResourceHandle);
  cudaGetLastError();

  char seen = -1;
  CUDA(cudaMemcpyAsync(&seen, value.get(), 1, cudaMemcpyDeviceToHost, independent));
  CUDA(cudaStreamSynchronize(independent));
  EXPECT(seen == 0);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  float milliseconds = 0;
  EXPECT(cudaStreamQuery(nullptr) == cudaErrorNotReady);
  EXPECT(cudaEventQuery(stop) == cudaErrorNotReady);
  EXPECT(cudaEventElapsedTime(&milliseconds, start, stop) == cudaErrorNotReady);
  cudaGetLastError();
  isOpen = true;
  expectEqual("copy", copy.read(), {char(2)});
  CUDA(cudaEventElapsedTime(&milliseconds, start, stop));
  EXPECT(milliseconds >= 19);

  // Memory that a stream has yet to free is for that stream alone to take again.
  void *first, *elsewhere, *again;
  CUDA(cudaMallocAsync(&first, 1000, other));
  hold(other);
  CUDA(cudaFreeAsync(first, other));
  CUDA(cudaMallocAsync(&elsewhere, 1000, independent));
  CUDA(cudaMallocAsync(&again, 1000, other));
  EXPECT(elsewhere != first && again == first);
  isOpen = true;
  CUDA(cudaDeviceSynchronize());
}
