//===- ExpandMath.h - Math functions without a vendor's library -----------===//
#pragma once

#include "weft/Dialect/Triton/TritonDialect.h"

namespace weft::portable {

/// Replaces a call to NVIDIA's library by ops that every back end has, if it has such a form.
void expandMath(tt::ExternElementwiseOp call);

} // namespace weft::portable
