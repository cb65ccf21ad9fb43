//===- Math.cpp - CUDA's math library on the GPU --------------------------===//
//
// Functions are inlined as LLVM IR. The common ones on floats are built on the hardware's
// approximations, and the others are the portable ones of lib/Math. Where those call the C library,
// its function has to be in a table here, or the kernel is refused.
//
//===----------------------------------------------------------------------===//

#include "Lower/Expansion.h"
#include "Lower/Lower.h"

#include "weft/Math/Functions.h"
#include "weft/Math/VectorMath.h"
#include "weft/Support/SourceError.h"

#include "llvm/Transforms/Utils/Cloning.h"

#include <cfloat>
#include <numbers>

using namespace llvm;
using namespace weft::math;

namespace weft::sass {
namespace {

using std::numbers::log2e;

// The hardware flushes subnormal operands and results, so these scale around that.

Lanes exp2F32(Lanes x) {
  Lanes isTiny = x < -126, power = machine("MUFU.EX2", select(isTiny, x * 0.5, x));
  return select(isTiny, power * power, power);
}

Lanes rsqrtF32(Lanes x) {
  Lanes isTiny = abs(x) < FLT_MIN, inverse = machine("MUFU.RSQ", select(isTiny, x * 0x1p24, x));
  return select(isTiny, inverse * 0x1p12, inverse);
}

Lanes fastLog2(Lanes x) {
  Lanes isTiny = abs(x) < FLT_MIN, logarithm = machine("MUFU.LG2", select(isTiny, x * 0x1p24, x));
  return select(isTiny, logarithm - 24, logarithm);
}

/// 2^n times 2^rest, with n from -126 to 126. Overflow and underflow come out of the second factor.
Lanes expF32(Lanes x) {
  constexpr double limit = 126, shift = 0x1.8p23 + 127, high = static_cast<float>(log2e);
  Lanes position = machine("FFMA.SAT", {x, x.constant(log2e / (2 * limit)), x.constant(0.5)});
  Lanes shifted = machine("FFMA.RM", {position, x.constant(2 * limit), x.constant(shift - limit)});
  Lanes rest = fma(x, log2e - high, fma(x, high, shift - shifted));
  return machine("MUFU.EX2", rest) * (shifted.bits() << 23).as(x);
}

Lanes tanhF32(Lanes x) {
  Lanes grown = machine("MUFU.EX2", abs(x) * (2 * log2e));
  Lanes nearOne = copySign(fma(machine("MUFU.RCP", grown + 1), -2, 1), x);
  return select(abs(x) < 0.6, copySign(tanhNearZero(abs(x)), x), nearOne);
}

Lanes turns(Lanes x) { return machine("FMUL.RZ", {x, x.constant(std::numbers::inv_pi / 2)}); }
Lanes fastSin(Lanes x) { return machine("MUFU.SIN", turns(x)); }
Lanes fastCos(Lanes x) { return machine("MUFU.COS", turns(x)); }
Lanes fastTan(Lanes x) { return fastSin(x) * machine("MUFU.RCP", fastCos(x)); }
Lanes fastExp(Lanes x) { return exp2F32(x * log2e); }
Lanes fastExp10(Lanes x) { return exp2F32(x * (std::numbers::ln10 * log2e)); }
Lanes fastLog(Lanes x) { return fastLog2(x) * std::numbers::ln2; }
Lanes fastLog10(Lanes x) { return fastLog2(x) * (std::numbers::ln2 * std::numbers::log10e); }
Lanes fastPow(Lanes x, Lanes y) { return exp2F32(y * fastLog2(x)); }

struct Definition {
  /// As in C: with an `f` for floats.
  StringLiteral name;
  Lanes (*unary)(Lanes) = nullptr;
  Lanes (*binary)(Lanes, Lanes) = nullptr;

  constexpr Definition(StringLiteral name, Lanes (*unary)(Lanes)) : name(name), unary(unary) {}
  constexpr Definition(StringLiteral name, Lanes (*binary)(Lanes, Lanes))
      : name(name), binary(binary) {}
};

/// What a kernel's calls use in place of the portable choice.
constexpr Definition preferred[] = {
    {"expf", expF32},
    {"exp2f", exp2F32},
    {"rsqrtf", rsqrtF32},
    {"tanhf", tanhF32},
    {"fast_expf", fastExp},
    {"fast_exp2f", exp2F32},
    {"fast_exp10f", fastExp10},
    {"fast_logf", fastLog},
    {"fast_log2f", fastLog2},
    {"fast_log10f", fastLog10},
    {"fast_powf", fastPow},
    {"fast_sinf", fastSin},
    {"fast_cosf", fastCos},
    {"fast_tanf", fastTan},
    {"cbrt", cbrtF64},
    {"rcbrt", rcbrtF64},
    {"rhypot", rhypotF64},
    {"exp10", exp10F64},
    {"cosh", coshF64},
    {"tan", tanF64},
    {"erfcx", erfcxF64},
    {"erfinv", erfinvF64},
    {"erfcinv", erfcinvF64},
    {"normcdf", normcdfF64},
    {"normcdfinv", normcdfinvF64},
    {"cyl_bessel_i0", besselI0F64},
    {"cyl_bessel_i1", besselI1F64},
};

/// The C library, as far as the portable functions fall back on it.
constexpr Definition library[] = {
    {"sinf", sinOfHuge},
    {"sin", sinOfHuge},
    {"cosf", cosOfHuge},
    {"cos", cosOfHuge},
    {"tanf", tanOfHuge},
    {"tan", tanOfHuge},
    {"fmodf", fmodByLoop},
    {"fmod", fmodByLoop},
    {"exp", math::exp},
    {"log", math::log},
    {"remainderf", remainderByLoop},
    {"remainder", remainderByLoop},
    {"expm1", expm1F64},
    {"sinh", sinhF64},
    {"hypot", hypotF64},
    {"atan2", atan2F64},
    {"atan", atanF64},
    {"asin", asinF64},
    {"acos", acosF64},
    {"asinh", asinhF64},
    {"acosh", acoshF64},
    {"atanh", atanhF64},
    {"erf", erfF64},
    {"erfc", erfcF64},
    {"tgamma", tgammaF64},
    {"lgamma", lgammaF64},
    {"j0", j0F64},
    {"j1", j1F64},
    {"y0", y0F64},
    {"y1", y1F64},
};

struct Symbols {
  StringLiteral name, f32, f64;
};
constexpr Symbols symbolTable[] = {
#define WEFT_MATH(name, arity, nvidiaF32, nvidiaF64, ...) {#name, nvidiaF32, nvidiaF64},
#include "weft/Support/MathFunctions.def"
};

/// A call of the table's function `name` on the arguments of `call`, or null.
Value *callDefinition(ArrayRef<Definition> table, StringRef name, CallInst &call) {
  const auto *found = find_if(table, [&](const Definition &entry) { return entry.name == name; });
  if (found == table.end())
    return nullptr;
  IRBuilder<> builder(&call);
  SmallVector<Lanes> operands;
  for (Value *argument : call.args())
    operands.push_back({&builder, argument});
  // The tables have names in common.
  return callHelper((table.data() == library ? "gpu.library." : "gpu.") + name,
                    Attribute::AlwaysInline, operands,
                    [&](ArrayRef<Lanes> x) {
                      return found->unary ? found->unary(x[0]) : found->binary(x[0], x[1]);
                    })
      .value;
}

/// Replaces `call` by the body of what `replacement` calls, and likewise the calls in that body.
/// Returns false if one has no definition.
bool inlineWhole(CallInst &call, Value *replacement) {
  if (!replacement)
    return false;
  if (replacement != &call) {
    call.replaceAllUsesWith(replacement);
    call.eraseFromParent();
  }
  InlineFunctionInfo inlined;
  InlineFunction(*cast<CallInst>(replacement), inlined);
  return all_of(inlined.InlinedCallSites, [](CallBase *site) {
    auto &inner = *cast<CallInst>(site);
    Function &callee = *inner.getCalledFunction();
    if (callee.isIntrinsic() || callee.getName().starts_with(instructionPrefix))
      return true;
    return inlineWhole(
        inner, callee.isDeclaration() ? callDefinition(library, callee.getName(), inner) : &inner);
  });
}

Value *callPortable(StringRef name, CallInst &call) {
  const auto *row = find_if(symbolTable, [&](const Symbols &entry) { return entry.name == name; });
  if (row == std::end(symbolTable))
    return nullptr;
  IRBuilder<> builder(&call);
  return emitMathCall(builder, call.getType()->isFloatTy() ? row->f32 : row->f64,
                      to_vector_of<Value *>(call.args()));
}

} // namespace

Error expandMathCalls(Function &kernel) {
  for (llvm::Instruction *instruction : snapshot(kernel)) {
    auto *call = dyn_cast<CallInst>(instruction);
    StringRef name = call ? call->getCalledFunction()->getName() : "";
    if (!name.consume_front("__weft_") || !(name.consume_back("_f32") || name.consume_back("_f64")))
      continue;
    std::string spelling = (name + (call->getType()->isFloatTy() ? "f" : "")).str();
    // The call is gone by the time that a function beneath it is found missing.
    Error missing = errorAt(*call, "'" + spelling + "' is not supported by the SASS back end");
    Value *replacement = callDefinition(preferred, spelling, *call);
    if (!inlineWhole(*call, replacement ? replacement : callPortable(name, *call)))
      return missing;
    consumeError(std::move(missing));
  }
  return Error::success();
}

} // namespace weft::sass
