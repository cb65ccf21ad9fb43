//===- Offsets.h - Irregular addresses as one base and a vector -----------===//
#pragma once

#include "Evaluator.h"

namespace weft::cpu {

/// Lane `i` is `indices[i]` elements from `base`. The indices are signed, of 32 or 64 bits.
struct Offsets {
  llvm::Value *base;
  llvm::Value *indices;
};

/// All that is the same in each lane goes to the base. So the taps of a filter, and the trips of a
/// loop, have the same indices, and LLVM shares and hoists whatever is computed from them.
std::optional<Offsets> splitAddresses(Evaluator &evaluator, mlir::Value pointers,
                                      const Place &place);

} // namespace weft::cpu
