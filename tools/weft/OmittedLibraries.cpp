//===- OmittedLibraries.cpp - Keep unused parts of LLVM out of the link ---===//
//
// Clang and lld refer to every plug-in and back end that LLVM was built with. Weft uses three
// of the back ends, and the others would double the size of the static program.
//
//===----------------------------------------------------------------------===//

#include "llvm/Plugins/PassPlugin.h"

/// StaticProgram.cmake points the omitted back ends' initialisers here.
extern "C" void weft_omittedBackEnd() {}

llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", "omitted", [](llvm::PassBuilder &) {}};
}
