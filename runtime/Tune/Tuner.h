//===- Tuner.h - Choosing among a variant's candidates --------------------===//
#pragma once

#include "Core/Kernel.h"

namespace weft::runtime {

/// Loads the candidate that the variant's tuning record names, or else the cost model's. With
/// `WEFT_TUNE=1`, a missing record is first made by rehearsing `launch`.
std::unique_ptr<Program> loadBestCandidate(Kernel &kernel, const Assumptions &assumptions,
                                           const Launch &launch);

} // namespace weft::runtime
