//===- ModuleImage.h - The device code that a host object carries ---------===//
//
// An image is a fixed header (magic, format version, total size), a JSON table of contents, the
// data segment's initial bytes and LLVM bitcode. The runtime reads all but the bitcode.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "weft/Format/Signature.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

/// A `__device__`, `__constant__` or `__managed__` variable, or a literal, in the data segment.
struct DataSymbol {
  std::string name;
  uint64_t offsetBytes = 0;
  uint64_t sizeBytes = 0;
};

struct ModuleImage {
  static constexpr uint32_t formatVersion = 1;

  std::vector<KernelSignature> kernels;
  std::vector<DataSymbol> symbols;
  /// The segment is aligned to 256 bytes. It starts with `data`, and the rest is zero.
  uint64_t dataSizeBytes = 0;
  std::string data;
  /// Offsets of the 64-bit words to which the loader adds the segment's address.
  std::vector<uint64_t> relocations;
  std::string bitcode;
};

std::string serialize(const ModuleImage &image);
/// The total size of the image that starts at `header`, or nothing if it is not one.
std::optional<uint64_t> imageSizeBytes(const void *header);
/// On malformed bytes or a newer format, returns nothing and sets `error`.
std::optional<ModuleImage> parseModuleImage(std::string_view bytes, std::string &error);

} // namespace weft
