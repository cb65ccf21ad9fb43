//===- Installation.cpp - Find Weft's files from the running program ------===//
//
// Nothing absolute is compiled in, so an installation may be moved. The program is PREFIX/bin/NAME
// once symbolic links are followed.
//
//===----------------------------------------------------------------------===//

#include "weft/Support/Installation.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

std::string weft::installedPath(const Twine &relativePath) {
  static const std::string program = sys::fs::getMainExecutable("", nullptr);
  SmallString<256> path(sys::path::parent_path(sys::path::parent_path(program)));
  sys::path::append(path, relativePath);
  return std::string(path);
}
