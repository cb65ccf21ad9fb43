//===- TranslateInlinePtx.cpp - Replace inline PTX by LLVM instructions ---===//
//
// Each operand and PTX register becomes a local variable, and each statement becomes instructions
// and builtins through a table. This file handles what is not in a table: scopes, declarations,
// guards and jumps.
//
//===----------------------------------------------------------------------===//

#include "../Builtins.h"
#include "../Passes.h"
#include "Emitter.h"

#include "weft/Support/SourceError.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace weft::prepare::ptx {
namespace {

void emitFromTable(Emitter &e) {
  bool isKnown = false;
  for (ArrayRef<Row> table :
       {integerInstructions(), floatInstructions(), moveInstructions(), memoryInstructions(),
        barrierInstructions(), warpInstructions(), matrixInstructions()})
    for (const Row &row : table) {
      if (row.opcode != e.opcode)
        continue;
      isKnown = true;
      if (e.types.size() != row.typeCount ||
          !all_of(e.types, [&](const PtxType &type) { return type.typeClass & row.typeClasses; }))
        continue;
      if (e.operandCount() < row.minOperands || e.operandCount() > row.maxOperands)
        return e.fail("it has no form with " + Twine(e.operandCount()) + " operands");
      return row.emit(e);
    }
  e.fail(isKnown ? "this form of '" + e.opcode + "' is not implemented"
                 : "'" + e.opcode + "' is not implemented");
}

class AsmTranslator {
public:
  AsmTranslator(CallInst &call, Registers &registers) : call(call), registers(registers) {}

  Error translate() {
    auto &assembly = *cast<InlineAsm>(call.getCalledOperand());
    Expected<std::vector<Statement>> statements = parse(assembly.getAsmString());
    if (!statements)
      return errorAt(call, toString(statements.takeError()));
    if (Error error = bindOperands(assembly))
      return error;
    for (const Statement &statement : *statements)
      if (statement.kind == Statement::Kind::Label && !labels.try_emplace(statement.name).second)
        return errorAt(call, "PTX label '" + statement.name + "' is defined twice");
    for (const Statement &statement : *statements)
      if (Error error = translate(statement))
        return error;
    for (auto [jump, label] : jumps)
      jump->setSuccessor(0, labels[label]);
    returnOutputs();
    return Error::success();
  }

private:
  /// An input that is tied to an output, as "+r" is, shares its variable.
  Error bindOperands(const InlineAsm &assembly) {
    IRBuilder<> builder(&call);
    SmallVector<Value *> &operands = registers.asmOperands;
    operands.clear();
    auto *outputs = dyn_cast<StructType>(call.getType());
    unsigned nextInput = 0;
    for (const InlineAsm::ConstraintInfo &constraint : assembly.ParseConstraints()) {
      if (constraint.isIndirect)
        return errorAt(call, "a memory operand of inline PTX is not supported");
      if (constraint.Type == InlineAsm::isOutput) {
        operands.push_back(registers.declare(
            "operand.", outputs ? outputs->getElementType(operands.size()) : call.getType()));
        ++outputCount;
      }
      if (constraint.Type != InlineAsm::isInput)
        continue;
      Value *input = call.getArgOperand(nextInput++);
      unsigned tied = 0;
      if (!StringRef(constraint.Codes.front()).getAsInteger(10, tied))
        operands.push_back(operands[tied]);
      else if (isa<ConstantData>(input))
        operands.push_back(input);
      else
        operands.push_back(registers.declare("operand.", input->getType()));
      if (isa<AllocaInst>(operands.back()))
        builder.CreateStore(input, operands.back());
    }
    return Error::success();
  }

  void returnOutputs() {
    IRBuilder<> builder(&call);
    Value *result = nullptr;
    for (unsigned index = 0; index < outputCount; ++index) {
      auto *variable = cast<AllocaInst>(registers.asmOperands[index]);
      Value *output = builder.CreateLoad(variable->getAllocatedType(), variable);
      result = outputCount == 1
                   ? output
                   : builder.CreateInsertValue(result ? result : PoisonValue::get(call.getType()),
                                               output, index);
    }
    if (result)
      call.replaceAllUsesWith(result);
    call.eraseFromParent();
  }

  Error translate(const Statement &statement) {
    switch (statement.kind) {
    case Statement::Kind::OpenScope:
      registers.openScope();
      return Error::success();
    case Statement::Kind::CloseScope:
      registers.closeScope();
      return Error::success();
    case Statement::Kind::Label:
      labels[statement.name] = call.getParent()->splitBasicBlock(&call, statement.name);
      return Error::success();
    case Statement::Kind::Instruction:
      break;
    }
    Emitter e(call, statement, registers);
    if (statement.guard)
      e.SetInsertPoint(SplitBlockAndInsertIfThen(e.read(*statement.guard, e.getInt1Ty()), &call,
                                                 /*Unreachable=*/false));
    emitInstruction(e, statement);
    e.failIfModifiersRemain();
    if (e.problem.empty())
      return Error::success();
    return errorAt(call, "PTX instruction '" + statement.name + "' is not supported: " + e.problem);
  }

  void emitInstruction(Emitter &e, const Statement &statement) {
    if (e.opcode == "reg" && e.types.size() == 1) {
      for (const Operand &declared : statement.operands)
        registers.declare(declared.name, e.types.front().type);
    } else if (e.opcode == "bra") {
      e.take("uni");
      if (e.operandCount() != 1 || !labels.contains(e.operand(0).name))
        return e.fail("its target must be a label in the same 'asm' statement");
      BasicBlock *block = e.GetInsertBlock();
      block->splitBasicBlock(e.GetInsertPoint());
      jumps.emplace_back(block->getTerminator(), e.operand(0).name);
    } else if (e.opcode == "trap" || e.opcode == "brkpt") {
      emitTrap(e);
    } else if (e.opcode == "exit") {
      emitThreadExit(e);
    } else if (e.opcode != "pragma") {
      emitFromTable(e);
    }
  }

  CallInst &call;
  Registers &registers;
  unsigned outputCount = 0;
  StringMap<BasicBlock *> labels;
  SmallVector<std::pair<Instruction *, StringRef>> jumps;
};

} // namespace
} // namespace weft::prepare::ptx

namespace weft::prepare {

Error translateInlinePtx(Module &module) {
  for (Function &function : module) {
    ptx::Registers registers(function);
    for (CallInst *call : instructionsOf<CallInst>(function))
      if (call->isInlineAsm())
        if (Error error = ptx::AsmTranslator(*call, registers).translate())
          return error;
  }
  return Error::success();
}

} // namespace weft::prepare
