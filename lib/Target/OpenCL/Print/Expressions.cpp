//===- Expressions.cpp - The OpenCL C for arithmetic ----------------------===//
//
// An expression has exactly its value's type, in the sign that it records, so narrow results are
// cast back from `int`. Arithmetic that may wrap is unsigned. Sixteen-bit floats compute in
// `float`, which is wide enough for the two roundings to give the result of one.
//
//===----------------------------------------------------------------------===//

#include "Expressions.h"

#include "../Variance.h"

namespace weft::opencl {
namespace {

using enum Sign;

unsigned getWidth(Value value) { return value.getType().getIntOrFloatBitWidth(); }

TypedAttr getLiteral(Value value) {
  TypedAttr constant;
  if (value.getDefiningOp<ub::PoisonOp>())
    return Builder(value.getContext()).getZeroAttr(value.getType());
  return matchPattern(value, m_Constant(&constant)) ? constant : nullptr;
}

/// C computes on at least `int`.
Expression narrowTo(Value result, const Expression &wide) {
  if (getWidth(result) == 1)
    return castTo(result.getType(), Signed, binary(wide, "&", {"1"}));
  return getWidth(result) < 32 ? castTo(result.getType(), wide.sign, wide) : wide;
}

bool hasFlag(Operation *op, arith::FastMathFlags flag) {
  auto flags = cast<arith::ArithFastMathInterface>(op).getFastMathFlagsAttr();
  return flags && bitEnumContainsAll(flags.getValue(), flag);
}

/// NVIDIA's assembler fuses products with sums, whatever the pragma says.
bool mustStayUnfused(Operation *product) {
  return !hasFlag(product, arith::FastMathFlags::contract) ||
         llvm::any_of(product->getUsers(), [](Operation *user) {
           return isa<arith::AddFOp, arith::SubFOp>(user) &&
                  !hasFlag(user, arith::FastMathFlags::contract);
         });
}

} // namespace

Expressions::Expressions(Kernel kernel, Interface &interface, Library &library)
    : kernel(kernel), device(getDevice(kernel)), interface(interface), library(library),
      indices(kernel) {
  for (BlockArgument argument : kernel.getBody().getArguments())
    if (!isa<RootType>(argument.getType()) && !argument.use_empty())
      define(argument, {interface.getScalar(argument)});
}

Expression Expressions::get(Value value) {
  TypedAttr constant = getLiteral(value);
  return constant ? literal(constant, Signed) : known.at(value);
}

Expression Expressions::get(Value value, Sign sign) {
  if (value.getType().isInteger(1) || !value.getType().isInteger())
    return get(value);
  if (TypedAttr constant = getLiteral(value))
    return literal(constant, sign);
  const Expression &own = known.at(value);
  return own.sign == sign ? own : castTo(value.getType(), sign, own);
}

Expression Expressions::getForAssignment(Value value, Sign sign) {
  return getLiteral(value) ? get(value, sign) : get(value);
}

/// For an overloaded function. A narrow literal is an `int`, and a true `bool` is -1 if signed.
Expression Expressions::getExact(Value value, Sign sign) {
  if (getWidth(value) == 1)
    return unary(sign == Signed ? "-" : "(uint)", get(value), sign);
  bool isNarrowLiteral = getWidth(value) < 32 && getLiteral(value);
  return isNarrowLiteral ? castTo(value.getType(), sign, get(value, sign)) : get(value, sign);
}

Sign Expressions::getCommonSign(Value a, Value b) { return get(getLiteral(a) ? b : a).sign; }

Expression Expressions::getFloat(Value value) {
  if (!isNarrowFloat(value.getType()))
    return get(value);
  return call(library.use(value.getType().isF16() ? "weft_half_to_float" : "weft_bfloat_to_float"),
              get(value));
}

Expression Expressions::fromFloat(const Expression &value, Type type) {
  if (!isNarrowFloat(type))
    return value;
  return call(library.use(type.isF16() ? "weft_float_to_half" : "weft_float_to_bfloat"), value,
              Unsigned);
}

Expression Expressions::translateArithmetic(Operation *op, StringRef symbol) {
  Value a = op->getOperand(0), b = op->getOperand(1), result = op->getResult(0);
  bool isExact =
      hasNoSignedWrap(result) || indices.getExactForm(result).getCoefficient(result) == 0;
  if (!isExact && symbol == "*" && getWidth(result) >= 32)
    isExact = indices.getRange(a).getMinSignedBits() + indices.getRange(b).getMinSignedBits() <=
              getWidth(result);
  if (getWidth(result) < 32) {
    Expression left = symbol == "*" ? unary("(uint)", get(a), Unsigned) : get(a);
    return narrowTo(result, binary(left, symbol, get(b)));
  }
  bool hasUnsigned = get(a).sign == Unsigned || get(b).sign == Unsigned;
  Sign sign = isExact && !hasUnsigned ? Signed : Unsigned;
  if (symbol == "-" && getConstant(a) == 0)
    return unary("-", get(b, sign), sign);
  Expression right = getForAssignment(b, sign);
  if (std::optional<int64_t> addend = getConstant(b);
      symbol == "+" && addend && *addend < 0 && *addend > INT32_MIN) {
    symbol = "-";
    right = literal(IntegerAttr::get(b.getType(), -*addend), sign);
  }
  // One unsigned operand converts the other.
  return binary(right.sign == Unsigned ? getForAssignment(a, sign) : get(a, sign), symbol, right);
}

Expression Expressions::translateDivision(Operation *op, StringRef symbol, Sign sign) {
  Value a = op->getOperand(0), b = op->getOperand(1), result = op->getResult(0);
  int64_t divisor = getConstant(b).value_or(0);
  if (sign == Unsigned && divisor > 0 && llvm::isPowerOf2_64(divisor)) {
    if (symbol == "%")
      return narrowTo(result, binary(get(a), "&", {std::to_string(divisor - 1)}));
    return narrowTo(result, binary(indices.isNonNegative(a) ? get(a) : get(a, sign), ">>",
                                   {std::to_string(llvm::Log2_64(divisor))}));
  }
  return narrowTo(result, binary(get(a, sign), symbol, get(b, sign)));
}

Expression Expressions::translateLogic(Operation *op, StringRef symbol, StringRef onBooleans) {
  Value a = op->getOperand(0), b = op->getOperand(1);
  bool isBoolean = getWidth(a) == 1;
  Sign sign = isBoolean ? Signed : getCommonSign(a, b);
  if (symbol == "^" && getConstant(b) == -1)
    return isBoolean ? negate(get(a)) : narrowTo(op->getResult(0), unary("~", get(a), sign));
  if (isBoolean) {
    Expression joined = binary(get(a), onBooleans, get(b));
    if (symbol == "|")
      joined.opposite = std::make_shared<Expression>(binary(negate(get(a)), "&&", negate(get(b))));
    return joined;
  }
  return narrowTo(op->getResult(0),
                  binary(getForAssignment(a, sign), symbol, getForAssignment(b, sign)));
}

Expression Expressions::translateComparison(arith::CmpIOp op) {
  // In the order of arith::CmpIPredicate.
  constexpr std::array symbols = {"==", "!=", "<", "<=", ">", ">=", "<", "<=", ">", ">="};
  Value a = op.getLhs(), b = op.getRhs();
  Predicate predicate = op.getPredicate();
  StringRef symbol = symbols[llvm::to_underlying(predicate)];
  if (predicate == Predicate::sgt && getConstant(b) == -1 && getWidth(a) > 1)
    return binary(get(a, Signed), ">=", {"0"});
  Sign sign = predicate >= Predicate::ult ? Unsigned : Signed;
  if (predicate <= Predicate::ne || (indices.isNonNegative(a) && indices.isNonNegative(b)))
    sign = getCommonSign(a, b);
  else if (getWidth(a) == 1)
    return binary(getExact(a, sign), symbol, getExact(b, sign));
  Expression test = binary(get(a, sign), symbol, get(b, sign));
  StringRef reverse = symbols[llvm::to_underlying(arith::invertPredicate(predicate))];
  test.opposite = std::make_shared<Expression>(binary(get(a, sign), reverse, get(b, sign)));
  return test;
}

Expression Expressions::translateComparison(arith::CmpFOp op) {
  struct Test {
    StringRef spelling;
    bool isNegated = false;
  };
  // In the order of arith::CmpFPredicate.
  constexpr std::array<Test, 16> tests = {{{"false"},
                                           {"=="},
                                           {">"},
                                           {">="},
                                           {"<"},
                                           {"<="},
                                           {"islessgreater"},
                                           {"isordered"},
                                           {"islessgreater", true},
                                           {"<=", true},
                                           {"<", true},
                                           {">=", true},
                                           {">", true},
                                           {"!="},
                                           {"isunordered"},
                                           {"true"}}};
  auto [spelling, isNegated] = tests[llvm::to_underlying(op.getPredicate())];
  if (spelling == "false" || spelling == "true")
    return {spelling.str()};
  Expression a = getFloat(op.getLhs()), b = getFloat(op.getRhs());
  Expression test = spelling.starts_with("is") ? call(spelling, {a, b}) : binary(a, spelling, b);
  return isNegated ? negate(test) : test;
}

Expression Expressions::translateSelect(arith::SelectOp op) {
  Sign sign = getCommonSign(op.getTrueValue(), op.getFalseValue());
  Expression choice = {get(op.getCondition()).within(Precedence::Comparison) + " ? " +
                           get(op.getTrueValue(), sign).within(Precedence::Comparison) + " : " +
                           get(op.getFalseValue(), sign).within(Precedence::Comparison),
                       sign, Precedence::Conditional};
  bool isPromoted = getWidth(op) > 1 && getWidth(op) < 32;
  return isPromoted ? castTo(op.getType(), sign, choice) : choice;
}

Expression Expressions::translateExtension(Operation *op, Sign sign) {
  Value narrow = op->getOperand(0);
  if (getWidth(narrow) == 1 && sign == Signed)
    return castTo(op->getResult(0).getType(), Signed, getExact(narrow, sign));
  return castTo(op->getResult(0).getType(), Signed,
                indices.isNonNegative(narrow) ? get(narrow) : get(narrow, sign));
}

Expression Expressions::callOnIntegers(Operation *op, const Twine &function, Sign sign) {
  auto arguments =
      llvm::map_to_vector(op->getOperands(), [&](Value value) { return getExact(value, sign); });
  Expression result = call(function, arguments, isa<math::AbsIOp>(op) ? Unsigned : sign);
  return getWidth(op->getResult(0)) == 1 ? narrowTo(op->getResult(0), result) : result;
}

Expression Expressions::translateFloat(Operation *op, StringRef symbol) {
  Type type = op->getResult(0).getType();
  Expression a = getFloat(op->getOperand(0)), b = getFloat(op->getOperand(1));
  if (symbol == "/" && type.isF32() && hasFlag(op, arith::FastMathFlags::arcp))
    return call("native_divide", {a, b});
  if (symbol == "*" && device.ptx && !isNarrowFloat(type) && mustStayUnfused(op))
    return call(library.use("weft_multiply_" + spell(type, Signed)), {a, b});
  return fromFloat(binary(a, symbol, b), type);
}

Expression Expressions::translateMath(Operation *op, StringRef function) {
  Type type = op->getResult(0).getType();
  auto arguments =
      llvm::map_to_vector(op->getOperands(), [&](Value value) { return getFloat(value); });
  if (function == "fma" && isNarrowFloat(type))
    return fromFloat(call(library.use("weft_fma_to_odd"), arguments), type);
  if (function.consume_front("fast_"))
    return call("native_" + (function == "pow" ? "powr" : function), arguments);
  std::string helper = ("weft_" + function).str();
  if (library.has(function)) {
    // OpenCL allows `sinpi` and `cospi` four times CUDA's error, and PoCL uses some of that.
    bool widens = !type.isF64() && function.ends_with("pi") && device.hasDouble && !device.ptx;
    std::string real = type.isF64() || widens ? "double" : "float";
    Expression value = call(library.instantiate(function, helper + "_" + real, real), arguments);
    return fromFloat(widens ? unary("(float)", value, Signed) : value, type);
  }
  if (!library.has(helper))
    return fromFloat(call(function, arguments), type);
  if (!device.hasDouble) {
    emitError(op->getLoc()) << "'" << function << "' is computed in 'double', but the OpenCL "
                            << "device lacks cl_khr_fp64";
    failed = true;
  }
  Expression wide = call(library.use(helper), arguments);
  return type.isF64() ? wide : fromFloat(unary("(float)", wide, Signed), type);
}

Expression Expressions::translatePosition(Operation *op) {
  unsigned dim = getPositionDim(op).value_or(op->getAttrOfType<IntegerAttr>("dim").getInt());
  if (isa<GridDimOp>(op) && isRegrouped(kernel))
    return {
        interface.getLaunchValue(Argument::Kind::GridDim, dim, Twine("grid_") + Twine("xyz"[dim]))};
  StringRef function = TypeSwitch<Operation *, StringRef>(op)
                           .Case<ThreadIdOp, LaneOp>([](auto) { return "get_local_id"; })
                           .Case<BlockIdOp, ProgramIdOp>([](auto) { return "get_group_id"; })
                           .Case([](GlobalIdOp) { return "get_global_id"; })
                           .Case([](BlockDimOp) { return "get_local_size"; })
                           .Default([](Operation *) { return "get_num_groups"; });
  return unary("(int)", call(function, Expression{std::to_string(dim)}), Signed);
}

Expression Expressions::translate(Operation *op) {
  Type type = op->getNumResults() ? op->getResult(0).getType() : Type();
  Value in = op->getNumOperands() ? op->getOperand(0) : Value();
  auto shift = [&](StringRef symbol, Sign sign) {
    std::optional<int64_t> fixed = getConstant(op->getOperand(1));
    Expression amount = fixed >= 0 ? Expression{std::to_string(*fixed)} : get(op->getOperand(1));
    return narrowTo(op->getResult(0), binary(get(in, sign), symbol, amount));
  };
  auto toFloat = [&](Sign sign) {
    Type wide = isNarrowFloat(type) ? Float32Type::get(op->getContext()) : type;
    return fromFloat(castTo(wide, Signed, getExact(in, sign)), type);
  };
  auto toInteger = [&](Sign sign) {
    Type wide = IntegerType::get(op->getContext(), std::max(32U, type.getIntOrFloatBitWidth()));
    return narrowTo(op->getResult(0),
                    call("convert_" + spell(wide, sign) + "_sat", getFloat(in), sign));
  };
  auto onSignBit = [&](StringRef symbol, const char *mask) {
    return castTo(type, Unsigned, binary(get(in), symbol, {mask}));
  };
  return TypeSwitch<Operation *, Expression>(op)
      .Case([&](arith::AddIOp) { return translateArithmetic(op, "+"); })
      .Case([&](arith::SubIOp) { return translateArithmetic(op, "-"); })
      .Case([&](arith::MulIOp) { return translateArithmetic(op, "*"); })
      .Case([&](arith::DivSIOp) { return translateDivision(op, "/", Signed); })
      .Case([&](arith::DivUIOp) { return translateDivision(op, "/", Unsigned); })
      .Case([&](arith::RemSIOp) { return translateDivision(op, "%", Signed); })
      .Case([&](arith::RemUIOp) { return translateDivision(op, "%", Unsigned); })
      .Case([&](arith::AndIOp) { return translateLogic(op, "&", "&&"); })
      .Case([&](arith::OrIOp) { return translateLogic(op, "|", "||"); })
      .Case([&](arith::XOrIOp) { return translateLogic(op, "^", "!="); })
      .Case([&](arith::ShLIOp) { return shift("<<", Unsigned); })
      .Case([&](arith::ShRUIOp) { return shift(">>", Unsigned); })
      .Case([&](arith::ShRSIOp) { return shift(">>", Signed); })
      .Case([&](arith::MinSIOp) { return callOnIntegers(op, "min", Signed); })
      .Case([&](arith::MaxSIOp) { return callOnIntegers(op, "max", Signed); })
      .Case([&](arith::MinUIOp) { return callOnIntegers(op, "min", Unsigned); })
      .Case([&](arith::MaxUIOp) { return callOnIntegers(op, "max", Unsigned); })
      .Case([&](math::AbsIOp) {
        // The built-in function assumes that the most negative number does not occur.
        bool isSafe = !indices.getRange(in).getSignedMin().isMinSignedValue();
        return isSafe ? callOnIntegers(op, "abs", Signed)
                      : call(library.instantiate("magnitude", "weft_abs_" + spell(type, Signed),
                                                 spell(type, Signed)),
                             get(in), Unsigned);
      })
      .Case([&](math::CtPopOp) { return callOnIntegers(op, "popcount", get(in).sign); })
      .Case([&](math::CountLeadingZerosOp) { return callOnIntegers(op, "clz", get(in).sign); })
      .Case([&](math::CountTrailingZerosOp) {
        std::string name = spell(type, Unsigned);
        return call(library.instantiate("count_trailing_zeros", "weft_ctz_" + name, name), get(in),
                    Unsigned);
      })
      .Case<arith::CmpIOp, arith::CmpFOp>([&](auto test) { return translateComparison(test); })
      .Case([&](arith::SelectOp select) { return translateSelect(select); })
      .Case([&](arith::ExtSIOp) { return translateExtension(op, Signed); })
      .Case([&](arith::ExtUIOp) { return translateExtension(op, Unsigned); })
      .Case([&](arith::TruncIOp) {
        return type.isInteger(1) ? narrowTo(op->getResult(0), get(in))
                                 : castTo(type, get(in).sign, get(in));
      })
      .Case([&](arith::BitcastOp) { return reinterpret(get(in), in.getType(), type); })
      .Case([&](arith::SIToFPOp) { return toFloat(Signed); })
      .Case([&](arith::UIToFPOp) { return toFloat(Unsigned); })
      .Case([&](arith::FPToSIOp) { return toInteger(Signed); })
      .Case([&](arith::FPToUIOp) { return toInteger(Unsigned); })
      .Case([&](arith::ExtFOp) {
        return type.isF64() ? castTo(type, Signed, getFloat(in)) : getFloat(in);
      })
      .Case([&](arith::TruncFOp) {
        if (type.isF32())
          return castTo(type, Signed, get(in));
        return fromFloat(
            in.getType().isF64() ? call(library.use("weft_round_to_odd"), get(in)) : get(in), type);
      })
      .Case([&](arith::AddFOp) { return translateFloat(op, "+"); })
      .Case([&](arith::SubFOp) { return translateFloat(op, "-"); })
      .Case([&](arith::MulFOp) { return translateFloat(op, "*"); })
      .Case([&](arith::DivFOp) { return translateFloat(op, "/"); })
      .Case([&](arith::NegFOp) {
        return isNarrowFloat(type) ? onSignBit("^", "0x8000") : unary("-", get(in), Signed);
      })
      .Case([&](math::AbsFOp) {
        return isNarrowFloat(type) ? onSignBit("&", "0x7FFF") : call("fabs", get(in));
      })
      .Case([&](arith::MinNumFOp) { return translateMath(op, "fmin"); })
      .Case([&](arith::MaxNumFOp) { return translateMath(op, "fmax"); })
      .Case<math::SqrtOp, math::FmaOp, math::FloorOp, math::CeilOp, math::CopySignOp>(
          [&](auto) { return translateMath(op, op->getName().stripDialect()); })
      .Case([&](MathOp math) { return translateMath(op, math.getFunction()); })
      .Case<ThreadIdOp, LaneOp, BlockIdOp, ProgramIdOp, GlobalIdOp, BlockDimOp, GridDimOp>(
          [&](auto) { return translatePosition(op); })
      .Case([&](WarpLaneOp) { return call(library.use("weft_lane"), {}); })
      .Case([&](WarpProductOp product) { return translateWarpProduct(product); })
      .Case([&](ClockOp clock) {
        std::string name = clock.getNanoseconds() ? "globaltimer" : "clock64";
        return call(library.instantiate("clock", "weft_" + name, name), {});
      })
      .Case([&](DynamicSharedBytesOp) {
        return Expression{
            interface.getLaunchValue(Argument::Kind::DynamicSharedBytes, 0, "shared_bytes")};
      })
      .Case([&](AddressOfOp) { return interface.getAddress(in); })
      .Case([&](LoadOp load) { return translateLoad(load); })
      .Case([&](StoreOp store) { return translateStore(store); })
      .Case([&](AtomicOp atomic) { return translateAtomic(atomic); })
      .Case([&](CompareSwapOp swap) { return translateSwap(swap); })
      .Case([&](BarrierOp) { return Expression{fullBarrier.str()}; })
      .Case([&](FenceOp fence) { return translateFence(fence); })
      .Case([&](ShuffleOp shuffle) {
        Type word = shuffle.getLane().getType();
        return reinterpret(callExchange("weft_shuffle",
                                        {reinterpret(get(in), type, word), get(shuffle.getLane())}),
                           word, type);
      })
      .Case([&](ReduceOp reduce) { return translateReduction(reduce); })
      .Default([&](Operation *) -> Expression {
        llvm::reportFatalInternalError("no OpenCL C for " + op->getName().getStringRef());
      });
}

} // namespace weft::opencl
