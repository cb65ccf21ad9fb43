//===- Regions.h - Which accesses cannot touch the same memory ------------===//
//
// Memory is cut into regions: shared, local, and the parts of global memory that the launch's
// assumptions or `__restrict__` keep apart. LLVM's `noalias` would not do: it also lets a value
// stay in a register across a barrier.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "weft/Format/Assumptions.h"

#include "llvm/Analysis/AliasAnalysis.h"

namespace weft::sass {

class Regions {
public:
  static constexpr uint32_t everywhere = ~0U;

  /// Takes the `noalias` attributes off the kernel, which is the last function.
  Regions(llvm::ArrayRef<llvm::Function *> functions, const Assumptions &assumptions);

  /// One bit for each region that the pointer may reach.
  uint32_t reachedBy(const llvm::Value *pointer) const;
  /// Whether the pointer reaches only global memory that stays the same while the kernel runs.
  bool isReadOnly(const llvm::Value *pointer) const { return !(reachedBy(pointer) & changing); }
  /// For shared or local memory.
  bool mayReach(const llvm::Value *pointer, unsigned space) const;
  bool reachesOnly(const llvm::Value *pointer, unsigned space) const;

private:
  uint32_t reachedByObject(const llvm::Value *object) const;
  void placeArguments(llvm::Function &kernel, const Assumptions &assumptions);
  /// Returns whether a callee's parameter may reach more than was known.
  bool passArguments(const llvm::Function &caller);

  llvm::DenseMap<const llvm::Argument *, uint32_t> argumentRegions;
  uint32_t changing = 0;
};

/// Gives LLVM's passes those answers.
class RegionAnalysis : public llvm::AnalysisInfoMixin<RegionAnalysis> {
public:
  class Result : public llvm::AAResultBase {
  public:
    explicit Result(const Regions &regions) : regions(regions) {}

    bool invalidate(llvm::Function &, const llvm::PreservedAnalyses &,
                    llvm::FunctionAnalysisManager::Invalidator &) {
      return false;
    }
    llvm::AliasResult alias(const llvm::MemoryLocation &first, const llvm::MemoryLocation &second,
                            llvm::AAQueryInfo &, const llvm::Instruction *);
    llvm::ModRefInfo getModRefInfoMask(const llvm::MemoryLocation &location, llvm::AAQueryInfo &,
                                       bool);

  private:
    const Regions &regions;
  };

  explicit RegionAnalysis(const Regions &regions) : regions(regions) {}
  Result run(llvm::Function &, llvm::FunctionAnalysisManager &) { return Result(regions); }

  static inline llvm::AnalysisKey Key; // NOLINT(readability-identifier-naming): LLVM's name.

private:
  const Regions &regions;
};

} // namespace weft::sass
