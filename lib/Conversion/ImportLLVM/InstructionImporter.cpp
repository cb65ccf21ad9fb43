//===- InstructionImporter.cpp - Translate LLVM's arithmetic --------------===//
//
// Undoes the bit tricks that hide index arithmetic from Weft's analyses and from Triton's: shifts
// and masks by constants become multiplication, division and remainder, and a disjoint `or` an add.
//
//===----------------------------------------------------------------------===//

#include "InstructionImporter.h"

#include "llvm/IR/DebugInfoMetadata.h"

using namespace mlir;

namespace weft::simt {

static Location convertLocation(const llvm::DILocation &source, MLIRContext *context) {
  Location own =
      FileLineColLoc::get(context, source.getFilename(), source.getLine(), source.getColumn());
  if (const llvm::DILocation *caller = source.getInlinedAt())
    return CallSiteLoc::get(own, convertLocation(*caller, context));
  return own;
}

Location getLocation(const llvm::Function &function, MLIRContext *context) {
  if (const llvm::DISubprogram *program = function.getSubprogram())
    return FileLineColLoc::get(context, program->getFilename(), program->getLine(), 0);
  return UnknownLoc::get(context);
}

void InstructionImporter::locate(const llvm::Instruction &instruction) {
  if (const llvm::DILocation *source = instruction.getDebugLoc(); source && source->getLine())
    builder.setLoc(convertLocation(*source, builder.getContext()));
}

void InstructionImporter::begin(const llvm::Function &source, Kernel kernel) {
  entry = &kernel.getBody();
  for (auto [argument, value] : llvm::zip(source.args(), entry->getArguments()))
    if (!argument.getType()->isPointerTy())
      map(&argument, value);
}

Type InstructionImporter::convertType(const llvm::Type *type) {
  switch (type->getTypeID()) {
  case llvm::Type::IntegerTyID:
    return builder.getIntegerType(type->getIntegerBitWidth());
  case llvm::Type::PointerTyID:
    return builder.getI64Type();
  case llvm::Type::HalfTyID:
    return builder.getF16Type();
  case llvm::Type::BFloatTyID:
    return builder.getBF16Type();
  case llvm::Type::FloatTyID:
    return builder.getF32Type();
  case llvm::Type::DoubleTyID:
    return builder.getF64Type();
  default:
    return {};
  }
}

Value InstructionImporter::lookup(const llvm::Value *value) {
  if (Value known = values.lookup(value))
    return known;
  Type type = convertType(value->getType());
  if (const auto *integer = dyn_cast<llvm::ConstantInt>(value))
    return builder.constant(type, integer->getSExtValue());
  if (const auto *number = dyn_cast<llvm::ConstantFP>(value))
    return arith::ConstantOp::create(builder, builder.getFloatAttr(type, number->getValueAPF()));
  // What remains is null, undefined, or a pointer that is its own root.
  return builder.zero(type);
}

Value InstructionImporter::lookupIncoming(const llvm::PHINode &phi,
                                          const llvm::BasicBlock *predecessor) {
  return lookupFrom(phi.getIncomingValueForBlock(predecessor), roots.getRoot(&phi));
}

Value InstructionImporter::unsupported(const Twine &what) {
  if (!failed)
    builder.emitError() << what << " is not supported in device code";
  failed = true;
  return {};
}

void InstructionImporter::import(const llvm::Instruction &instruction) {
  if (failed)
    return;
  locate(instruction);
  if (Value value = translate(instruction))
    map(&instruction, value);
}

Value InstructionImporter::translate(const llvm::Instruction &instruction) {
  using llvm::Instruction;
  if (const auto *binary = dyn_cast<llvm::BinaryOperator>(&instruction))
    return translateBinary(*binary);
  if (const auto *conversion = dyn_cast<llvm::CastInst>(&instruction))
    return translateCast(*conversion);
  switch (instruction.getOpcode()) {
  case Instruction::ICmp:
  case Instruction::FCmp:
    return translateCompare(cast<llvm::CmpInst>(instruction));
  case Instruction::FNeg:
    return arith::NegFOp::create(builder, lookup(instruction.getOperand(0)));
  case Instruction::Select: {
    Root root = roots.getRoot(&instruction);
    Value ifTrue = lookupFrom(instruction.getOperand(1), root);
    Value ifFalse = lookupFrom(instruction.getOperand(2), root);
    return builder.select(lookup(instruction.getOperand(0)), ifTrue, ifFalse);
  }
  case Instruction::Alloca:
    return builder.i64(0);
  case Instruction::GetElementPtr:
    return translateAddress(cast<llvm::GetElementPtrInst>(instruction));
  case Instruction::Load:
  case Instruction::Store:
  case Instruction::AtomicRMW:
  case Instruction::AtomicCmpXchg:
  case Instruction::Fence:
    return translateAccess(instruction);
  case Instruction::ExtractValue:
    return translateSwapResult(cast<llvm::ExtractValueInst>(instruction));
  case Instruction::Call:
    return translateCall(cast<llvm::CallInst>(instruction));
  default:
    return unsupported("the operation '" + Twine(instruction.getOpcodeName()) + "'");
  }
}

Value InstructionImporter::translateBinary(const llvm::BinaryOperator &instruction) {
  using llvm::Instruction;
  Value a = lookup(instruction.getOperand(0));
  Value b = lookup(instruction.getOperand(1));
  bool noWrap = isa<llvm::OverflowingBinaryOperator>(instruction) && instruction.hasNoSignedWrap();
  auto multiply = [&](Value by) { return noWrap ? builder.mulNoWrap(a, by) : builder.mul(a, by); };
  // Two to the power of a constant shift, if that is positive.
  auto getScale = [&]() -> Value {
    std::optional<int64_t> shift = getConstant(b);
    if (!shift || *shift < 0 || *shift + 1 >= a.getType().getIntOrFloatBitWidth())
      return {};
    return builder.constant(a.getType(), int64_t(1) << *shift);
  };
  auto flags = arith::FastMathFlags::none;
  if (isa<llvm::FPMathOperator>(instruction)) {
    flags = bitEnumSet(flags, arith::FastMathFlags::contract, instruction.hasAllowContract());
    flags = bitEnumSet(flags, arith::FastMathFlags::arcp, instruction.hasAllowReciprocal());
  }

  switch (instruction.getOpcode()) {
  case Instruction::Add:
    return noWrap ? builder.addNoWrap(a, b) : builder.add(a, b);
  case Instruction::Sub:
    return noWrap ? builder.subNoWrap(a, b) : builder.sub(a, b);
  case Instruction::Mul:
    return multiply(b);
  case Instruction::UDiv:
    return builder.udiv(a, b);
  case Instruction::URem:
    return builder.urem(a, b);
  case Instruction::SDiv:
    return builder.binary<arith::DivSIOp>(a, b);
  case Instruction::SRem:
    return builder.binary<arith::RemSIOp>(a, b);
  case Instruction::Shl:
    if (Value scale = getScale())
      return multiply(scale);
    return builder.shl(a, b);
  case Instruction::LShr:
    if (Value scale = getScale())
      return builder.udiv(a, scale);
    return builder.lshr(a, b);
  case Instruction::AShr:
    return builder.ashr(a, b);
  case Instruction::And:
    if (std::optional<int64_t> mask = getConstant(b);
        mask && llvm::isMask_64(*mask) && *mask > 0 &&
        *mask < llvm::maxIntN(instruction.getType()->getIntegerBitWidth()))
      return builder.urem(a, *mask + 1);
    return builder.bitAnd(a, b);
  case Instruction::Or:
    if (cast<llvm::PossiblyDisjointInst>(instruction).isDisjoint() && !a.getType().isInteger(1))
      return builder.addNoWrap(a, b);
    return builder.bitOr(a, b);
  case Instruction::Xor:
    return builder.bitXor(a, b);
  case Instruction::FAdd:
    return arith::AddFOp::create(builder, a, b, flags);
  case Instruction::FSub:
    return arith::SubFOp::create(builder, a, b, flags);
  case Instruction::FMul:
    return arith::MulFOp::create(builder, a, b, flags);
  case Instruction::FDiv:
    return arith::DivFOp::create(builder, a, b, flags);
  default:
    llvm_unreachable("preparation expands frem");
  }
}

Value InstructionImporter::translateCast(const llvm::CastInst &instruction) {
  using llvm::Instruction;
  const llvm::Value *source = instruction.getOperand(0);
  Type type = convertType(instruction.getType());
  switch (instruction.getOpcode()) {
  case Instruction::AddrSpaceCast:
    return lookupFrom(source, roots.getRoot(&instruction));
  case Instruction::ZExt:
    if (!instruction.hasNonNeg())
      return builder.unsignedCast(lookup(source), type);
    [[fallthrough]];
  case Instruction::SExt:
    return builder.signedCast(lookup(source), type);
  case Instruction::FPExt:
    return arith::ExtFOp::create(builder, type, lookup(source));
  case Instruction::FPTrunc:
    return arith::TruncFOp::create(builder, type, lookup(source));
  case Instruction::FPToSI:
    return arith::FPToSIOp::create(builder, type, lookup(source));
  case Instruction::FPToUI:
    return arith::FPToUIOp::create(builder, type, lookup(source));
  case Instruction::SIToFP:
    return arith::SIToFPOp::create(builder, type, lookup(source));
  case Instruction::UIToFP:
    return arith::UIToFPOp::create(builder, type, lookup(source));
  case Instruction::BitCast:
    return builder.bitcast(lookup(source), type);
  default:
    return builder.unsignedCast(lookupBits(source), type);
  }
}

Value InstructionImporter::translateCompare(const llvm::CmpInst &instruction) {
  const llvm::Value *left = instruction.getOperand(0);
  const llvm::Value *right = instruction.getOperand(1);
  llvm::CmpInst::Predicate predicate = instruction.getPredicate();
  // Offsets from one root may be negative where the addresses are not.
  bool sameRoot = left->getType()->isPointerTy() && roots.getRoot(left) == roots.getRoot(right);
  if (sameRoot)
    predicate = llvm::ICmpInst::getSignedPredicate(predicate);
  Value a = sameRoot ? lookup(left) : lookupBits(left);
  Value b = sameRoot ? lookup(right) : lookupBits(right);

  // The two IRs spell their predicates alike.
  StringRef name = llvm::CmpInst::getPredicateName(predicate);
  if (auto integer = arith::symbolizeCmpIPredicate(name); integer && instruction.isIntPredicate())
    return builder.compare(*integer, a, b);
  if (auto floating = arith::symbolizeCmpFPredicate(name))
    return arith::CmpFOp::create(builder, *floating, a, b);
  llvm_unreachable("unknown predicate");
}

} // namespace weft::simt
