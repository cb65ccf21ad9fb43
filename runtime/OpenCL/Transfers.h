//===- Transfers.h - Copies and fills on an OpenCL device -----------------===//
#pragma once

#include "OpenCL/Session.h"

namespace weft::runtime::opencl {

/// These block as CUDA's do: a copy only if it uses pageable memory, or if `isBlocking` and it uses
/// any of the host's.
void submitCopy(Session &session, const Copy &copy, cudaStream_t stream, bool isBlocking);
void submitFill(Session &session, const Fill &fill, cudaStream_t stream);

} // namespace weft::runtime::opencl
