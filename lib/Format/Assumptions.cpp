//===- Assumptions.cpp - Assumptions as JSON ------------------------------===//
//
// Only what is assumed gets written, so `{}` is the open variant.
//
//===----------------------------------------------------------------------===//
#include "Json.h"

#include <bit>

using namespace weft;
using namespace weft::format;

namespace {

constexpr uint32_t formatVersion = 1;

template <typename Value>
void writeIfSet(Json &json, const char *key, const std::optional<Value> &value) {
  if (value)
    json[key] = *value;
}

template <typename Value>
void readIfSet(const Json &json, const char *key, std::optional<Value> &value) {
  if (json.contains(key))
    value = json.at(key).get<Value>();
}

} // namespace

Json format::writeAssumptions(const Assumptions &assumptions) {
  Json json = Json::object();
  writeIfSet(json, "block", assumptions.block);
  for (const SlotAssumptions &slot : assumptions.slots) {
    Json entry = Json::object();
    if (slot.small)
      entry["small"] = true;
    if (slot.isRepeated)
      entry["repeated"] = true;
    if (slot.divisibility != 1)
      entry["divisibility"] = slot.divisibility;
    writeIfSet(entry, "value", slot.value);
    writeIfSet(entry, "alias_class", slot.aliasClass);
    json["slots"].push_back(entry);
  }
  if (assumptions.smallGrid)
    json["small_grid"] = true;
  writeIfSet(json, "min_threads", assumptions.minThreads);
  return json;
}

Assumptions format::readAssumptions(const Json &json) {
  Assumptions assumptions;
  readIfSet(json, "block", assumptions.block);
  if (assumptions.block)
    require(std::ranges::count(*assumptions.block, 0U) == 0, "'block' has an empty axis");
  for (const Json &entry : json.value("slots", Json::array())) {
    SlotAssumptions &slot = assumptions.slots.emplace_back();
    slot.small = entry.value("small", false);
    slot.isRepeated = entry.value("repeated", false);
    slot.divisibility = entry.value("divisibility", 1U);
    require(std::has_single_bit(slot.divisibility), "'divisibility' is not a power of two");
    readIfSet(entry, "value", slot.value);
    readIfSet(entry, "alias_class", slot.aliasClass);
  }
  assumptions.smallGrid = json.value("small_grid", false);
  readIfSet(json, "min_threads", assumptions.minThreads);
  return assumptions;
}

std::string weft::toJson(const Assumptions &assumptions) {
  Json json = {{"format_version", formatVersion}};
  json.update(writeAssumptions(assumptions));
  return print(json, 2);
}

std::optional<Assumptions> weft::parseAssumptions(std::string_view json, std::string &error) {
  return parseDocument("assumptions", error, [&] {
    Json document = Json::parse(json);
    requireVersion(document.value("format_version", 1U), formatVersion);
    return readAssumptions(document);
  });
}
