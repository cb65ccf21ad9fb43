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

// Pipeline.cpp
/// Afterwards each LLVM instruction is a few of the machine's. Only loads and stores work on
/// vectors, loops are in simplified form, and no edge is critical.
llvm::Error lowerKernel(llvm::Function &kernel, const InstructionSet &set, const Regions &regions,
                        const Assumptions &assumptions, bool optimize);

// TargetInfo.cpp
llvm::TargetIRAnalysis describeTarget();
/// The blocks that the threads of a warp may leave by different edges.
llvm::SmallPtrSet<const llvm::BasicBlock *, 16> findDivergentBranches(llvm::Function &kernel);

// AddressSpaces.cpp
/// Puts local variables in their own space, and aligns them and shared ones for wide accesses.
void placeVariables(llvm::Function &kernel);
/// Branches on the space of each generic pointer that may not be global.
void expandGenericAccesses(llvm::Function &kernel, const Regions &regions);
void expandMissingAtomics(llvm::Function &kernel);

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

// Math.cpp
llvm::Error expandMathCalls(llvm::Function &kernel);

/// A snapshot, for rewrites that add instructions and blocks.
inline llvm::SmallVector<llvm::Instruction *> snapshot(llvm::Function &kernel) {
  return llvm::to_vector(llvm::make_pointer_range(llvm::instructions(kernel)));
}

} // namespace weft::sass
