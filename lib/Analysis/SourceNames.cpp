//===- SourceNames.cpp - The variables that expressions were assigned to --===//
//
// Clang gives each variable an alloca of its name. A store to one names the instruction whose value
// it stores, and a loop's test is named for the first variable that it reads.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/SourceNames.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/ValueSymbolTable.h"

using llvm::dyn_cast;
using llvm::isa;
using llvm::StringRef;

namespace weft {

SourceNames::SourceNames(const llvm::Module &module) {
  for (const llvm::Function &function : module)
    for (const llvm::Instruction &instruction : llvm::instructions(function)) {
      const llvm::BasicBlock *block = instruction.getParent();
      if (const auto *store = dyn_cast<llvm::StoreInst>(&instruction)) {
        if (const auto *value = dyn_cast<llvm::Instruction>(store->getValueOperand()))
          record(values, *value, store->getPointerOperand());
      } else if (const auto *load = dyn_cast<llvm::LoadInst>(&instruction)) {
        if (block->getName().starts_with("for.cond") || block->getName().starts_with("while.cond"))
          record(counters, *block->getTerminator(), load->getPointerOperand());
      }
    }
}

void SourceNames::record(Table &names, const llvm::Instruction &instruction,
                         const llvm::Value *variable) {
  const llvm::DILocation *position = instruction.getDebugLoc();
  if (!position || !isa<llvm::AllocaInst>(variable))
    return;
  StringRef name = variable->getName();
  name.consume_back(".addr");
  // Clang numbers the variables of a function that share a name.
  if (StringRef stem = name.rtrim("0123456789");
      instruction.getFunction()->getValueSymbolTable()->lookup(stem))
    name = stem;
  // What is left with a dot, and `retval`, are Clang's own.
  if (!name.contains('.') && name != "retval")
    names.try_emplace({position->getFilename().str(), position->getLine(), position->getColumn()},
                      name);
}

StringRef SourceNames::find(const Table &names, mlir::Location location) {
  if (auto named = dyn_cast<mlir::NameLoc>(location))
    return named.getName();
  // What a function returns takes the name that its caller gives it.
  if (auto call = dyn_cast<mlir::CallSiteLoc>(location)) {
    StringRef own = find(names, call.getCallee());
    return own.empty() ? find(names, call.getCaller()) : own;
  }
  auto position = dyn_cast<mlir::FileLineColLoc>(location);
  if (!position)
    return {};
  auto found = names.find({position.getFilename().str(), position.getLine(), position.getColumn()});
  return found == names.end() ? StringRef() : found->second;
}

} // namespace weft
