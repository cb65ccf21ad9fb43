//===- FullTiles.cpp - Test bounds checks once for a whole tile or strip --===//
//
// Most masks are bounds checks, which fail only at the edge of the data. An ordering of two values
// of the form scalar plus constants is true everywhere if it is true at their extremes, so a few
// scalar comparisons can choose a version of the code that has no masks.
//
//===----------------------------------------------------------------------===//

#include "FullTiles.h"

#include "Arithmetic.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

#include <map>

using namespace mlir;

namespace weft::cpu {
namespace {

/// A form has a constant for each lane, so a longer comparison is tested in parts, by a loop.
constexpr unsigned mostLaneBits = 10;

class Tester {
public:
  Tester(Evaluator &evaluator, function_ref<bool(Value)> isAvailable)
      : evaluator(evaluator), b(evaluator.builder), isAvailable(isAvailable) {}

  /// Whether the test now covers `mask` at `place`.
  bool cover(Value mask, const Place &place) {
    auto [outcome, isNew] = outcomes.try_emplace({mask.getAsOpaquePointer(), place}, false);
    if (isNew && coverParts(mask, place)) {
      outcome->second = true;
      test.masks.add(mask, place);
    }
    return outcome->second;
  }

  MaskTest finish() { return std::move(test); }

private:
  bool coverParts(Value mask, const Place &place) {
    // The parts of a mask that an earlier nest computed may not have outlived that nest.
    const Schedule &schedule = evaluator.schedule;
    if (!schedule.isLazy(mask) && !schedule.isResident(mask) && isAvailable(mask))
      return false;
    Operation *op = mask.getDefiningOp();
    if (isa_and_present<arith::AndIOp, tt::BroadcastOp, tt::ExpandDimsOp, tt::ReshapeOp,
                        tt::TransOp, tt::SplatOp>(op)) {
      auto isMissed = [&](Value part) { return !cover(part, compact(place.inOperandOf(mask))); };
      return llvm::count_if(op->getOperands(), isMissed) == 0;
    }
    llvm::Value *holds = testPart(mask, place);
    if (holds)
      test.holds = test.holds ? b.CreateAnd(test.holds, holds) : holds;
    return holds != nullptr;
  }

  /// The same elements, each in one lane and in their own order.
  static Place compact(Place place) {
    place.laneBits = 0;
    for (IndexBit &bit : place.bits)
      if (bit.source == IndexBit::Source::Lane)
        bit.which = place.laneBits++;
    return place;
  }

  llvm::Value *testPart(Value mask, const Place &place) {
    using enum arith::CmpIPredicate;
    auto comparison = mask.getDefiningOp<arith::CmpIOp>();
    auto leaves = evaluator.schedule.leavesOf(mask);
    // Equalities and constant masks single out some lanes of every tile.
    if (!comparison || llvm::is_contained({eq, ne}, comparison.getPredicate()) || leaves.empty() ||
        !llvm::all_of(leaves.keys(), isAvailable))
      return nullptr;
    llvm::Value *holds = nullptr;
    if (evaluator.schedule.isLazy(mask))
      holds = evaluator.counter || place.laneBits <= mostLaneBits ? testExtremes(comparison, place)
                                                                  : testInParts(comparison);
    if (!holds && evaluator.schedule.isResident(mask))
      holds = b.all(evaluator.evaluate(mask, place));
    return holds && (!isa<llvm::Constant>(holds) || isAllTrue(holds)) ? holds : nullptr;
  }

  llvm::Value *testInParts(arith::CmpIOp comparison) {
    llvm::Value *all = b.variable(b.getTrue()), *part = nullptr;
    evaluator.forEachStrip(indexBits(comparison) - mostLaneBits, [&] {
      part = testExtremes(comparison, evaluator.stripOf(comparison));
      if (part)
        b.CreateStore(b.CreateAnd(b.CreateLoad(b.getInt1Ty(), all), part), all);
    });
    return part ? b.CreateLoad(b.getInt1Ty(), all) : nullptr;
  }

  llvm::Value *testExtremes(arith::CmpIOp comparison, const Place &place) {
    using enum arith::CmpIPredicate;
    bool isSigned = llvm::is_contained({slt, sle, sgt, sge}, comparison.getPredicate());
    bool leftIsLess = llvm::is_contained({slt, sle, ult, ule}, comparison.getPredicate());
    llvm::Value *holds = b.getTrue();
    SmallVector<llvm::Value *, 2> extremes;
    for (OpOperand &side : comparison->getOpOperands()) {
      std::optional<Linear> linear = evaluator.linearize(side.get(), place);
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
  MaskTest test{};
  std::map<std::pair<void *, Place>, bool> outcomes;
};

} // namespace

MaskTest testMasks(Evaluator &evaluator, ArrayRef<Operation *> ops,
                   function_ref<bool(Value)> isAvailable) {
  Tester tester(evaluator, isAvailable);
  for (Operation *outer : ops)
    outer->walk([&](Operation *op) {
      Value mask = maskOf(op);
      if (!mask || !isTensor(mask))
        return;
      // The loads in a loop that is a member may be of smaller tensors.
      if (!evaluator.counter ||
          indexBits(mask) >= std::max(leastIndexBitsToTestStrips, evaluator.counterBits))
        tester.cover(mask, evaluator.stripOf(mask));
    });
  return tester.finish();
}

} // namespace weft::cpu
