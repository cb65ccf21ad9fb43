//===- ImportCalls.cpp - Translate intrinsics and Weft's builtins ---------===//
//
// docs/builtins.md lists what may arrive here.
//
//===----------------------------------------------------------------------===//

#include "InstructionImporter.h"

#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace mlir;

namespace weft::simt {
namespace {

struct DirectIntrinsic {
  llvm::Intrinsic::ID id;
  StringLiteral op;
  unsigned operands;
};

// The intrinsics that are one op of the same type.
constexpr std::array<DirectIntrinsic, 16> directIntrinsics = {{
    {llvm::Intrinsic::sqrt, "math.sqrt", 1},
    {llvm::Intrinsic::fma, "math.fma", 3},
    {llvm::Intrinsic::fabs, "math.absf", 1},
    {llvm::Intrinsic::floor, "math.floor", 1},
    {llvm::Intrinsic::ceil, "math.ceil", 1},
    {llvm::Intrinsic::copysign, "math.copysign", 2},
    {llvm::Intrinsic::minnum, "arith.minnumf", 2},
    {llvm::Intrinsic::maxnum, "arith.maxnumf", 2},
    {llvm::Intrinsic::ctpop, "math.ctpop", 1},
    {llvm::Intrinsic::ctlz, "math.ctlz", 1},
    {llvm::Intrinsic::cttz, "math.cttz", 1},
    {llvm::Intrinsic::abs, "math.absi", 1},
    {llvm::Intrinsic::smin, "arith.minsi", 2},
    {llvm::Intrinsic::smax, "arith.maxsi", 2},
    {llvm::Intrinsic::umin, "arith.minui", 2},
    {llvm::Intrinsic::umax, "arith.maxui", 2},
}};

/// Reverses the order of the groups of `groupBits` bits. LLVM turns this back into one instruction.
Value reverseGroups(ScalarBuilder &builder, Value value, unsigned groupBits) {
  unsigned width = value.getType().getIntOrFloatBitWidth();
  for (unsigned half = groupBits; half < width; half *= 2) {
    int64_t low = APInt::getSplat(width, APInt::getLowBitsSet(2 * half, half)).getSExtValue();
    Value up = builder.shl(builder.bitAnd(value, low), half);
    value = builder.bitOr(up, builder.bitAnd(builder.lshr(value, half), low));
  }
  return value;
}

Value funnelShift(ScalarBuilder &builder, Value high, Value low, Value amount, bool left) {
  int64_t last = high.getType().getIntOrFloatBitWidth() - 1;
  amount = builder.bitAnd(amount, last);
  // Shifting by one first keeps the other shift below the width.
  Value rest = builder.bitXor(amount, last);
  high = left ? builder.shl(high, amount) : builder.shl(builder.shl(high, 1), rest);
  low = left ? builder.lshr(builder.lshr(low, 1), rest) : builder.lshr(low, amount);
  return builder.bitOr(high, low);
}

/// Reads `tid.x` and its like. Null for another register.
Value readPosition(ScalarBuilder &builder, StringRef name) {
  auto [kind, axis] = name.split('.');
  size_t dim = StringRef("xyz").find(axis);
  if (axis.size() != 1 || dim == StringRef::npos)
    return {};
  if (kind == "tid")
    return ThreadIdOp::create(builder, dim);
  if (kind == "ntid")
    return BlockDimOp::create(builder, dim);
  if (kind == "ctaid")
    return BlockIdOp::create(builder, dim);
  if (kind == "nctaid")
    return GridDimOp::create(builder, dim);
  return {};
}

/// `__weft_mma` gives one of a product's four sums. Null unless it is of floating-point factors.
Value buildWarpProduct(ScalarBuilder &builder, ValueRange arguments) {
  Type single = builder.getF32Type();
  const std::array<Type, 3> factors = {builder.getF16Type(), builder.getBF16Type(), single};
  size_t factor = getConstant(arguments[0]).value_or(-1);
  size_t element = getConstant(arguments[2]).value_or(-1);
  if (factor >= factors.size() || element >= 4)
    return {};
  constexpr int64_t tf32Bits = ~0x1FFF;
  SmallVector<Value> words = llvm::map_to_vector(arguments.slice(3, 6), [&](Value word) {
    return factors[factor] == single ? builder.bitAnd(word, tf32Bits) : word;
  });
  SmallVector<Value> sums = llvm::map_to_vector(
      arguments.take_back(4), [&](Value word) { return builder.bitcast(word, single); });
  auto product =
      WarpProductOp::create(builder, ValueRange(sums).getTypes(), factors[factor],
                            ArrayRef(words).take_front(4), ArrayRef(words).take_back(2), sums);
  return builder.bitcast(product.getResult(element), builder.getI32Type());
}

} // namespace

Value InstructionImporter::translateCall(const llvm::CallInst &call) {
  SmallVector<Value> arguments;
  for (const llvm::Value *argument : call.args())
    arguments.push_back(lookup(argument));
  if (const auto *intrinsic = dyn_cast<llvm::IntrinsicInst>(&call))
    return translateIntrinsic(*intrinsic, arguments);
  StringRef name = call.getCalledFunction()->getName();
  name.consume_front("__weft_");
  if (name == "shuffle")
    return ShuffleOp::create(builder, arguments[0], arguments[1], call.hasMetadata(pairedMetadata));
  return translateBuiltin(name, arguments);
}

Value InstructionImporter::translateIntrinsic(const llvm::IntrinsicInst &call,
                                              ValueRange arguments) {
  llvm::Intrinsic::ID id = call.getIntrinsicID();
  for (const DirectIntrinsic &direct : directIntrinsics)
    if (direct.id == id)
      return builder
          .OpBuilder::create(builder.getLoc(), builder.getStringAttr(direct.op),
                             arguments.take_front(direct.operands), arguments[0].getType())
          ->getResult(0);

  switch (id) {
  case llvm::Intrinsic::trunc:
    return translateBuiltin("trunc_f", arguments);
  case llvm::Intrinsic::round:
    return translateBuiltin("round_f", arguments);
  case llvm::Intrinsic::rint:
    return translateBuiltin("rint_f", arguments);
  case llvm::Intrinsic::bitreverse:
  case llvm::Intrinsic::bswap:
    return reverseGroups(builder, arguments[0], id == llvm::Intrinsic::bswap ? 8 : 1);
  case llvm::Intrinsic::fshl:
  case llvm::Intrinsic::fshr:
    return funnelShift(builder, arguments[0], arguments[1], arguments[2],
                       id == llvm::Intrinsic::fshl);
  case llvm::Intrinsic::nvvm_barrier_cta_sync_aligned_all:
    BarrierOp::create(builder);
    return {};
  default:
    break;
  }
  StringRef name = call.getCalledFunction()->getName();
  if (name.consume_front("llvm.nvvm.read.ptx.sreg."))
    if (Value position = readPosition(builder, name))
      return position;
  return unsupported("the intrinsic '" + call.getCalledFunction()->getName() + "'");
}

Value InstructionImporter::translateBuiltin(StringRef name, ValueRange arguments) {
  if (name == "lane_id")
    return WarpLaneOp::create(builder);
  if (name == "dynamic_shared_bytes")
    return DynamicSharedBytesOp::create(builder);
  if (name == "clock" || name == "nanoseconds")
    return ClockOp::create(builder, name == "nanoseconds");
  if (name == "warp_barrier") {
    FenceOp::create(builder, Scope::Warp);
    return {};
  }
  if (Value sum = name == "mma" ? buildWarpProduct(builder, arguments) : Value())
    return sum;
  if (name == "ballot") {
    Value vote = builder.unsignedCast(arguments[0], builder.getI32Type());
    Value bit = builder.shl(vote, WarpLaneOp::create(builder).getResult());
    return ReduceOp::create(builder, Combiner::Or, Scope::Warp, bit);
  }
  if (name == "barrier_count") {
    BarrierOp::create(builder);
    Value vote = builder.unsignedCast(arguments[0], builder.getI32Type());
    return ReduceOp::create(builder, Combiner::Add, Scope::Block, vote);
  }
  auto [function, type] = name.rsplit('_');
  if (type.starts_with("f") && !arguments.empty() && isa<FloatType>(arguments[0].getType()))
    return MathOp::create(builder, arguments[0].getType(), function, arguments);
  return unsupported("the builtin '__weft_" + name + "'");
}

} // namespace weft::simt
