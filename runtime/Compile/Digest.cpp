//===- Digest.cpp - Names and checksums for cached files ------------------===//
//
// The hash need not resist attack, since only its user can write to a cache.
//
//===----------------------------------------------------------------------===//
#include "Compile/Digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cinttypes>
#include <cstdio>

namespace weft::runtime {

std::string digestOf(std::initializer_list<std::string_view> parts) {
  XXH3_state_t state;
  XXH3_128bits_reset(&state);
  for (std::string_view part : parts) {
    uint64_t size = part.size();
    XXH3_128bits_update(&state, &size, sizeof size);
    XXH3_128bits_update(&state, part.data(), part.size());
  }
  XXH128_hash_t hash = XXH3_128bits_digest(&state);
  std::string text(digestLength, '\0');
  std::snprintf(text.data(), text.size() + 1, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
  return text;
}

} // namespace weft::runtime
