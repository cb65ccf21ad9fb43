//===- Failures.h - Testing the runtime's internal failures ---------------===//
#pragma once

#include "Core/Error.h"

namespace weft::runtime {

/// The code with which `body` fails, or success.
template <typename Body>
cudaError_t failureOf(Body body) {
  try {
    body();
    return cudaSuccess;
  } catch (const Failure &failure) {
    return failure.code;
  }
}

} // namespace weft::runtime
