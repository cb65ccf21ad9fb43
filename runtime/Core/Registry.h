//===- Registry.h - The modules, kernels and variables of the program -----===//
//
// Host objects register these before `main`, which only records addresses: an image is read when it
// is first used, and loaded on a device when that device first needs it.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "driver_types.h"
#include "weft/Format/ModuleImage.h"
#include "weft/Format/Precompiled.h"

#include <array>
#include <atomic>
#include <deque>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>

namespace weft::runtime {

constexpr int maxDevices = 32;
/// The device for an interpreter's own arrays, which is none of the back end's.
constexpr int hostOrdinal = maxDevices;

class Kernel;

class Module {
public:
  explicit Module(const void *serializedImage) : start(serializedImage) {}

  /// Fails if the image is damaged or comes from a later release.
  const ModuleImage &image();
  std::string_view bytes();
  /// Identifies the image in cache keys.
  const std::string &digest();

  const KernelSignature *findKernel(std::string_view name);
  const DataSymbol *findSymbol(std::string_view name);

  /// The device that holds the `__managed__` variables, once one does.
  std::atomic<int> managingDevice = cudaInvalidDeviceId;
  /// Null unless the kernels were compiled with the program.
  const PrecompiledKernels *precompiled = nullptr;

private:
  struct Contents {
    std::string_view bytes;
    std::string digest;
    ModuleImage image;
  };

  const Contents &read();

  const void *start;
  std::mutex reading;
  std::optional<Contents> contents;
};

class Registry {
public:
  /// A kernel's host stub or a variable's host shadow.
  struct Entry {
    Module &module;
    const char *name;
    /// For a kernel, its state on each device that has used it.
    std::array<std::atomic<Kernel *>, hostOrdinal + 1> kernels = {};
  };

  Module &addModule(const void *serializedImage);
  void add(const void *hostAddress, Module &module, const char *name);
  /// Hides the module's entries, since another shared library may be loaded in its place. They stay
  /// allocated for the threads that are still using them while the process exits.
  void remove(Module &module);
  Entry *find(const void *hostAddress);

private:
  std::shared_mutex mutex;
  std::deque<Module> modules;
  std::deque<Entry> entries;
  std::unordered_map<const void *, Module *> byImage;
  std::unordered_multimap<const void *, Entry *> byHostAddress;
};

Registry &registry();

} // namespace weft::runtime
