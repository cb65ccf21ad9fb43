//===- Emitter.h - What the translation of one PTX instruction works with -===//
//
// An instruction is a row in one of the tables below. Its function reads operands, takes the
// modifiers that it understands and writes results. A modifier that is left over is an error, so
// none is ever ignored by accident.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Syntax.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/IRBuilder.h"

namespace weft::prepare::ptx {

/// Sets of PTX types.
enum TypeClass : unsigned {
  Predicate = 1,
  Unsigned = 2, // Also the untyped `.b32` and the like.
  Signed = 4,
  Float = 8,
  PackedFloat = 16,
  Integer = Unsigned | Signed,
  AnyFloat = Float | PackedFloat,
  Any = Predicate | Integer | AnyFloat,
};

struct PtxType {
  llvm::StringRef name;
  TypeClass typeClass;
  llvm::Type *type;

  bool isSigned() const { return typeClass == Signed; }
  bool isFloat() const { return typeClass & AnyFloat; }
  unsigned bits() const { return type->getPrimitiveSizeInBits(); }
};

/// The registers of one function, as local variables. The innermost scope is last.
class Registers {
public:
  explicit Registers(llvm::Function &function) : function(function), scopes(1) {}

  llvm::AllocaInst *declare(llvm::StringRef name, llvm::Type *type);
  llvm::AllocaInst *find(llvm::StringRef name) const;
  void openScope() { scopes.emplace_back(); }
  void closeScope();

  /// Those of the current `asm` statement. An input that is a constant is that constant.
  llvm::SmallVector<llvm::Value *> asmOperands;

private:
  llvm::Function &function;
  llvm::SmallVector<llvm::StringMap<llvm::AllocaInst *>> scopes;
};

/// After a failure, reads return zeros and writes do nothing, so a row needs no error handling.
class Emitter : public llvm::IRBuilder<> {
public:
  Emitter(llvm::Instruction &before, const Statement &statement, Registers &registers);

  /// Removes the modifier and returns true if the instruction has it.
  bool take(llvm::StringRef modifier);
  /// Removes and returns the first of `choices` that the instruction has, or returns "".
  llvm::StringRef takeOneOf(llvm::ArrayRef<llvm::StringRef> choices);
  /// Removes modifiers that do not change the result, by their text up to any `::`.
  void ignore(llvm::ArrayRef<llvm::StringRef> hints);

  const Operand &operand(unsigned index) const { return statement.operands[index]; }
  size_t operandCount() const { return statement.operands.size(); }
  /// The `count` elements of a list. A single operand counts as a list of one.
  llvm::ArrayRef<Operand> elements(unsigned index, size_t count);

  llvm::Value *read(const Operand &source, llvm::Type *type);
  llvm::Value *read(unsigned index, llvm::Type *type) { return read(operand(index), type); }
  /// Reads an operand at the instruction's first type.
  llvm::Value *read(unsigned index) { return read(index, types.front().type); }
  llvm::Value *readWord(unsigned index) { return read(index, getInt32Ty()); }
  /// The value of an operand that must be an immediate.
  uint64_t readConstant(unsigned index);
  /// The address in an operand such as `[%1 + 16]`, in shared memory or else generic.
  llvm::Value *readAddress(unsigned index, bool isShared);

  /// A wider register gets `value` extended, by its sign if the first type is signed.
  void write(const Operand &target, llvm::Value *value);
  /// Writes the first operand.
  void write(llvm::Value *value) { write(operand(0), value); }

  /// Calls `__weft_<name>`, which `define` fills on its first use, given the parameters. It returns
  /// the result, or null. A back end with an instruction for the same can ask for such calls.
  llvm::Value *callReplaceable(const llvm::Twine &name, llvm::Type *result,
                               llvm::ArrayRef<llvm::Value *> arguments,
                               llvm::function_ref<llvm::Value *(llvm::Function &)> define);

  void fail(const llvm::Twine &reason);
  void failIfModifiersRemain();

  llvm::StringRef opcode;
  llvm::SmallVector<PtxType, 4> types;
  Registers &registers;
  /// Why the instruction cannot be translated, or empty.
  std::string problem;

private:
  llvm::Value *findName(llvm::StringRef name);
  llvm::Value *readName(llvm::StringRef name);
  llvm::Value *readSpecialRegister(llvm::StringRef name);
  llvm::Value *reinterpret(llvm::Value *value, llvm::Type *type, bool isSigned);

  const Statement &statement;
  llvm::SmallVector<llvm::StringRef> modifiers;
};

/// One form of an instruction. An opcode has a row for each set of types with its own meaning.
struct Row {
  llvm::StringLiteral opcode;
  /// The classes that each of its types may have.
  unsigned typeClasses;
  unsigned typeCount;
  unsigned minOperands, maxOperands;
  void (*emit)(Emitter &);
};

llvm::ArrayRef<Row> integerInstructions();
llvm::ArrayRef<Row> floatInstructions();
llvm::ArrayRef<Row> moveInstructions();
llvm::ArrayRef<Row> memoryInstructions();
llvm::ArrayRef<Row> barrierInstructions();
llvm::ArrayRef<Row> warpInstructions();
llvm::ArrayRef<Row> matrixInstructions();

/// Removes the modifier for a state space, and returns whether that is shared memory.
bool takeIsShared(Emitter &e);

/// What asynchronous copies do to an `mbarrier`.
void arriveAtBarrier(Emitter &e, llvm::Value *object);
void completeTransfer(Emitter &e, llvm::Value *object, llvm::Value *bytes);

/// What `.ftz` does to an `f32`. Other types are returned as they are.
llvm::Value *flushSubnormal(Emitter &e, llvm::Value *value);
/// Applies `.sat`, `.relu` and, if `flushes`, `.ftz` to a floating-point result.
llvm::Value *finishFloat(Emitter &e, llvm::Value *result, bool flushes);

} // namespace weft::prepare::ptx
