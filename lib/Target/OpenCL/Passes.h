//===- Passes.h - The steps from canonical `simt` to printable `simt` -----===//
//
// A kernel stays one work-item's program throughout. Each pass is in the file of its name, and
// Translate.cpp gives their order.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "weft/Analysis/AliasAnalysis.h"
#include "weft/Format/OpenClTarget.h"

namespace weft::opencl {

using namespace mlir;
using namespace simt;

using Predicate = arith::CmpIPredicate;
using Property = Kernel::Property;

inline OpenClTarget getDevice(Kernel kernel) {
  return OpenClTarget::parse(kernel.getTarget().str()).value_or(OpenClTarget());
}

/// Returns what it chose, in a phrase.
std::string optimize(Kernel kernel);
/// On a pointer argument that is read through an image: the 32-bit words in a pixel.
constexpr StringLiteral imageAttr = "opencl.image";

/// Makes every work-item of a group reach each barrier, and each lane of a warp each exchange.
void converge(Kernel kernel);

/// Leaves only global memory behind the generic root.
void tagPointers(Kernel kernel);

/// Turns the byte offsets of accesses into indices of their elements, where they divide.
void formIndices(Kernel kernel);
/// On an access whose offset is such an index.
constexpr StringLiteral indexedAttr = "opencl.indexed";

} // namespace weft::opencl
