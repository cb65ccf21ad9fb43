//===- Digest.h - Names and checksums for cached files --------------------===//
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace weft::runtime {

constexpr size_t digestLength = 32;

/// A 128-bit hash in hexadecimal. It depends on where each part ends.
std::string digestOf(std::initializer_list<std::string_view> parts);

} // namespace weft::runtime
