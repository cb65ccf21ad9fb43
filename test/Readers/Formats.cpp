//===- Formats.cpp - Fuzz the stored formats, and choose the reader -------===//
//
//   weft-fuzz-readers --reader=NAME [libFuzzer's flags] FOLDER_FOR_NEW_INPUTS Inputs/NAME
//
//===----------------------------------------------------------------------===//
#include "Readers.h"

#include "Compile/CacheEntry.h"
#include "Compile/Digest.h"
#include "Tune/Record.h"
#include "weft/Format/Manifest.h"
#include "weft/Format/ModuleImage.h"
#include "weft/Format/OpenClTarget.h"

#include <span>

namespace weft::readers {
namespace {

template <typename Parse, typename Print>
void expectRoundTrip(std::string_view bytes, Parse parse, Print print) {
  std::string error;
  auto first = parse(bytes, error);
  if (!first)
    return expect(!error.empty(), "a refusal has a reason");
  std::string printed = print(*first);
  auto second = parse(printed, error);
  expect(second && print(*second) == printed, "what is written is read back");
}

constexpr std::pair<std::string_view, void (*)(std::string_view)> readers[] = {
    {"--reader=assumptions", readAssumptions},
    {"--reader=cache-entry", readCacheEntry},
    {"--reader=command-line", readCommandLine},
    {"--reader=manifest", readManifest},
    {"--reader=module", readModule},
    {"--reader=opencl-target", readOpenClTarget},
    {"--reader=ptx", readPtx},
    {"--reader=sass", readListing},
    {"--reader=tuning", readTuningRecord},
};

void (*chosen)(std::string_view) = nullptr;

} // namespace

void readAssumptions(std::string_view bytes) {
  expectRoundTrip(bytes, parseAssumptions, [](const Assumptions &read) { return toJson(read); });
}

void readManifest(std::string_view bytes) {
  expectRoundTrip(bytes, parseManifest, [](const Manifest &read) { return toJson(read); });
}

void readModule(std::string_view bytes) { expectRoundTrip(bytes, parseModuleImage, serialize); }

void readOpenClTarget(std::string_view bytes) {
  auto parse = [](std::string_view name, std::string &error) {
    error = "not a target";
    return OpenClTarget::parse(name);
  };
  expectRoundTrip(bytes, parse, [](const OpenClTarget &read) { return read.str(); });
}

void readTuningRecord(std::string_view bytes) {
  constexpr unsigned candidates = 4;
  expect(runtime::parseTuningRecord(bytes, candidates).value_or(0) < candidates,
         "the winner is a candidate");
}

void readCacheEntry(std::string_view bytes) {
  // No mutation would get past the checksum.
  auto parse = [](std::string_view entry, std::string &error) {
    error = "damaged";
    return runtime::unpackEntry(entry);
  };
  expectRoundTrip(std::string(bytes) + runtime::digestOf({bytes}), parse, runtime::packEntry);
}

} // namespace weft::readers

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" int LLVMFuzzerInitialize(const int *count, char ***arguments) {
  using namespace weft::readers;
  for (std::string_view argument : std::span(*arguments, *count))
    for (auto [flag, reader] : readers)
      if (argument == flag)
        chosen = reader;
  expect(chosen, "--reader=NAME names a folder in test/Readers/Inputs");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  weft::readers::chosen({reinterpret_cast<const char *>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
