//===- IndependentTrips.h - Whether trips may become threads --------------===//
#pragma once

#include "weft/Dialect/Simt/Kernel.h"

namespace weft::simt {

/// Whether each of one thread's trips, which are now the points of a `simt.thread_space` along the
/// bits of `axes`, has its own elements.
bool tripsAreIndependent(Kernel kernel, unsigned axes);

} // namespace weft::simt
