//===- Tuning.h - What a launcher must know to rehearse a kernel ----------===//
#pragma once

#include "weft/Dialect/Simt/Kernel.h"

namespace weft::simt {

/// For the manifest of any back end. Takes the kernel after the pass that offers candidates.
Tuning describeTuning(Kernel kernel);

} // namespace weft::simt
