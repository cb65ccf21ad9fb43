//===- Link.cpp - Link kernels with lld -----------------------------------===//
//
// The machine may have no linker and no development files. An empty stub of a library is enough for
// lld to record that the kernel needs it.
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

static Expected<std::string> link(StringRef mode, ArrayRef<StringRef> objects,
                                  ArrayRef<ifs::IFSStub> libraries) {
  SmallString<128> directory;
  if (std::error_code error = sys::fs::createUniqueDirectory("weft-link", directory))
    return createStringError(error, "cannot make a temporary directory: " + error.message());
  scope_exit removeDirectory([&] { std::ignore = sys::fs::remove_directories(directory); });
  auto pathOf = [&](const Twine &name) { return (directory + "/" + name).str(); };

  std::vector<std::string> arguments = {"ld.lld", mode.str(), "--threads=1", "-o",
                                        pathOf("linked")};
  for (auto [number, library] : enumerate(libraries)) {
    arguments.push_back(pathOf(Twine(number) + ".so"));
    if (Error error = ifs::writeBinaryStub(arguments.back(), library))
      return error;
  }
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
  auto linked = errorOrToExpected(MemoryBuffer::getFile(pathOf("linked")));
  if (!linked)
    return linked.takeError();
  return (*linked)->getBuffer().str();
}

Expected<std::string> linkSharedObject(ArrayRef<StringRef> objects, const Triple &triple) {
  SmallVector<ifs::IFSStub> libraries;
  auto need = [&](const char *name) {
    libraries.emplace_back().SoName = name;
    libraries.back().Target = ifs::parseTriple(triple.str());
  };
  need("libm.so.6");
  // Elsewhere, arithmetic on `long double` calls GCC's library.
  if (!triple.isX86())
    need("libgcc_s.so.1");
  return link("-shared", objects, libraries);
}

Expected<std::string> mergeObjects(ArrayRef<StringRef> objects) {
  return link("--relocatable", objects, {});
}

} // namespace weft::cpu
