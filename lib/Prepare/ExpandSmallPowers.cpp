//===- ExpandSmallPowers.cpp - Turn pow(x, 2) into x * x ------------------===//
//
// Kernels write squares and cubes with `pow`, which costs dozens of instructions. The products are
// within its error bound, and agree with it on zeros, infinities and NaN.
//
//===----------------------------------------------------------------------===//

#include "Passes.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft::prepare {
namespace {

constexpr StringLiteral powerBuiltins[] = {"__weft_pow_f32", "__weft_pow_f64",
                                           "__weft_fast_pow_f32"};

Value *expand(CallInst &call) {
  IRBuilder<> builder(&call);
  Value *base = call.getArgOperand(0), *exponent = call.getArgOperand(1);
  if (match(exponent, m_SpecificFP(-1)))
    return builder.CreateFDiv(ConstantFP::get(base->getType(), 1), base);
  if (match(exponent, m_SpecificFP(1)))
    return base;
  if (match(exponent, m_SpecificFP(2)))
    return builder.CreateFMul(base, base);
  if (match(exponent, m_SpecificFP(3)))
    return builder.CreateFMul(builder.CreateFMul(base, base), base);
  return nullptr;
}

} // namespace

void expandSmallPowers(Function &kernel) {
  for (CallInst *call : instructionsOf<CallInst>(kernel))
    if (is_contained(powerBuiltins, call->getCalledOperand()->getName()))
      if (Value *product = expand(*call))
        replaceInstruction(*call, product);
}

} // namespace weft::prepare
