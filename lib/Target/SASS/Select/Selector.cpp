//===- Selector.cpp - Blocks, phis, constants and variables ---------------===//

#include "Select/Selector.h"

#include "Lower/Lower.h"

#include "weft/Prepare/Prepare.h"
#include "weft/Support/SourceError.h"

#include "llvm/ADT/PostOrderIterator.h"

#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace weft::sass {
namespace {

using Op = llvm::Instruction;

/// Of the user's own file, through whatever was inlined from Weft's headers.
uint32_t sourceLine(const Op &instruction) {
  const DILocation *location = instruction.getDebugLoc();
  while (location && location->getFilename().starts_with(builtinHeaderFolder))
    location = location->getInlinedAt();
  return location ? location->getLine() : 0;
}

std::string describe(const Op &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  if (!call)
    return std::string("this '") + instruction.getOpcodeName() + "' operation";
  return "the builtin '" + call->getCalledFunction()->getName().str() + "'";
}

} // namespace

bool usesDataSegment(const Function &kernel) {
  return any_of(kernel.getParent()->globals(), [](const GlobalVariable &variable) {
    return variable.hasMetadata(dataOffsetMetadata) && !variable.use_empty();
  });
}

Selector::Selector(Function &input, ArrayRef<Function *> functions, const Regions &regions,
                   MachineFunction &function)
    : input(input), functions(functions), kernel(*functions.back()), layout(kernel.getDataLayout()),
      regions(regions), function(function), set(function.set), dominators(input),
      loops(function.loops), builder(function, dominators, blockIndices) {
  loops.analyze(dominators);
}

/// In the given order, except that the blocks of a loop stay together.
void Selector::createBlocks(ArrayRef<BasicBlock *> order, const Loop *loop) {
  for (auto [position, block] : enumerate(order)) {
    if (blockIndices.contains(block) || (loop && !loop->contains(block)))
      continue;
    if (const Loop *inner = loops.getLoopFor(block); inner != loop) {
      createBlocks(order.drop_front(position), inner);
      continue;
    }
    blockIndices[block] = blocks.size();
    blocks.push_back(block);
  }
}

void Selector::describeBlocks() {
  SmallPtrSet<const BasicBlock *, 16> divergent = findDivergentBranches(input);
  for (BasicBlock *source : blocks) {
    Block block;
    for (const BasicBlock *successor : successors(source))
      block.successors.push_back(blockIndices.at(successor));
    block.loop = loops.getLoopFor(source);
    block.isDivergent = divergent.contains(source);
    const DomTreeNode *dominator = dominators.getNode(source)->getIDom();
    block.isRare = dominator && (isRarelyEntered(*source) ||
                                 function.blocks[blockIndices.at(dominator->getBlock())].isRare);
    function.blocks.push_back(std::move(block));
  }
}

void Selector::layOutVariables() {
  // Each function finds the same places.
  Kernel &result = function.program.kernel;
  result = Kernel();
  result.name = kernel.getName();
  for (const Argument &argument : kernel.args())
    result.parameterSizesBytes.push_back(std::max(4U, bitsOf(&argument) / 8));
  if (usesDataSegment(kernel))
    result.parameterSizesBytes.push_back(8);
  parameterOffsets = layOutParameters(result.parameterSizesBytes);

  // The dynamic variable, which is only declared, goes last. The others need no padding this way.
  SmallVector<const GlobalVariable *> shared;
  for (const GlobalVariable &variable : kernel.getParent()->globals())
    if (variable.getAddressSpace() == sharedSpace)
      shared.push_back(&variable);
  std::ranges::sort(shared, std::greater(), [](const GlobalVariable *variable) {
    return std::pair(variable->isDeclaration() ? 0 : variable->getAlignment(), variable->getName());
  });
  for (const GlobalVariable *variable : shared) {
    uint32_t &end = result.staticSharedBytes;
    end = alignTo(end, *variable->getAlign());
    addresses[variable] = {{Operand::zero()}, set.architecture.reservedSharedBytes + end};
    if (!variable->isDeclaration())
      end += layout.getTypeAllocSize(variable->getValueType());
  }

  for (const Op &instruction : input.getEntryBlock())
    if (const auto *local = dyn_cast<AllocaInst>(&instruction)) {
      function.frameBytes = alignTo(function.frameBytes, local->getAlign());
      addresses[local] = {{Operand::reg(stackPointer)}, function.frameBytes};
      function.frameBytes += *local->getAllocationSize(layout);
    }
}

Words Selector::newWords(Type *type) {
  if (type->isIntegerTy(1))
    return {function.newPredicate()};
  unsigned width = divideCeil(layout.getTypeSizeInBits(type), 32);
  return split(function.newRegisters(width), width);
}

Words Selector::wordsOfConstant(const Constant &constant) {
  Type *type = constant.getType();
  if (type->isIntegerTy(1))
    return {constant.isOneValue() ? Operand::always() : -Operand::always()};
  Words result(divideCeil(bitsOf(&constant), 32), Operand::zero());
  if (isa<UndefValue>(constant) || constant.isNullValue())
    return result;
  if (const auto *expression = dyn_cast<ConstantExpr>(&constant)) {
    std::unique_ptr<Op, ValueDeleter> instruction(expression->getAsInstruction());
    result = *select(*instruction);
    addresses.erase(instruction.get());
    return result;
  }
  if (auto *vector = dyn_cast<FixedVectorType>(type)) {
    for (unsigned index = 0; index < vector->getNumElements(); ++index) {
      const Constant *element = constant.getAggregateElement(index);
      result = insertElement(result, words(element), bitsOf(element), index);
    }
    return result;
  }
  if (isa<GlobalVariable>(constant))
    return wordsOf(addressOf(&constant));
  uint64_t bits = isa<ConstantFP>(constant)
                      ? cast<ConstantFP>(constant).getValue().bitcastToAPInt().getZExtValue()
                      : cast<ConstantInt>(constant).getZExtValue();
  for (auto [index, each] : enumerate(result))
    each = number(bits >> 32 * index);
  return result;
}

Words Selector::parameter(unsigned index) {
  Words result;
  for (uint32_t byte = 0; byte < function.program.kernel.parameterSizesBytes[index]; byte += 4)
    result.push_back(
        builder.constant(set.architecture.parametersOffset + parameterOffsets[index] + byte));
  return result;
}

Words Selector::words(const Value *value) {
  if (const auto *constant = dyn_cast<Constant>(value))
    return wordsOfConstant(*constant);
  if (const auto *argument = dyn_cast<Argument>(value); argument && function.isKernel())
    return parameter(argument->getArgNo());
  // Predicates are few, so a block repeats a comparison, unless that would move it into a loop.
  if (const auto *comparison = dyn_cast<ICmpInst>(value);
      comparison && comparison->getParent() != current &&
      loops.getLoopFor(comparison->getParent()) == loops.getLoopFor(current) &&
      bitsOf(comparison->getOperand(0)) == 32)
    return {selectComparison(*comparison)};
  return values.at(value);
}

bool Selector::isFoldable(const Value *value) const {
  const auto *instruction = dyn_cast<Op>(value);
  return instruction && instruction->hasOneUse() && instruction->getParent() == current;
}

std::optional<Words> Selector::select(const Op &instruction) {
  switch (instruction.getOpcode()) {
  case Op::Alloca:
    return wordsOf(addressOf(&instruction));
  case Op::GetElementPtr:
    return selectElementPointer(cast<GetElementPtrInst>(instruction));
  case Op::AddrSpaceCast:
    return selectSpaceCast(cast<AddrSpaceCastInst>(instruction));
  case Op::Load:
    return selectLoad(cast<LoadInst>(instruction));
  case Op::Store:
    selectStore(cast<StoreInst>(instruction));
    return Words();
  case Op::AtomicRMW:
    return selectUpdate(cast<AtomicRMWInst>(instruction));
  case Op::AtomicCmpXchg:
    return selectSwap(cast<AtomicCmpXchgInst>(instruction));
  case Op::Fence:
    selectFence(instruction);
    return Words();
  case Op::ExtractValue:
    return extractValue(cast<ExtractValueInst>(instruction));
  case Op::ExtractElement:
    return extractElement(cast<ExtractElementInst>(instruction));
  case Op::InsertElement:
    return insertElement(words(instruction.getOperand(0)), words(instruction.getOperand(1)),
                         bitsOf(instruction.getOperand(1)),
                         cast<ConstantInt>(instruction.getOperand(2))->getZExtValue());
  case Op::BitCast:
  case Op::Freeze:
    return words(instruction.getOperand(0));
  case Op::Trunc:
  case Op::ZExt:
  case Op::SExt:
  case Op::PtrToInt:
  case Op::IntToPtr:
    return selectResize(instruction);
  case Op::ICmp:
  case Op::FCmp:
    return Words{selectComparison(cast<CmpInst>(instruction))};
  case Op::Call:
    return selectCall(cast<CallInst>(instruction));
  default:
    break;
  }
  if (const auto *conversion = dyn_cast<CastInst>(&instruction))
    return selectConversion(*conversion);
  if (instruction.getType()->isIntegerTy(1))
    if (std::optional<Operand> condition = selectConditionLogic(instruction))
      return Words{*condition};
  if (const auto *choice = dyn_cast<SelectInst>(&instruction))
    return selectChoice(*choice);
  if (instruction.getType()->isFloatingPointTy())
    return selectFloatArithmetic(instruction);
  const auto *arithmetic = dyn_cast<BinaryOperator>(&instruction);
  return arithmetic && bitsOf(arithmetic) > 1 ? selectIntegerArithmetic(*arithmetic) : std::nullopt;
}

void Selector::copy(const Words &to, const Words &from) {
  for (auto [destination, source] : zip_equal(to, from))
    builder.append(function.makeCopy(destination, source));
}

void Selector::selectBranch(const BranchInst &branch) {
  // No edge is critical, so a block with phis has only predecessors with no other successor.
  if (branch.isConditional())
    builder.emit("BRA", Operand::immediate(0), 0).guard = word(branch.getCondition());
  else
    for (const PHINode &phi : branch.getSuccessor(0)->phis())
      copy(phiInputs.at(&phi), words(phi.getIncomingValueForBlock(current)));
}

Error Selector::run() {
  createBlocks(to_vector(ReversePostOrderTraversal<Function *>(&input)), nullptr);
  describeBlocks();
  layOutVariables();
  if (uint32_t limit = set.architecture.maxParameterBytes(); parameterOffsets.back() > limit)
    return errorAt(kernel, "this kernel's parameters take " + Twine(parameterOffsets.back()) +
                               " bytes as whole words, but the SASS back end supports " +
                               Twine(limit) + " for sm_" + Twine(set.architecture.sm));
  for (const BasicBlock *block : blocks)
    for (const PHINode &phi : block->phis())
      phiInputs[&phi] = newWords(phi.getType());

  for (const BasicBlock *block : blocks) {
    current = block;
    builder.startBlock(*block);
    if (block->isEntryBlock() && !function.isKernel())
      receiveParameters();
    for (const Op &instruction : *block) {
      builder.line = sourceLine(instruction);
      if (const auto *phi = dyn_cast<PHINode>(&instruction)) {
        copy(values[phi] = newWords(phi->getType()), phiInputs.at(phi));
      } else if (const auto *branch = dyn_cast<BranchInst>(&instruction)) {
        selectBranch(*branch);
      } else if (const auto *end = dyn_cast<ReturnInst>(&instruction)) {
        selectReturn(*end);
      } else if (!isa<UnreachableInst>(instruction)) {
        std::optional<Words> result = select(instruction);
        if (!result)
          return errorAt(instruction, describe(instruction) +
                                          " is not supported by the SASS back end for sm_" +
                                          Twine(set.architecture.sm));
        values[&instruction] = std::move(*result);
      }
    }
  }
  builder.finish();
  return Error::success();
}

Error selectInstructions(ArrayRef<Function *> functions, const Regions &regions,
                         const InstructionSet &set, Program &program) {
  while (program.functions.size() < functions.size())
    program.functions.emplace_back(set, program);
  for (auto [input, function] : zip_equal(functions, program.functions))
    if (Error error = Selector(*input, functions, regions, function).run())
      return error;
  return Error::success();
}

} // namespace weft::sass
