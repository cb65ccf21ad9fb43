//===- CacheEntry.cpp - The bytes of one file in the cache ----------------===//
#include "Compile/CacheEntry.h"

#include "Compile/Digest.h"

#include <cstdint>
#include <cstring>

namespace weft::runtime {
namespace {

void appendNumber(std::string &bytes, uint64_t number) {
  bytes.append(reinterpret_cast<const char *>(&number), sizeof number);
}

/// Takes the number at the end of `bytes`. Nothing if it is more than the bytes that are left.
std::optional<uint64_t> takeSize(std::string_view &bytes) {
  uint64_t number = 0;
  if (bytes.size() < sizeof number)
    return std::nullopt;
  std::memcpy(&number, bytes.end() - sizeof number, sizeof number);
  bytes.remove_suffix(sizeof number);
  return number <= bytes.size() ? std::optional(number) : std::nullopt;
}

} // namespace

std::string packEntry(const Sections &sections) {
  std::string bytes;
  for (const std::string &section : sections)
    bytes += section;
  // Sizes are read from the end, so the first section's comes last.
  for (size_t index = sections.size(); index-- > 0;)
    appendNumber(bytes, sections[index].size());
  appendNumber(bytes, sections.size());
  return bytes + digestOf({bytes});
}

std::optional<Sections> unpackEntry(std::string_view file) {
  if (file.size() < digestLength)
    return std::nullopt;
  std::string_view bytes = file.substr(0, file.size() - digestLength);
  if (!file.ends_with(digestOf({bytes})))
    return std::nullopt;
  std::optional<uint64_t> count = takeSize(bytes);
  if (count.value_or(0) == 0)
    return std::nullopt;
  Sections sections(*count);
  for (std::string &section : sections) {
    std::optional<uint64_t> size = takeSize(bytes);
    if (!size)
      return std::nullopt;
    section = bytes.substr(0, *size);
    bytes.remove_prefix(*size);
  }
  return sections;
}

} // namespace weft::runtime
