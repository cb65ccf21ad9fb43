//===- Build.h - Carry out a request --------------------------------------===//
#pragma once

#include "Request.h"

namespace weft::nvcc {

/// Preprocesses, compiles, archives or links, as the request's action says.
llvm::Error build(const Request &request);

} // namespace weft::nvcc
