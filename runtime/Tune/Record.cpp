//===- Record.cpp - What tuning a variant found ---------------------------===//
#include "Tune/Record.h"

#include <nlohmann/json.hpp>

namespace weft::runtime {

constexpr unsigned recordVersion = 1;

std::string printTuningRecord(const std::string &kernel, unsigned winner,
                              const std::map<unsigned, float> &millisecondsByCandidate) {
  nlohmann::ordered_json record = {
      {"format_version", recordVersion}, {"kernel", kernel}, {"candidate", winner}};
  for (auto [candidate, milliseconds] : millisecondsByCandidate)
    record["milliseconds"][std::to_string(candidate)] = milliseconds;
  return record.dump() + "\n";
}

std::optional<unsigned> parseTuningRecord(std::string_view text, unsigned candidates) {
  auto record = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!record.is_object() || record["format_version"] != recordVersion)
    return std::nullopt;
  const nlohmann::json &winner = record["candidate"];
  if (!winner.is_number_unsigned() || winner.get<uint64_t>() >= candidates)
    return std::nullopt;
  return winner.get<unsigned>();
}

} // namespace weft::runtime
