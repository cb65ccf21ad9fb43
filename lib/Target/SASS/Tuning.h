//===- Tuning.h - The alternatives that WEFT_TUNE=1 times -----------------===//
#pragma once

#include "Lower/Lower.h"

#include "weft/Format/Manifest.h"
#include "weft/Prepare/Prepare.h"

namespace weft::sass {

/// None changes a result.
struct Candidate {
  Unrolling unrolling;
  /// The registers are chosen for this fraction of the blocks that could be resident.
  unsigned occupancyDivisor;
};
constexpr Candidate candidates[] = {{Unrolling::Usual, 1},
                                    {Unrolling::Usual, 2},
                                    {Unrolling::Deep, 1},
                                    {Unrolling::Deep, 2},
                                    {Unrolling::None, 1}};

/// For `functions` as they were prepared, with the kernel last.
Tuning describeTuning(llvm::ArrayRef<llvm::Function *> functions, const KernelSignature &signature,
                      const Regions &regions);

} // namespace weft::sass
