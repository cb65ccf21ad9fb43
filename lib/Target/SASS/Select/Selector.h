//===- Selector.h - Translate lowered LLVM IR into machine instructions ---===//
//
// Each LLVM instruction is translated in turn, and may fold in those that compute its operands;
// what that leaves unused is erased later. An integer narrower than a word has any bits above it.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Lower/Regions.h"
#include "Select/Builder.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace weft::sass {

/// Fills `program` from the functions that `lowerFunctions` has finished. Its parameters are the
/// kernel's arguments and then, if `usesDataSegment`, the address of that.
llvm::Error selectInstructions(llvm::ArrayRef<llvm::Function *> functions, const Regions &regions,
                               const InstructionSet &set, Program &program);

bool usesDataSegment(const llvm::Function &kernel);

class Selector {
public:
  Selector(llvm::Function &input, llvm::ArrayRef<llvm::Function *> functions,
           const Regions &regions, MachineFunction &function);

  llvm::Error run();

private:
  using Value = llvm::Value;

  /// A pointer, with its constant part kept aside for an access's offset field.
  struct Address {
    Words base;
    int64_t offsetBytes = 0;
  };

  // Selector.cpp
  void createBlocks(llvm::ArrayRef<llvm::BasicBlock *> order, const llvm::Loop *loop);
  void describeBlocks();
  void layOutVariables();
  void copy(const Words &to, const Words &from);
  void selectBranch(const llvm::BranchInst &branch);
  /// Nothing if the instruction is not supported.
  std::optional<Words> select(const llvm::Instruction &instruction);
  Words newWords(llvm::Type *type);
  Words wordsOfConstant(const llvm::Constant &constant);
  Words parameter(unsigned index);
  Words words(const Value *value);
  Operand word(const Value *value) { return words(value).front(); }
  unsigned bitsOf(const Value *value) const { return layout.getTypeSizeInBits(value->getType()); }
  /// Whether folding the computation of `value` into its user saves an instruction.
  bool isFoldable(const Value *value) const;

  // SelectIntegers.cpp
  std::optional<Words> selectIntegerArithmetic(const llvm::BinaryOperator &instruction);
  std::optional<Words> selectIntegerIntrinsic(const llvm::IntrinsicInst &call);
  Words selectSum(const Value *left, const Value *right);
  Words selectLogic(const llvm::BinaryOperator &instruction);
  Words selectResize(const llvm::Instruction &cast);
  /// With the bits above a narrow integer defined.
  Words extended(const Value *value, bool isSigned);
  /// `addend + value * factor`.
  Words multiplyAdd(const Value *value, int64_t factor, const Words &addend);
  Words multiplyAdd(const Value *left, const Value *right, const Words &addend);
  bool fitsWord(const Value *value, bool isSigned) const;

  // WordArithmetic.cpp
  Words pair(const Operand &low, const Operand &high);
  Words add(const Words &left, const Words &right, bool subtracts = false);
  Words multiplyAdd(const Words &left, const Words &right, const Words &addend);
  Words shift(unsigned opcode, const Words &value, const Operand &amount);
  /// `table` combines `firstInput`, `secondInput` and `thirdInput`.
  Operand logic(uint32_t table, Operand first, Operand second, Operand third = Operand::zero());
  Words choose(const Operand &condition, const Words &ifTrue, const Words &ifFalse);

  // SelectConditions.cpp
  /// The comparison, combined with `other` by `.AND` or `.OR`.
  Operand selectComparison(const llvm::CmpInst &comparison, llvm::StringRef combiner = ".AND",
                           const Operand &other = Operand::always());
  std::optional<Operand> selectConditionLogic(const llvm::Instruction &instruction);
  Words selectChoice(const llvm::SelectInst &choice);

  // SelectFloats.cpp
  std::optional<Words> selectFloatArithmetic(const llvm::Instruction &instruction);
  std::optional<Words> selectFloatIntrinsic(const llvm::IntrinsicInst &call);
  std::optional<Words> selectConversion(const llvm::CastInst &conversion);
  Words selectToInteger(const llvm::CastInst &conversion);
  Operand selectToFloat(const llvm::CastInst &conversion);
  Operand selectNarrowing(const llvm::CastInst &conversion);
  /// A float or a double, with a negation or an absolute value folded in.
  Operand real(const Value *value);
  /// Applies `table` to the word with the sign, `other` and a mask of the sign.
  Words changeSign(const Value *value, uint32_t table, const Operand &other = Operand::zero());

  // SelectMemory.cpp
  Address addressOf(const Value *pointer);
  Words wordsOf(const Address &address);
  Words selectElementPointer(const llvm::GetElementPtrInst &instruction);
  Words selectSpaceCast(const llvm::AddrSpaceCastInst &cast);
  Words selectLoad(const llvm::LoadInst &load);
  void selectStore(const llvm::StoreInst &store);
  std::optional<Words> selectUpdate(const llvm::AtomicRMWInst &update);
  Words selectSwap(const llvm::AtomicCmpXchgInst &swap);
  void selectFence(const llvm::Instruction &instruction);
  Words selectTileLoad(const llvm::CallInst &call, bool transposes);
  /// `step` is what follows `__weft_copy_async_` in the builtin's name.
  void selectAsyncCopy(const llvm::CallInst &call, llvm::StringRef step);
  /// With as much in its offset as has that many bits.
  Operand addressOperand(const Value *pointer, unsigned offsetBits = 24);
  /// Emits the instruction, and the fences that the access's ordering asks for.
  Words emitAccess(const llvm::Instruction &access, const llvm::Twine &mnemonic,
                   llvm::ArrayRef<Operand> data, unsigned results);
  llvm::StringRef scopeSuffix(const llvm::Instruction &access) const;
  static bool loadsSigned(const llvm::LoadInst &load);

  // SelectCalls.cpp
  std::optional<Words> selectCall(const llvm::CallInst &call);
  std::optional<Words> selectBuiltin(llvm::StringRef name, const llvm::CallInst &call);
  void receiveParameters();
  Words selectFunctionCall(const llvm::CallInst &call);
  void selectReturn(const llvm::ReturnInst &end);
  Words newLoneWords(llvm::Type *type);
  void emitWarpSync(const Operand &members);
  Operand selectStackTest();
  std::optional<Words> selectPosition(llvm::StringRef name);
  Operand selectShuffle(const Value *value, const Value *lane);
  std::optional<Words> selectMatrixProduct(const llvm::CallInst &call);
  Instruction &emitOrdered(const llvm::Twine &mnemonic, llvm::ArrayRef<Operand> sources = {},
                           unsigned results = 0);
  void emitBarrier(llvm::StringRef mnemonic, llvm::ArrayRef<Operand> sources);

  // SelectElements.cpp
  Words extractValue(const llvm::ExtractValueInst &instruction);
  Words extractElement(const llvm::ExtractElementInst &instruction);
  Words insertElement(Words vector, const Words &element, unsigned elementBits, unsigned index);

  llvm::Function &input;
  /// In the program's order, and the last of them.
  llvm::ArrayRef<llvm::Function *> functions;
  const llvm::Function &kernel;
  const llvm::DataLayout &layout;
  const Regions &regions;
  MachineFunction &function;
  const InstructionSet &set;
  llvm::DominatorTree dominators;
  llvm::LoopInfo &loops;
  std::vector<llvm::BasicBlock *> blocks;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> blockIndices;
  const llvm::BasicBlock *current = nullptr;
  Builder builder;

  std::vector<uint32_t> parameterOffsets;
  Operand returnAddress;
  llvm::DenseMap<const Value *, Words> values;
  llvm::DenseMap<const Value *, Address> addresses;
  /// What a phi's predecessors write, and its block then copies.
  llvm::DenseMap<const llvm::PHINode *, Words> phiInputs;
};

} // namespace weft::sass
