//===- Limits.cpp - Refuse what is too large to compile in good time ------===//
//
// docs/support.md has every limit in one table. These are checked before the passes that would
// choke, and are far above what real kernels bring.
//
//===----------------------------------------------------------------------===//

#include "Limits.h"

#include "Fields.h"
#include "FlattenBranches.h"
#include "Passes.h"

#include "weft/Support/SourceError.h"

using namespace llvm;

namespace weft::prepare {
namespace {

/// These two are CUDA's own.
constexpr uint64_t maxParameterBytes = 32764, maxLocalBytes = 512 << 10;
/// Each scalar of a parameter or a value is compiled on its own.
constexpr uint64_t maxScalars = 8192;
constexpr unsigned maxLoopDepth = 64, maxBranchDepth = 8192, maxFlattenedDepth = 512;

uint64_t countScalars(Type *type) {
  if (auto *array = dyn_cast<ArrayType>(type))
    return SaturatingMultiply(array->getNumElements(), countScalars(array->getElementType()));
  if (auto *vector = dyn_cast<FixedVectorType>(type))
    return vector->getNumElements();
  if (!type->isStructTy())
    return 1;
  uint64_t count = 0;
  for (Type *field : type->subtypes())
    count = SaturatingAdd(count, countScalars(field));
  return count;
}

template <typename Place>
Error checkLimit(const Place &place, const Twine &before, uint64_t found, const Twine &after,
                 uint64_t limit) {
  if (found <= limit)
    return Error::success();
  return errorAt(place, before + Twine(found) + after + ", but the limit is " + Twine(limit));
}

Error checkParameters(const Function &kernel) {
  uint64_t bytes = 0, scalars = 0;
  for (const Argument &parameter : kernel.args()) {
    Type *type = sourceType(parameter);
    bytes += kernel.getDataLayout().getTypeAllocSize(type);
    scalars += countScalars(type);
  }
  if (Error error =
          checkLimit(kernel, "kernel has ", bytes, " bytes of parameters", maxParameterBytes))
    return error;
  return checkLimit(kernel, "kernel's parameters have ", scalars, " scalar fields", maxScalars);
}

Error checkInstruction(const Instruction &instruction) {
  const auto *local = dyn_cast<AllocaInst>(&instruction);
  if (!local)
    return checkLimit(instruction, "this value has ", countScalars(instruction.getType()),
                      " scalar elements", maxScalars);
  // An `alloca` has no line of its own.
  auto bytes = local->getAllocationSize(local->getDataLayout()).value_or(TypeSize::getZero());
  return checkLimit(*local->getFunction(), "local variable '" + local->getName() + "' takes ",
                    bytes, " bytes", maxLocalBytes);
}

/// The branch or the jump into the first block that is too deep, or null.
Instruction *findTooDeep(const DominatorTree &dominators,
                         function_ref<bool(const BasicBlock *)> isTooDeep) {
  for (const DomTreeNode *node : depth_first(dominators.getRootNode()))
    if (isTooDeep(node->getBlock()))
      return node->getIDom()->getBlock()->getTerminator();
  return nullptr;
}

Error checkBranchDepth(const DominatorTree &dominators, const Twine &what, unsigned limit) {
  auto depths = measureBranchDepths(dominators);
  if (Instruction *branch =
          findTooDeep(dominators, [&](const BasicBlock *block) { return depths[block] > limit; }))
    return errorAt(*branch,
                   what + " are nested more than " + Twine(limit) +
                       " deep, counting each 'else if' and early 'return' before this one");
  return Error::success();
}

} // namespace

Error checkSizes(const Function &function) {
  if (Error error = isKernel(function) ? checkParameters(function) : Error::success())
    return error;
  for (const Instruction &instruction : instructions(function))
    if (Error error = checkInstruction(instruction))
      return error;
  return Error::success();
}

Error checkNesting(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  if (Instruction *jump = findTooDeep(dominators, [&](const BasicBlock *block) {
        return loops.getLoopDepth(block) > maxLoopDepth;
      }))
    return errorAt(*jump, "loops are nested more than " + Twine(maxLoopDepth) + " deep");
  return checkBranchDepth(dominators, "branches", maxBranchDepth);
}

Error checkFlattenedNesting(Function &function) {
  return checkBranchDepth(DominatorTree(function), "branches with barriers or warp operations",
                          maxFlattenedDepth);
}

} // namespace weft::prepare
