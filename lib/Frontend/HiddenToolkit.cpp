//===- HiddenToolkit.cpp - Keep NVIDIA's headers from being found unasked -===//
//
// Some machines link a toolkit's headers into a folder that every compiler searches. A header that
// Weft lacks would then be found there and mixed with Weft's own, so that a program builds on one
// machine only, or fails deep inside NVIDIA's code. It should simply be missing.
//
//===----------------------------------------------------------------------===//

#include "HiddenToolkit.h"

#include "llvm/Support/Errc.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace weft {
namespace {

class HidingFileSystem : public vfs::ProxyFileSystem {
public:
  HidingFileSystem(IntrusiveRefCntPtr<vfs::FileSystem> files, StringRef systemFolder,
                   StringRef toolkitFolder)
      : ProxyFileSystem(std::move(files)), systemPrefix((systemFolder + "/").str()),
        toolkitPrefix((toolkitFolder + "/").str()) {}

  ErrorOr<vfs::Status> status(const Twine &path) override {
    if (isHidden(path))
      return errc::no_such_file_or_directory;
    return ProxyFileSystem::status(path);
  }

  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &path) override {
    if (isHidden(path))
      return errc::no_such_file_or_directory;
    return ProxyFileSystem::openFileForRead(path);
  }

private:
  bool isHidden(const Twine &path) {
    SmallString<256> target;
    return path.str().starts_with(systemPrefix) && !getRealPath(path, target) &&
           target.starts_with(toolkitPrefix);
  }

  std::string systemPrefix;
  std::string toolkitPrefix;
};

} // namespace

IntrusiveRefCntPtr<vfs::FileSystem> hideToolkitLinks(IntrusiveRefCntPtr<vfs::FileSystem> files,
                                                     StringRef systemFolder) {
  // Every toolkit has this header, and Weft does not.
  SmallString<256> header, folder;
  if (files->getRealPath(systemFolder + "/host_config.h", header) ||
      files->getRealPath(systemFolder, folder) || sys::path::parent_path(header) == folder)
    return files;
  return makeIntrusiveRefCnt<HidingFileSystem>(std::move(files), systemFolder,
                                               sys::path::parent_path(header));
}

} // namespace weft
