//===- Passes.h - The passes over `simt` ----------------------------------===//
//
// A pass is a function from a kernel to itself, with all its inputs in the kernel's attributes.
// Each is in the file of its name, which says what it does; Pipeline.cpp gives their order.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "weft/Dialect/Simt/Kernel.h"

namespace weft::simt {

// On one thread's program.
void simplify(Kernel kernel);
void fuseMultiplyAdd(Kernel kernel);
void hoistInvariantLoads(Kernel kernel);
void raiseCountedLoops(Kernel kernel);
void promoteAccumulators(Kernel kernel);
void forwardAccesses(Kernel kernel);
void exposeReductions(Kernel kernel);
void recoverAxes(Kernel kernel);
void jamLoops(Kernel kernel);
void findGlobalIds(Kernel kernel);
void formReductions(Kernel kernel);
void removeIdleBarriers(Kernel kernel);
void removeStaging(Kernel kernel);
void placeMemory(Kernel kernel);

/// Chooses a tile and applies it.
void tile(Kernel kernel);

// On a tile.
void explainObstacles(Kernel kernel);
void pairExchanges(Kernel kernel);
/// The same for any kernel, given which conditions may differ between its threads.
void pairExchangesWhere(Kernel kernel, llvm::function_ref<bool(mlir::Value)> varies);
/// Calls `unfold` for each side of a divergent branch, in the order in which lockstep must run
/// them: one that writes and may end comes before one that waits. Returns the results by side.
std::array<llvm::SmallVector<mlir::Value>, 2>
unfoldSides(mlir::scf::IfOp branch,
            llvm::function_ref<llvm::SmallVector<mlir::Value>(mlir::Region &)> unfold);
void makeLoopsUniform(Kernel kernel);
void predicateBranches(Kernel kernel);

// On a predicated tile.
void mergeThreads(Kernel kernel);
void combineAtomics(Kernel kernel);
void carryLoads(Kernel kernel);
void unrollLoops(Kernel kernel);
void prefetchLoads(Kernel kernel);
void mergeAccesses(Kernel kernel);
void pipelineLoads(Kernel kernel);
void insertBarriers(Kernel kernel);
void orderPrograms(Kernel kernel);
void expandArithmetic(Kernel kernel);

/// On a predicated `scf.while`: trips made after the last lane has left change nothing.
constexpr llvm::StringLiteral mayOverrunAttr = "simt.may_overrun";

/// On an `scf.if`: its first side is for tiles far from any boundary, and its second is rare.
constexpr llvm::StringLiteral interiorAttr = "simt.interior";

using PassFunction = void (*)(Kernel);

/// Runs each pass, checks its result and cleans up after it.
void runPasses(Kernel kernel, std::initializer_list<PassFunction> sequence);

/// The passes that give the form that `--emit simt` prints, and then those up to Triton IR.
void runCanonicalPipeline(Kernel kernel);
void runLoweringPipeline(Kernel kernel);

/// Makes each pass available to `weft-opt`, as `--weft-predicate-branches` and so on.
void registerPasses();

} // namespace weft::simt
