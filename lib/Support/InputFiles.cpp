//===- InputFiles.cpp - Read a whole file ---------------------------------===//

#include "weft/Support/InputFiles.h"

#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace weft {

Expected<std::string> readFile(StringRef path) {
  auto file = MemoryBuffer::getFile(path);
  if (!file)
    return createFileError(path, file.getError());
  return (*file)->getBuffer().str();
}

Expected<std::string> readTextFile(StringRef path) {
  constexpr StringLiteral byteOrderMark = "\xEF\xBB\xBF";
  Expected<std::string> text = readFile(path);
  if (text && text->starts_with(byteOrderMark))
    text->erase(0, byteOrderMark.size());
  return text;
}

} // namespace weft
