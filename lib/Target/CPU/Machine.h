//===- Machine.h - LLVM's optimiser and code generator for a processor ----===//
#pragma once

#include "weft/Target/CPU/Processor.h"

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

#include <memory>
#include <string>

namespace weft::cpu {

/// LLVM's view of the processor's name and features, which it must know.
std::unique_ptr<llvm::MCSubtargetInfo> describeInstructions(const Processor &processor);
bool hasFeature(const llvm::MCSubtargetInfo &instructions, llvm::StringRef feature);

/// `processor` is complete.
std::unique_ptr<llvm::TargetMachine> createMachine(const Processor &processor);

/// Lets the objects of one program, and no others, refer to `symbol` as `name`. Several may define
/// it.
void shareWithinProgram(llvm::GlobalValue &symbol, const llvm::Twine &name);

void optimize(llvm::Module &module, llvm::TargetMachine &machine);

std::string generateCode(llvm::Module &module, llvm::TargetMachine &machine,
                         llvm::CodeGenFileType type);

} // namespace weft::cpu
