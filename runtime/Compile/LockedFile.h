//===- LockedFile.h - Taking turns with other processes -------------------===//
#pragma once

#include <chrono>
#include <filesystem>

namespace weft::runtime {

/// Opens or creates a file, and holds its lock. Callers must be right without it, and may only be
/// slower: a file system may have no locks, and their holder may have been suspended.
class LockedFile {
public:
  LockedFile(const std::filesystem::path &file, std::chrono::seconds patience);
  LockedFile(const LockedFile &) = delete;
  ~LockedFile();

  /// Negative if the file could not be opened.
  const int descriptor;
};

} // namespace weft::runtime
