//===- IndependentTrips.cpp - Whether trips may become threads ------------===//
//
// Every store's offset must give each point other bytes, and any access that may share its memory
// must be to those same bytes.
//
//===----------------------------------------------------------------------===//

#include "IndependentTrips.h"

#include "weft/Analysis/AliasAnalysis.h"
#include "weft/Analysis/LaunchValues.h"

using namespace mlir;

namespace weft::simt {
namespace {

/// Whether the value is the same at all points that differ along `axes` alone.
bool isConstantAlong(Kernel kernel, Value value, unsigned axes, unsigned depth = 0) {
  constexpr unsigned maxDepth = 8;
  Operation *op = value.getDefiningOp();
  if (auto id = dyn_cast_if_present<GlobalIdOp>(op))
    return !(axes >> id.getDim() & 1);
  return isLaunchValue(kernel, value) ||
         (op && depth < maxDepth && isPure(op) && !op->getNumRegions() &&
          llvm::all_of(
              op->getOperands(),
              [&](Value operand) { return isConstantAlong(kernel, operand, axes, depth + 1); }));
}

/// Whether the offset is a number in mixed radix, with a digit for each of `axes`.
bool tellsPointsApart(Kernel kernel, IndexAnalysis &indices, Access access, unsigned axes) {
  LinearForm form = indices.getModularForm(access.getOffset()).filter([&](const auto &term) {
    return !isConstantAlong(kernel, term.atom, axes);
  });
  uint64_t span = access.getSizeBytes();
  uint64_t period = UINT64_MAX;
  // An unsigned index may wrap, but not onto itself within its period.
  if (auto widened =
          form.terms.size() == 1 ? form.terms[0].atom.getDefiningOp<arith::ExtUIOp>() : nullptr;
      widened && widened.getIn().getType().isInteger(32) &&
      llvm::AbsoluteValue(form.terms[0].coefficient) >= span) {
    form = indices.getModularForm(widened.getIn());
    span = 1;
    period = UINT32_MAX;
  }
  SmallVector<std::pair<uint64_t, uint64_t>> digits;
  for (const LinearForm::Term &term : form.terms) {
    if (isConstantAlong(kernel, term.atom, axes))
      continue;
    if (!term.atom.getDefiningOp<GlobalIdOp>())
      return false;
    digits.emplace_back(llvm::AbsoluteValue(term.coefficient),
                        indices.getRange(term.atom).getSignedMax().getZExtValue());
  }
  llvm::sort(digits);
  for (auto [stride, last] : digits) {
    if (stride < span)
      return false;
    span = llvm::SaturatingMultiplyAdd(stride, last, span);
  }
  return span < period && std::cmp_equal(digits.size(), llvm::popcount(axes));
}

} // namespace

bool tripsAreIndependent(Kernel kernel, unsigned axes) {
  IndexAnalysis indices(kernel);
  AliasAnalysis aliases(kernel, indices);
  SmallVector<Access> accesses = collect<Access>(kernel);
  auto keepsApart = [&](Access store, Access other) {
    return !aliases.mayShareMemory(store.getRoot(), other.getRoot()) ||
           (store.getRoot() == other.getRoot() && store.getOffset() == other.getOffset() &&
            store.getSizeBytes() == other.getSizeBytes());
  };
  return llvm::none_of(accesses, isSynchronizing) &&
         llvm::all_of(collect<StoreOp>(kernel), [&](Access store) {
           return tellsPointsApart(kernel, indices, store, axes) &&
                  llvm::all_of(accesses, [&](Access other) { return keepsApart(store, other); });
         });
}

} // namespace weft::simt
