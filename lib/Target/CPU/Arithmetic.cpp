//===- Arithmetic.cpp - Element-wise ops as LLVM instructions -------------===//
//
// Masked-off lanes hold anything, and a GPU computes on them without complaint. So no division
// here traps, and what LLVM would make poison is frozen.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"

#include "weft/Dialect/Triton/Clocks.h"
#include "weft/Dialect/Triton/TritonDialect.h"
#include "weft/Math/VectorMath.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"

#include <ctime>

using namespace mlir;

namespace weft::cpu {

llvm::Type *convertElementType(llvm::LLVMContext &context, Type type) {
  Type element = getElementTypeOrSelf(type);
  if (auto pointer = dyn_cast<tt::PointerType>(element))
    return convertElementType(context, pointer.getPointeeType())
               ? llvm::PointerType::getUnqual(context)
               : nullptr;
  if (element.isF32())
    return llvm::Type::getFloatTy(context);
  if (element.isF64())
    return llvm::Type::getDoubleTy(context);
  if (element.isF16() || element.isBF16())
    return llvm::Type::getInt16Ty(context);
  if (element.isSignlessInteger() &&
      llvm::is_contained({1U, 8U, 16U, 32U, 64U}, element.getIntOrFloatBitWidth()))
    return llvm::Type::getIntNTy(context, element.getIntOrFloatBitWidth());
  return nullptr;
}

llvm::Constant *convertNumber(llvm::LLVMContext &context, TypedAttr number) {
  if (auto integer = dyn_cast<IntegerAttr>(number))
    return llvm::ConstantInt::get(context, integer.getValue());
  APInt bits = cast<FloatAttr>(number).getValue().bitcastToAPInt();
  return llvm::ConstantExpr::getBitCast(llvm::ConstantInt::get(context, bits),
                                        convertElementType(context, number.getType()));
}

namespace {

using Instruction = llvm::Instruction;
using Operands = ArrayRef<llvm::Value *>;
namespace Intrinsic = llvm::Intrinsic;

std::optional<Instruction::BinaryOps> findInstruction(StringRef op) {
  return llvm::StringSwitch<std::optional<Instruction::BinaryOps>>(op)
      .Case("arith.addi", Instruction::Add)
      .Case("arith.subi", Instruction::Sub)
      .Case("arith.muli", Instruction::Mul)
      .Case("arith.divsi", Instruction::SDiv)
      .Case("arith.divui", Instruction::UDiv)
      .Case("arith.remsi", Instruction::SRem)
      .Case("arith.remui", Instruction::URem)
      .Case("arith.andi", Instruction::And)
      .Case("arith.ori", Instruction::Or)
      .Case("arith.xori", Instruction::Xor)
      .Case("arith.shli", Instruction::Shl)
      .Case("arith.shrsi", Instruction::AShr)
      .Case("arith.shrui", Instruction::LShr)
      .Case("arith.addf", Instruction::FAdd)
      .Case("arith.subf", Instruction::FSub)
      .Case("arith.mulf", Instruction::FMul)
      .Case("arith.divf", Instruction::FDiv)
      .Case("tt.precise_divf", Instruction::FDiv)
      .Case("arith.remf", Instruction::FRem)
      .Default(std::nullopt);
}

Intrinsic::ID findIntrinsic(StringRef op) {
  return llvm::StringSwitch<Intrinsic::ID>(op)
      .Case("arith.minsi", Intrinsic::smin)
      .Case("arith.maxsi", Intrinsic::smax)
      .Case("arith.minui", Intrinsic::umin)
      .Case("arith.maxui", Intrinsic::umax)
      .Case("arith.minnumf", Intrinsic::minnum)
      .Case("arith.maxnumf", Intrinsic::maxnum)
      .Case("arith.minimumf", Intrinsic::minimum)
      .Case("arith.maximumf", Intrinsic::maximum)
      .Case("math.absi", Intrinsic::abs)
      .Case("math.ctlz", Intrinsic::ctlz)
      .Case("math.cttz", Intrinsic::cttz)
      .Case("math.ctpop", Intrinsic::ctpop)
      .Case("math.absf", Intrinsic::fabs)
      .Case("math.copysign", Intrinsic::copysign)
      .Case("math.floor", Intrinsic::floor)
      .Case("math.ceil", Intrinsic::ceil)
      .Case("math.trunc", Intrinsic::trunc)
      .Case("math.roundeven", Intrinsic::rint)
      .Case("math.fma", Intrinsic::fma)
      .Case("math.sqrt", Intrinsic::sqrt)
      .Case("tt.precise_sqrt", Intrinsic::sqrt)
      .Default(Intrinsic::not_intrinsic);
}

llvm::Value *freeze(VectorBuilder &b, llvm::Value *value) {
  if (auto *constant = dyn_cast<llvm::Constant>(value))
    return llvm::Constant::replaceUndefsWith(
        constant, llvm::Constant::getNullValue(value->getType()->getScalarType()));
  return llvm::isGuaranteedNotToBePoison(value) ? value : b.CreateFreeze(value);
}

/// Processors have no vector division of integers, but a double holds the quotient of two 32-bit
/// ones closely enough to truncate.
llvm::Value *divideAsDoubles(VectorBuilder &b, bool isSigned, llvm::Value *x, llvm::Value *y) {
  auto toDouble = [&](llvm::Value *value) {
    return b.CreateCast(isSigned ? Instruction::SIToFP : Instruction::UIToFP, value,
                        vectorOf(b.getDoubleTy(), laneCount(value)));
  };
  llvm::Value *dividend = toDouble(x), *quotient;
  if (llvm::Value *divisor = llvm::getSplatValue(y)) {
    // The half keeps an exact quotient from falling just short of its integer.
    llvm::Value *half = llvm::ConstantFP::get(dividend->getType(), 0.5);
    llvm::Value *reciprocal =
        b.CreateFDiv(llvm::ConstantFP::get(b.getDoubleTy(), 1), toDouble(divisor));
    quotient = b.CreateFMul(b.CreateFAdd(dividend, b.CreateCopySign(half, dividend)),
                            b.widen(reciprocal, laneCount(x)));
  } else {
    quotient = b.CreateFDiv(dividend, toDouble(y));
  }
  return freeze(b, b.CreateCast(isSigned ? Instruction::FPToSI : Instruction::FPToUI, quotient,
                                x->getType()));
}

llvm::Value *emitBinary(VectorBuilder &b, Instruction::BinaryOps kind, llvm::Value *x,
                        llvm::Value *y) {
  if (Instruction::isIntDivRem(kind))
    return divide(b, kind, x, y);
  llvm::Value *result = b.CreateBinOp(kind, x, y);
  auto *shift = dyn_cast<llvm::Operator>(result);
  bool mayOvershift = Instruction::isShift(kind) && (!shift || llvm::canCreatePoison(shift));
  return mayOvershift ? freeze(b, result) : result;
}

llvm::Value *emitIntrinsic(VectorBuilder &b, Intrinsic::ID id, Operands operands) {
  SmallVector<llvm::Value *> arguments(operands);
  if (id == Intrinsic::abs || id == Intrinsic::ctlz || id == Intrinsic::cttz)
    arguments.push_back(/*edge case is poison*/ b.getFalse());
  if (arguments.size() == 2)
    return b.CreateBinaryIntrinsic(id, arguments[0], arguments[1]);
  return b.CreateIntrinsic(id, {operands[0]->getType()}, arguments);
}

llvm::Value *multiplyHigh(VectorBuilder &b, llvm::Value *x, llvm::Value *y) {
  unsigned bits = x->getType()->getScalarSizeInBits();
  llvm::Type *wide = x->getType()->getWithNewBitWidth(2 * bits);
  llvm::Value *product = b.CreateMul(b.CreateZExt(x, wide), b.CreateZExt(y, wide));
  return b.CreateTrunc(b.CreateLShr(product, bits), x->getType());
}

/// As a GPU converts. LLVM 22's `fptosi.sat` does the same, but one lane at a time on x86.
llvm::Value *convertSaturating(VectorBuilder &b, llvm::Value *x, llvm::Type *type, bool isSigned) {
  unsigned bits = type->getScalarSizeInBits();
  double end = std::ldexp(1.0, static_cast<int>(bits) - isSigned);
  auto real = [&](double value) { return llvm::ConstantFP::get(x->getType(), value); };
  // The comparison fails for NaN, so unsigned conversions need nothing more for it.
  llvm::Constant *lowest = real(isSigned ? -end : 0);
  llvm::Value *bounded = b.CreateSelect(b.CreateFCmpOGT(x, lowest), x, lowest);
  llvm::Value *result = isSigned ? b.CreateFPToSI(bounded, type) : b.CreateFPToUI(bounded, type);
  if (isSigned)
    result = b.CreateSelect(b.CreateFCmpUNO(x, x), llvm::Constant::getNullValue(type), result);
  APInt highest = isSigned ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits);
  return b.CreateSelect(b.CreateFCmpOGE(x, real(end)), llvm::ConstantInt::get(type, highest),
                        result);
}

/// The library spells `math.tanh` as `__nv_tanhf` and `__nv_tanh`.
std::string librarySymbol(Operation *op, llvm::Type *type) {
  StringRef name = isa<math::PowFOp>(op) ? "pow" : op->getName().stripDialect();
  return ("__nv_" + name + (type->getScalarType()->isFloatTy() ? "f" : "")).str();
}

/// Null for any other assembly. A cycle is that of the clock rate which the runtime reports, 2 GHz.
llvm::Value *readClock(VectorBuilder &b, StringRef assembly) {
  if (assembly != nvidiaClocks.cycles && assembly != nvidiaClocks.nanoseconds)
    return nullptr;
  llvm::Type *word = b.getInt64Ty();
  llvm::Value *time = b.stackSlot(llvm::ArrayType::get(word, 2));
  b.CreateCall(
      b.module().getOrInsertFunction("clock_gettime", b.getInt32Ty(), b.getInt32Ty(), b.getPtrTy()),
      {b.getInt32(CLOCK_MONOTONIC), time});
  llvm::Value *nanoseconds =
      b.CreateAdd(b.CreateMul(b.CreateLoad(word, time), b.getInt64(1'000'000'000)),
                  b.CreateLoad(word, b.CreateConstGEP1_32(word, time, 1)));
  return assembly == nvidiaClocks.cycles ? b.CreateShl(nanoseconds, 1) : nanoseconds;
}

/// The ops that compute on values. Narrow floats arrive extended, and leave unrounded.
llvm::Value *compute(VectorBuilder &b, Operation *op, Operands x, llvm::Type *resultType) {
  StringRef name = op->getName().getStringRef();
  if (auto kind = findInstruction(name))
    return emitBinary(b, *kind, x[0], x[1]);
  if (Intrinsic::ID id = findIntrinsic(name))
    return emitIntrinsic(b, id, x);
  if (auto compare = dyn_cast<arith::CmpFOp>(op)) {
    // MLIR and LLVM number the unordered predicates differently.
    using enum llvm::CmpInst::Predicate;
    constexpr std::array predicates = {FCMP_FALSE, FCMP_OEQ, FCMP_OGT, FCMP_OGE, FCMP_OLT, FCMP_OLE,
                                       FCMP_ONE,   FCMP_ORD, FCMP_UEQ, FCMP_UGT, FCMP_UGE, FCMP_ULT,
                                       FCMP_ULE,   FCMP_UNE, FCMP_UNO, FCMP_TRUE};
    return b.CreateFCmp(predicates[static_cast<size_t>(compare.getPredicate())], x[0], x[1]);
  }
  if (auto compare = dyn_cast<arith::CmpIOp>(op)) {
    using enum llvm::CmpInst::Predicate;
    constexpr std::array predicates = {ICMP_EQ,  ICMP_NE,  ICMP_SLT, ICMP_SLE, ICMP_SGT,
                                       ICMP_SGE, ICMP_ULT, ICMP_ULE, ICMP_UGT, ICMP_UGE};
    return b.CreateICmp(predicates[static_cast<size_t>(compare.getPredicate())], x[0], x[1]);
  }
  if (isa<arith::NegFOp>(op))
    return b.CreateFNeg(x[0]);
  if (isa<tt::MulhiUIOp>(op))
    return multiplyHigh(b, x[0], x[1]);
  if (isa<arith::ExtSIOp, arith::ExtUIOp, arith::TruncIOp>(op))
    return b.CreateIntCast(x[0], resultType, isa<arith::ExtSIOp>(op));
  if (isa<arith::ExtFOp, arith::TruncFOp>(op))
    return x[0];
  if (isa<arith::FPToSIOp, arith::FPToUIOp>(op))
    return convertSaturating(b, x[0], resultType, isa<arith::FPToSIOp>(op));
  if (isa<arith::SIToFPOp, arith::UIToFPOp>(op)) {
    llvm::Type *type =
        resultType->isFPOrFPVectorTy() ? resultType : resultType->getWithNewType(b.getDoubleTy());
    return isa<arith::SIToFPOp>(op) ? b.CreateSIToFP(x[0], type) : b.CreateUIToFP(x[0], type);
  }
  if (auto call = dyn_cast<tt::ExternElementwiseOp>(op))
    return x.empty() ? nullptr : emitMathCall(b, call.getSymbol(), x);
  if (auto assembly = dyn_cast<tt::ElementwiseInlineAsmOp>(op))
    if (llvm::Value *time = readClock(b, assembly.getAsmString()))
      return b.widen(time, laneCount(x[0]));
  if (isa<math::MathDialect>(op->getDialect()))
    return emitMathCall(b, librarySymbol(op, x[0]->getType()), x);
  return nullptr;
}

} // namespace

llvm::Value *divide(VectorBuilder &b, Instruction::BinaryOps kind, llvm::Value *x, llvm::Value *y) {
  bool isSigned = kind == Instruction::SDiv || kind == Instruction::SRem;
  bool isQuotient = kind == Instruction::SDiv || kind == Instruction::UDiv;
  llvm::Type *type = x->getType();
  if (type->isVectorTy() && type->getScalarSizeInBits() <= 32 && !isa<llvm::Constant>(y)) {
    llvm::Value *quotient = divideAsDoubles(b, isSigned, x, y);
    return isQuotient ? quotient : b.CreateSub(x, b.CreateMul(quotient, y));
  }
  llvm::Value *negates = isSigned ? b.CreateICmpEQ(y, llvm::Constant::getAllOnesValue(type))
                                  : llvm::ConstantInt::getFalse(type->getWithNewBitWidth(1));
  llvm::Value *mayTrap = b.CreateOr(b.CreateIsNull(y), negates);
  llvm::Value *result =
      b.CreateBinOp(kind, x, b.CreateSelect(mayTrap, llvm::ConstantInt::get(type, 1), y));
  return isQuotient ? b.CreateSelect(negates, b.CreateNeg(x), result) : result;
}

llvm::Value *emitElementwise(VectorBuilder &b, Operation *op, Operands operands) {
  if (op->getNumResults() != 1)
    return nullptr;
  unsigned lanes = 1;
  for (llvm::Value *operand : operands)
    lanes = std::max(lanes, laneCount(operand));
  Type element = getElementTypeOrSelf(op->getResult(0));
  llvm::Type *type = vectorOf(convertElementType(b.getContext(), element), lanes);

  if (isa<tt::AddPtrOp>(op))
    return b.elementAddress(convertElementType(b.getContext(), tt::getPointeeType(element)),
                            operands[0], operands[1]);
  if (isa<arith::SelectOp>(op))
    return b.CreateSelect(operands[0], b.widen(operands[1], lanes), b.widen(operands[2], lanes));
  if (isa<arith::BitcastOp, tt::BitcastOp, tt::IntToPtrOp, tt::PtrToIntOp>(op))
    return b.CreateBitOrPointerCast(operands[0], type);

  SmallVector<llvm::Value *> extended;
  for (auto [value, operand] : llvm::zip(operands, op->getOperands())) {
    llvm::Value *wide = extendNarrowFloat(b, value, getElementTypeOrSelf(operand));
    // Unlike the other ops, a fused multiply and add of narrow floats could round twice in `float`.
    if (wide != value && isa<math::FmaOp>(op))
      wide = b.CreateFPExt(wide, wide->getType()->getWithNewType(b.getDoubleTy()));
    extended.push_back(b.widen(wide, lanes));
  }
  llvm::Value *result = compute(b, op, extended, type);
  if (result && isa<FloatType>(element))
    result = roundToFloatType(b, result, element);
  return result && result->getType() == type ? result : nullptr;
}

} // namespace weft::cpu
