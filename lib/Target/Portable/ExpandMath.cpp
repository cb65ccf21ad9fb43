//===- ExpandMath.cpp - Math functions without a vendor's library ---------===//
//
// Each back end names its library's functions differently, but all lower the `math` ops that
// `triton.language` makes. Those are as accurate as the back end makes them. A few more `float`
// functions are built from them, in forms that do not cancel.
//
//===----------------------------------------------------------------------===//

#include "ExpandMath.h"

#include <numbers>

using namespace mlir;

namespace weft::portable {
namespace {

using enum arith::CmpFPredicate;

class Expander {
public:
  explicit Expander(tt::ExternElementwiseOp call)
      : builder(call.getLoc(), call), x(call->getOperand(0)) {}

  template <typename Op>
  Value direct() {
    return make<Op>(x);
  }
  Value log10() { return mul(make<math::Log2Op>(x), std::numbers::ln2 / std::numbers::ln10); }
  Value trunc() { return withSign(make<math::FloorOp>(magnitude())); }
  Value round() { return roundMagnitude(/*tiesToEven=*/false); }
  Value rint() { return roundMagnitude(/*tiesToEven=*/true); }

  Value tanh() {
    // Below this, the other form would lose digits. Taylor's series is then good to the last bit.
    constexpr double small = 0.5;
    constexpr std::array series = {
        -929569.0 / 638512875, 21844.0 / 6081075, -1382.0 / 155925, 62.0 / 2835,
        -17.0 / 315,           2.0 / 15,          -1.0 / 3};
    Value size = magnitude();
    Value square = make<arith::MulFOp>(x, x);
    Value sum = number(series.front());
    for (double coefficient : llvm::drop_begin(series))
      sum = make<math::FmaOp>(sum, square, number(coefficient));
    Value near = make<math::FmaOp>(make<arith::MulFOp>(sum, square), size, size);
    Value decay = make<math::ExpOp>(mul(size, -2));
    Value far = make<tt::PreciseDivFOp>(make<arith::SubFOp>(number(1), decay),
                                        make<arith::AddFOp>(number(1), decay));
    return withSign(make<arith::SelectOp>(compare(OLT, size, small), near, far));
  }

private:
  template <typename Op>
  Value make(auto... operands) {
    return Op::create(builder, operands...);
  }
  Value constant(Type type, TypedAttr value) {
    if (auto tensor = dyn_cast<ShapedType>(type))
      value = DenseElementsAttr::get(tensor, value);
    return make<arith::ConstantOp>(value);
  }
  Value number(double value) {
    return constant(x.getType(), builder.getF32FloatAttr(static_cast<float>(value)));
  }
  Value mul(Value a, double b) { return make<arith::MulFOp>(a, number(b)); }
  Value compare(arith::CmpFPredicate predicate, Value a, double b) {
    return make<arith::CmpFOp>(predicate, a, number(b));
  }
  Value magnitude() { return make<math::AbsFOp>(x); }

  /// Gives a result that is not negative the sign of `x`.
  Value withSign(Value result) {
    Type words = tt::withElementType(x.getType(), builder.getI32Type());
    Value sign = make<arith::AndIOp>(make<tt::BitcastOp>(words, x),
                                     constant(words, builder.getI32IntegerAttr(INT32_MIN)));
    return make<tt::BitcastOp>(x.getType(),
                               make<arith::OrIOp>(make<tt::BitcastOp>(words, result), sign));
  }

  /// Every step is exact, so nothing depends on how a back end rounds or reorders sums.
  Value roundMagnitude(bool tiesToEven) {
    Value size = magnitude();
    Value below = make<math::FloorOp>(size);
    Value fraction = make<arith::SubFOp>(size, below);
    Value goesUp = compare(OGE, fraction, 0.5);
    if (tiesToEven) {
      Value half = mul(below, 0.5);
      Value isOdd = make<arith::CmpFOp>(OLT, make<math::FloorOp>(half), half);
      goesUp = make<arith::SelectOp>(isOdd, goesUp, compare(OGT, fraction, 0.5));
    }
    return withSign(make<arith::SelectOp>(goesUp, make<arith::AddFOp>(below, number(1)), below));
  }

  ImplicitLocOpBuilder builder;
  Value x;
};

struct Expansion {
  StringLiteral symbol;
  Value (Expander::*build)();
};

constexpr auto expansions = std::to_array<Expansion>({
    {"__nv_expf", &Expander::direct<math::ExpOp>},
    {"__nv_fast_expf", &Expander::direct<math::ExpOp>},
    {"__nv_exp2f", &Expander::direct<math::Exp2Op>},
    {"__nv_logf", &Expander::direct<math::LogOp>},
    {"__nv_fast_logf", &Expander::direct<math::LogOp>},
    {"__nv_log2f", &Expander::direct<math::Log2Op>},
    {"__nv_fast_log2f", &Expander::direct<math::Log2Op>},
    {"__nv_sinf", &Expander::direct<math::SinOp>},
    {"__nv_fast_sinf", &Expander::direct<math::SinOp>},
    {"__nv_cosf", &Expander::direct<math::CosOp>},
    {"__nv_fast_cosf", &Expander::direct<math::CosOp>},
    {"__nv_rsqrtf", &Expander::direct<math::RsqrtOp>},
    {"__nv_erff", &Expander::direct<math::ErfOp>},
    {"__nv_log10f", &Expander::log10},
    {"__nv_fast_log10f", &Expander::log10},
    {"__nv_tanhf", &Expander::tanh},
    {"__nv_truncf", &Expander::trunc},
    {"__nv_roundf", &Expander::round},
    {"__nv_rintf", &Expander::rint},
});

} // namespace

void expandMath(tt::ExternElementwiseOp call) {
  const auto *found = llvm::find_if(
      expansions, [&](const Expansion &known) { return known.symbol == call.getSymbol(); });
  if (found == expansions.end())
    return;
  call.replaceAllUsesWith(std::invoke(found->build, Expander(call)));
  call.erase();
}

} // namespace weft::portable
