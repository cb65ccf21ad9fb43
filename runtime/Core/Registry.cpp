//===- Registry.cpp - The modules, kernels and variables of the program ---===//
#include "Core/Registry.h"

#include "Compile/Digest.h"
#include "Core/Error.h"
#include "Core/Immortal.h"

#include <algorithm>

namespace weft::runtime {
namespace {

template <typename Named>
const Named *findNamed(const std::vector<Named> &all, std::string_view name) {
  auto found = std::ranges::find(all, name, &Named::name);
  return found == all.end() ? nullptr : &*found;
}

} // namespace

const Module::Contents &Module::read() {
  std::lock_guard lock(reading);
  if (contents)
    return *contents;
  std::optional<uint64_t> sizeBytes = imageSizeBytes(start);
  if (!sizeBytes)
    fail(cudaErrorInvalidKernelImage, "an object file has device code that weftcc did not build");
  std::string_view bytes(static_cast<const char *>(start), *sizeBytes);
  std::string error;
  std::optional<ModuleImage> image = parseModuleImage(bytes, error);
  if (!image)
    fail(cudaErrorInvalidKernelImage, error);
  return contents.emplace(bytes, digestOf({bytes}), std::move(*image));
}

const ModuleImage &Module::image() { return read().image; }
std::string_view Module::bytes() { return read().bytes; }
const std::string &Module::digest() { return read().digest; }

const KernelSignature *Module::findKernel(std::string_view name) {
  return findNamed(image().kernels, name);
}

const DataSymbol *Module::findSymbol(std::string_view name) {
  return findNamed(image().symbols, name);
}

Module &Registry::addModule(const void *serializedImage) {
  std::lock_guard lock(mutex);
  // With separate compilation, several host objects share one linked image and so its variables.
  Module *&module = byImage[serializedImage];
  if (!module)
    module = &modules.emplace_back(serializedImage);
  return *module;
}

void Registry::add(const void *hostAddress, Module &module, const char *name) {
  std::lock_guard lock(mutex);
  // Each object that instantiates a template registers the one stub that the linker kept.
  byHostAddress.emplace(hostAddress, &entries.emplace_back(module, name));
}

void Registry::remove(Module &module) {
  std::lock_guard lock(mutex);
  std::erase_if(byImage, [&](const auto &pair) { return pair.second == &module; });
  std::erase_if(byHostAddress, [&](const auto &pair) { return &pair.second->module == &module; });
}

Registry::Entry *Registry::find(const void *hostAddress) {
  std::shared_lock lock(mutex);
  auto found = byHostAddress.find(hostAddress);
  return found == byHostAddress.end() ? nullptr : found->second;
}

Registry &registry() { return immortal<Registry>(); }

} // namespace weft::runtime
