//===- CacheEntry.h - The bytes of one file in the cache ------------------===//
//
// An entry is its sections, their sizes, their count, and a checksum of all that. The first section
// starts the file, so a shared object can be loaded in place.
//
//===----------------------------------------------------------------------===//
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace weft::runtime {

using Sections = std::vector<std::string>;

std::string packEntry(const Sections &sections);
/// Nothing if the file is damaged.
std::optional<Sections> unpackEntry(std::string_view file);

} // namespace weft::runtime
