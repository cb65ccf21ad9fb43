//===- Json.h - What the JSON formats have in common ----------------------===//
//
// Readers report a problem by throwing, and `parseDocument` turns that into an error string, so no
// exception leaves this library. Readers ignore keys that they do not know.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "weft/Format/Assumptions.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <stdexcept>

namespace weft::format {

using Json = nlohmann::ordered_json;

Json writeAssumptions(const Assumptions &assumptions);
Assumptions readAssumptions(const Json &json);

inline void require(bool condition, const std::string &problem) {
  if (!condition)
    throw std::runtime_error(problem);
}

inline void requireVersion(uint32_t found, uint32_t newest) {
  require(found >= 1 && found <= newest, "format version " + std::to_string(found) +
                                             " is not supported; the newest known is " +
                                             std::to_string(newest));
}

/// `names` lists the enumerators in order.
template <typename Enum, size_t Count>
Enum readEnum(const Json &json, const std::array<const char *, Count> &names) {
  auto name = json.get<std::string>();
  auto found = std::find(names.begin(), names.end(), name);
  require(found != names.end(), "unknown name '" + name + "'");
  return static_cast<Enum>(found - names.begin());
}

inline std::string print(const Json &json, int indent) {
  return json.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + "\n";
}

/// Returns `read()`, or nothing if it finds that `what` is malformed.
template <typename Reader>
auto parseDocument(const char *what, std::string &error, Reader read)
    -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const std::exception &problem) {
    error = std::string("invalid ") + what + ": " + problem.what();
    return std::nullopt;
  }
}

} // namespace weft::format
