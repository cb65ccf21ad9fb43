//===- TextureReferences.cpp - The API for CUDA 11's texture references ---===//
//
// On the device a reference is a variable that holds a texture object. It keeps one object, whose
// description is overwritten, in the default stream, when it is bound again or its sampling
// changes.
//
//===----------------------------------------------------------------------===//
#include "Api/Textures.h"
#include "Api/Transfers.h"
#include "Core/Immortal.h"
#include "weft/texture_reference_api.h"

#include <algorithm>

using namespace weft::runtime;

namespace {

struct Binding {
  /// The reference's variable on the device, and the object in it.
  void *variable = nullptr, *object = nullptr;
  /// What the description was made from. The resource is absent once it is unbound.
  std::optional<cudaResourceDesc> resource;
  textureReference settings = {};
};

struct BindingTable {
  std::mutex mutex;
  std::map<std::pair<Context *, const textureReference *>, Binding> all;
};

std::atomic<bool> anyBound = false;

void describe(Binding &binding, const textureReference &reference) {
  cudaTextureDesc sampling = {};
  std::ranges::copy(reference.addressMode, sampling.addressMode);
  sampling.filterMode = reference.filterMode;
  sampling.readMode = reference.__readMode;
  sampling.sRGB = reference.sRGB;
  sampling.normalizedCoords = reference.normalized;
  __weft_texture_state state = describeTexture(binding.resource.value(), sampling);
  binding.settings = reference;
  copyNow(linearCopy(binding.object, &state, sizeof state, cudaMemcpyHostToDevice));
}

void bind(const textureReference *reference, const cudaResourceDesc &resource) {
  Context &context = Context::current();
  void *variable = nullptr;
  require(cudaGetSymbolAddress(&variable, reference) == cudaSuccess, cudaErrorInvalidTexture);
  auto &bindings = immortal<BindingTable>();
  std::lock_guard lock(bindings.mutex);
  Binding &binding = bindings.all[{&context, reference}];
  if (!binding.object) {
    if (std::ranges::any_of(bindings.all,
                            [&](const auto &other) { return other.second.variable == variable; }))
      fail(cudaErrorDuplicateTextureName,
           "with -rdc, static texture references need different names");
    binding.variable = variable;
    binding.object = context.allocate(MemoryKind::Device, sizeof(__weft_texture_state),
                                      Allocation::Owner::Runtime);
  }
  // Each time, since a reset of the device clears the variable.
  context.upload(variable, static_cast<void *>(&binding.object), sizeof binding.object);
  binding.resource = resource;
  anyBound = true;
  try {
    describe(binding, *reference);
  } catch (const Failure &) {
    binding.resource.reset();
    throw;
  }
}

} // namespace

void weft::runtime::refreshTextureReferences() {
  if (!anyBound.load(std::memory_order_relaxed))
    return;
  auto &bindings = immortal<BindingTable>();
  std::lock_guard lock(bindings.mutex);
  for (auto &[key, binding] : bindings.all)
    if (auto [context, reference] = key;
        context == &Context::selected() && binding.resource && registry().find(reference) &&
        std::memcmp(reference, &binding.settings, sizeof *reference) != 0)
      describe(binding, *reference);
}

cudaError_t cudaBindTexture(size_t *offset, const textureReference *reference, const void *memory,
                            const cudaChannelFormatDesc *format, size_t bytes) {
  return apiCall([&] {
    // Fetches read whole words, so the program has to add what is cut off here.
    size_t leadBytes = reinterpret_cast<uintptr_t>(memory) % 4;
    require(offset || !leadBytes);
    if (offset)
      *offset = leadBytes;
    if (std::optional<Allocation> allocation = allocations().containing(memory))
      bytes = std::min(bytes, allocation->bytesFrom(memory));
    cudaResourceDesc resource = {cudaResourceTypeLinear, {}};
    resource.res.linear = {pitched(memory, 0).start - leadBytes, checked(format),
                           bytes + leadBytes};
    bind(reference, resource);
  });
}

cudaError_t cudaBindTexture2D(size_t *offset, const textureReference *reference, const void *memory,
                              const cudaChannelFormatDesc *format, size_t width, size_t height,
                              size_t pitch) {
  return apiCall([&] {
    if (offset)
      *offset = 0;
    cudaResourceDesc resource = {cudaResourceTypePitch2D, {}};
    resource.res.pitch2D = {const_cast<void *>(memory), checked(format), width, height, pitch};
    bind(reference, resource);
  });
}

// An array knows its own format.
cudaError_t cudaBindTextureToArray(const textureReference *reference, cudaArray_const_t array,
                                   const cudaChannelFormatDesc *) {
  return apiCall(
      [&] { bind(reference, {cudaResourceTypeArray, {{const_cast<cudaArray_t>(array)}}}); });
}

cudaError_t cudaUnbindTexture(const textureReference *reference) {
  return apiCall([&] {
    auto &bindings = immortal<BindingTable>();
    std::lock_guard lock(bindings.mutex);
    if (auto found = bindings.all.find({&Context::current(), reference});
        found != bindings.all.end())
      found->second.resource.reset();
  });
}
