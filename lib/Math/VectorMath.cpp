//===- VectorMath.cpp - How the CPU computes each math function -----------===//
//
// A row gives each type one of three methods: inline vector code, the C library lane by lane, or
// lane by lane in a wider type, where the library lacks the function or misses CUDA's bound.
//
//===----------------------------------------------------------------------===//

#include "weft/Math/VectorMath.h"

#include "weft/Math/Functions.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace weft::math {
namespace {

using Unary = Lanes (*)(Lanes);
using Binary = Lanes (*)(Lanes, Lanes);

struct Method {
  enum Kind { Vector, Library, WiderScalar } kind = Vector;
  /// With neither, the C library's function of the row's name.
  Unary unary = nullptr;
  Binary binary = nullptr;

  constexpr Method(Kind kind = Library) : kind(kind) {}
  constexpr Method(Unary unary, Kind kind = Vector) : kind(kind), unary(unary) {}
  constexpr Method(Binary binary, Kind kind = Vector) : kind(kind), binary(binary) {}
};

constexpr Method library(Method::Library), widerLibrary(Method::WiderScalar);

template <class Emitter>
constexpr Method wider(Emitter emitter) {
  return {emitter, Method::WiderScalar};
}

Lanes round(Lanes x) { return intrinsic(Intrinsic::round, x); }
Lanes rsqrt(Lanes x) { return 1 / sqrt(x); }
Lanes approximatePow(Lanes x, Lanes y) { return exp2(y * log2(x)); }
Lanes libraryRcbrt(Lanes x) { return 1 / callLibrary("cbrt", x); }
Lanes libraryRhypot(Lanes x, Lanes y) { return 1 / callLibrary("hypot", {x, y}); }

/// The length of a pair of floats, as a double. An infinity wins over a NaN.
Lanes wideHypot(Lanes x, Lanes y) {
  Lanes squares = fma(x.toDouble(), x.toDouble(), y.toDouble() * y.toDouble());
  return select(equal(abs(x), infinity) | equal(abs(y), infinity), infinity, sqrt(squares));
}
Lanes hypotF32(Lanes x, Lanes y) { return wideHypot(x, y).toTypeOf(x); }
Lanes rhypotF32(Lanes x, Lanes y) { return (1 / wideHypot(x, y)).toTypeOf(x); }

/// While the quotient is a small enough integer, it is off by at most one, and both steps are
/// exact.
Lanes fmod(Lanes x, Lanes y) {
  Lanes dividend = abs(x), divisor = abs(y), quotient = trunc(dividend / divisor);
  Lanes rest = fma(-quotient, divisor, dividend);
  Lanes result = copySign(select(rest < 0, rest + divisor, rest), x);
  Lanes rare = (quotient > (x.isSingle() ? 0x1p22 : 0x1p51)) & (divisor > 0);
  return orLibrary(select(equal(divisor, infinity) & (dividend < infinity), x, result), rare,
                   "fmod", {x, y});
}

struct Implementation {
  StringLiteral name; ///< A row of MathFunctions.def.
  Method f32, f64 = {};
};

// clang-format off
constexpr Implementation implementations[] = {
    {"rint",          rint,                    rint},
    {"round",         round,                   round},
    {"trunc",         trunc,                   trunc},
    {"fmod",          fmod,                    fmod},
    {"remainder",     library,                 library},
    {"rsqrt",         rsqrt,                   rsqrt},
    {"cbrt",          cbrtF32,                 widerLibrary},
    {"rcbrt",         rcbrtF32,                wider(libraryRcbrt)},
    {"pow",           pow,                     pow},
    {"hypot",         hypotF32,                library},
    {"rhypot",        rhypotF32,               wider(libraryRhypot)},
    {"exp",           exp,                     exp},
    {"exp2",          exp2,                    exp2},
    {"exp10",         exp10F32,                widerLibrary},
    {"expm1",         expm1F32,                library},
    {"log",           log,                     log},
    {"log2",          log2,                    log2},
    {"log10",         log10,                   log10},
    {"log1p",         log1p,                   log1p},
    {"sin",           sin,                     sin},
    {"cos",           cos,                     cos},
    {"tan",           tanF32,                  library},
    {"sinpi",         sinpi,                   sinpi},
    {"cospi",         cospi,                   cospi},
    {"asin",          asinF32,                 library},
    {"acos",          acosF32,                 library},
    {"atan",          atanF32,                 library},
    {"atan2",         atan2F32,                library},
    {"sinh",          sinhF32,                 library},
    {"cosh",          coshF32,                 widerLibrary},
    {"tanh",          tanh,                    tanh},
    {"asinh",         asinhF32,                library},
    {"acosh",         acoshF32,                library},
    {"atanh",         atanhF32,                library},
    {"erf",           erfF32,                  library},
    {"erfc",          erfcF32,                 library},
    {"erfcx",         erfcxF32,                wider(wide::erfcx)},
    {"erfinv",        wider(wide::erfinv),     wider(wide::erfinv)},
    {"erfcinv",       wider(wide::erfcinv),    wider(wide::erfcinv)},
    {"normcdf",       normcdfF32,              wider(wide::normcdf)},
    {"normcdfinv",    wider(wide::normcdfinv), wider(wide::normcdfinv)},
    {"tgamma",        widerLibrary,            library},
    {"lgamma",        widerLibrary,            library},
    {"j0",            widerLibrary,            library},
    {"j1",            widerLibrary,            library},
    {"y0",            widerLibrary,            library},
    {"y1",            widerLibrary,            library},
    {"cyl_bessel_i0", wider(wide::besselI0),   wider(wide::besselI0)},
    {"cyl_bessel_i1", wider(wide::besselI1),   wider(wide::besselI1)},
    {"fast_exp",      exp},
    {"fast_exp2",     exp2},
    {"fast_exp10",    exp10F32},
    {"fast_log",      log},
    {"fast_log2",     log2},
    {"fast_log10",    log10},
    {"fast_pow",      approximatePow},
    {"fast_sin",      sin},
    {"fast_cos",      cos},
    {"fast_tan",      tanF32},
};
// clang-format on

struct Symbols {
  StringLiteral name;
  unsigned arity;
  StringLiteral f32, f64;
};

constexpr Symbols symbolTable[] = {
#define WEFT_MATH(name, arity, nvidiaF32, nvidiaF64, amdF32, amdF64)                               \
  {#name, arity, nvidiaF32, nvidiaF64},
#include "weft/Support/MathFunctions.def"
};

static_assert(std::ranges::equal(implementations, symbolTable,
                                 [](const auto &left, const auto &right) {
                                   return std::string_view(left.name) ==
                                          std::string_view(right.name);
                                 }),
              "the two tables have the same rows in the same order");

/// Double for float, and C's `long double` on Linux for double.
Type *widerType(Lanes x) {
  LLVMContext &context = x.builder->getContext();
  if (x.isSingle())
    return Type::getDoubleTy(context);
  bool x86 = x.builder->GetInsertBlock()->getModule()->getTargetTriple().isX86();
  return x86 ? Type::getX86_FP80Ty(context) : Type::getFP128Ty(context);
}

Lanes emit(StringRef name, const Method &method, ArrayRef<Lanes> operands) {
  auto apply = [&](ArrayRef<Lanes> xs) {
    if (method.unary)
      return method.unary(xs[0]);
    return method.binary ? method.binary(xs[0], xs[1]) : callLibrary(name, xs);
  };
  if (method.kind == Method::Vector)
    return callHelper(name, Attribute::AlwaysInline, operands, apply);

  auto applyWidened = [&](ArrayRef<Lanes> scalars) {
    return apply(map_to_vector(scalars, [](Lanes x) { return x.to(widerType(x)); }))
        .toTypeOf(scalars[0]);
  };
  return callHelper(name, Attribute::NoInline, operands, [&](ArrayRef<Lanes> vectors) {
    return method.kind == Method::Library ? laneByLane(vectors, apply)
                                          : laneByLane(vectors, applyWidened);
  });
}

} // namespace
} // namespace weft::math

Value *weft::emitMathCall(IRBuilderBase &builder, StringRef symbol, ArrayRef<Value *> operands) {
  if (operands.empty() || symbol.empty())
    return nullptr;
  Type *element = operands[0]->getType()->getScalarType();
  if (!element->isFloatTy() && !element->isDoubleTy())
    return nullptr;

  for (auto [symbols, implementation] : zip_equal(math::symbolTable, math::implementations)) {
    if (symbol != (element->isFloatTy() ? symbols.f32 : symbols.f64) ||
        operands.size() != symbols.arity)
      continue;
    // Fast-math flags on the call would reach the inlined code's result.
    IRBuilderBase::FastMathFlagGuard guard(builder);
    builder.clearFastMathFlags();
    SmallVector<math::Lanes> frozen;
    for (Value *operand : operands)
      frozen.push_back({&builder, builder.CreateFreeze(operand)});
    return math::emit(symbols.name, element->isFloatTy() ? implementation.f32 : implementation.f64,
                      frozen)
        .value;
  }
  return nullptr;
}
