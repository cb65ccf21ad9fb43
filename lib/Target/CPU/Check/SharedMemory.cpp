//===- SharedMemory.cpp - NVIDIA's shared memory as an ordinary buffer ----===//
//
// Assembly that is not in NativeShared.h's vocabulary is left for the back end to refuse.
//
//===----------------------------------------------------------------------===//

#include "../Place.h"
#include "CheckBuilder.h"

#include "weft/Dialect/Triton/NativeShared.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace weft::cpu {

using Kind = NativeSharedOp::Kind;

static bool hasExpectedTypes(tt::ElementwiseInlineAsmOp op, NativeSharedOp shared) {
  auto holdsIntegers = [](Type type) { return getElementTypeOrSelf(type).isInteger(); };
  if (!llvm::all_of(op->getOperandTypes(), holdsIntegers) ||
      !llvm::all_of(op->getResultTypes(), holdsIntegers))
    return false;
  if (shared.kind == Kind::Base)
    return true;
  bool isLoad = shared.kind == Kind::Load;
  return op.getNumOperands() == 2 + (isLoad ? 0 : shared.count) &&
         op.getNumResults() == (isLoad ? shared.count : 1) &&
         getElementTypeOrSelf(op.getOperand(0)).isInteger(32) &&
         getElementTypeOrSelf(op.getOperand(1)).isInteger(1);
}

static void checkAddress(CheckBuilder &b, Value address, Value mask, unsigned bytes) {
  auto number = [&](int64_t value) { return b.integer(address.getType(), value); };
  using enum arith::CmpIPredicate;
  b.faultIf(
      b.both(arith::CmpIOp::create(b, ugt, address, number(checkedSharedBytes - bytes)), mask),
      "this access is outside shared memory");
  Value lowBits = arith::AndIOp::create(b, address, number(bytes - 1));
  b.faultIf(b.both(arith::CmpIOp::create(b, ne, lowBits, number(0)), mask),
            "this access to shared memory is not aligned to its " + Twine(bytes) + " bytes");
}

static Value pointTo(CheckBuilder &b, Value buffer, Value address, Type element) {
  auto shaped = [&](Type type) { return tt::withElementType(address.getType(), type); };
  if (isTensor(address))
    buffer = tt::SplatOp::create(b, shaped(buffer.getType()), buffer);
  return tt::BitcastOp::create(b, shaped(tt::PointerType::get(element)),
                               tt::AddPtrOp::create(b, buffer, address));
}

static void update(CheckBuilder &b, Value buffer, ValueRange operands, NativeSharedOp shared) {
  using enum tt::AtomicKind;
  constexpr std::array kinds = {Add, FAdd, Min, Max, UMin, UMax, And, Or, Xor};
  tt::AtomicKind kind = kinds[static_cast<size_t>(shared.update)];
  Type element = b.getIntegerType(shared.bits);
  Value value = b.resizeInteger(operands[2], shared.bits, /*isSigned=*/false);
  if (kind == FAdd) {
    element = shared.bits == 16 ? b.getF16Type() : b.getF32Type();
    element = shared.bits == 64 ? b.getF64Type() : element;
    value = tt::BitcastOp::create(b, tt::withElementType(value.getType(), element), value);
  }
  tt::AtomicRMWOp::create(b, value.getType(), kind, pointTo(b, buffer, operands[0], element), value,
                          operands[1], tt::MemoryOrder::Relaxed, tt::MemoryScope::Cta);
}

/// Makes each of `fields` depend on all of them, as it does when one instruction moves them.
static SmallVector<Value> tie(CheckBuilder &b, SmallVector<Value> fields) {
  if (fields.size() < 2)
    return fields;
  Value all = fields.front();
  for (Value field : llvm::drop_begin(fields))
    all = arith::OrIOp::create(b, all, field);
  Value either = b.resizeInteger(all, 1, /*isSigned=*/false);
  for (Value &field : fields)
    field = arith::SelectOp::create(b, either, field, field);
  return fields;
}

/// Returns what a load gives.
static SmallVector<Value> access(CheckBuilder &b, Value buffer, tt::ElementwiseInlineAsmOp op,
                                 NativeSharedOp shared) {
  Value address = op.getOperand(0), mask = op.getOperand(1);
  Type element = b.getIntegerType(shared.bits);
  Type type = tt::withElementType(address.getType(), element);
  auto pointerTo = [&](size_t field) -> Value {
    return tt::AddPtrOp::create(b, pointTo(b, buffer, address, element),
                                b.integer(address.getType(), static_cast<int64_t>(field)));
  };
  SmallVector<Value> fields;
  if (shared.kind == Kind::Store) {
    for (Value value : op.getOperands().drop_front(2))
      fields.push_back(b.resizeInteger(value, shared.bits, /*isSigned=*/false));
    for (auto [field, value] : llvm::enumerate(tie(b, fields)))
      tt::StoreOp::create(b, pointerTo(field), value, mask);
    return {};
  }
  for (unsigned field = 0; field < shared.count; ++field)
    fields.push_back(tt::LoadOp::create(b, pointerTo(field), mask, b.integer(type, 0)));
  fields = tie(b, fields);
  for (auto [field, result] : llvm::zip(fields, op.getResults()))
    field = b.resizeInteger(field, getElementTypeOrSelf(result).getIntOrFloatBitWidth(),
                            /*isSigned=*/false);
  return fields;
}

void expandNativeShared(CheckBuilder &b, tt::FuncOp function, uint32_t warps) {
  b.setInsertionPointToStart(&function.getBody().front());
  Value buffer = b.call("weft_check_shared", {}, {}, tt::PointerType::get(b.getI8Type()));
  function.walk([&](tt::ElementwiseInlineAsmOp op) {
    std::optional<NativeSharedOp> shared = NativeSharedOp::parse(op.getAsmString());
    if (!shared || !hasExpectedTypes(op, *shared))
      return;
    b.moveBefore(op);
    SmallVector<Value> results;
    if (shared->kind != Kind::Base)
      checkAddress(b, op.getOperand(0), op.getOperand(1), shared->count * shared->bits / 8);
    if (shared->kind == Kind::Update) {
      uint64_t elements = uint64_t{1} << indexBits(op.getOperand(0));
      if (elements < uint64_t{32} * warps)
        b.faultIf(op.getOperand(1), "this update of shared memory has fewer elements than the " +
                                        Twine(32 * warps) + " threads that make it");
      update(b, buffer, op.getOperands(), *shared);
    } else if (shared->kind != Kind::Base) {
      results = access(b, buffer, op, *shared);
    }
    while (results.size() < op.getNumResults())
      results.push_back(b.integer(op.getType(results.size()), 0));
    op->replaceAllUsesWith(results);
    op.erase();
  });
}

} // namespace weft::cpu
