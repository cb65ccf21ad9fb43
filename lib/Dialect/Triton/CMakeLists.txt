weft_tablegen(WeftTritonIncGen include/weft/Dialect/Triton/TritonDialect.td
  "BarrierDialect.h.inc=-gen-dialect-decls -dialect=gpu"
  "BarrierDialect.cpp.inc=-gen-dialect-defs -dialect=gpu"
  "TritonDialect.h.inc=-gen-dialect-decls -dialect=tt"
  "TritonDialect.cpp.inc=-gen-dialect-defs -dialect=tt"
  "TritonTypes.h.inc=-gen-typedef-decls -typedefs-dialect=tt"
  "TritonTypes.cpp.inc=-gen-typedef-defs -typedefs-dialect=tt"
  TritonEnums.h.inc=-gen-enum-decls TritonEnums.cpp.inc=-gen-enum-defs
  TritonOps.h.inc=-gen-op-decls TritonOps.cpp.inc=-gen-op-defs)

weft_tablegen(WeftTritonFrontEndIncGen include/weft/Dialect/Triton/FrontEndOps.td
  "GpuIrDialect.h.inc=-gen-dialect-decls -dialect=ttg"
  "GpuIrDialect.cpp.inc=-gen-dialect-defs -dialect=ttg"
  "AssumeDialect.h.inc=-gen-dialect-decls -dialect=llvm"
  "AssumeDialect.cpp.inc=-gen-dialect-defs -dialect=llvm"
  FrontEndOps.h.inc=-gen-op-decls FrontEndOps.cpp.inc=-gen-op-defs)

weft_library(WeftTritonDialect
  SOURCES FrontEndOps.cpp NativeShared.cpp TensorBuilder.cpp TritonDialect.cpp
  USES MLIR
  DEPENDS WeftTritonFrontEndIncGen WeftTritonIncGen)
