//===- FormatTest.cpp - The stored formats --------------------------------===//
#include "weft/Format/Manifest.h"
#include "weft/Format/ModuleImage.h"

#include <gtest/gtest.h>

namespace weft {
namespace {

std::string replaced(std::string text, std::string_view old, std::string_view replacement) {
  return text.replace(text.find(old), old.size(), replacement);
}

TEST(AssumptionsFormat, FirstVersionStillReads) {
  std::string error;
  auto parsed = parseAssumptions(R"({"format_version": 1, "block": [16, 8, 1], "small_grid": true,
      "slots": [{}, {"divisibility": 16, "value": 32, "small": true, "alias_class": 2}],
      "min_threads": 32768})",
                                 error);
  Assumptions expected = {{{16, 8, 1}},
                          {{}, {.divisibility = 16, .value = 32, .aliasClass = 2, .small = true}},
                          true,
                          32768};
  EXPECT_EQ(parsed, expected);
  EXPECT_EQ(parseAssumptions(toJson(expected), error), expected);
  EXPECT_EQ(parseAssumptions("{}", error), Assumptions());
}

TEST(AssumptionsFormat, NonsenseIsRefused) {
  for (const char *text : {"", "[]", R"({"block": [1, 0, 1]})", R"({"block": [1]})",
                           R"({"slots": [{"divisibility": 3}]})", R"({"format_version": 2})"}) {
    std::string error;
    EXPECT_FALSE(parseAssumptions(text, error)) << text;
    EXPECT_TRUE(error.starts_with("invalid assumptions: "));
  }
}

Manifest sampleManifest() {
  Manifest manifest;
  manifest.kernel = "_Z1kv";
  manifest.arguments = {{Argument::Kind::Parameter, "n", "i32", 1, 4, 4},
                        {Argument::Kind::BlockDim, "", "i32", 2},
                        {Argument::Kind::Sink, "", "*i8"}};
  manifest.grid = {{2, 1, 1}, {1, 4, 1}, {1, 0, 2}, true};
  manifest.shared = Manifest::SharedMemory::Native;
  manifest.scratchBytes = 1ULL << 33;
  manifest.warps = 8;
  manifest.globals = {0, 0xab, 0xff};
  manifest.assumptions.smallGrid = true;
  return manifest;
}

TEST(ManifestFormat, RoundTrips) {
  std::string error, text = toJson(sampleManifest());
  std::optional<Manifest> parsed = parseManifest(text, error);
  ASSERT_TRUE(parsed) << error;
  EXPECT_EQ(toJson(*parsed), text);
  EXPECT_EQ(parsed->arguments[0].offsetBytes, 4U);
  EXPECT_EQ(parsed->arguments[1].index, 2U);
  EXPECT_EQ(parsed->globals, sampleManifest().globals);
}

TEST(ManifestFormat, NonsenseIsRefused) {
  std::string error, text = toJson(sampleManifest());
  EXPECT_FALSE(parseManifest(replaced(text, "\"sink\"", "\"drain\""), error));
  EXPECT_FALSE(parseManifest(replaced(text, "00abff", "00abfg"), error));
  EXPECT_FALSE(parseManifest(replaced(text, "\"index\": 2", "\"index\": 3"), error));
  EXPECT_FALSE(parseManifest(replaced(text, "version\": 1", "version\": 9"), error));
  EXPECT_EQ(error, "invalid manifest: format version 9 is not supported; the newest known is 1");
}

ModuleImage sampleImage() {
  return {{{"k", {8, 12}, {{Slot::Kind::Integer, 1, 8, 4, true}}, 64, 256}},
          {{"v", 8, 24}},
          32,
          std::string("da\0ta", 5),
          {16},
          "bitcode"};
}

TEST(ModuleImageFormat, RoundTripsAndKnowsItsSize) {
  std::string error, bytes = serialize(sampleImage());
  EXPECT_EQ(imageSizeBytes(bytes.data()), bytes.size());
  std::optional<ModuleImage> parsed = parseModuleImage(bytes + "padding", error);
  ASSERT_TRUE(parsed) << error;
  EXPECT_EQ(serialize(*parsed), bytes);
  EXPECT_EQ(parsed->data, sampleImage().data);
  EXPECT_EQ(parsed->bitcode, "bitcode");
}

TEST(ModuleImageFormat, DamageIsRefused) {
  std::string error, bytes = serialize(sampleImage());
  for (size_t size = 0; size < bytes.size(); ++size)
    EXPECT_FALSE(parseModuleImage(bytes.substr(0, size), error)) << size;
  EXPECT_FALSE(imageSizeBytes(replaced(bytes, "WEFT", "WARP").data()));
  EXPECT_FALSE(parseModuleImage(replaced(bytes, "[16]", "[25]"), error));
  EXPECT_FALSE(parseModuleImage(replaced(bytes, ":24", ":25"), error));
  EXPECT_FALSE(parseModuleImage(replaced(bytes, "[8,12]", "[8,11]"), error));
}

} // namespace
} // namespace weft
