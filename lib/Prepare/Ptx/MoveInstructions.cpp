//===- MoveInstructions.cpp - PTX's moves, comparisons and conversions ----===//
//
// Only shared memory has addresses of its own. Any other address is the generic one.
//
//===----------------------------------------------------------------------===//

#include "../Passes.h"
#include "Emitter.h"

#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace weft::prepare::ptx {
namespace {

/// `mov.b64 d, {a, b}` packs, and `mov.b64 {a, b}, s` unpacks.
void move(Emitter &e) {
  const PtxType &type = e.types[0];
  const Operand &list = e.operand(e.operand(0).kind == Operand::Kind::List ? 0 : 1);
  if (list.kind != Operand::Kind::List)
    return e.write(e.read(1));
  unsigned count = list.elements.size();
  if (type.bits() % (8 * count) != 0)
    return e.fail("its operands differ in size");
  auto *vectorType = FixedVectorType::get(e.getIntNTy(type.bits() / count), count);
  bool unpacks = &list == &e.operand(0);
  Value *vector = unpacks ? e.CreateBitCast(e.read(1), vectorType) : PoisonValue::get(vectorType);
  for (auto [index, element] : enumerate(list.elements)) {
    if (unpacks)
      e.write(element, e.CreateExtractElement(vector, index));
    else
      vector = e.CreateInsertElement(vector, e.read(element, vectorType->getElementType()), index);
  }
  if (!unpacks)
    e.write(vector);
}

struct Comparison {
  StringLiteral name;
  CmpInst::Predicate ofSigned, ofUnsigned, ofFloats;
};
constexpr CmpInst::Predicate none = CmpInst::BAD_ICMP_PREDICATE;
constexpr Comparison comparisons[] = {
    {"eq", CmpInst::ICMP_EQ, CmpInst::ICMP_EQ, CmpInst::FCMP_OEQ},
    {"ne", CmpInst::ICMP_NE, CmpInst::ICMP_NE, CmpInst::FCMP_ONE},
    {"lt", CmpInst::ICMP_SLT, CmpInst::ICMP_ULT, CmpInst::FCMP_OLT},
    {"le", CmpInst::ICMP_SLE, CmpInst::ICMP_ULE, CmpInst::FCMP_OLE},
    {"gt", CmpInst::ICMP_SGT, CmpInst::ICMP_UGT, CmpInst::FCMP_OGT},
    {"ge", CmpInst::ICMP_SGE, CmpInst::ICMP_UGE, CmpInst::FCMP_OGE},
    {"lo", none, CmpInst::ICMP_ULT, none},
    {"ls", none, CmpInst::ICMP_ULE, none},
    {"hi", none, CmpInst::ICMP_UGT, none},
    {"hs", none, CmpInst::ICMP_UGE, none},
    {"equ", none, none, CmpInst::FCMP_UEQ},
    {"neu", none, none, CmpInst::FCMP_UNE},
    {"ltu", none, none, CmpInst::FCMP_ULT},
    {"leu", none, none, CmpInst::FCMP_ULE},
    {"gtu", none, none, CmpInst::FCMP_UGT},
    {"geu", none, none, CmpInst::FCMP_UGE},
    {"num", none, none, CmpInst::FCMP_ORD},
    {"nan", none, none, CmpInst::FCMP_UNO},
};

/// The comparison of operands 1 and 2 and its opposite, each combined with any operand 3.
std::array<Value *, 2> compare(Emitter &e) {
  const PtxType &type = e.types.back();
  const Comparison *row = find_if(comparisons, [&](auto &choice) { return e.take(choice.name); });
  CmpInst::Predicate predicate = none;
  if (row != std::end(comparisons))
    predicate = type.isSigned() ? row->ofSigned : row->ofUnsigned;
  if (row != std::end(comparisons) && type.isFloat())
    predicate = row->ofFloats;
  if (predicate == none) {
    e.fail("it names no comparison for its type");
    return {e.getFalse(), e.getFalse()};
  }
  std::array<Value *, 2> sides = {e.read(1, type.type), e.read(2, type.type)};
  if (e.take("ftz"))
    sides = {flushSubnormal(e, sides[0]), flushSubnormal(e, sides[1])};
  Value *holds = e.CreateCmp(predicate, sides[0], sides[1]);
  std::array<Value *, 2> results = {holds, e.CreateNot(holds)};
  if (e.operandCount() == 3)
    return results;
  auto opcode = StringSwitch<Instruction::BinaryOps>(e.takeOneOf({"and", "or", "xor"}))
                    .Case("or", Instruction::Or)
                    .Case("xor", Instruction::Xor)
                    .Default(Instruction::And);
  Value *other = e.read(3, e.getInt1Ty());
  return {e.CreateBinOp(opcode, results[0], other), e.CreateBinOp(opcode, results[1], other)};
}

void setPredicate(Emitter &e) {
  std::array<Value *, 2> results = compare(e);
  if (e.operand(0).kind != Operand::Kind::Pair)
    return e.write(results[0]);
  for (auto [target, result] : zip(e.operand(0).elements, results))
    e.write(target, result);
}

void set(Emitter &e) {
  Value *holds = compare(e)[0];
  Type *type = e.types[0].type;
  e.write(e.types[0].isFloat() ? e.CreateUIToFP(holds, type) : e.CreateSExt(holds, type));
}

void select(Emitter &e) {
  std::array<Value *, 2> choices = {e.read(1), e.read(2)};
  e.write(e.CreateSelect(e.read(3, e.getInt1Ty()), choices[0], choices[1]));
}

/// Clamps an integer to the range of `to`, and keeps its type.
Value *saturate(Emitter &e, Value *value, const PtxType &from, const PtxType &to) {
  auto bound = [&](Intrinsic::ID id, const APInt &limit) {
    value = e.CreateBinaryIntrinsic(id, value, e.getInt(limit));
  };
  if (from.isSigned() && !to.isSigned())
    bound(Intrinsic::smax, APInt::getZero(from.bits()));
  else if (from.isSigned() && to.bits() < from.bits())
    bound(Intrinsic::smax, APInt::getSignedMinValue(to.bits()).sext(from.bits()));
  unsigned magnitudeBits = to.bits() - to.isSigned();
  if (magnitudeBits < from.bits() - from.isSigned())
    bound(from.isSigned() ? Intrinsic::smin : Intrinsic::umin,
          APInt::getLowBitsSet(from.bits(), magnitudeBits));
  return value;
}

/// Keeps 10 bits of the fraction, rounding ties away from zero.
Value *roundToTf32(Emitter &e, Value *value) {
  Value *bits = e.CreateBitCast(value, e.getInt32Ty());
  Value *rounded = e.CreateAnd(e.CreateAdd(bits, e.getInt32(0x1000)), 0xffffe000);
  return e.CreateSelect(e.CreateFCmpUNO(value, value), value,
                        e.CreateBitCast(rounded, e.getFloatTy()));
}

Value *convertFloat(Emitter &e, Value *value, const PtxType &to, bool flushes) {
  auto rounding = StringSwitch<Intrinsic::ID>(e.takeOneOf({"rni", "rzi", "rmi", "rpi"}))
                      .Case("rni", Intrinsic::rint)
                      .Case("rzi", Intrinsic::trunc)
                      .Case("rmi", Intrinsic::floor)
                      .Case("rpi", Intrinsic::ceil)
                      .Default(Intrinsic::not_intrinsic);
  if (value->getType()->is16bitFPTy())
    value = e.CreateFPExt(value, e.getFloatTy());
  if (flushes)
    value = flushSubnormal(e, value);
  if (rounding != Intrinsic::not_intrinsic)
    value = e.CreateUnaryIntrinsic(rounding, value);
  if (to.name == "tf32" && value->getType()->isFloatTy() && e.take("rna"))
    return roundToTf32(e, value);
  if (to.isFloat() && to.name != "tf32")
    return e.CreateFPCast(value, to.type->getScalarType());
  if (to.isFloat()) {
    e.fail("only '.rna' from 'f32' is implemented");
    return e.CreateFPCast(value, to.type);
  }
  e.take("sat");
  // A prepared kernel's conversions saturate at 32 and 64 bits only.
  PtxType wide = {to.name, to.typeClass, e.getIntNTy(std::max(32U, to.bits()))};
  Value *integer = e.CreateIntrinsic(
      wide.type, to.isSigned() ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, value);
  return overrideNanConversion(e, value, e.CreateTrunc(saturate(e, integer, wide, to), to.type));
}

void convert(Emitter &e) {
  const PtxType &to = e.types[0];
  const PtxType &from = e.types[1];
  bool packs = to.typeClass == PackedFloat;
  if (from.typeClass == PackedFloat || e.operandCount() != 2U + packs || (packs && !from.isFloat()))
    return e.fail("this form of 'cvt' is not implemented");
  e.take("rn");
  bool flushes = e.take("ftz");
  Value *source = e.read(1, from.type);
  Value *result = nullptr;
  if (from.isFloat())
    result = convertFloat(e, source, to, flushes);
  else if (to.isFloat())
    result = from.isSigned() ? e.CreateSIToFP(source, to.type) : e.CreateUIToFP(source, to.type);
  else
    result = e.CreateIntCast(e.take("sat") ? saturate(e, source, from, to) : source, to.type,
                             from.isSigned());
  if (packs) {
    Value *pair = e.CreateVectorSplat(2, result);
    result = e.CreateInsertElement(pair, convertFloat(e, e.read(2, from.type), to, flushes),
                                   uint64_t(0));
  }
  e.write(to.isFloat() ? finishFloat(e, result, flushes) : result);
}

void convertAddress(Emitter &e) {
  bool fromGeneric = e.take("to");
  if (!e.takeOneOf({"shared", "shared::cta", "global", "const", "local"}).starts_with("shared"))
    return e.write(e.read(1));
  PointerType *generic = e.getPtrTy();
  PointerType *shared = e.getPtrTy(sharedAddressSpace);
  Value *source = e.CreateIntToPtr(e.read(1), fromGeneric ? generic : shared);
  e.write(e.CreateAddrSpaceCast(source, fromGeneric ? shared : generic));
}

constexpr Row rows[] = {
    {"mov", Any, 1, 2, 2, move},
    {"setp", Integer | Float, 1, 3, 4, setPredicate},
    {"set", Integer | Float, 2, 3, 4, set},
    {"selp", Integer | Float, 1, 4, 4, select},
    {"cvt", Integer | AnyFloat, 2, 2, 3, convert},
    {"cvta", Unsigned, 1, 2, 2, convertAddress},
};

} // namespace

ArrayRef<Row> moveInstructions() { return rows; }

} // namespace weft::prepare::ptx
