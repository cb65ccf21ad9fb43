//===- Lower.h - From prepared LLVM IR to what instruction selection takes -===//
//
// Each group is one file, and Pipeline.cpp gives the order.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Isa/Opcodes.h"
#include "Lower/Regions.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace weft::sass {

/// Pointers into these have 32 bits. Any other pointer that reaches an access is global.
constexpr unsigned sharedSpace = 3, localSpace = 5;
/// The high word of a generic pointer into one of those spaces. No global address has it.
constexpr uint32_t genericTag(unsigned space) { return 0xfffffff0 + space; }

/// A call to a function with this prefix stands for the instruction whose mnemonic follows.
constexpr llvm::StringLiteral instructionPrefix = "sass.";

/// How far loops are unrolled in part, as a multiple of half the usual.
enum class Unrolling : uint8_t { None = 0, Usual = 2, Deep = 4 };

// Pipeline.cpp
/// Afterwards each LLVM instruction is a few of the machine's. Only loads and stores work on
/// vectors, loops are in simplified form, and no edge is critical. Each function comes after those
/// that it calls, and so do those that are added.
llvm::Error lowerFunctions(llvm::SmallVectorImpl<llvm::Function *> &functions,
                           const InstructionSet &set, const Regions &regions,
                           const Assumptions &assumptions, bool optimize, Unrolling unrolling);

// TargetInfo.cpp
llvm::TargetIRAnalysis describeTarget(Unrolling unrolling);
/// The blocks that the threads of a warp may leave by different edges.
llvm::SmallPtrSet<const llvm::BasicBlock *, 16> findDivergentBranches(llvm::Function &kernel);

// AddressSpaces.cpp
/// Puts local variables in their own space, and aligns them and shared ones for wide accesses.
void placeVariables(llvm::Function &kernel);
/// Lets LLVM infer the space of a callee's pointers that are always shared, or always local.
void stateParameterSpaces(llvm::Function &callee, const Regions &regions);
/// Branches on the space of each generic pointer that may not be global.
void expandGenericAccesses(llvm::Function &kernel, const Regions &regions);
void expandMissingAtomics(llvm::Function &kernel);

// AggregateAtomics.cpp
/// After `expandGenericAccesses`, and before `expandExchanges`.
void aggregateAtomics(llvm::Function &kernel, llvm::FunctionAnalysisManager &analyses);

// Exchanges.cpp
/// Replaces the `_among` builtins. Returns the routines that the kernel then calls.
llvm::SmallVector<llvm::Function *> expandExchanges(llvm::Function &kernel);

// IntegerDivision.cpp
void expandIntegerDivisions(llvm::Function &kernel);

// IntegerOperations.cpp
/// Leaves intrinsics on integers only where those have 32 bits.
void expandIntegerOperations(llvm::Function &kernel);

// FloatDivision.cpp
void expandDivisionsAndRoots(llvm::Function &kernel);

// FloatOperations.cpp
void fuseMultiplyAdds(llvm::Function &kernel);
/// Expands the conversions, roundings and 16-bit operations that have no instruction.
void expandFloatOperations(llvm::Function &kernel, const InstructionSet &set);

// PairHalves.cpp
/// After accesses are merged, and before `expandFloatOperations`.
void pairHalves(llvm::Function &function, const InstructionSet &set);
/// Of the instruction that rounds two floats into one word; empty if there is none.
llvm::StringRef packingMnemonic(const InstructionSet &set, bool toHalf);

// MoveAroundBranches.cpp
bool isRarelyEntered(const llvm::BasicBlock &block);
/// Moves integer arithmetic out of short conditional blocks, so that they can share it.
void hoistIndicesFromArms(llvm::Function &function);
/// Moves loads up and stores down past rare detours, so that they can be merged and overlap.
void gatherAccesses(llvm::Function &function, llvm::AAResults &aliasing);

// Math.cpp
llvm::Error expandMathCalls(llvm::Function &kernel);

/// A snapshot, for rewrites that add instructions and blocks.
inline llvm::SmallVector<llvm::Instruction *> snapshot(llvm::Function &kernel) {
  return llvm::to_vector(llvm::make_pointer_range(llvm::instructions(kernel)));
}

} // namespace weft::sass
