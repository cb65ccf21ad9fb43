//===- Product.h - A loop that sums products of a row and a column --------===//
#pragma once

#include "Slices.h"
#include "Tiling.h"

#include "../Variance.h"

namespace weft::opencl {

struct Product {
  /// One of the conditions under which a thread runs the loop.
  struct Condition {
    Value value;
    bool isNegated = false;
    /// It varies along at most one of x and y.
    unsigned dim = 0;
  };

  scf::ForOp loop;
  SmallVector<Condition> conditions;
  /// For each sum, the factor that is the same along y, and then the one that is the same along x.
  SmallVector<std::array<Value, 2>> factors;
};

/// Takes a kernel whose only global ids are `ids`.
std::optional<Product> findProduct(Kernel kernel, Position ids, const AliasAnalysis &aliases);

/// Recomputes anything in a product from the kernel's arguments, `ids` and the loop's counter.
Slicer getProductSlicer(Kernel kernel, Position ids, scf::ForOp loop, const AliasAnalysis *aliases);

} // namespace weft::opencl
