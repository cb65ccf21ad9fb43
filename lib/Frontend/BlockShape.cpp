//===- BlockShape.cpp - Read and check the shape of a block ---------------===//

#include "weft/Frontend/BlockShape.h"

#include "weft/Format/LaunchLimits.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace weft {

std::optional<std::string> findBlockShapeProblem(const BlockShape &shape, uint32_t maxThreads) {
  for (auto [axis, extent, limit] : enumerate(shape, maxBlockShape))
    if (extent == 0 || extent > limit)
      return formatv("{0} must be from 1 to {1}", "xyz"[axis], limit);
  if (uint32_t threads = shape[0] * shape[1] * shape[2]; threads > maxThreads)
    return formatv("it has {0} threads, and the limit is {1}", threads, maxThreads);
  return std::nullopt;
}

Expected<BlockShape> parseBlockShape(StringRef text) {
  SmallVector<StringRef> extents;
  text.split(extents, ',');
  BlockShape shape = {1, 1, 1};
  bool wellFormed = extents.size() <= shape.size();
  for (auto [digits, extent] : zip(extents, shape))
    wellFormed &= !digits.trim().getAsInteger(10, extent);
  std::optional<std::string> problem = wellFormed ? findBlockShapeProblem(shape, maxBlockThreads)
                                                  : "expected one to three numbers as in 16,16";
  if (problem)
    return createStringError("invalid block shape '" + text + "': " + *problem);
  return shape;
}

} // namespace weft
