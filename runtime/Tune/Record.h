//===- Record.h - What tuning a variant found -----------------------------===//
#pragma once

#include <map>
#include <optional>
#include <string>

namespace weft::runtime {

std::string printTuningRecord(const std::string &kernel, unsigned winner,
                              const std::map<unsigned, float> &millisecondsByCandidate);

/// The winner. Nothing if the record is damaged, is of another version, or names none of the
/// variant's `candidates`.
std::optional<unsigned> parseTuningRecord(std::string_view text, unsigned candidates);

} // namespace weft::runtime
