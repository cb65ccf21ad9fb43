//===- Files.cpp - Whole files, and the installation's own ----------------===//
#include "Compile/Files.h"

#include "Core/Error.h"

#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <fstream>
#include <sstream>
#include <sys/stat.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace weft::runtime {
namespace {

const fs::path *findInstallation() {
  Dl_info library{};
  // A program that is linked statically has no libraries, and needs no installation.
  if (!dladdr(reinterpret_cast<const void *>(&findInstallation), &library))
    return new fs::path;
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

int replaceFile(const fs::path &file, std::string_view contents) {
  std::string part = file.parent_path() / "part-XXXXXX";
  const int descriptor = mkostemp(part.data(), O_CLOEXEC);
  if (descriptor < 0)
    return errno;
  ssize_t written = 0;
  while (!contents.empty() && written >= 0) {
    written = TEMP_FAILURE_RETRY(write(descriptor, contents.data(), contents.size()));
    contents.remove_prefix(std::max<ssize_t>(written, 0));
  }
  if (close(descriptor) == 0 && written >= 0 && std::rename(part.c_str(), file.c_str()) == 0)
    return 0;
  const int error = errno;
  unlink(part.c_str());
  return error;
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
