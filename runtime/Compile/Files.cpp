//===- Files.cpp - Whole files, and the installation's own ----------------===//
#include "Compile/Files.h"

#include "Core/Error.h"

#include <cstring>
#include <dlfcn.h>
#include <fstream>
#include <sstream>
#include <sys/stat.h>

namespace fs = std::filesystem;

namespace weft::runtime {
namespace {

const fs::path *findInstallation() {
  Dl_info library{};
  dladdr(reinterpret_cast<const void *>(&findInstallation), &library);
  std::error_code ignored; // Then no file is found, which is reported by name.
  return new fs::path(fs::canonical(library.dli_fname, ignored).parent_path().parent_path());
}

/// Found at load time, because the library's path may be relative to the working directory.
const fs::path *const installation = findInstallation();

} // namespace

std::optional<std::string> readFile(const fs::path &file) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream)
    return std::nullopt;
  std::ostringstream contents;
  contents << stream.rdbuf();
  return std::move(contents).str();
}

void writeFile(const fs::path &file, std::string_view contents) {
  std::ofstream stream(file, std::ios::binary);
  stream << contents;
  stream.close();
  if (!stream)
    fail(cudaErrorOperatingSystem, "cannot write '" + file.string() + "': " + std::strerror(errno));
}

std::string fileStamp(const fs::path &file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0)
    return {};
  return file.string() + " " + std::to_string(status.st_size) + " " +
         std::to_string(status.st_mtim.tv_sec) + "." + std::to_string(status.st_mtim.tv_nsec);
}

fs::path installedFile(std::string_view relativePath) { return *installation / relativePath; }

} // namespace weft::runtime
