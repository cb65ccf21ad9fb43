//===- AxisAnalysis.h - Along which axes of the tile each value varies ----===//
#pragma once

#include "weft/Analysis/IndexAnalysis.h"

namespace weft::simt {

/// On an `scf.if`: if any lane reaches the branch, some lane takes its first side.
constexpr llvm::StringLiteral inhabitedAttr = "simt.inhabited";

/// One of the conditions that all hold for the lanes that execute a region.
struct Conjunct {
  /// Either a condition or its negation, or "has not left" for a region of a divergent loop.
  mlir::Value condition;
  bool negated = false;
  mlir::Region *loopRegion = nullptr;

  AxisSet axes = 0;

  /// An upper bound on the lanes' positions, such as `row < rows`: if it holds in any lane along an
  /// axis, it holds in the first. It is `value <predicate> limit`. Only the `simt.lane` terms of
  /// the value vary.
  struct Bound {
    LinearForm value;
    mlir::arith::CmpIPredicate predicate = {};
    mlir::Value limit;
  };
  std::optional<Bound> bound;
};

/// Which lanes execute a region.
struct Activity {
  llvm::SmallVector<Conjunct, 2> conjuncts;
  /// Some lane is known to satisfy this many of the first conjuncts together.
  unsigned inhabited = 0;

  AxisSet getAxes() const;

  /// The mask for an access that varies only along `axes`: true where any lane that shares the
  /// access is active. It is the conjunction of `kept`, and of the bounds of `atFirstLane` in the
  /// first lane of each other axis.
  struct Projection {
    llvm::SmallVector<const Conjunct *> kept, atFirstLane;
    /// What was asked for, and the axes of the conjuncts that could not be removed.
    AxisSet axes = 0;
  };
  Projection project(AxisSet axes) const;
};

/// Works on a tiled kernel, before or after predication. The results are the tensor shapes that the
/// values will have, so it also knows how predication treats each op.
class AxisAnalysis {
public:
  explicit AxisAnalysis(Kernel kernel);

  AxisSet getAxes(mlir::Value value) const { return axes.lookup(value); }
  bool isUniform(mlir::Value value) const { return getAxes(value) == 0; }
  /// The shape of an access, with its mask's axes once it has one.
  AxisSet getAxes(Access access);
  const Activity &getActivity(mlir::Region *region) const { return activities.at(region); }
  /// Whether predication wraps this side of a divergent branch in a test for any active lane.
  bool isGuarded(mlir::Region *side) const { return guarded.contains(side); }
  /// Whether the load is harmless when no lane is active, and so needs no mask.
  bool isSafeUnmasked(Access access);

  IndexAnalysis &getIndices() { return indices; }

private:
  void visit(mlir::Region &region, const Activity &activity);
  void visit(mlir::Operation *op, const Activity &activity);
  void visitIf(mlir::scf::IfOp op, const Activity &activity);
  void visitFor(mlir::scf::ForOp op, const Activity &activity);
  void visitWhile(mlir::scf::WhileOp op, const Activity &activity);
  AxisSet getOperandAxes(mlir::Operation *op) const;
  void addConjuncts(Activity &activity, mlir::Value condition, bool negated);
  std::optional<Conjunct::Bound> findBound(mlir::Value condition, bool negated);
  void widen(mlir::Value value, AxisSet more);

  Kernel kernel;
  AxisSet threadAxes;
  IndexAnalysis indices;
  llvm::DenseMap<mlir::Value, AxisSet> axes;
  llvm::DenseMap<mlir::Region *, Activity> activities;
  llvm::DenseSet<mlir::Region *> guarded;
  bool changed = false;
};

} // namespace weft::simt
