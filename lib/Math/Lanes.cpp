//===- Lanes.cpp - Arithmetic notation for emitting vector IR -------------===//

#include "weft/Math/Lanes.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace weft::math {

namespace {

Lanes binary(Instruction::BinaryOps onFloats, Instruction::BinaryOps onIntegers, Operand left,
             Operand right) {
  Lanes x = left.beside(right), y = right.beside(left);
  Instruction::BinaryOps opcode = x.type()->isFPOrFPVectorTy() ? onFloats : onIntegers;
  return x.with(x.builder->CreateBinOp(opcode, x.value, y.value));
}

Lanes bitwise(Instruction::BinaryOps opcode, Lanes left, Operand right) {
  return left.with(left.builder->CreateBinOp(opcode, left.value, right.beside(left).value));
}

SmallVector<Value *> valuesOf(ArrayRef<Lanes> operands) {
  return map_to_vector<6>(operands, [](Lanes operand) { return operand.value; });
}

/// The type of a function whose operands and result all have the type of the first operand.
FunctionType *uniformSignature(ArrayRef<Lanes> operands) {
  Type *type = operands[0].type();
  return FunctionType::get(type, SmallVector<Type *>(operands.size(), type), /*isVarArg=*/false);
}

BasicBlock *newBlock(IRBuilderBase &builder, StringRef name) {
  return BasicBlock::Create(builder.getContext(), name, builder.GetInsertBlock()->getParent());
}

} // namespace

Lanes Lanes::constant(double number) const {
  if (type()->isFPOrFPVectorTy())
    return with(ConstantFP::get(type(), number));
  return bitPattern(static_cast<int64_t>(number));
}

Lanes Lanes::constant(StringRef digits) const { return with(ConstantFP::get(type(), digits)); }

Lanes Lanes::bitPattern(int64_t pattern) const {
  Type *integers = type()->getWithNewType(builder->getIntNTy(type()->getScalarSizeInBits()));
  return with(ConstantInt::getSigned(integers, pattern));
}

Lanes Lanes::bits() const { return with(builder->CreateBitCast(value, bitPattern(0).type())); }

Lanes Lanes::as(Lanes model) const { return with(builder->CreateBitCast(value, model.type())); }

Lanes Lanes::to(Type *element) const {
  Type *result = type()->getWithNewType(element);
  return with(type()->isFPOrFPVectorTy() ? builder->CreateFPCast(value, result)
                                         : builder->CreateSIToFP(value, result));
}

Lanes operator+(Operand left, Operand right) {
  return binary(Instruction::FAdd, Instruction::Add, left, right);
}
Lanes operator-(Operand left, Operand right) {
  return binary(Instruction::FSub, Instruction::Sub, left, right);
}
Lanes operator*(Operand left, Operand right) {
  return binary(Instruction::FMul, Instruction::Mul, left, right);
}
Lanes operator/(Operand left, Operand right) {
  return binary(Instruction::FDiv, Instruction::SDiv, left, right);
}
Lanes operator-(Lanes x) { return x.with(x.builder->CreateFNeg(x.value)); }

Lanes operator&(Lanes left, Operand right) { return bitwise(Instruction::And, left, right); }
Lanes operator|(Lanes left, Operand right) { return bitwise(Instruction::Or, left, right); }
Lanes operator^(Lanes left, Operand right) { return bitwise(Instruction::Xor, left, right); }
Lanes operator<<(Lanes x, int count) { return bitwise(Instruction::Shl, x, count); }
Lanes operator>>(Lanes x, int count) { return bitwise(Instruction::AShr, x, count); }
Lanes shiftRight(Lanes x, unsigned count) { return bitwise(Instruction::LShr, x, count); }
Lanes resize(Lanes x, unsigned bits, bool isSigned) {
  return x.with(x.builder->CreateIntCast(x.value, x.type()->getWithNewBitWidth(bits), isSigned));
}
Lanes operator!(Lanes condition) {
  return condition.with(condition.builder->CreateNot(condition.value));
}

Lanes compare(CmpInst::Predicate predicate, Lanes left, Operand right) {
  return left.with(left.builder->CreateCmp(predicate, left.value, right.beside(left).value));
}

Lanes operator<(Lanes left, Operand right) { return compare(CmpInst::FCMP_OLT, left, right); }
Lanes operator>(Lanes left, Operand right) { return compare(CmpInst::FCMP_OGT, left, right); }
Lanes equal(Lanes left, Operand right) { return compare(CmpInst::FCMP_OEQ, left, right); }

Lanes signBit(Lanes x) { return compare(CmpInst::ICMP_SLT, x.bits(), 0); }

Lanes select(Lanes condition, Operand ifTrue, Operand ifFalse) {
  return condition.with(condition.builder->CreateSelect(
      condition.value, ifTrue.beside(ifFalse).value, ifFalse.beside(ifTrue).value));
}

Lanes atMost(Lanes x, double limit) { return select(x > limit, limit, x); }
Lanes atLeast(Lanes x, double limit) { return select(x < limit, limit, x); }

Lanes intrinsic(Intrinsic::ID id, ArrayRef<Lanes> operands) {
  Lanes first = operands[0];
  return first.with(first.builder->CreateIntrinsic(first.type(), id, valuesOf(operands)));
}

Lanes fma(Lanes x, Operand y, Operand addend) {
  return intrinsic(Intrinsic::fma, {x, y.beside(x), addend.beside(x)});
}
Lanes abs(Lanes x) { return intrinsic(Intrinsic::fabs, x); }
Lanes sqrt(Lanes x) { return intrinsic(Intrinsic::sqrt, x); }
Lanes rint(Lanes x) { return intrinsic(Intrinsic::roundeven, x); }
Lanes trunc(Lanes x) { return intrinsic(Intrinsic::trunc, x); }
Lanes copySign(Lanes magnitude, Lanes sign) {
  return intrinsic(Intrinsic::copysign, {magnitude, sign});
}

Lanes flipSign(Lanes x, Lanes sign) {
  return (x.bits() ^ (sign.bits() & x.constant(-0.0).bits())).as(x);
}

Lanes polynomial(Lanes x, ArrayRef<double> ascendingCoefficients) {
  Lanes sum = x.constant(ascendingCoefficients.back());
  for (double coefficient : reverse(ascendingCoefficients.drop_back()))
    sum = fma(sum, x, coefficient);
  return sum;
}

Lanes callLibrary(StringRef name, ArrayRef<Lanes> operands) {
  Lanes first = operands[0];
  StringRef suffix = first.isSingle() ? "f" : first.type()->isDoubleTy() ? "" : "l";
  FunctionCallee callee = first.builder->GetInsertBlock()->getModule()->getOrInsertFunction(
      (name + suffix).str(), uniformSignature(operands));
  CallInst *call = first.builder->CreateCall(callee, valuesOf(operands));
  // No kernel reads `errno`.
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  return first.with(call);
}

SmallVector<Lanes> repeat(ArrayRef<Lanes> state, function_ref<Lanes(MutableArrayRef<Lanes>)> step) {
  IRBuilderBase &builder = *state[0].builder;
  BasicBlock *before = builder.GetInsertBlock(), *loop = newBlock(builder, "loop");
  builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  SmallVector<PHINode *> phis;
  SmallVector<Lanes> current;
  for (Lanes initial : state) {
    phis.push_back(builder.CreatePHI(initial.type(), 2));
    phis.back()->addIncoming(initial.value, before);
    current.push_back(initial.with(phis.back()));
  }
  Lanes again = step(current);
  for (auto [phi, next] : zip_equal(phis, current))
    phi->addIncoming(next.value, builder.GetInsertBlock());
  BasicBlock *after = newBlock(builder, "done");
  builder.CreateCondBr(again.value, loop, after);
  builder.SetInsertPoint(after);
  return current;
}

Lanes laneByLane(ArrayRef<Lanes> operands, LaneFunction function) {
  Lanes first = operands[0];
  auto *vectorType = dyn_cast<FixedVectorType>(first.type());
  if (!vectorType)
    return function(operands);
  IRBuilderBase &builder = *first.builder;
  auto computeOneLane = [&](MutableArrayRef<Lanes> state) {
    Lanes &results = state[0], &lane = state[1];
    SmallVector<Lanes> scalars;
    for (Lanes operand : operands)
      scalars.push_back(first.with(builder.CreateExtractElement(operand.value, lane.value)));
    results.value = builder.CreateInsertElement(results.value, function(scalars).value, lane.value);
    lane = lane + 1;
    return compare(CmpInst::ICMP_ULT, lane, vectorType->getNumElements());
  };
  return repeat({first, first.with(builder.getInt64(0))}, computeOneLane)[0];
}

Lanes orLibrary(Lanes usual, Lanes rare, StringRef name, ArrayRef<Lanes> operands) {
  IRBuilderBase &builder = *usual.builder;
  BasicBlock *before = builder.GetInsertBlock(), *slow = newBlock(builder, "rare");
  BasicBlock *after = newBlock(builder, "done");
  Value *anyRare = rare.type()->isVectorTy() ? builder.CreateOrReduce(rare.value) : rare.value;
  builder.CreateCondBr(anyRare, slow, after,
                       MDBuilder(builder.getContext()).createUnlikelyBranchWeights());

  builder.SetInsertPoint(slow);
  Lanes library =
      callHelper("library." + name, Attribute::NoInline, operands, [&](ArrayRef<Lanes> vectors) {
        return laneByLane(vectors,
                          [&](ArrayRef<Lanes> scalars) { return callLibrary(name, scalars); });
      });
  Lanes patched = select(rare, library, usual);
  builder.CreateBr(after);

  builder.SetInsertPoint(after);
  PHINode *result = builder.CreatePHI(usual.type(), 2);
  result->addIncoming(usual.value, before);
  result->addIncoming(patched.value, slow);
  return usual.with(result);
}

Lanes callHelper(const Twine &name, Attribute::AttrKind inlining, ArrayRef<Lanes> operands,
                 LaneFunction body) {
  Lanes first = operands[0];
  Function *caller = first.builder->GetInsertBlock()->getParent();
  auto *vectorType = dyn_cast<FixedVectorType>(first.type());
  std::string symbol = ("weft.math." + name + (first.isSingle() ? ".f32" : ".f64")).str();
  if (vectorType)
    symbol += "x" + std::to_string(vectorType->getNumElements());

  Function *helper = caller->getParent()->getFunction(symbol);
  if (!helper) {
    helper = Function::Create(uniformSignature(operands), GlobalValue::InternalLinkage, symbol,
                              caller->getParent());
    // These decide which registers carry a vector, so both sides of a call must agree on them.
    for (StringRef key :
         {"target-cpu", "target-features", "prefer-vector-width", "min-legal-vector-width"})
      if (caller->hasFnAttribute(key))
        helper->addFnAttr(caller->getFnAttribute(key));
    helper->addFnAttr(inlining);
    helper->setDoesNotAccessMemory();
    helper->setDoesNotThrow();
    helper->setWillReturn();
    IRBuilder<> builder(BasicBlock::Create(caller->getContext(), "entry", helper));
    SmallVector<Lanes> parameters;
    for (Argument &argument : helper->args())
      parameters.push_back({&builder, &argument});
    builder.CreateRet(body(parameters).value);
  }
  return first.with(first.builder->CreateCall(helper, valuesOf(operands)));
}

} // namespace weft::math
