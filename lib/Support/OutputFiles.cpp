//===- OutputFiles.cpp - Write results whole or not at all ----------------===//
//
// Each file is written under a temporary name beside its place, and renamed once all are written.
//
//===----------------------------------------------------------------------===//

#include "weft/Support/OutputFiles.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace weft {

static Error cannotWrite(StringRef path, Error reason) {
  return createStringError("cannot write '" + path + "': " + toString(std::move(reason)));
}

static Error write(raw_fd_ostream &os, const OutputFile &file) {
  os << file.bytes;
  os.flush();
  std::error_code code = os.error();
  os.clear_error();
  return code ? cannotWrite(file.path, errorCodeToError(code)) : Error::success();
}

static Error writeStream(const OutputFile &file) {
  std::error_code code;
  raw_fd_ostream os(file.path, code, sys::fs::OF_Append);
  return code ? cannotWrite(file.path, errorCodeToError(code)) : write(os, file);
}

bool isStream(StringRef path) {
  sys::fs::file_status status;
  // Standard output is a link to a plain file when it is redirected to one.
  return path == "-" || path == "/dev/stdout" ||
         (!sys::fs::status(path, status) && sys::fs::is_other(status));
}

Error writeFiles(ArrayRef<OutputFile> files) {
  std::vector<std::pair<sys::fs::TempFile, StringRef>> staged;
  scope_exit discardRest([&] {
    for (auto &[temporary, path] : staged)
      consumeError(temporary.discard());
  });

  for (const OutputFile &file : files) {
    if (isStream(file.path)) {
      if (Error error = writeStream(file))
        return error;
      continue;
    }
    if (sys::fs::is_directory(file.path))
      return createStringError("cannot write '" + file.path + "': it is a folder");
    SmallString<256> model(sys::path::parent_path(file.path));
    sys::path::append(model, ".weft-%%%%%%%%");
    Expected<sys::fs::TempFile> temporary = sys::fs::TempFile::create(model);
    if (!temporary)
      return cannotWrite(file.path, temporary.takeError());
    raw_fd_ostream os(temporary->FD, /*shouldClose=*/false);
    staged.emplace_back(std::move(*temporary), file.path);
    if (Error error = write(os, file))
      return error;
  }

  while (!staged.empty()) {
    auto [temporary, path] = std::move(staged.back());
    staged.pop_back();
    if (Error error = temporary.keep(path))
      return cannotWrite(path, std::move(error));
  }
  return Error::success();
}

Error checkKeepsInput(StringRef output, StringRef input) {
  if (isStream(output) || !sys::fs::equivalent(output, input))
    return Error::success();
  return createStringError("the output '" + output + "' would overwrite an input");
}

} // namespace weft
