//===- TypeName.h - A number's type as a manifest spells it ---------------===//
#pragma once

#include "mlir/IR/BuiltinTypes.h"

#include <string>

namespace weft::simt {

/// Like `i32`, `fp16` or `bf16`, which are Triton's names.
inline std::string getTypeName(mlir::Type number) {
  if (number.isBF16())
    return "bf16";
  return (mlir::isa<mlir::FloatType>(number) ? "fp" : "i") +
         std::to_string(number.getIntOrFloatBitWidth());
}

} // namespace weft::simt
