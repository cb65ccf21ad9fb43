//===- PeelInterior.cpp - Run tiles far from any edge without tests -------===//
//
//   if (x + 1 < width) a = in[x + 1];   ->   if (last x of the tile + 1 < width) a = in[x + 1];
//                                            else if (x + 1 < width) a = in[x + 1];
//
// The whole kernel is copied. In the copy that interior tiles run, every comparison of a position
// with a boundary, and every clamp to one, has its usual result. Accesses then have no masks, so
// they can be wide whatever the array's length, and neighbours can share them.
//
// A position is linear in the tile's program ids and in bounded values: lanes and short counters.
// Which side of a boundary is the interior is a guess, but the test that selects the copy is exact.
//
//===----------------------------------------------------------------------===//

#include "TilePlan.h"

#include "weft/Analysis/Conditions.h"
#include "weft/Analysis/LaunchValues.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {
namespace {

using Predicate = arith::CmpIPredicate;

class Interior {
public:
  explicit Interior(Kernel kernel) : kernel(kernel), indices(kernel) {}

  /// Gives each test under `root` its interior result.
  void assume(Operation *root) {
    for (Operation *op : collect<Operation *>(root))
      if (Value result = decide(op))
        op->getResult(0).replaceAllUsesWith(result);
  }

  /// Whether some boundary or clamp may cut through a run of lanes that could share a wide access.
  bool hasRaggedBoundary() const { return isRagged; }

  Value buildTest(ScalarBuilder &builder) {
    Value holds = builder.boolean(true);
    for (LinearForm form : negative) {
      for (LinearForm::Term &term : form.terms)
        term.atom = recompute(builder, term.atom);
      Value value = form.build(builder, builder.getI64Type());
      holds = builder.bitAnd(holds, builder.compare(Predicate::slt, value, 0));
    }
    return holds;
  }

private:
  static bool isTilePosition(Value atom) {
    return isa_and_present<ProgramIdOp, TileIdOp>(atom.getDefiningOp());
  }

  bool isFixed(Value atom) {
    // Sums of a few such atoms cannot overflow 64 bits.
    return (isTilePosition(atom) || isLaunchValue(kernel, atom)) &&
           indices.isWithin(LinearForm::of(atom), INT32_MIN, INT32_MAX);
  }

  /// The sign of `difference` in interior tiles, or zero if it is no position.
  int guessSign(const LinearForm &difference) {
    constexpr int64_t maxReach = 1 << 20;
    constexpr int64_t maxMargin = 64;
    LinearForm fixed = difference.filter([&](const auto &term) { return isFixed(term.atom); });
    LinearForm tile = fixed.filter([](const auto &term) { return isTilePosition(term.atom); });
    LinearForm bounded = difference.minus(fixed);
    bounded.constant = 0;
    if (tile.isConstant() || bounded.isConstant() ||
        !indices.isWithin(bounded, -maxReach, maxReach) ||
        !indices.isWithin(difference, -(int64_t(1) << 60), int64_t(1) << 60))
      return 0;
    int growth = tile.terms[0].coefficient > 0 ? 1 : -1;
    if (llvm::any_of(tile.terms, [&](const auto &term) { return term.coefficient * growth < 0; }))
      return 0;
    bool isNearEdge =
        fixed.terms.size() == tile.terms.size() && difference.constant * growth >= -maxMargin;
    return isNearEdge ? growth : -growth;
  }

  /// Makes interior tiles those where `form + slack < 0` in every lane.
  void requireNegative(const LinearForm &form, int64_t slack) {
    LinearForm fixed = form.filter([&](const auto &term) { return isFixed(term.atom); });
    isRagged |= indices.getDivisor(fixed.plus({{}, form.constant})) < 4;
    fixed.constant = indices.getRange(form.minus(fixed)).getSignedMax().getSExtValue() + slack;
    for (LinearForm &known : negative)
      if (known.minus(fixed).isConstant()) {
        known.constant = std::max(known.constant, fixed.constant);
        return;
      }
    negative.push_back(fixed);
  }

  Value decide(Operation *op) {
    std::optional<OrderTest> test = OrderTest::match(op);
    if (!test)
      return {};
    LinearForm difference = indices.getExactForm(test->a).minus(indices.getExactForm(test->b));
    int sign = guessSign(difference);
    if (!sign)
      return {};
    bool isLess = sign < 0;
    if (Value smaller = isLess ? test->a : test->b;
        test->isUnsigned && !indices.isNonNegative(smaller)) {
      if (guessSign(indices.getExactForm(smaller)) != 1)
        return {};
      requireNegative(indices.getExactForm(smaller).times(-1), -1);
    }
    isRagged |= !isa<arith::CmpIOp>(op);
    requireNegative(difference.times(-sign), test->getGap(isLess) - 1);
    return test->buildResult(isLess);
  }

  Kernel kernel;
  IndexAnalysis indices;
  /// Forms over launch values that are all negative in an interior tile.
  SmallVector<LinearForm> negative;
  bool isRagged = false;
};

} // namespace

bool assumeInterior(Kernel kernel) {
  Interior interior(kernel);
  interior.assume(kernel);
  return interior.hasRaggedBoundary();
}

void peelInterior(Kernel kernel) {
  Block &body = kernel.getBody();
  Operation *first = kernel.getFirstOp();
  ScalarBuilder builder(body.getTerminator());
  Value placeholder = builder.boolean(true);
  auto branch = scf::IfOp::create(builder, placeholder, /*withElseRegion=*/true);
  branch.elseBlock()->getOperations().splice(branch.elseBlock()->begin(), body.getOperations(),
                                             first->getIterator(),
                                             placeholder.getDefiningOp()->getIterator());
  builder.setInsertionPoint(branch.thenYield());
  builder.inlineCopy(*branch.elseBlock(), {});

  Interior interior(kernel);
  for (Operation &op : llvm::make_early_inc_range(*branch.thenBlock()))
    interior.assume(&op);
  builder.setInsertionPoint(branch);
  branch.getConditionMutable().assign(interior.buildTest(builder));
  branch->setAttr(interiorAttr, builder.getUnitAttr());
  kernel.explain(kernel.getLoc(), "tiles far from any boundary run without bounds tests");
}

} // namespace weft::simt
