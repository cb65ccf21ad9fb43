//===- PrintfFormat.h - Formatting one call to device printf --------------===//
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace weft::runtime {

/// `arguments` holds the promoted arguments, each aligned to its size. `readString` fetches the
/// text for a `%s`. A conversion that is unknown, or has no argument left, is copied as it stands.
std::string formatPrintf(std::string_view format, std::string_view arguments,
                         const std::function<std::string(const char *)> &readString);

} // namespace weft::runtime
