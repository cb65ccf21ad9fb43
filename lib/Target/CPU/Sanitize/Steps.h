//===- Steps.h - From a checked kernel to a function that can pause -------===//
//
// Each step is one file, and Sanitize.cpp gives the order. They work on a function whose one
// argument is a `SanitizedThread`, and whose entry block only reads that.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "../VectorBuilder.h"

#include "weft/Format/SanitizedKernel.h"

#include "llvm/ADT/StringMap.h"

namespace weft::cpu::sanitize {

class ThreadBuilder : public llvm::IRBuilder<> {
public:
  using IRBuilder::IRBuilder;

  llvm::Value *thread() { return GetInsertBlock()->getParent()->getArg(0); }
  /// `offset` is that of a member of `SanitizedThread`.
  llvm::Value *read(llvm::Type *type, size_t offset) {
    return CreateLoad(type, CreatePtrAdd(thread(), getInt64(offset)));
  }
  void write(size_t offset, llvm::Value *word) {
    CreateStore(CreateZExt(word, getInt32Ty()), CreatePtrAdd(thread(), getInt64(offset)));
  }
};

/// What becomes the `SanitizedKernel`.
class Tables {
public:
  /// These return an index, or an offset in the text.
  uint32_t addSite(SanitizedSite site, const llvm::Instruction &at);
  uint32_t addText(llvm::StringRef addition);
  void emit(llvm::Function &resume) const;

  std::vector<SanitizedVariable> variables;
  /// The index of the variable that each of these addresses starts.
  llvm::DenseMap<const llvm::Value *, uint32_t> variableAt;
  uint64_t frameBytes = 0, staticSharedBytes = 0;

private:
  std::vector<SanitizedSite> sites;
  std::string text;
  llvm::StringMap<uint32_t> textOffsets;
  /// The first site at each location.
  llvm::DenseMap<const llvm::DILocation *, uint32_t> described;
};

/// The thread pauses before `next`.
struct Pause {
  uint32_t site;
  llvm::Instruction *next;
};

void placeVariables(llvm::Function &function, Tables &tables);
/// Replaces `local` by an address in the thread's frame, and returns that.
llvm::Value *moveToFrame(llvm::AllocaInst &local, uint64_t offsetBytes);
/// Replaces the checks and builtins.
llvm::SmallVector<Pause> bindBuiltins(llvm::Function &function, Tables &tables);
void defineArithmetic(llvm::Function &function, VectorBuilder &builder);
void makeResumable(llvm::Function &function, llvm::ArrayRef<Pause> pauses, Tables &tables);

} // namespace weft::cpu::sanitize
