//===- FullTiles.cpp - Test bounds checks once for a whole tile -----------===//
//
// Most masks are bounds checks, which fail only at the edge of the data. An ordering of two values
// of the form scalar plus constants is true everywhere if it is true at their extremes, so a few
// scalar comparisons can choose a version of the code that has no masks.
//
//===----------------------------------------------------------------------===//

#include "FullTiles.h"

#include "Arithmetic.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace weft::cpu {
namespace {

class Tester {
public:
  Tester(Evaluator &evaluator, function_ref<bool(Value)> isAvailable)
      : evaluator(evaluator), b(evaluator.builder), isAvailable(isAvailable),
        test{b.getTrue(), {}} {}

  /// Whether the test now covers all of `mask`.
  bool cover(Value mask) {
    if (!visited.insert(mask).second)
      return test.masks.contains(mask);
    // The parts of a mask that an earlier nest computed may not have outlived that nest.
    const Schedule &schedule = evaluator.schedule;
    if (!schedule.isLazy(mask) && !schedule.isResident(mask) && isAvailable(mask))
      return false;
    Operation *op = mask.getDefiningOp();
    bool isCovered = false;
    if (isa_and_present<arith::AndIOp, tt::BroadcastOp, tt::ExpandDimsOp, tt::ReshapeOp,
                        tt::TransOp, tt::SplatOp>(op)) {
      isCovered = llvm::count_if(op->getOperands(), [&](Value part) { return !cover(part); }) == 0;
    } else if (llvm::Value *holds = testPart(mask)) {
      test.holds = b.CreateAnd(test.holds, holds);
      isCovered = true;
    }
    if (isCovered)
      test.masks.insert(mask);
    return isCovered;
  }

  FullTileTest finish() { return std::move(test); }

private:
  llvm::Value *testPart(Value mask) {
    using enum arith::CmpIPredicate;
    auto comparison = mask.getDefiningOp<arith::CmpIOp>();
    auto leaves = evaluator.schedule.leavesOf(mask);
    // Equalities and constant masks single out some lanes of every tile.
    if (!comparison || llvm::is_contained({eq, ne}, comparison.getPredicate()) || leaves.empty() ||
        indexBits(mask) > mostTestedIndexBits || !llvm::all_of(leaves.keys(), isAvailable))
      return nullptr;
    llvm::Value *holds = evaluator.schedule.isLazy(mask) ? testExtremes(comparison) : nullptr;
    if (!holds && evaluator.schedule.isResident(mask))
      holds = b.all(evaluator.evaluate(mask));
    return holds && (!isa<llvm::Constant>(holds) || isAllTrue(holds)) ? holds : nullptr;
  }

  llvm::Value *testExtremes(arith::CmpIOp comparison) {
    using enum arith::CmpIPredicate;
    bool isSigned = llvm::is_contained({slt, sle, sgt, sge}, comparison.getPredicate());
    bool leftIsLess = llvm::is_contained({slt, sle, ult, ule}, comparison.getPredicate());
    llvm::Value *holds = b.getTrue();
    SmallVector<llvm::Value *, 2> extremes;
    for (OpOperand &side : comparison->getOpOperands()) {
      std::optional<Linear> linear = evaluator.linearize(side.get(), evaluator.stripOf(side.get()));
      if (!linear)
        return nullptr;
      auto [least, most] = std::ranges::minmax(linear->offsets);
      auto at = [&](int64_t offset) {
        return b.CreateAdd(linear->base, b.constants(linear->base->getType(), offset));
      };
      // If the ends are in order then no lane between them has wrapped.
      llvm::Value *low = at(least), *high = most == least ? low : at(most);
      llvm::Value *inOrder = isSigned ? b.CreateICmpSLE(low, high) : b.CreateICmpULE(low, high);
      holds = b.CreateAnd({holds, linear->holds, inOrder});
      extremes.push_back((side.getOperandNumber() == 0) == leftIsLess ? high : low);
    }
    return b.CreateAnd(holds, emitElementwise(b, comparison, extremes));
  }

  Evaluator &evaluator;
  VectorBuilder &b;
  function_ref<bool(Value)> isAvailable;
  FullTileTest test;
  DenseSet<Value> visited;
};

} // namespace

FullTileTest testForFullTile(Evaluator &evaluator, ArrayRef<Operation *> ops,
                             function_ref<bool(Value)> isAvailable) {
  Tester tester(evaluator, isAvailable);
  for (Operation *outer : ops)
    outer->walk([&](Operation *op) {
      TypeSwitch<Operation *>(op).Case<tt::LoadOp, tt::StoreOp, tt::AtomicRMWOp>([&](auto access) {
        if (Value mask = access.getMask(); mask && isa<TensorType>(mask.getType()))
          tester.cover(mask);
      });
    });
  return tester.finish();
}

} // namespace weft::cpu
