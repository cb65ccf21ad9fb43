//===- Transfers.h - Checking and submitting copies and fills -------------===//
#pragma once

#include "Graph/Graph.h"

namespace weft::runtime {

/// These fail as CUDA does on a transfer that leaves its allocation or has a bad pitch.
void copyNow(const Copy &copy);
void enqueueCopy(const Copy &copy, cudaStream_t stream);
Work recordCopy(const Copy &copy);
Work recordFill(const Fill &fill);

Copy copyOf(const cudaMemcpy3DParms &parameters);

inline Pitched pitched(const void *start, size_t rowPitch, size_t rowsPerSlice = 1) {
  return {static_cast<char *>(const_cast<void *>(start)), rowPitch, rowsPerSlice};
}

} // namespace weft::runtime
