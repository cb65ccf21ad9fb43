//===- Link.cpp - Link a kernel with lld ----------------------------------===//
//
// The machine may have no linker and no development files. An empty stub of the math library is
// enough for lld to record that the kernel needs it.
//
//===----------------------------------------------------------------------===//

#include "Link.h"

#include "lld/Common/Driver.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/InterfaceStub/ELFObjHandler.h"
#include "llvm/InterfaceStub/IFSHandler.h"
#include "llvm/InterfaceStub/IFSStub.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

LLD_HAS_DRIVER(elf)

using namespace llvm;

namespace weft::cpu {

Expected<std::string> linkSharedObject(ArrayRef<StringRef> objects, const Triple &triple) {
  SmallString<128> directory;
  if (std::error_code error = sys::fs::createUniqueDirectory("weft-link", directory))
    return createStringError(error, "cannot make a temporary directory: " + error.message());
  scope_exit removeDirectory([&] { std::ignore = sys::fs::remove_directories(directory); });
  auto pathOf = [&](const Twine &name) { return (directory + "/" + name).str(); };

  ifs::IFSStub mathLibrary;
  mathLibrary.SoName = "libm.so.6";
  mathLibrary.Target = ifs::parseTriple(triple.str());
  if (Error error = ifs::writeBinaryStub(pathOf("libm.so"), mathLibrary))
    return error;

  std::vector<std::string> arguments = {"ld.lld", "-shared",           "--threads=1",
                                        "-o",     pathOf("kernel.so"), pathOf("libm.so")};
  for (auto [number, object] : enumerate(objects)) {
    arguments.push_back(pathOf(Twine(number) + ".o"));
    if (Error error = writeToOutput(arguments.back(), [&](raw_ostream &file) {
          file << object;
          return Error::success();
        }))
      return error;
  }

  std::string messages;
  raw_string_ostream log(messages);
  auto texts = map_to_vector(arguments, [](const std::string &text) { return text.c_str(); });
  if (lld::lldMain(texts, log, log, {{lld::Gnu, &lld::elf::link}}).retCode != 0)
    return createStringError(messages);
  auto linked = errorOrToExpected(MemoryBuffer::getFile(pathOf("kernel.so")));
  if (!linked)
    return linked.takeError();
  return (*linked)->getBuffer().str();
}

} // namespace weft::cpu
