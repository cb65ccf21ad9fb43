//===- Strided.cpp - Find a stride in the arithmetic of addresses ---------===//
//
// RISC-V's `vlse` and `vsse` take any stride, even one that is known only at run time. They need no
// vector of addresses, which would fill twice the registers of the data, and no shuffle, whose cost
// grows with the square of LMUL. LLVM finds such strides only where no index is extended.
//
//===----------------------------------------------------------------------===//

#include "Strided.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"

using namespace llvm;

namespace weft::cpu {
namespace {

/// Lane `i` is `first + i * step`, in the wrapping arithmetic of its type.
struct Ramp {
  Value *first, *step;

  bool isFlat() const { return isa<Constant>(step) && cast<Constant>(step)->isNullValue(); }
};

class RampFinder {
public:
  RampFinder(VectorBuilder &builder, unsigned lanes)
      : holds(builder.getTrue()), b(builder), lanes(lanes) {}

  std::optional<Ramp> find(Value *value) {
    if (auto known = ramps.find(value); known != ramps.end())
      return known->second;
    std::optional<Ramp> ramp = compute(value);
    return ramps[value] = ramp;
  }

  /// No index wraps between two lanes before it is extended.
  Value *holds;

private:
  std::optional<Ramp> compute(Value *value) {
    Type *element = value->getType()->getScalarType();
    if (Value *scalar = laneCount(value) == 1 ? value : getSplatValue(value))
      return Ramp{scalar, element->isPointerTy() ? b.getInt64(0) : ConstantInt::get(element, 0)};
    if (auto *constants = dyn_cast<ConstantDataVector>(value))
      return ofConstants(*constants);
    if (auto *address = dyn_cast<GetElementPtrInst>(value))
      return ofAddress(*address);
    if (auto *op = dyn_cast<BinaryOperator>(value))
      return ofArithmetic(*op);
    if (isa<SExtInst, ZExtInst, TruncInst>(value))
      return resize(find(cast<CastInst>(value)->getOperand(0)), element, isa<SExtInst>(value));
    return std::nullopt;
  }

  std::optional<Ramp> ofConstants(ConstantDataVector &constants) {
    APInt first = constants.getElementAsAPInt(0), step = constants.getElementAsAPInt(1) - first;
    for (unsigned lane = 2; lane < lanes; ++lane)
      if (constants.getElementAsAPInt(lane) != first + step * lane)
        return std::nullopt;
    return Ramp{b.getInt(first), b.getInt(step)};
  }

  std::optional<Ramp> ofAddress(GetElementPtrInst &address) {
    std::optional<Ramp> base = find(address.getPointerOperand());
    std::optional<Ramp> index = resize(find(address.getOperand(1)), b.getInt64Ty(), true);
    if (!base || !index || address.getNumIndices() != 1)
      return std::nullopt;
    Type *element = address.getSourceElementType();
    return Ramp{
        b.CreateGEP(element, base->first, index->first),
        b.CreateAdd(base->step, b.CreateMul(index->step, b.getInt64(b.storedBytes(element))))};
  }

  std::optional<Ramp> ofArithmetic(BinaryOperator &op) {
    std::optional<Ramp> left = find(op.getOperand(0)), right = find(op.getOperand(1));
    if (!left || !right)
      return std::nullopt;
    Instruction::BinaryOps kind = op.getOpcode();
    if (kind == Instruction::Mul && left->isFlat())
      std::swap(left, right);
    bool adds = kind == Instruction::Add || kind == Instruction::Sub;
    bool scales = (kind == Instruction::Mul || kind == Instruction::Shl) && right->isFlat();
    if (!adds && !scales)
      return std::nullopt;
    return Ramp{b.CreateBinOp(kind, left->first, right->first),
                b.CreateBinOp(kind, left->step, adds ? right->step : right->first)};
  }

  /// If the last lane is where the wide ramp puts it, none of those between has wrapped.
  std::optional<Ramp> resize(std::optional<Ramp> ramp, Type *type, bool isSigned) {
    if (!ramp)
      return std::nullopt;
    Ramp resized = {b.CreateIntCast(ramp->first, type, isSigned),
                    b.CreateSExtOrTrunc(ramp->step, type)};
    unsigned from = ramp->first->getType()->getIntegerBitWidth(), to = type->getIntegerBitWidth();
    if (to <= from)
      return resized;
    if (from + Log2_32(lanes) >= to)
      return std::nullopt;
    holds = b.CreateAnd(
        holds, b.CreateICmpEQ(b.CreateIntCast(lastOf(*ramp), type, isSigned), lastOf(resized)));
    return resized;
  }

  Value *lastOf(Ramp ramp) {
    return b.CreateAdd(ramp.first,
                       b.CreateMul(ramp.step, b.constants(ramp.step->getType(), lanes - 1)));
  }

  VectorBuilder &b;
  unsigned lanes;
  DenseMap<Value *, std::optional<Ramp>> ramps;
};

} // namespace

std::optional<Strided> findStrided(VectorBuilder &b, Value *addresses, Type *element) {
  unsigned lanes = laneCount(addresses);
  if (lanes > mostMaskLanes || !b.hasMaskedAccess(element))
    return std::nullopt;
  RampFinder finder(b, lanes);
  std::optional<Ramp> ramp = finder.find(addresses);
  if (!ramp || ramp->isFlat() || ramp->step == b.getInt64(b.storedBytes(element)))
    return std::nullopt;
  return Strided{b, FixedVectorType::get(element, lanes), ramp->first, ramp->step, finder.holds};
}

Value *Strided::access(Value *mask, Value *values) const {
  VectorBuilder &b = builder;
  unsigned lanes = cast<FixedVectorType>(type)->getNumElements();
  int64_t bytes = b.storedBytes(type->getElementType());
  mask = b.widen(mask, lanes);
  values = values ? b.widen(values, lanes) : nullptr;
  Constant *zero = Constant::getNullValue(type);

  auto consecutive = [&]() -> Value * {
    if (!values)
      return b.CreateMaskedLoad(type, first, Align(bytes), mask, zero);
    b.CreateMaskedStore(values, first, Align(bytes), mask);
    return nullptr;
  };
  auto strided = [&]() -> Value * {
    SmallVector<Value *> arguments = {first, strideBytes, mask, b.getInt32(lanes)};
    if (values)
      arguments.insert(arguments.begin(), values);
    CallInst *call = b.CreateIntrinsic(values ? Intrinsic::experimental_vp_strided_store
                                              : Intrinsic::experimental_vp_strided_load,
                                       {type, b.getPtrTy(), b.getInt64Ty()}, arguments);
    call->addParamAttr(values ? 1 : 0, Attribute::getWithAlignment(b.getContext(), Align(bytes)));
    return values ? nullptr : b.CreateSelect(mask, call, zero);
  };
  // A stride that is an argument is often one element, and a plain access is several times as fast.
  return b.choose(b.CreateICmpEQ(strideBytes, b.getInt64(bytes)), consecutive, strided);
}

void transposeByStrides(VectorBuilder &b, Type *element, Value *from, Value *to, int64_t rows,
                        int64_t columns) {
  constexpr int64_t group = 4;
  int64_t bytes = b.storedBytes(element);
  int64_t lanes = std::min({rows, group * b.registerBits() / 8 / bytes, int64_t{mostMaskLanes}});
  b.repeat(rows / lanes, [&](Value *piece) {
    Value *row = b.CreateMul(piece, b.getInt64(lanes));
    b.repeat(columns, [&](Value *column) {
      auto at = [&](Value *array, Value *major, int64_t width, Value *minor) {
        return b.elementAddress(element, array,
                                b.CreateAdd(b.CreateMul(major, b.getInt64(width)), minor));
      };
      Strided down = {b, FixedVectorType::get(element, lanes), at(from, row, columns, column),
                      b.getInt64(columns * bytes), b.getTrue()};
      b.writeArray(down.access(b.getTrue(), nullptr), at(to, column, rows, row));
    });
  });
}

} // namespace weft::cpu
