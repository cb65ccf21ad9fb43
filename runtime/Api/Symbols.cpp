//===- Symbols.cpp - The API for __device__ and __constant__ variables ----===//
#include "Api/Transfers.h"
#include "weft/launch_hooks.h"

using namespace weft::runtime;

namespace {

std::span<char> findVariable(const void *shadow) {
  Context &context = Context::current();
  Registry::Entry *entry = registry().find(shadow);
  const weft::DataSymbol *symbol = entry ? entry->module.findSymbol(entry->name) : nullptr;
  require(symbol != nullptr, cudaErrorInvalidSymbol);
  return {context.segment(entry->module).start() + symbol->offsetBytes, symbol->sizeBytes};
}

char *partOfVariable(const void *shadow, size_t offset, size_t bytes) {
  std::span<char> variable = findVariable(shadow);
  require(offset <= variable.size() && bytes <= variable.size() - offset);
  return variable.data() + offset;
}

Copy copyTo(const void *symbol, const void *from, size_t bytes, size_t offset,
            cudaMemcpyKind kind) {
  Copy copy = linearCopy(partOfVariable(symbol, offset, bytes), from, bytes, kind);
  require(copy.toDevice() || kind == cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  return copy;
}

Copy copyFrom(void *to, const void *symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  Copy copy = linearCopy(to, partOfVariable(symbol, offset, bytes), bytes, kind);
  require(copy.fromDevice() || kind == cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  return copy;
}

} // namespace

void *__cudaManagedAddress(const void *shadow, void **known) {
  void *address = __atomic_load_n(known, __ATOMIC_ACQUIRE);
  if (address)
    return address;
  cudaError_t status = apiCall([&] {
    Registry::Entry &entry = checked(registry().find(shadow));
    int owner = entry.module.managingDevice;
    Context &context = owner == cudaInvalidDeviceId ? Context::current() : Context::at(owner);
    address = context.segment(entry.module).start() +
              checked(entry.module.findSymbol(entry.name)).offsetBytes;
    // The calls that take a symbol are handed this address too.
    registry().add(address, entry.module, entry.name);
  });
  if (status != cudaSuccess) {
    report(std::string("cannot reach a __managed__ variable: ") + cudaGetErrorString(status));
    std::exit(EXIT_FAILURE);
  }
  __atomic_store_n(known, address, __ATOMIC_RELEASE);
  return address;
}

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol) {
  return apiCall([&] { checked(pointer) = findVariable(symbol).data(); });
}

cudaError_t cudaGetSymbolSize(size_t *bytes, const void *symbol) {
  return apiCall([&] { checked(bytes) = findVariable(symbol).size(); });
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return apiCall([&] { copyNow(copyTo(symbol, from, bytes, offset, kind)); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return apiCall([&] { enqueueCopy(copyTo(symbol, from, bytes, offset, kind), stream); });
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return apiCall([&] { copyNow(copyFrom(to, symbol, bytes, offset, kind)); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return apiCall([&] { enqueueCopy(copyFrom(to, symbol, bytes, offset, kind), stream); });
}
