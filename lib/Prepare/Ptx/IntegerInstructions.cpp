//===- IntegerInstructions.cpp - PTX's integer and bit instructions -------===//
//
// Shifts here may exceed the width: `defineBehavior` gives those PTX's meaning afterwards.
//
//===----------------------------------------------------------------------===//

#include "CarryFlag.h"
#include "Emitter.h"

using namespace llvm;

namespace weft::prepare::ptx {
namespace {

/// IRBuilder would fold a constant shift that is too long to poison.
Value *shift(Emitter &e, Instruction::BinaryOps opcode, Value *value, Value *amount) {
  Type *type = value->getType();
  Value *limited =
      e.CreateBinaryIntrinsic(Intrinsic::umin, amount, e.getInt32(type->getIntegerBitWidth()));
  return e.Insert(BinaryOperator::Create(opcode, value, e.CreateZExtOrTrunc(limited, type)));
}

Value *lowBits(Emitter &e, Type *type, Value *count) {
  return e.CreateNot(shift(e, Instruction::Shl, Constant::getAllOnesValue(type), count));
}

template <Instruction::BinaryOps ifUnsigned, Instruction::BinaryOps ifSigned = ifUnsigned>
void binary(Emitter &e) {
  Value *a = e.read(1);
  e.write(e.CreateBinOp(e.types[0].isSigned() ? ifSigned : ifUnsigned, a, e.read(2)));
}

template <Intrinsic::ID ifUnsigned, Intrinsic::ID ifSigned>
void extreme(Emitter &e) {
  Value *a = e.read(1);
  e.write(e.CreateBinaryIntrinsic(e.types[0].isSigned() ? ifSigned : ifUnsigned, a, e.read(2)));
}

/// `a + b` or `a - b`, with the carry in of `addc` and the carry out of `.cc`. Whatever PTX's
/// manual says, a GPU's flag is the opposite of a borrow, which shows where sums and differences
/// mix.
Value *accumulate(Emitter &e, bool subtracts, Value *a, Value *b) {
  if (e.take("sat"))
    return e.CreateBinaryIntrinsic(subtracts ? Intrinsic::ssub_sat : Intrinsic::sadd_sat, a, b);
  Instruction::BinaryOps opcode = subtracts ? Instruction::Sub : Instruction::Add;
  auto wrapped = [&](Value *before, Value *after) {
    return subtracts ? e.CreateICmpUGT(after, before) : e.CreateICmpULT(after, before);
  };
  Value *partial = e.CreateBinOp(opcode, a, b);
  Value *result = partial;
  if (e.opcode.ends_with("c"))
    result = e.CreateBinOp(opcode, partial,
                           e.CreateZExt(e.CreateXor(readCarry(e), subtracts), a->getType()));
  if (e.take("cc")) {
    Value *first = wrapped(a, partial);
    writeCarry(e, e.CreateXor(e.CreateOr(first, wrapped(partial, result)), subtracts));
  }
  return result;
}

void addOrSubtract(Emitter &e) {
  Value *a = e.read(1);
  e.write(accumulate(e, e.opcode.starts_with("sub"), a, e.read(2)));
}

void multiply(Emitter &e) {
  const PtxType &type = e.types[0];
  bool is24 = e.opcode.ends_with("24");
  auto factor = [&](unsigned index) {
    Value *value = is24 ? e.CreateZExtOrTrunc(e.read(index), e.getIntNTy(24)) : e.read(index);
    return e.CreateIntCast(value, e.getIntNTy(std::max(2 * type.bits(), 32U)), type.isSigned());
  };
  Value *a = factor(1);
  Value *product = e.CreateMul(a, factor(2));
  StringRef part = e.takeOneOf({"lo", "hi", "wide"});
  if (part == "hi")
    product = e.CreateLShr(product, is24 ? 16 : type.bits());
  if (part != "wide")
    product = e.CreateTrunc(product, type.type);
  e.write(e.operandCount() == 3 ? product
                                : accumulate(e, false, product, e.read(3, product->getType())));
}

void sumOfDifference(Emitter &e) {
  Value *a = e.read(1);
  Value *b = e.read(2);
  Value *less = e.types[0].isSigned() ? e.CreateICmpSLT(a, b) : e.CreateICmpULT(a, b);
  Value *difference = e.CreateSub(a, b);
  difference = e.CreateSelect(less, e.CreateNeg(difference), difference);
  e.write(e.CreateAdd(difference, e.read(3)));
}

void dotProduct(Emitter &e) {
  unsigned count = e.opcode == "dp4a" ? 4 : 2;
  unsigned firstByte = e.takeOneOf({"lo", "hi"}) == "hi" && count == 2 ? 2 : 0;
  auto piece = [&](unsigned operand, unsigned bits, unsigned index) {
    return e.CreateIntCast(
        e.CreateTrunc(e.CreateLShr(e.readWord(operand), bits * index), e.getIntNTy(bits)),
        e.getInt32Ty(), e.types[operand - 1].isSigned());
  };
  Value *sum = e.readWord(3);
  for (unsigned i = 0; i < count; ++i) {
    Value *a = piece(1, 32 / count, i);
    sum = e.CreateAdd(sum, e.CreateMul(a, piece(2, 8, firstByte + i)));
  }
  e.write(sum);
}

void shiftByOperand(Emitter &e) {
  Instruction::BinaryOps right = e.types[0].isSigned() ? Instruction::AShr : Instruction::LShr;
  Value *value = e.read(1);
  e.write(shift(e, e.opcode == "shl" ? Instruction::Shl : right, value, e.readWord(2)));
}

void funnelShift(Emitter &e) {
  bool isLeft = e.takeOneOf({"l", "r"}) == "l";
  Value *low = e.read(1);
  Value *high = e.read(2);
  Value *amount = e.read(3);
  Value *result = e.CreateIntrinsic(low->getType(), isLeft ? Intrinsic::fshl : Intrinsic::fshr,
                                    {high, low, amount});
  if (e.takeOneOf({"clamp", "wrap"}) == "clamp")
    result = e.CreateSelect(e.CreateICmpULT(amount, ConstantInt::get(amount->getType(), 32)),
                            result, isLeft ? low : high);
  e.write(result);
}

Value *leadingZeros(Emitter &e, Value *value) {
  return e.CreateZExtOrTrunc(e.CreateBinaryIntrinsic(Intrinsic::ctlz, value, e.getFalse()),
                             e.getInt32Ty());
}

void findHighestBit(Emitter &e) {
  unsigned top = e.types[0].bits() - 1;
  Value *value = e.read(1);
  if (e.types[0].isSigned())
    value = e.CreateXor(value, e.CreateAShr(value, top));
  Value *zeros = leadingZeros(e, value);
  Value *found = e.take("shiftamt") ? zeros : e.CreateSub(e.getInt32(top), zeros);
  e.write(e.CreateSelect(e.CreateIsNull(value), e.getInt32(UINT32_MAX), found));
}

void extractField(Emitter &e) {
  const PtxType &type = e.types[0];
  Value *value = e.read(1);
  Value *position = e.CreateAnd(e.readWord(2), 0xff);
  Value *length = e.CreateAnd(e.readWord(3), 0xff);
  Value *moved = shift(e, type.isSigned() ? Instruction::AShr : Instruction::LShr, value, position);
  Value *mask = lowBits(e, type.type, length);
  Value *field = e.CreateAnd(moved, mask);
  if (type.isSigned()) {
    Value *sign = e.CreateXor(mask, e.CreateLShr(mask, 1));
    field = e.CreateSub(e.CreateXor(field, sign), sign);
  }
  e.write(field);
}

void insertField(Emitter &e) {
  Value *position = e.CreateAnd(e.readWord(3), 0xff);
  Value *mask = shift(e, Instruction::Shl,
                      lowBits(e, e.types[0].type, e.CreateAnd(e.readWord(4), 0xff)), position);
  Value *field = e.CreateAnd(shift(e, Instruction::Shl, e.read(1), position), mask);
  Value *kept = e.CreateNot(mask);
  e.write(e.CreateOr(field, e.CreateAnd(e.read(2), kept)));
}

/// Bit `4a + 2b + c` of `table` is the result for those inputs. Splits on the first input.
Value *applyTruthTable(Emitter &e, uint64_t table, ArrayRef<Value *> inputs, Type *type) {
  if (inputs.empty())
    return ConstantInt::getSigned(type, -static_cast<int64_t>(table & 1));
  unsigned half = 1U << (inputs.size() - 1);
  Value *ifClear = applyTruthTable(e, table, inputs.drop_front(), type);
  Value *changes = applyTruthTable(e, table ^ (table >> half), inputs.drop_front(), type);
  return e.CreateXor(e.CreateAnd(inputs.front(), changes), ifClear);
}

void logicByTable(Emitter &e) {
  std::array<Value *, 3> inputs = {e.read(1), e.read(2), e.read(3)};
  e.write(applyTruthTable(e, e.readConstant(4), inputs, e.types[0].type));
}

void permuteBytes(Emitter &e) {
  Value *low = e.readWord(1);
  Value *high = e.readWord(2);
  Value *selectors = e.readWord(3);
  Value *result = e.getInt32(0);
  for (unsigned i = 0; i < 4; ++i) {
    Value *selector = e.CreateLShr(selectors, 4 * i);
    Value *word = e.CreateSelect(e.CreateIsNull(e.CreateAnd(selector, 4)), low, high);
    Value *byte =
        e.CreateTrunc(e.CreateLShr(word, e.CreateShl(e.CreateAnd(selector, 3), 3)), e.getInt8Ty());
    Value *sign = e.CreateAShr(byte, 7);
    byte = e.CreateSelect(e.CreateIsNull(e.CreateAnd(selector, 8)), byte, sign);
    result = e.CreateOr(e.CreateShl(e.CreateZExt(byte, e.getInt32Ty()), 8 * i), result);
  }
  e.write(result);
}

/// `vabsdiff4` and its kin, on every byte or half. With `.add` the results join the last operand.
void combineParts(Emitter &e) {
  unsigned bits = e.opcode.ends_with("4") ? 8 : 16;
  StringRef operation = StringRef(e.opcode).drop_back();
  bool accumulates = e.take("add");
  Value *result = accumulates ? e.readWord(3) : e.getInt32(0);
  for (unsigned low = 0; low < 32; low += bits) {
    auto part = [&](unsigned operand) {
      Value *narrow = e.CreateTrunc(e.CreateLShr(e.readWord(operand), low), e.getIntNTy(bits));
      return e.CreateIntCast(narrow, e.getInt32Ty(), e.types[operand].isSigned());
    };
    Value *a = part(1);
    Value *b = part(2);
    Value *value = operation == "vadd" ? e.CreateAdd(a, b) : e.CreateSub(a, b);
    if (operation == "vabsdiff")
      value = e.CreateBinaryIntrinsic(Intrinsic::abs, value, e.getFalse());
    result = e.CreateAdd(
        result, accumulates ? value : e.CreateShl(e.CreateAnd(value, (1U << bits) - 1), low));
  }
  e.write(result);
}

constexpr unsigned logical = Integer | Predicate;

constexpr Row rows[] = {
    {"add", Integer, 1, 3, 3, addOrSubtract},
    {"addc", Integer, 1, 3, 3, addOrSubtract},
    {"sub", Integer, 1, 3, 3, addOrSubtract},
    {"subc", Integer, 1, 3, 3, addOrSubtract},
    {"mul", Integer, 1, 3, 3, multiply},
    {"mul24", Integer, 1, 3, 3, multiply},
    {"mad", Integer, 1, 4, 4, multiply},
    {"madc", Integer, 1, 4, 4, multiply},
    {"mad24", Integer, 1, 4, 4, multiply},
    {"div", Integer, 1, 3, 3, binary<Instruction::UDiv, Instruction::SDiv>},
    {"rem", Integer, 1, 3, 3, binary<Instruction::URem, Instruction::SRem>},
    {"min", Integer, 1, 3, 3, extreme<Intrinsic::umin, Intrinsic::smin>},
    {"max", Integer, 1, 3, 3, extreme<Intrinsic::umax, Intrinsic::smax>},
    {"neg", Signed, 1, 2, 2, [](Emitter &e) { e.write(e.CreateNeg(e.read(1))); }},
    {"abs", Signed, 1, 2, 2,
     [](Emitter &e) { e.write(e.CreateBinaryIntrinsic(Intrinsic::abs, e.read(1), e.getFalse())); }},
    {"sad", Integer, 1, 4, 4, sumOfDifference},
    {"dp4a", Integer, 2, 4, 4, dotProduct},
    {"dp2a", Integer, 2, 4, 4, dotProduct},
    {"vadd2", Integer, 3, 4, 4, combineParts},
    {"vadd4", Integer, 3, 4, 4, combineParts},
    {"vsub2", Integer, 3, 4, 4, combineParts},
    {"vsub4", Integer, 3, 4, 4, combineParts},
    {"vabsdiff2", Integer, 3, 4, 4, combineParts},
    {"vabsdiff4", Integer, 3, 4, 4, combineParts},
    {"and", logical, 1, 3, 3, binary<Instruction::And>},
    {"or", logical, 1, 3, 3, binary<Instruction::Or>},
    {"xor", logical, 1, 3, 3, binary<Instruction::Xor>},
    {"not", logical, 1, 2, 2, [](Emitter &e) { e.write(e.CreateNot(e.read(1))); }},
    {"cnot", Unsigned, 1, 2, 2, [](Emitter &e) { e.write(e.CreateIsNull(e.read(1))); }},
    {"lop3", Unsigned, 1, 5, 5, logicByTable},
    {"shl", Integer, 1, 3, 3, shiftByOperand},
    {"shr", Integer, 1, 3, 3, shiftByOperand},
    {"shf", Unsigned, 1, 4, 4, funnelShift},
    {"popc", Unsigned, 1, 2, 2,
     [](Emitter &e) { e.write(e.CreateUnaryIntrinsic(Intrinsic::ctpop, e.read(1))); }},
    {"brev", Unsigned, 1, 2, 2,
     [](Emitter &e) { e.write(e.CreateUnaryIntrinsic(Intrinsic::bitreverse, e.read(1))); }},
    {"clz", Unsigned, 1, 2, 2, [](Emitter &e) { e.write(leadingZeros(e, e.read(1))); }},
    {"bfind", Integer, 1, 2, 2, findHighestBit},
    {"bfe", Integer, 1, 4, 4, extractField},
    {"bfi", Unsigned, 1, 5, 5, insertField},
    {"prmt", Unsigned, 1, 4, 4, permuteBytes},
};

} // namespace

ArrayRef<Row> integerInstructions() { return rows; }

} // namespace weft::prepare::ptx
