//===- ConvertNativeShared.cpp - Accesses to NVIDIA's shared memory -------===//
//
// Each is one op of NativeShared.h, on integers of at least 16 bits.
//
//===----------------------------------------------------------------------===//

#include "Converter.h"

#include "weft/Dialect/Triton/NativeShared.h"

using namespace mlir;

namespace weft::simt {

void Converter::convertNativeAccess(Access access, AxisSet shape) {
  NativeSharedOp native = {.kind = NativeSharedOp::Kind::Store,
                           .bits = access.getElementType().getIntOrFloatBitWidth(),
                           .count = static_cast<unsigned>(access.getElements().size())};
  Type bits = builder.getIntegerType(native.bits);
  Type word = builder.getIntegerType(std::max(native.bits, 16U));
  Type i32 = builder.getI32Type();

  LinearForm form = axes.getIndices().getModularForm(access.getOffset());
  auto start = static_cast<int64_t>(access.getRoot().getDefiningOp<BufferOp>().getStart());
  TileValue address =
      builder.combine<arith::AddIOp>(buildSum({form.terms}, i32), {program.getNativeSharedBase()});
  address = builder.combine<arith::AddIOp>(address, {builder.i32(form.constant + start)});
  SmallVector<Value> operands = {builder.broadcast(address, shape),
                                 access.getMask() ? lookup(access.getMask(), shape)
                                                  : builder.splat(builder.boolean(true), shape)};
  auto addValue = [&](Value source) {
    Value value = builder.createOrFold<tt::BitcastOp>(builder.getTileType(shape, bits),
                                                      lookup(source, shape));
    operands.push_back(builder.resize({value, shape}, word).value);
  };

  SmallVector<Type> results = {builder.getTileType(shape, i32)};
  if (isa<LoadOp>(*access)) {
    native.kind = NativeSharedOp::Kind::Load;
    results.assign(native.count, builder.getTileType(shape, word));
  } else if (auto atomic = dyn_cast<AtomicOp>(*access)) {
    native.kind = NativeSharedOp::Kind::Update;
    // The two enumerations agree up to the exchange, which has no native form.
    native.update = static_cast<NativeSharedOp::Update>(atomic.getCombiner());
    addValue(atomic.getValue());
  } else {
    for (Value value : access.getElements())
      addValue(value);
  }
  auto assembly =
      tt::ElementwiseInlineAsmOp::create(builder, results, native.assembly(), native.constraints(),
                                         /*pure=*/false, 1, operands);
  if (isa<LoadOp>(*access))
    for (auto [source, loaded] : llvm::zip(access.getElements(), assembly.getResult())) {
      Value value = builder.resize({loaded, shape}, bits).value;
      define(source, {builder.createOrFold<tt::BitcastOp>(
                          builder.getTileType(shape, source.getType()), value),
                      shape});
    }
}

} // namespace weft::simt
