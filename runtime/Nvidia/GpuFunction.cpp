//===- GpuFunction.cpp - A cubin's kernel, loaded by NVIDIA's driver ------===//
#include "Nvidia/GpuFunction.h"

#include "Compile/Compiler.h"

#include <alloca.h>

namespace weft::runtime {

GpuFunction::GpuFunction(const CompiledKernel &kernel, const std::string &entry, Device &device) {
  DriverModule module = nullptr;
  if (cudaError_t error = driver().cuModuleLoadData(&module, kernel.code.data()))
    fail(error, "NVIDIA's driver refused kernel '" + demangle(kernel.manifest.kernel) +
                    "' (error " + std::to_string(error) + ")");
  handle = query(driver().cuModuleGetFunction, module, entry.c_str());
  staticSharedBytes =
      query(driver().cuFuncGetAttribute, FunctionAttribute::StaticSharedBytes, handle);
  maxSharedBytes = device.attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - staticSharedBytes;
}

void GpuFunction::allowAllSharedMemory() const {
  check(driver().cuFuncSetAttribute(handle, FunctionAttribute::MaxDynamicSharedBytes,
                                    static_cast<int>(maxSharedBytes)));
}

void GpuFunction::launch(const Launch &request, dim3 grid, dim3 block, uint32_t sharedBytes,
                         std::span<uint64_t> words) const {
  auto **addresses = static_cast<void **>(alloca(words.size() * sizeof(void *)));
  for (size_t index = 0; index < words.size(); ++index)
    addresses[index] = &words[index];
  check(request.cooperative
            ? driver().cuLaunchCooperativeKernel(handle, grid.x, grid.y, grid.z, block.x, block.y,
                                                 block.z, sharedBytes, request.stream, addresses)
            : driver().cuLaunchKernel(handle, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                      sharedBytes, request.stream, addresses, nullptr));
}

} // namespace weft::runtime
