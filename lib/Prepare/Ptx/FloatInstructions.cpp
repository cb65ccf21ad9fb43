//===- FloatInstructions.cpp - PTX's floating-point arithmetic ------------===//
//
// Only rounding to nearest is implemented. An approximate instruction may be computed exactly.
//
//===----------------------------------------------------------------------===//

#include "../Builtins.h"
#include "Emitter.h"

using namespace llvm;

namespace weft::prepare::ptx {
namespace {

using Values = ArrayRef<Value *>;

/// Reads the sources, applies `operation` and writes the result, under the common modifiers.
void compute(Emitter &e, function_ref<Value *(Values)> operation) {
  // As in `ptxas`, an explicit rounding mode forbids fusing.
  FastMathFlags flags;
  flags.setAllowContract(!e.take("rn"));
  e.setFastMathFlags(flags);
  e.ignore({"approx", "full"});
  bool flushes = e.take("ftz");
  SmallVector<Value *> sources;
  for (unsigned index = 1; index < e.operandCount(); ++index)
    sources.push_back(flushes ? flushSubnormal(e, e.read(index)) : e.read(index));
  e.write(finishFloat(e, operation(sources), flushes));
}

template <Instruction::BinaryOps opcode>
void binary(Emitter &e) {
  compute(e, [&](Values x) { return e.CreateBinOp(opcode, x[0], x[1]); });
}

template <Intrinsic::ID id>
void intrinsic(Emitter &e) {
  compute(e, [&](Values x) { return e.CreateIntrinsic(x[0]->getType(), id, x); });
}

template <Intrinsic::ID ignoringNan, Intrinsic::ID keepingNan>
void extreme(Emitter &e) {
  if (e.take("NaN"))
    intrinsic<keepingNan>(e);
  else
    intrinsic<ignoringNan>(e);
}

void library(Emitter &e, StringRef name) {
  if (e.types[0].type->isDoubleTy())
    name.consume_front("fast_");
  compute(e, [&](Values x) {
    if (!x[0]->getType()->isVectorTy())
      return emitMathCall(e, name, x);
    Value *pair = x[0];
    for (uint64_t i = 0; i < 2; ++i)
      pair = e.CreateInsertElement(pair, emitMathCall(e, name, e.CreateExtractElement(pair, i)), i);
    return pair;
  });
}

void reciprocal(Emitter &e) {
  compute(e, [&](Values x) { return e.CreateFDiv(ConstantFP::get(x[0]->getType(), 1), x[0]); });
}

void copySign(Emitter &e) {
  compute(e, [&](Values x) { return e.CreateCopySign(x[1], x[0]); });
}

void negate(Emitter &e) {
  compute(e, [&](Values x) { return e.CreateFNeg(x[0]); });
}

constexpr Row rows[] = {
    {"add", AnyFloat, 1, 3, 3, binary<Instruction::FAdd>},
    {"sub", AnyFloat, 1, 3, 3, binary<Instruction::FSub>},
    {"mul", AnyFloat, 1, 3, 3, binary<Instruction::FMul>},
    {"div", Float, 1, 3, 3, binary<Instruction::FDiv>},
    {"fma", AnyFloat, 1, 4, 4, intrinsic<Intrinsic::fma>},
    {"mad", Float, 1, 4, 4, intrinsic<Intrinsic::fma>},
    {"abs", AnyFloat, 1, 2, 2, intrinsic<Intrinsic::fabs>},
    {"neg", AnyFloat, 1, 2, 2, negate},
    {"copysign", Float, 1, 3, 3, copySign},
    {"min", AnyFloat, 1, 3, 3, extreme<Intrinsic::minnum, Intrinsic::minimum>},
    {"max", AnyFloat, 1, 3, 3, extreme<Intrinsic::maxnum, Intrinsic::maximum>},
    {"rcp", Float, 1, 2, 2, reciprocal},
    {"sqrt", Float, 1, 2, 2, intrinsic<Intrinsic::sqrt>},
    {"rsqrt", Float, 1, 2, 2, [](Emitter &e) { library(e, "rsqrt"); }},
    {"sin", Float, 1, 2, 2, [](Emitter &e) { library(e, "fast_sin"); }},
    {"cos", Float, 1, 2, 2, [](Emitter &e) { library(e, "fast_cos"); }},
    {"lg2", Float, 1, 2, 2, [](Emitter &e) { library(e, "fast_log2"); }},
    {"ex2", AnyFloat, 1, 2, 2, [](Emitter &e) { library(e, "fast_exp2"); }},
    {"tanh", AnyFloat, 1, 2, 2, [](Emitter &e) { library(e, "tanh"); }},
};

} // namespace

Value *flushSubnormal(Emitter &e, Value *value) {
  Type *type = value->getType();
  if (!type->isFloatTy())
    return value;
  Value *isTiny = e.CreateFCmpOLT(
      e.CreateUnaryIntrinsic(Intrinsic::fabs, value),
      ConstantFP::get(type, APFloat::getSmallestNormalized(type->getFltSemantics())));
  return e.CreateSelect(isTiny, e.CreateCopySign(ConstantFP::getZero(type), value), value);
}

Value *finishFloat(Emitter &e, Value *result, bool flushes) {
  Constant *zero = ConstantFP::getZero(result->getType());
  if (flushes)
    result = flushSubnormal(e, result);
  if (e.take("relu"))
    result = e.CreateSelect(e.CreateFCmpOLT(result, zero), zero, result);
  if (e.take("sat"))
    result = e.CreateMinNum(e.CreateMaxNum(result, zero), ConstantFP::get(result->getType(), 1));
  return result;
}

ArrayRef<Row> floatInstructions() { return rows; }

} // namespace weft::prepare::ptx
