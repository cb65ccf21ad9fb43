//===- weft.cpp - One program, which acts on the name it is called by -----===//
//
// `weftcc`, and `nvcc` in the toolkit folder, are links to `weft`, so LLVM is installed only once.
//
//===----------------------------------------------------------------------===//

#include "weft/Driver/Programs.h"

#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/thread.h"

int main(int argc, const char **argv) {
  llvm::InitLLVM llvmState(argc, argv);
  llvm::setBugReportMsg("Weft crashed. Please report this, with the input and the text below.\n");
  llvm::ArrayRef<const char *> arguments(argv, argc);
  bool actsAsNvcc = llvm::sys::path::filename(argv[0]).contains("cc");
  // Clang recurses for each `else if` and each term of a sum, which the usual stack is too small
  // for.
  constexpr std::optional<unsigned> stackBytes = 256 << 20;
  int status = 0;
  llvm::thread(stackBytes, [&] {
    llvm::PrettyStackTraceProgram command(argc, argv);
    status = actsAsNvcc ? weft::runWeftcc(arguments) : weft::runWeft(arguments);
  }).join();
  return status;
}
