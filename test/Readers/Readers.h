//===- Readers.h - The fuzzer's ways into Weft's readers ------------------===//
//
// Each function feeds any bytes to one reader. Refusing them is fine. What is accepted must hold
// up: it is written again and read back, or verified.
//
//===----------------------------------------------------------------------===//
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace weft::readers {

inline void expect(bool holds, const char *promise) {
  if (holds)
    return;
  std::fprintf(stderr, "broken: %s\n", promise);
  std::abort();
}

void readAssumptions(std::string_view bytes);
void readCacheEntry(std::string_view bytes);
void readCommandLine(std::string_view bytes);
void readListing(std::string_view bytes);
void readManifest(std::string_view bytes);
void readModule(std::string_view bytes);
void readOpenClTarget(std::string_view bytes);
void readPtx(std::string_view bytes);
void readTuningRecord(std::string_view bytes);

} // namespace weft::readers
