//===- launch_hook.cpp - Hand a program's launches to Python --------------===//
//
// launchers.py links this into a program, as a shared library, with `--wrap` for each function
// below. All else goes to Weft's runtime as usual.
//
//===----------------------------------------------------------------------===//

#include <cuda_runtime_api.h>

#include <cstring>
#include <map>

namespace {

std::map<const void *, const char *> &names() {
  static std::map<const void *, const char *> byAddress;
  return byAddress;
}

std::map<char *, size_t> allocations;

} // namespace

extern "C" {

void (*hookLaunch)(const char *kernel, dim3 *grid, dim3 *block, void **arguments, size_t shared);
/// Whether the program has begun to time its kernels, which it does once it has checked them.
bool hookIsTiming;

size_t hookBytesFrom(char *pointer) {
  for (auto [start, bytes] : allocations)
    if (pointer >= start && pointer < start + bytes)
      return start + bytes - pointer;
  return 0;
}

void *hookFindVariable(const char *name) {
  void *address = nullptr;
  for (auto [shadow, own] : names())
    if (std::strcmp(own, name) == 0)
      cudaGetSymbolAddress(&address, shadow);
  return address;
}

void __real_weft___cudaAddKernel(void **, const void *, const char *);
void __wrap_weft___cudaAddKernel(void **module, const void *stub, const char *name) {
  names()[stub] = name;
  __real_weft___cudaAddKernel(module, stub, name);
}

void __real_weft___cudaAddVariable(void **, const void *, const char *);
void __wrap_weft___cudaAddVariable(void **module, const void *shadow, const char *name) {
  names()[shadow] = name;
  __real_weft___cudaAddVariable(module, shadow, name);
}

cudaError_t __real_weft_cudaMalloc(void **, size_t);
cudaError_t __wrap_weft_cudaMalloc(void **pointer, size_t bytes) {
  cudaError_t error = __real_weft_cudaMalloc(pointer, bytes);
  allocations[static_cast<char *>(*pointer)] = bytes;
  return error;
}

cudaError_t __real_weft_cudaFree(void *);
cudaError_t __wrap_weft_cudaFree(void *pointer) {
  allocations.erase(static_cast<char *>(pointer));
  return __real_weft_cudaFree(pointer);
}

cudaError_t __real_weft_cudaEventCreate(cudaEvent_t *);
cudaError_t __wrap_weft_cudaEventCreate(cudaEvent_t *event) {
  hookIsTiming = true;
  return __real_weft_cudaEventCreate(event);
}

cudaError_t __wrap_weft_cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block,
                                         void **arguments, size_t sharedBytes, cudaStream_t) {
  cudaDeviceSynchronize();
  hookLaunch(names().at(kernel), &grid, &block, arguments, sharedBytes);
  return cudaDeviceSynchronize();
}
}
