//===- Processor.cpp - This machine's processor, described as a CUDA device ===//
#include "Cpu/Processor.h"

#include "Core/NominalAttributes.h"

#include <algorithm>
#include <fstream>
#include <unistd.h>

namespace weft::runtime {
namespace {

/// The value of one of the first processor's fields in /proc/cpuinfo; empty if it has none.
std::string processorField(std::string_view key) {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line) && !line.empty();)
    if (size_t colon = line.find(": "); colon != std::string::npos && line.starts_with(key))
      return line.substr(colon + 2);
  return {};
}

} // namespace

std::string processorName() {
  std::string model = processorField("model name");
  return model.empty() ? "CPU" : model;
}

std::string processorIdentity() {
  std::string identity;
  // x86-64's fields, then AArch64's and RISC-V's.
  for (const char *key : {"model name", "flags", "CPU part", "Features", "isa"})
    identity += processorField(key) + "\n";
  return identity;
}

int processorAttribute(cudaDeviceAttr attribute, unsigned threads) {
  if (attribute == cudaDevAttrMultiProcessorCount)
    return threads;
  if (attribute == cudaDevAttrL2CacheSize)
    return std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 256L << 10) * threads;
  return nominalAttribute(attribute);
}

} // namespace weft::runtime
