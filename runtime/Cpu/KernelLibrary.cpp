//===- KernelLibrary.cpp - Loading a kernel's shared object ---------------===//
//
// The cache's own file is best, since perf reads it after the program has ended. But it may never
// have been written, may just have been evicted, or may be on a disk that is mounted `noexec`.
//
//===----------------------------------------------------------------------===//
#include "Cpu/KernelLibrary.h"

#include "Compile/Files.h"
#include "Core/Error.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

namespace weft::runtime {
namespace {

/// The descriptor stays open, since the loader and debuggers know the library by its number.
void *openFromMemory(std::string_view code) {
  for (;;) {
    std::string path = "/proc/" + std::to_string(getpid()) + "/fd/" +
                       std::to_string(memfd_create("weft-kernel", MFD_CLOEXEC));
    // A program that closes all its files frees the number of an earlier kernel.
    if (dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD))
      continue;
    writeFile(path, code);
    return dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  }
}

} // namespace

void *openKernelLibrary(const CompiledKernel &kernel) {
  if (readFile(kernel.file).value_or("").starts_with(kernel.code))
    if (void *library = dlopen(kernel.file.c_str(), RTLD_NOW | RTLD_LOCAL))
      return library;
  return openFromMemory(kernel.code);
}

CpuCode findCpuCode(void *library) {
  void *entry = library ? dlsym(library, cpuEntrySymbol) : nullptr;
  void *workspaceBytes = entry ? dlsym(library, cpuWorkspaceSymbol) : nullptr;
  if (!workspaceBytes)
    fail(cudaErrorSharedObjectInitFailed, std::string("cannot load a kernel: ") + dlerror());
  return {reinterpret_cast<CpuKernelEntry>(entry), *static_cast<const uint64_t *>(workspaceBytes)};
}

} // namespace weft::runtime
