//===- Files.h - Whole files, and the installation's own ------------------===//
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace weft::runtime {

std::optional<std::string> readFile(const std::filesystem::path &file);
/// Fails if the file could not be written in full.
void writeFile(const std::filesystem::path &file, std::string_view contents);
/// Others see the old contents or the new, and never a part. Returns zero, or the `errno`.
int replaceFile(const std::filesystem::path &file, std::string_view contents);

/// Changes whenever the file is replaced or edited. Empty if there is no such file.
std::string fileStamp(const std::filesystem::path &file);

/// A file of the installation that this library belongs to, such as `bin/weft`.
std::filesystem::path installedFile(std::string_view relativePath);

} // namespace weft::runtime
