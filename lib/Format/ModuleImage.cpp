//===- ModuleImage.cpp - Module images as bytes ---------------------------===//
//
// Numbers in the header are little-endian, as on every host that Weft supports.
//
//===----------------------------------------------------------------------===//
#include "weft/Format/ModuleImage.h"

#include "Json.h"

#include <cstring>

using namespace weft;
using namespace weft::format;

namespace {

/// The first, second and last field keep their places in every format version.
struct Header {
  std::array<char, 8> magic;
  uint32_t formatVersion;
  uint32_t contentsSizeBytes;
  uint64_t totalSizeBytes;
};

constexpr std::array<char, 8> magic = {'W', 'E', 'F', 'T', 'M', 'O', 'D', '\0'};
constexpr std::array slotKinds = {"pointer", "integer", "float"};

bool fits(uint64_t offset, uint64_t size, uint64_t limit) {
  return size <= limit && offset <= limit - size;
}

Json writeKernel(const KernelSignature &kernel) {
  Json slots = Json::array();
  for (const Slot &slot : kernel.slots)
    slots.push_back({{"kind", slotKinds.at(static_cast<size_t>(slot.kind))},
                     {"parameter", slot.parameter},
                     {"offset_bytes", slot.offsetBytes},
                     {"size_bytes", slot.sizeBytes},
                     {"worth_pinning", slot.worthPinning}});
  return {{"name", kernel.name},
          {"parameter_sizes_bytes", kernel.parameterSizesBytes},
          {"slots", slots},
          {"static_shared_bytes", kernel.staticSharedBytes},
          {"max_threads_per_block", kernel.maxThreadsPerBlock},
          {"compute_capability", kernel.computeCapability}};
}

KernelSignature readKernel(const Json &json) {
  KernelSignature kernel;
  json.at("name").get_to(kernel.name);
  json.at("parameter_sizes_bytes").get_to(kernel.parameterSizesBytes);
  for (const Json &entry : json.at("slots")) {
    Slot &slot = kernel.slots.emplace_back();
    slot.kind = readEnum<Slot::Kind>(entry.at("kind"), slotKinds);
    entry.at("parameter").get_to(slot.parameter);
    entry.at("offset_bytes").get_to(slot.offsetBytes);
    entry.at("size_bytes").get_to(slot.sizeBytes);
    entry.at("worth_pinning").get_to(slot.worthPinning);
    require(slot.sizeBytes >= 1 && slot.sizeBytes <= 8 &&
                slot.parameter < kernel.parameterSizesBytes.size() &&
                fits(slot.offsetBytes, slot.sizeBytes, kernel.parameterSizesBytes[slot.parameter]),
            "a slot lies outside its parameter");
  }
  json.at("static_shared_bytes").get_to(kernel.staticSharedBytes);
  json.at("max_threads_per_block").get_to(kernel.maxThreadsPerBlock);
  kernel.computeCapability = json.value("compute_capability", kernel.computeCapability);
  return kernel;
}

void readContents(const Json &contents, std::string_view payload, ModuleImage &image) {
  for (const Json &kernel : contents.at("kernels"))
    image.kernels.push_back(readKernel(kernel));
  contents.at("data_size_bytes").get_to(image.dataSizeBytes);
  for (const Json &entry : contents.at("symbols")) {
    DataSymbol symbol = {entry.at("name"), entry.at("offset_bytes"), entry.at("size_bytes")};
    require(fits(symbol.offsetBytes, symbol.sizeBytes, image.dataSizeBytes),
            "a symbol lies outside the data segment");
    image.symbols.push_back(std::move(symbol));
  }
  contents.at("relocations").get_to(image.relocations);
  for (uint64_t offset : image.relocations)
    require(fits(offset, 8, image.dataSizeBytes), "a relocation lies outside the data segment");
  uint64_t initialBytes = contents.at("initial_data_bytes");
  require(initialBytes <= std::min<uint64_t>(payload.size(), image.dataSizeBytes),
          "the initial data is too long");
  image.data = payload.substr(0, initialBytes);
  image.bitcode = payload.substr(initialBytes);
}

} // namespace

std::string weft::serialize(const ModuleImage &image) {
  Json json = {{"kernels", Json::array()},
               {"symbols", Json::array()},
               {"data_size_bytes", image.dataSizeBytes},
               {"initial_data_bytes", image.data.size()},
               {"relocations", image.relocations}};
  for (const KernelSignature &kernel : image.kernels)
    json["kernels"].push_back(writeKernel(kernel));
  for (const DataSymbol &symbol : image.symbols)
    json["symbols"].push_back({{"name", symbol.name},
                               {"offset_bytes", symbol.offsetBytes},
                               {"size_bytes", symbol.sizeBytes}});
  std::string contents = print(json, -1);
  Header header = {magic, ModuleImage::formatVersion, static_cast<uint32_t>(contents.size()),
                   sizeof(Header) + contents.size() + image.data.size() + image.bitcode.size()};
  return std::string(reinterpret_cast<const char *>(&header), sizeof header) + contents +
         image.data + image.bitcode;
}

std::optional<uint64_t> weft::imageSizeBytes(const void *header) {
  if (std::memcmp(header, magic.data(), magic.size()) != 0)
    return std::nullopt;
  Header fields{};
  std::memcpy(&fields, header, sizeof fields);
  return fields.totalSizeBytes;
}

std::optional<ModuleImage> weft::parseModuleImage(std::string_view bytes, std::string &error) {
  return parseDocument("module image", error, [&] {
    Header header{};
    require(bytes.size() >= sizeof header, "it is shorter than its header");
    std::memcpy(&header, bytes.data(), sizeof header);
    require(header.magic == magic, "it does not start with 'WEFTMOD'");
    requireVersion(header.formatVersion, ModuleImage::formatVersion);
    require(header.totalSizeBytes <= bytes.size() &&
                fits(sizeof header, header.contentsSizeBytes, header.totalSizeBytes),
            "it is truncated");
    std::string_view body = bytes.substr(sizeof header, header.totalSizeBytes - sizeof header);
    ModuleImage image;
    readContents(Json::parse(body.substr(0, header.contentsSizeBytes)),
                 body.substr(header.contentsSizeBytes), image);
    return image;
  });
}
