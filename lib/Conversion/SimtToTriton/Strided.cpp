//===- Strided.cpp - Integers that are a base plus a stride for each axis -===//
//
// Signed arithmetic cannot overflow in an active lane, so it is simply redone in 64 bits. Unsigned
// arithmetic may wrap. Its form starts from the wrapped value of the first lane, and holds in the
// tiles in which the other lanes stay in range.
//
//===----------------------------------------------------------------------===//

#include "Strided.h"

using namespace mlir;

namespace weft::simt {

AxisSet Strided::getAxes() const {
  AxisSet all = 0;
  for (auto [axis, stride] : llvm::enumerate(strides))
    all |= getConstant(stride) == 0 ? 0 : axisBit(axis);
  return all;
}

Strided StridedBuilder::buildUniform(Value base) {
  Strided form = {base, {}, builder.boolean(true)};
  form.strides.fill(builder.i64(0));
  return form;
}

void StridedBuilder::scale(Strided &form, Value factor) {
  form.base = builder.mul(form.base, factor);
  for (Value &stride : form.strides)
    stride = builder.mul(stride, factor);
}

std::optional<Strided> StridedBuilder::build(const LinearForm &form) {
  return sum(form, /*isExact=*/true);
}

/// Unless `isExact`, the result is only needed modulo the width of the form's atoms.
std::optional<Strided> StridedBuilder::sum(const LinearForm &form, bool isExact) {
  Strided total = buildUniform(builder.i64(0));
  for (const LinearForm::Term &term : form.terms) {
    bool isProduct = term.atom.getDefiningOp<arith::MulIOp>() && !axes.isUniform(term.atom);
    std::optional<Strided> part =
        isProduct && !isExact ? buildProduct(term.atom, isExact) : buildAtom(term.atom);
    if (!part)
      return std::nullopt;
    scale(*part, builder.i64(term.coefficient));
    total.base = builder.add(part->base, total.base);
    for (auto [stride, more] : llvm::zip(total.strides, part->strides))
      stride = builder.add(more, stride);
    total.holds = builder.bitAnd(part->holds, total.holds);
  }
  total.base = builder.add(total.base, form.constant);
  return total;
}

std::optional<Strided> StridedBuilder::buildAtom(Value atom) {
  if (axes.isUniform(atom))
    return buildUniform(builder.signedCast(lookup(atom), builder.getI64Type()));
  Operation *op = atom.getDefiningOp();
  if (auto lane = dyn_cast_if_present<LaneOp>(op)) {
    Strided form = buildUniform(builder.i64(0));
    form.strides[lane.getDim()] = builder.i64(1);
    return form;
  }
  if (isa_and_present<arith::ExtUIOp>(op))
    return build(op->getOperand(0), /*isUnsigned=*/true);
  if (isa_and_present<arith::MulIOp>(op) && (hasNoSignedWrap(atom) || atom.getType().isInteger(64)))
    return buildProduct(atom, /*isExact=*/true);
  return buildWrapping(atom, /*isUnsigned=*/false);
}

std::optional<Strided> StridedBuilder::buildProduct(Value product, bool isExact) {
  Value varying = product.getDefiningOp()->getOperand(0);
  Value factor = product.getDefiningOp()->getOperand(1);
  if (!axes.isUniform(factor))
    std::swap(varying, factor);
  if (!axes.isUniform(factor))
    return std::nullopt;
  IndexAnalysis &indices = axes.getIndices();
  std::optional<Strided> form =
      sum(isExact ? indices.getExactForm(varying) : indices.getModularForm(varying), isExact);
  if (form)
    scale(*form, builder.signedCast(lookup(factor), builder.getI64Type()));
  return form;
}

std::optional<Strided> StridedBuilder::build(Value value, bool isUnsigned) {
  IndexAnalysis &indices = axes.getIndices();
  if (value.getType().isInteger(64))
    return build(indices.getModularForm(value));
  if (isUnsigned && axes.isUniform(value))
    return buildUniform(builder.unsignedCast(lookup(value), builder.getI64Type()));
  if (isUnsigned && !indices.isNonNegative(value))
    return buildWrapping(value, isUnsigned);
  return build(indices.getExactForm(value));
}

/// Whether the lanes only fill low bits that the rest leaves clear, as in `256 * block + lane`.
bool StridedBuilder::neverCarries(Value value) {
  IndexAnalysis &indices = axes.getIndices();
  LinearForm form = indices.getModularForm(value);
  LinearForm lanes = form.filter([&](const auto &term) { return !axes.isUniform(term.atom); });
  return indices.isWithin(lanes, 0,
                          static_cast<int64_t>(indices.getDivisor(form.minus(lanes))) - 1);
}

std::optional<Strided> StridedBuilder::buildWrapping(Value value, bool isUnsigned) {
  Type narrow = value.getType();
  Type wide = builder.getI64Type();
  LinearForm modular = axes.getIndices().getModularForm(value);
  bool isOpaque = modular.getCoefficient(value) && !value.getDefiningOp<arith::MulIOp>();
  std::optional<Strided> form =
      narrow.isInteger(32) && !isOpaque ? sum(modular, /*isExact=*/false) : std::nullopt;
  if (!form)
    return std::nullopt;

  Value first = builder.signedCast(form->base, narrow);
  form->base = isUnsigned ? builder.unsignedCast(first, wide) : builder.signedCast(first, wide);
  Value low = form->base;
  Value high = form->base;
  for (auto [stride, lanes] : llvm::zip(form->strides, tile)) {
    stride = builder.signedCast(builder.signedCast(stride, narrow), wide);
    Value reach = builder.mul(stride, lanes - 1);
    low = builder.add(low, builder.binary<arith::MinSIOp>(reach, 0));
    high = builder.add(high, builder.binary<arith::MaxSIOp>(reach, 0));
  }
  if (!neverCarries(value)) {
    using enum arith::CmpIPredicate;
    Value fits = builder.bitAnd(
        builder.compare(sge, low, isUnsigned ? 0 : INT32_MIN),
        builder.compare(sle, high, isUnsigned ? int64_t{UINT32_MAX} : int64_t{INT32_MAX}));
    form->holds = builder.bitAnd(fits, form->holds);
  }
  return form;
}

} // namespace weft::simt
