//===- Machine.h - LLVM's optimiser and code generator for a processor ----===//
#pragma once

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"
#include "llvm/Target/TargetMachine.h"

#include <memory>
#include <string>

namespace weft::cpu {

/// `processor` is LLVM's name for one of the host's architecture, or empty for the host itself.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>> createMachine(llvm::StringRef processor);

void optimize(llvm::Module &module, llvm::TargetMachine &machine);

std::string generateCode(llvm::Module &module, llvm::TargetMachine &machine,
                         llvm::CodeGenFileType type);

} // namespace weft::cpu
