//===- Manifest.cpp - Manifests as JSON -----------------------------------===//
//
// People and other launchers read this form, so keys are spelled out and carry their units.
//
//===----------------------------------------------------------------------===//
#include "weft/Format/Manifest.h"

#include "Json.h"

#include <charconv>

using namespace weft;
using namespace weft::format;

namespace {

constexpr std::array argumentKinds = {
    "parameter", "grid_dim",       "block_dim",     "globals", "dynamic_shared_bytes",
    "scratch",   "scratch_stride", "shared_offset", "sink",    "window"};
constexpr std::array argumentForms = {"value", "buffer", "buffer_offset", "image", "local_memory"};
constexpr std::array sharedMemoryKinds = {"none", "scratch", "native"};

std::string toHex(const std::vector<uint8_t> &bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (uint8_t byte : bytes)
    text += {digits[byte / 16], digits[byte % 16]};
  return text;
}

std::vector<uint8_t> fromHex(const std::string &text) {
  std::vector<uint8_t> bytes(text.size() / 2);
  bool valid = text.size() % 2 == 0;
  const char *next = text.data();
  for (uint8_t &byte : bytes) {
    valid &= std::from_chars(next, next + 2, byte, 16).ptr == next + 2;
    next += 2;
  }
  require(valid, "'globals_hex' is not hexadecimal");
  return bytes;
}

bool hasAxis(const Argument &argument) {
  return argument.kind == Argument::Kind::GridDim || argument.kind == Argument::Kind::BlockDim;
}

Json writeArgument(const Argument &argument) {
  Json json = {{"kind", argumentKinds.at(static_cast<size_t>(argument.kind))},
               {"name", argument.name},
               {"type", argument.type}};
  if (argument.form != Argument::Form::Value)
    json["form"] = argumentForms.at(static_cast<size_t>(argument.form));
  if (argument.kind == Argument::Kind::Parameter || argument.kind == Argument::Kind::Window ||
      hasAxis(argument))
    json["index"] = argument.index;
  if (argument.kind == Argument::Kind::Parameter) {
    json["offset_bytes"] = argument.offsetBytes;
    json["size_bytes"] = argument.sizeBytes;
  }
  return json;
}

Argument readArgument(const Json &json) {
  Argument argument;
  argument.kind = readEnum<Argument::Kind>(json.at("kind"), argumentKinds);
  json.at("name").get_to(argument.name);
  json.at("type").get_to(argument.type);
  if (json.contains("form"))
    argument.form = readEnum<Argument::Form>(json.at("form"), argumentForms);
  argument.index = json.value("index", 0U);
  argument.offsetBytes = json.value("offset_bytes", 0U);
  argument.sizeBytes = json.value("size_bytes", 0U);
  require(!hasAxis(argument) || argument.index < 3, "an argument names an axis beyond z");
  require(argument.sizeBytes <= 8, "an argument is wider than 8 bytes");
  return argument;
}

GridMapping readGrid(const Json &json) {
  GridMapping grid;
  json.at("multiply").get_to(grid.multiply);
  json.at("divide").get_to(grid.divide);
  json.at("program_axis").get_to(grid.programAxis);
  json.at("persistent").get_to(grid.persistent);
  require(std::ranges::count(grid.divide, 0U) == 0, "'divide' holds a zero");
  require(std::ranges::is_permutation(grid.programAxis, GridMapping().programAxis),
          "'program_axis' is not a permutation of 0, 1, 2");
  return grid;
}

Json writeTuning(const Tuning &tuning) {
  Json written = Json::array();
  for (auto [index, offsetBytes] : tuning.writtenPointers)
    written.push_back({{"index", index}, {"offset_bytes", offsetBytes}});
  return {{"candidates", tuning.candidates},
          {"written_pointers", written},
          {"obstacle", tuning.obstacle}};
}

Tuning readTuning(const Json &json) {
  Tuning tuning;
  json.at("candidates").get_to(tuning.candidates);
  for (const Json &pointer : json.at("written_pointers"))
    tuning.writtenPointers.push_back({pointer.at("index"), pointer.at("offset_bytes")});
  json.at("obstacle").get_to(tuning.obstacle);
  return tuning;
}

} // namespace

std::string weft::toJson(const Manifest &manifest) {
  Json arguments = Json::array();
  for (const Argument &argument : manifest.arguments)
    arguments.push_back(writeArgument(argument));
  Json json = {{"format_version", Manifest::formatVersion},
               {"kernel", manifest.kernel},
               {"entry", manifest.entry},
               {"target", manifest.target},
               {"summary", manifest.summary},
               {"arguments", arguments},
               {"grid",
                {{"multiply", manifest.grid.multiply},
                 {"divide", manifest.grid.divide},
                 {"program_axis", manifest.grid.programAxis},
                 {"persistent", manifest.grid.persistent}}},
               {"shared_memory", sharedMemoryKinds.at(static_cast<size_t>(manifest.shared))},
               {"static_shared_bytes", manifest.staticSharedBytes},
               {"scratch_bytes", manifest.scratchBytes},
               {"triton_options",
                {{"num_warps", manifest.warps},
                 {"num_stages", manifest.stages},
                 {"enable_fp_fusion", false},
                 {"enable_reflect_ftz", false}}},
               {"assumptions", writeAssumptions(manifest.assumptions)},
               {"globals_hex", toHex(manifest.globals)},
               {"globals_relocations", manifest.globalsRelocations}};
  if (manifest.tuning.candidates > 1)
    json["tuning"] = writeTuning(manifest.tuning);
  if (manifest.workGroup)
    json["work_group"] = *manifest.workGroup;
  if (manifest.followsPointers)
    json["follows_pointers"] = true;
  if (manifest.waitsForBlocks)
    json["waits_for_blocks"] = true;
  return print(json, 2);
}

std::optional<Manifest> weft::parseManifest(std::string_view json, std::string &error) {
  return parseDocument("manifest", error, [&] {
    const Json document = Json::parse(json);
    requireVersion(document.at("format_version"), Manifest::formatVersion);
    Manifest manifest;
    document.at("kernel").get_to(manifest.kernel);
    document.at("entry").get_to(manifest.entry);
    document.at("target").get_to(manifest.target);
    document.at("summary").get_to(manifest.summary);
    for (const Json &argument : document.at("arguments"))
      manifest.arguments.push_back(readArgument(argument));
    manifest.grid = readGrid(document.at("grid"));
    manifest.shared =
        readEnum<Manifest::SharedMemory>(document.at("shared_memory"), sharedMemoryKinds);
    document.at("static_shared_bytes").get_to(manifest.staticSharedBytes);
    document.at("scratch_bytes").get_to(manifest.scratchBytes);
    document.at("triton_options").at("num_warps").get_to(manifest.warps);
    document.at("triton_options").at("num_stages").get_to(manifest.stages);
    manifest.assumptions = readAssumptions(document.at("assumptions"));
    manifest.globals = fromHex(document.at("globals_hex"));
    document.at("globals_relocations").get_to(manifest.globalsRelocations);
    if (document.contains("tuning"))
      manifest.tuning = readTuning(document.at("tuning"));
    if (document.contains("work_group"))
      document.at("work_group").get_to(manifest.workGroup.emplace());
    manifest.followsPointers = document.value("follows_pointers", false);
    manifest.waitsForBlocks = document.value("waits_for_blocks", false);
    return manifest;
  });
}
