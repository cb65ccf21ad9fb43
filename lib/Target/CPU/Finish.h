//===- Finish.h - From a kernel's LLVM IR to the output that was asked for ===//
#pragma once

#include "Machine.h"

#include "weft/Target/CPU/Compile.h"

namespace weft::cpu {

/// Optimises `module` and returns the output's bytes. A shared object also gets `otherObjects`.
llvm::Expected<std::string> finishCode(llvm::Module &module, const Processor &processor,
                                       llvm::TargetMachine &machine, Output output,
                                       llvm::ArrayRef<llvm::StringRef> otherObjects);

} // namespace weft::cpu
