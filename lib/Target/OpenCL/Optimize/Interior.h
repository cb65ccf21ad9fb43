//===- Interior.h - A kernel as it runs far from any boundary -------------===//
#pragma once

#include "Tiling.h"

#include "weft/Analysis/Conditions.h"

namespace weft::opencl {

class Interior {
public:
  /// Takes a kernel that knows its threads only by their global ids.
  explicit Interior(Kernel kernel);

  /// A copy of the kernel without its bounds tests.
  Kernel getKernel() const { return Kernel(copy.get()); }
  /// Builds, in the original, whether that copy is right for all the threads of this work-group.
  Value buildTest(ScalarBuilder &builder, const Tiling &tiling, const Plan &plan) const;

private:
  Value decide(Operation *op, IRMapping &toCopy);
  std::optional<bool> assumeOrder(const OrderTest &test);
  bool assumeNonNegative(Value value);
  std::optional<LinearForm> getLeast(LinearForm form);

  Kernel kernel;
  IndexAnalysis indices;
  OwningOpRef<func::FuncOp> copy;
  /// Sums of global ids and of values of the whole launch, none of which may be negative.
  SmallVector<LinearForm> margins;
};

} // namespace weft::opencl
