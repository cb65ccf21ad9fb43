// Kernels and the host see each other's writes to managed, pinned and registered memory, in the
// order that streams give them, and neither undoes the other's.
#include "../../../conformance/check.h"

#include <algorithm>

constexpr int count = 1000;

__global__ void add(char *values, int amount) { values[threadIdx.x] += amount; }

struct Chain {
  Chain *next;
  char *values;
};

__global__ void addAlongChain(Chain *chain) {
  for (; chain; chain = chain->next)
    ++chain->values[threadIdx.x];
}

bool allAre(const char *values, int length, int expected) {
  return std::count(values, values + length, expected) == length;
}

void CUDART_CB doubleOnHost(void *values) {
  for (int index = 0; index < count; ++index)
    static_cast<char *>(values)[index] *= 2;
}

void takeTurns(char *onHost, char *onDevice, cudaStream_t stream) {
  std::fill_n(onHost, count, 1);
  add<<<1, count, 0, stream>>>(onDevice, 2);
  add<<<1, count, 0, stream>>>(onDevice, 3);
  CUDA(cudaStreamSynchronize(stream));
  EXPECT(allAre(onHost, count, 6));

  // The host fills the second part while a kernel has the first. They meet inside a word.
  constexpr int half = 501;
  add<<<1, half, 0, stream>>>(onDevice, 1);
  std::fill(onHost + half, onHost + count, 20);
  add<<<1, count - half, 0, stream>>>(onDevice + half, 1);
  cudaError_t status;
  while ((status = cudaStreamQuery(stream)) == cudaErrorNotReady) {
  }
  CUDA(status);
  EXPECT(allAre(onHost, half, 7) && allAre(onHost + half, count - half, 21));

  // Copies, fills, kernels and host functions follow each other with no wait between.
  DeviceArray<char> source(std::vector<char>(count, 4)), result(count);
  CUDA(cudaMemcpyAsync(onHost, source.get(), count, cudaMemcpyDefault, stream));
  add<<<1, count, 0, stream>>>(onDevice, 1);
  CUDA(cudaLaunchHostFunc(stream, doubleOnHost, onHost));
  add<<<1, count, 0, stream>>>(onDevice, 1);
  CUDA(cudaMemsetAsync(onDevice, 30, half, stream));
  add<<<1, count, 0, stream>>>(onDevice, 1);
  CUDA(cudaMemcpyAsync(result.get(), onHost, count, cudaMemcpyDefault, stream));
  std::vector<char> copied = result.read();
  EXPECT(allAre(copied.data(), half, 31) && allAre(copied.data() + half, count - half, 12));
  EXPECT(std::equal(copied.begin(), copied.end(), onHost));
}

int main() {
  cudaStream_t stream;
  CUDA(cudaStreamCreate(&stream));
  char *managed, *pinned, *registeredOnDevice;
  std::vector<char> storage(count + 3);
  char *registered = storage.data() + 3;
  CUDA(cudaMallocManaged(&managed, count));
  CUDA(cudaMallocHost(&pinned, count));
  CUDA(cudaHostRegister(registered, count, cudaHostRegisterMapped));
  CUDA(cudaHostGetDevicePointer(&registeredOnDevice, registered, 0));
  takeTurns(managed, managed, stream);
  takeTurns(pinned, pinned, stream);
  takeTurns(registered, registeredOnDevice, stream);

  // Pointers that the host has stored lead from one kind of memory to the others.
  DeviceArray<char> onDevice(count);
  Chain *chain;
  CUDA(cudaMallocManaged(&chain, 4 * sizeof(Chain)));
  chain[0] = {&chain[1], managed};
  chain[1] = {&chain[2], pinned};
  chain[2] = {&chain[3], registeredOnDevice};
  chain[3] = {nullptr, onDevice.get()};
  for (char *values : {managed, pinned, registered})
    std::fill_n(values, count, 40);
  addAlongChain<<<1, count>>>(chain);
  expectEqual("on the device", onDevice.read(), std::vector<char>(count, 1));
  for (char *values : {managed, pinned, registered})
    EXPECT(allAre(values, count, 41));

  CUDA(cudaHostUnregister(registered));
  CUDA(cudaFreeHost(pinned));
  CUDA(cudaFree(managed));
  CUDA(cudaFree(chain));
  return pass();
}
