//===- Memory.cpp - Accesses and inline assembly as Python ----------------===//
//
// Triton broadcasts an access's mask and values to the shape of its pointers, so only those are
// made whole.
//
//===----------------------------------------------------------------------===//

#include "Printer.h"

using namespace mlir;
using llvm::formatv;

namespace weft::python {
namespace {

template <typename Atomic>
std::string spellOrdering(Atomic op) {
  return formatv("sem={0}, scope={1}", quote(stringifyEnum(op.getSem())),
                 quote(stringifyEnum(op.getScope())));
}

} // namespace

std::string Printer::spellMask(Value mask) const { return mask ? "mask=" + get(mask).text : ""; }

Expression Printer::spellAtomic(tt::AtomicRMWOp op) {
  // In the order of tt::AtomicKind, which starts at one.
  constexpr auto names = std::to_array<StringLiteral>(
      {"", "and", "or", "xor", "add", "add", "max", "min", "max", "min", "xchg"});
  Expression pointers = getWhole(op.getPtr());
  Expression value = standalone(get(op.getVal()));
  Type type = value.type;
  bool isUnsigned =
      llvm::is_contained({tt::AtomicKind::UMax, tt::AtomicKind::UMin}, op.getAtomicRmwOp());
  if (isUnsigned) {
    pointers = asUnsigned(pointers);
    value = asUnsigned(firm(value));
  }
  Expression old =
      call("tl.atomic_" + names[llvm::to_underlying(op.getAtomicRmwOp())], {pointers, value}, type,
           spellMask(op.getMask()) + (op.getMask() ? ", " : "") + spellOrdering(op));
  return isUnsigned && !op->use_empty() ? convert(old, type) : old;
}

Expression Printer::spellAssembly(tt::ElementwiseInlineAsmOp op) {
  Type type = getElementTypeOrSelf(op->getResult(0));
  std::optional<NativeSharedOp> shared = NativeSharedOp::parse(op.getAsmString());
  if (shared && shared->kind == NativeSharedOp::Kind::Base)
    return {"smem_reserve(SHARED_BYTES)", type};
  SmallVector<Expression> operands = {getWhole(op.getArgs().front())};
  for (Value operand : op.getArgs().drop_front())
    operands.push_back(standalone(get(operand)));
  if (shared)
    return call(library.useShared(*shared), operands, type);
  // All else that the lowering makes reads a clock.
  return {formatv("tl.inline_asm_elementwise({0}, {1}, [{2}], {3}, is_pure=False, pack=1)",
                  quote(op.getAsmString()), quote(op.getConstraints()), operands.front().text,
                  spellType(type)),
          type, operands.front().shape};
}

std::optional<Expression> Printer::spellMemoryOp(Operation *op) {
  return TypeSwitch<Operation *, std::optional<Expression>>(op)
      .Case([&](tt::AddPtrOp step) {
        const Expression &offset = get(step.getOffset());
        auto constant = dyn_cast_if_present<IntegerAttr>(offset.constant);
        if (constant && constant.getInt() < 0 && constant.getInt() > INT32_MIN)
          return infix(get(step.getPtr()), "-",
                       literal(IntegerAttr::get(offset.type, -constant.getInt())));
        return infix(get(step.getPtr()), "+", offset);
      })
      .Case([&](tt::LoadOp load) {
        std::string options = spellMask(load.getMask());
        if (Value other = load.getOther())
          options += ", other=" + (matchPattern(other, m_PosZeroFloat()) ? "0.0"
                                   : matchPattern(other, m_Zero()) ? "0"
                                                                   : standalone(get(other)).text);
        if (load.getIsVolatile())
          options += options.empty() ? "volatile=True" : ", volatile=True";
        return call("tl.load", getWhole(load.getPtr()), getElementTypeOrSelf(load.getType()),
                    options);
      })
      .Case([&](tt::StoreOp store) {
        return call("tl.store", {getWhole(store.getPtr()), standalone(get(store.getValue()))}, {},
                    spellMask(store.getMask()));
      })
      .Case([&](tt::AtomicRMWOp atomic) { return spellAtomic(atomic); })
      .Case([&](tt::AtomicCASOp swap) {
        return call("tl.atomic_cas",
                    {getWhole(swap.getPtr()), getWhole(swap.getCmp()), getWhole(swap.getVal())},
                    getElementTypeOrSelf(swap.getType()), spellOrdering(swap));
      })
      .Case([&](tt::ElementwiseInlineAsmOp assembly) { return spellAssembly(assembly); })
      .Default([](Operation *) { return std::nullopt; });
}

} // namespace weft::python
